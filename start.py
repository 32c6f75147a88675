"""Set portalsim up in this checkout, browser included, and run it. It needs only Python 3.11 or later.

python start.py                 run the smoke suite with the reference agent
python start.py ARGUMENTS...    run `portalsim ARGUMENTS...`, such as `serve`
python start.py test [...]      run the tests; further arguments go to pytest
python start.py test --quick    run only the quick tier of tests, which needs no browser
python start.py lint            run ruff, the import rules and mypy
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
PROBE = [PYTHON, "-P", "-m", "portalsim.agent_driver.browser"]
# For each package manager, how to refresh its lists, and the packages to try.
MANAGERS = {
    "apt-get": (
        ["update", "-qq"],
        [["install", "-y", "-qq", name] for name in ("chromium-headless-shell", "chromium")],
    ),
    "dnf": (["makecache", "-q"], [["install", "-y", "-q", "chromium"]]),
    "zypper": (["-n", "refresh"], [["-n", "install", "chromium"]]),
}


def say(text: str) -> None:
    print(f"start.py: {text}", file=sys.stderr, flush=True)


def quietly(command: list[str], timeout: float | None = None) -> tuple[bool, str]:
    """Whether it succeeded, and what it printed."""
    try:
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, timeout=timeout)
    except (OSError, subprocess.TimeoutExpired) as error:
        return False, str(error)
    return done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace").strip()


def install(dev: bool) -> None:
    """Make .venv, unless it already matches this checkout and its pyproject.toml."""
    stamp = VENV / "portalsim-installed"
    digest = hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text("utf-8") in ([f"{digest} dev"] if dev else [digest, f"{digest} dev"]):
        return
    say("installing portalsim into .venv")
    target = f"{ROOT}[dev]" if dev else str(ROOT)
    for command in (
        [sys.executable, "-m", "venv", str(VENV)],
        [PYTHON, "-P", "-m", "pip", "install", "-q", "-e", target],
    ):
        worked, output = quietly(command)
        if not worked:
            sys.exit(f"{output}\nstart.py: `{' '.join(command)}` failed")
    stamp.write_text(f"{digest} dev" if dev else digest, "utf-8")


def as_administrator() -> list[str] | None:
    """What to put before a system command, or None without the right to run one."""
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        return []
    return ["sudo", "-n"] if shutil.which("sudo") and quietly(["sudo", "-n", "true"])[0] else None


def find_browser() -> None:
    """An installed one that is new enough, else Playwright's, else the distribution's."""
    found, advice = quietly(PROBE)
    if found:
        return
    if not os.environ.get("PORTALSIM_BROWSER"):
        say("downloading Playwright's Chromium")
        quietly([PYTHON, "-P", "-m", "pip", "install", "-q", "playwright>=1.52"])  # An older one's Chromium is too old.
        quietly([PYTHON, "-P", "-m", "playwright", "install", "--only-shell", "chromium"], timeout=900)
        if quietly(PROBE)[0]:
            return
        manager, prefix = next(filter(shutil.which, MANAGERS), None), as_administrator()
        if manager and prefix is not None:
            say(f"that did not work; installing Chromium with {manager}")
            refresh, installs = MANAGERS[manager]
            os.environ["DEBIAN_FRONTEND"] = "noninteractive"
            quietly([*prefix, manager, *refresh])
            if any(quietly([*prefix, manager, *arguments])[0] and quietly(PROBE)[0] for arguments in installs):
                return
    sys.exit(f"start.py: {advice.splitlines()[-1]}")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("start.py: portalsim needs Python 3.11 or later")
    verb = arguments[0] if arguments else "run"
    install(dev=verb in ("test", "lint"))
    if verb == "lint":
        checks = (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["lint-imports"], ["mypy"])
        return max(subprocess.call([str(PROGRAMS / name), *rest], cwd=ROOT) for name, *rest in checks)
    may_be_quick = verb == "test" or arguments[:2] == ["tasks", "check"]
    if verb in ("run", "serve") or (may_be_quick and "--quick" not in arguments):
        try:
            find_browser()
        except SystemExit as problem:
            if verb != "serve":
                raise
            print(f"{problem}. People can use the portals without it.", file=sys.stderr)
    if verb == "test":
        return subprocess.call(
            [PYTHON, "-P", "-m", "pytest", "-n", "auto", "--maxprocesses", "4", *arguments[1:]], cwd=ROOT
        )
    command = [PYTHON, "-P", "-m", "portalsim", *(arguments or ["run"])]
    if os.name == "posix":
        os.execv(PYTHON, command)  # Signals then go straight to portalsim.
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
