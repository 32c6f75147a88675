"""The command that installs one of this project's extras. The name `portalsim` would not do: it is in no index."""

import json
import re
import shlex
import shutil
import sys
from importlib.metadata import Distribution, distribution
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from .redact import redact


def install_command(extra: str, here: bool = True) -> str:
    """Return the command that installs an extra, such as `python -m pip install -e '/home/me/portalsim[google]'`.

    With `here`, the command names this Python by its path, since its environment need not be the active one.
    """
    if not here:
        installer = ["python", "-m", "pip", "install"]
    elif find_spec("pip") is None and shutil.which("uv"):
        installer = ["uv", "pip", "install", "--python", sys.executable]
    else:
        installer = [sys.executable, "-m", "pip", "install"]
    return " ".join(map(_quoted, [*installer, *_targets(distribution("portalsim"), extra)]))


def _targets(installed: Distribution, extra: str) -> list[str]:
    """List what to install: the source that the installer recorded (PEP 610), or else the extra's requirements."""
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    url, folder = origin.get("url", ""), origin.get("subdirectory", "")
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    if url.startswith("file:"):
        parts = urlsplit(url)
        path = Path(url2pathname(f"//{parts.netloc}{parts.path}" if parts.netloc else parts.path), folder)
        if path.exists():
            return [*["-e"] * origin.get("dir_info", {}).get("editable", False), f"{path}[{extra}]"]
    elif url and (url == redact(url) or "://git@" in url):  # An address that holds a key is not shown.
        return [f"portalsim[{extra}] @ {url}" + f"#subdirectory={folder}" * bool(folder)]
    requirements = (each.partition(";") for each in installed.requires or ())
    return [name.strip() for name, _, marker in requirements if re.search(rf"extra == ['\"]{extra}['\"]", marker)]


def _quoted(word: str) -> str:
    if sys.platform == "win32":
        return word if re.fullmatch(r"[\w.:\\/-]+", word) else f'"{word}"'
    return shlex.quote(word)
