"""The token of a server that listens beyond loopback."""

import hmac

from flask import abort, redirect, request
from werkzeug.wrappers import Response


def _same(sent: str, secret: str) -> bool:
    return hmac.compare_digest(sent.encode(errors="replace"), secret.encode())


def admit(token: str) -> Response | None:
    """Programs send the token in a header. A person's link trades it for a cookie, which opens only the pages."""
    scheme, _, sent = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer" and _same(sent.strip(), token):
        return None
    if request.path.startswith("/api/"):
        abort(401, "send this server's token, as `Authorization: Bearer TOKEN`")
    # A browser sends a host's cookies to all of its ports, so this one is not the token, and has a name of its own.
    digest = hmac.new(token.encode(), b"pages", "sha256").hexdigest()
    name, value = f"portalsim-{digest[:8]}", digest[8:]
    if request.path == "/" and _same(request.args.get("token", "").replace(" ", "+"), token):
        response = redirect("/", 303)
        response.set_cookie(name, value, httponly=True, samesite="Lax")
        return response
    if not _same(request.cookies.get(name, ""), value):
        abort(401, "This server needs its token. Open the link that ends in /?token= and the token.")
    return None
