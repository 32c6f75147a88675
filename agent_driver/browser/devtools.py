"""What the driver needs of a browser: pages in contexts of their own, each with a session of the DevTools protocol."""

from collections.abc import Callable
from typing import Any, Protocol

LOCALE, TIME_ZONE = "en-US", "America/New_York"


class Session(Protocol):
    """One page's end of the Chrome DevTools Protocol."""

    async def send(self, method: str, params: dict[str, Any] | None = None, /) -> dict[str, Any]:
        """Send a command, and return its result."""

    def on(self, event: str, listener: Callable[[Any], None], /) -> None:
        """Call a function with the parameters of each event of a name."""


class Page(Protocol):
    """The one page of a browser context. It can download nothing, and any other page that it opens is closed."""

    @property
    def cdp(self) -> Session: ...

    async def goto(self, url: str) -> None:
        """Open an address, and wait for the page's `load` event."""

    def is_closed(self) -> bool: ...

    async def close(self) -> None:
        """Close the page's context."""


class Browser(Protocol):
    """A running Chromium."""

    @property
    def version(self) -> str: ...

    def is_connected(self) -> bool: ...

    async def new_page(self, size: tuple[int, int], proxy: str, bypass: str) -> Page:
        """Open a blank page in a new context, which reaches only the hosts of `bypass` without the proxy."""

    async def close(self) -> None: ...
