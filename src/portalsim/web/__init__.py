"""The web app of `portalsim serve`: the episode API, and pages for people. The portals are served on another port."""

from flask import Blueprint, Flask, abort, jsonify, render_template, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.wrappers import Response

from portalsim.agent_driver.browser import BrowserError
from portalsim.agent_driver.server import Server
from portalsim.world.errors import NotFound, PortalsimError

from . import access, api, study, task_list, walkthroughs
from .episodes import TooManyEpisodes
from .sessions import Sessions

MAX_BODY = 2**20
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}}


class Listener(Server):
    """The app's HTTP server.

    Waitress reads a whole body before the app can refuse it, so this refuses one that is far too large by its header.
    """

    def __init__(self, app: Flask, host: str, port: int) -> None:
        super().__init__(app, host, port, threads=16)
        self._server.adj.max_request_body_size = 16 * MAX_BODY


def _refuse_other_origins() -> None:
    """Keep a page of another site, or of a portal, from driving this server through the user's browser."""
    if request.method != "GET" and request.origin not in (None, request.host_url.rstrip("/")):
        abort(403, "requests from another site's pages are refused")


def _add_privacy_headers(response: Response) -> Response:
    """Forbid framing and caching, and hide the page's address from the portals, as in a study it is a secret."""
    response.headers["Content-Security-Policy"] = "frame-ancestors 'none'"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["Cache-Control"] = "no-store"
    return response


def _error_response(error: Exception) -> tuple[Response | str, int, dict[str, str]]:
    """Answer an error with its HTTP status: as JSON under `/api/`, and as a page elsewhere."""
    if isinstance(error, RequestEntityTooLarge):
        status, text = 413, f"a request's body may have up to {MAX_BODY:,} bytes"
    elif isinstance(error, HTTPException):
        status, text = error.code or 400, error.description or error.name
    elif isinstance(error, TooManyEpisodes):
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


def _app(*blueprints: Blueprint) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.before_request(_refuse_other_origins)
    app.after_request(_add_privacy_headers)
    for kind in (HTTPException, PortalsimError):
        app.register_error_handler(kind, _error_response)
    for pages in blueprints:
        app.register_blueprint(pages)
    return app


def create_app(sessions: Sessions, token: str) -> Flask:
    """Make the app of the episode API and the walkthroughs. Nothing in it answers without the token."""
    app = _app(api.blueprint(sessions), task_list.blueprint(sessions.scenario_cache), walkthroughs.blueprint(sessions))
    app.before_request(lambda: access.require_token(token))
    return app


def create_study_app(sessions: Sessions, running_study: study.Study) -> Flask:
    """Make the app that serves a study alone. It needs no token, since its links are secret and it shows no grade."""
    return _app(study.blueprint(sessions, running_study))
