"""A browser that Playwright starts and commands. It serves wherever there is no headless shell on Linux."""

from collections.abc import Sequence
from typing import Self

from playwright import async_api

from .devtools import LOCALE, TIME_ZONE


class PlaywrightPage:
    """A page of Playwright's."""

    def __init__(self, page: async_api.Page, cdp: async_api.CDPSession) -> None:
        self._page, self.cdp = page, cdp

    async def goto(self, url: str) -> None:
        """Open an address, and wait for the page's `load` event."""
        await self._page.goto(url)

    def is_closed(self) -> bool:
        return self._page.is_closed()

    async def close(self) -> None:
        """Close the page's context."""
        await self._page.context.close()


class PlaywrightBrowser:
    """A browser of Playwright's."""

    def __init__(self, browser: async_api.Browser) -> None:
        self._browser, self.version = browser, browser.version

    @classmethod
    async def start(cls, playwright: async_api.Playwright, path: str | None, flags: Sequence[str], proxy: str) -> Self:
        """Start the browser at a path, or with None, Playwright's own. Whatever it fetches goes to `proxy`."""
        browser = await playwright.chromium.launch(
            executable_path=path,
            args=flags,
            ignore_default_args=["--hide-scrollbars"],
            proxy={"server": proxy, "bypass": "<-loopback>"},
            handle_sigint=False,
        )
        return cls(browser)

    def is_connected(self) -> bool:
        return self._browser.is_connected()

    async def new_page(self, size: tuple[int, int], proxy: str, bypass: str) -> PlaywrightPage:
        """Open a blank page in a new context."""
        context = await self._browser.new_context(
            viewport={"width": size[0], "height": size[1]},
            proxy={"server": proxy, "bypass": bypass},
            accept_downloads=False,
            locale=LOCALE,
            timezone_id=TIME_ZONE,
        )
        page = await context.new_page()
        page.on("popup", lambda popup: popup.close())
        return PlaywrightPage(page, await context.new_cdp_session(page))

    async def close(self) -> None:
        await self._browser.close()
