"""Registers the environment with Gymnasium, without importing Gymnasium or the environment.

Gymnasium has no plug-ins: `make("MODULE:ID")` imports MODULE, and then looks ID up. Two modules register on import.
`portalsim` does so only if Gymnasium was imported first, and `portalsim.bridges.gymnasium` always does.
"""

import sys

ID = "portalsim/Portal-v0"


def register_with_gymnasium() -> None:
    """Register the environment, if Gymnasium has been imported and does not have it yet."""
    gymnasium = sys.modules.get("gymnasium")
    if gymnasium and ID not in gymnasium.registry:
        gymnasium.register(ID, "portalsim.bridges.gymnasium:PortalEnv")
