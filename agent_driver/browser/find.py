"""Finding the Chromium browsers on this machine."""

import os
import re
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

from . import BrowserError

MIN_VERSION = 135  # The first with drop-down lists that are drawn in the page.
_MIN_PLAYWRIGHT = (1, 52)  # The first that downloads such a Chromium.
_LINUX_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "microsoft-edge-stable",
)
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_PROGRAMS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")


def install_hint() -> str:
    """Say how to install a browser. The commands name this Python, since `python` may be another, or missing."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    commands = f"`{python} -m playwright install --only-shell chromium`"
    if tuple(map(int, version("playwright").split(".")[:2])) < _MIN_PLAYWRIGHT:
        commands = f"`{python} -m pip install --upgrade playwright` and then {commands}"
    return (
        f"no Chromium {MIN_VERSION} or later was found: install Chrome or Edge, "
        f"or run {commands}, or set PORTALSIM_BROWSER to one"
    )


def _full_browsers() -> list[Path]:
    if sys.platform == "darwin":
        roots = (Path("/Applications"), Path.home() / "Applications")
        return [root / f"{name}.app/Contents/MacOS/{name}" for root in roots for name in _MAC_APPS]
    if sys.platform == "win32":
        roots = (os.environ.get(name) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"))
        return [Path(root) / name for root in roots if root for name in _WINDOWS_PROGRAMS]
    return [Path(found) for name in _LINUX_PROGRAMS if (found := shutil.which(name))]


def shell_beside(chromium: str) -> str | None:
    """Find Playwright's headless shell, if it is installed, from the path that Playwright gives for its Chromium."""
    for folder in Path(chromium).parents:
        if match := re.fullmatch(r"chromium-(\d+)", folder.name):
            files = folder.with_name(f"chromium_headless_shell-{match[1]}").glob("*/*headless[-_]shell")
            return next((str(path) for path in files if path.is_file()), None)
    return None


def candidates() -> list[str | None]:
    """List the executables to try, in order. None is Playwright's own. Headless shells are faster, so come first."""
    if chosen := os.environ.get("PORTALSIM_BROWSER"):
        if found := shutil.which(chosen):
            return [found]
        raise BrowserError(f"PORTALSIM_BROWSER is {chosen!r}, which is not a program")
    shells = [found for name in ("chromium-headless-shell", "chrome-headless-shell") if (found := shutil.which(name))]
    return [*shells, None, *(str(path) for path in _full_browsers() if path.is_file())]
