"""Installing and driving BrowserGym, the peer that portalsim is compared with.

It pins an old Playwright, so it has a virtual environment and a process of its own.
"""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, Self

from portalsim import PortalsimError
from portalsim.agent_driver.driver import SCREEN

from .machine import print_progress

VERSION = "0.14.3"
_FLAGS = [
    # The recorded coordinates need the same layout, and a scroll that has ended.
    "--font-render-hinting=none",
    "--disable-lcd-text",
    "--disable-smooth-scrolling",
    # Its screenshot drops the viewport, which on a new Chromium leaves the page at the window's size.
    f"--window-size={SCREEN[0]},{SCREEN[1]}",
    # Nothing waits on the internet.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-quic",
]


def _python(env: Path) -> Path:
    return env / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(env: Path) -> None:
    """Make BrowserGym's virtual environment, unless it is there with the right version."""
    check = f"import importlib.metadata as m; assert m.version('browsergym-core') == '{VERSION}'"
    if _python(env).exists() and not subprocess.run([_python(env), "-c", check], capture_output=True).returncode:
        return
    print_progress(f"Installing BrowserGym {VERSION} in {env}")
    pip = [str(_python(env)), "-m", "pip", "install", "--quiet", f"browsergym-core=={VERSION}"]
    for command in ([sys.executable, "-m", "venv", str(env)], pip):
        if subprocess.run(command, stdout=sys.stderr).returncode:
            raise PortalsimError(f"`{' '.join(command)}` failed; to go on without BrowserGym, choose with --side")


class Peer:
    """A running peer_process.py."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process

    @classmethod
    async def start(cls, env: Path, chromium: str, delays: bool) -> Self:
        settings = json.dumps({"chromium": chromium, "flags": _FLAGS, "screen": SCREEN, "delays": delays})
        script, pipe = Path(__file__).with_name("peer_process.py"), asyncio.subprocess.PIPE
        return cls(await asyncio.create_subprocess_exec(_python(env), "-I", script, settings, stdin=pipe, stdout=pipe))

    async def ask(self, verb: str, **arguments: Any) -> float:
        """Have the process call a method of its `Session`. Return the seconds that took, by the process's own clock."""
        assert self._process.stdin
        assert self._process.stdout
        self._process.stdin.write(json.dumps([verb, arguments]).encode() + b"\n")
        if not (line := await self._process.stdout.readline()):
            raise PortalsimError(f"BrowserGym failed in `{verb}`; its error is above")
        return float(line)

    async def stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        try:
            await asyncio.wait_for(self._process.wait(), 30)
        except TimeoutError:
            self._process.kill()
