"""Making and checking the server's token. It is needed on loopback too, where an agent's browser could reach grades."""

import hmac
import re
import secrets
from pathlib import Path

from flask import abort, redirect, request
from werkzeug.wrappers import Response

from portalsim.runs.folder import set_aside
from portalsim.runs.lines import DAMAGE_ERRORS

from .damage import warn


def make_token(path: Path, keep: bool) -> str:
    """Make a token, and write it to a file that only this user can read. With `keep`, reuse the one in the file."""
    try:
        if not re.fullmatch(r"[\w-]{32}", token := path.read_text("ascii").strip()):
            raise ValueError
        if keep:
            return token
    except FileNotFoundError:
        pass
    except DAMAGE_ERRORS:
        warn(f"{path} is damaged, and is kept as {set_aside(path)}. Use the new link and token that follow.")
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    path.touch(0o600)
    path.write_text(token := secrets.token_urlsafe(24), "ascii")
    return token


def _same(sent: str, secret: str) -> bool:
    return hmac.compare_digest(sent.encode(errors="replace"), secret.encode())


def require_token(token: str) -> Response | None:
    """Refuse a request that lacks the token. Return a redirect for a person's link, and otherwise None.

    Programs send the token in a header. A person's link trades it for a cookie, which opens only the pages.
    """
    scheme, _, sent = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer" and _same(sent.strip(), token):
        return None
    if request.path.startswith("/api/"):
        abort(401, "send the token that `portalsim serve` printed, as `Authorization: Bearer TOKEN`")
    # A browser sends a host's cookies to all of its ports, so this one is not the token, and has a name of its own.
    digest = hmac.new(token.encode(), b"pages", "sha256").hexdigest()
    name, value = f"portalsim-{digest[:8]}", digest[8:]
    if request.path == "/" and _same(request.args.get("token", "").replace(" ", "+"), token):
        response = redirect("/", 303)
        response.set_cookie(name, value, httponly=True, samesite="Lax")
        return response
    if not _same(request.cookies.get(name, ""), value):
        abort(401, "This server needs its token. Open the link that it printed when it started.")
    return None
