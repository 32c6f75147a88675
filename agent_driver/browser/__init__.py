"""Headless Chromium: finding and launching it, sending it input, and capturing it once it has settled."""

from portalsim.world.errors import PortalsimError

DEADLINE = 60
"""Seconds that the browser may take over one action before it counts as hung."""


class BrowserError(PortalsimError):
    """The browser is missing, crashed or hung. That is never the agent's failure."""
