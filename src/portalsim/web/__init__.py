"""What `portalsim serve` serves: the episode API, and pages for people. The portals are on another listener."""

from urllib.parse import urlsplit

from flask import Flask, abort, jsonify, render_template, request
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response

from portalsim.agent_driver.browser import BrowserError
from portalsim.world.errors import NotFound, PortalsimError

from . import access, api, study, walkthroughs
from .episodes import Full
from .sessions import Sessions

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}}


def _guard(any_host: bool) -> None:
    """A page from another site, or a portal's page, may not drive this server through the user's browser."""
    if not any_host and urlsplit(request.host_url).hostname not in LOOPBACK:
        abort(403, "this server answers only on loopback")
    if request.method != "GET" and request.origin not in (None, request.host_url.rstrip("/")):
        abort(403, "requests from another site's pages are refused")


def _problem(error: Exception) -> tuple[Response | str, int, dict[str, str]]:
    if isinstance(error, HTTPException):
        status, text = error.code or 400, error.description
    elif isinstance(error, Full):
        status, text = 429, str(error)
    else:
        status, text = (
            404 if isinstance(error, NotFound) else 503 if isinstance(error, BrowserError) else 400,
            str(error),
        )
    return (
        jsonify(error=text) if request.path.startswith("/api/") else render_template("problem.html", text=text),
        status,
        _HEADERS.get(status, {}),
    )


def create_app(sessions: Sessions, plan: study.Study | None = None, token: str | None = None) -> Flask:
    """A study is served alone, and under any host name, since its links are secret. Else `token` guards all."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 2**20
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.before_request(lambda: _guard(any_host=bool(plan or token)))
    if token and not plan:
        app.before_request(lambda: access.admit(token))
    for kind in (HTTPException, PortalsimError):
        app.register_error_handler(kind, _problem)
    for pages in (
        [study.blueprint(sessions, plan)] if plan else [api.blueprint(sessions), walkthroughs.blueprint(sessions)]
    ):
        app.register_blueprint(pages)
    return app
