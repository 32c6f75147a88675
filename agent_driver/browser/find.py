"""Where a Chromium may be on this machine."""

import os
import shutil
import sys
from pathlib import Path

from . import BrowserError

MIN_VERSION = 135  # The first with drop-down lists that are drawn in the page.
INSTALL_HINT = (
    f"no Chromium {MIN_VERSION} or later was found: install Chrome or Edge, run "
    "`python -m playwright install --only-shell chromium`, or set PORTALSIM_BROWSER to one"
)
_FULL = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "microsoft-edge-stable",
)
_MAC = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")


def _full_browsers() -> list[Path]:
    if sys.platform == "darwin":
        roots = (Path("/Applications"), Path.home() / "Applications")
        return [root / f"{name}.app/Contents/MacOS/{name}" for root in roots for name in _MAC]
    if sys.platform == "win32":
        roots = (os.environ.get(name) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"))
        return [Path(root) / name for root in roots if root for name in _WINDOWS]
    return [Path(found) for name in _FULL if (found := shutil.which(name))]


def candidates() -> list[str | None]:
    """Executables to try, in order. None is Playwright's own. Headless shells come first, being faster."""
    if chosen := os.environ.get("PORTALSIM_BROWSER"):
        if found := shutil.which(chosen):
            return [found]
        raise BrowserError(f"PORTALSIM_BROWSER is {chosen!r}, which is not a program")
    shells = [found for name in ("chromium-headless-shell", "chrome-headless-shell") if (found := shutil.which(name))]
    return [*shells, None, *(str(path) for path in _full_browsers() if path.is_file())]
