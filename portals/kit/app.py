"""The Flask app that each portal starts from, and what its views reach for."""

import secrets
from collections.abc import MutableMapping
from dataclasses import dataclass
from datetime import date, datetime
from hashlib import sha256
from types import ModuleType
from typing import Any
from urllib.parse import urlencode

from flask import Flask, abort, g, redirect, render_template, request, url_for
from flask.templating import Environment
from jinja2 import ChoiceLoader, PackageLoader, StrictUndefined
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response

from portalsim.world.commands.base import Command
from portalsim.world.commands.registry import execute
from portalsim.world.documents.limits import MAX_MEGABYTES
from portalsim.world.errors import NotFound, Refused
from portalsim.world.schema import MODIFIERS, TABLES, Event, Row
from portalsim.world.shared_fields import PLACES
from portalsim.world.store import World
from portalsim.world.values import age_on, show_date, show_moment, show_money

MOUNT_KEY = "portalsim.mount"
MAX_CHARACTERS = 8000
"""In any one field. Most kinds of field take fewer."""
Page = str | Response
_TOO_LARGE = (
    f"That is too large to send. A field can have up to {MAX_CHARACTERS:,} characters, and a file up to "
    f"{MAX_MEGABYTES} MB. What you typed is still here."
)
_EXPLANATIONS = {
    404: "There is no such page or record.",
    405: "This page cannot be opened that way.",
    413: _TOO_LARGE,
}


@dataclass(frozen=True)
class Mount:
    """A world at an address. Whoever knows the token can work in it."""

    world: World
    token: str

    @property
    def path(self) -> str:
        return f"/w/{self.token}/desktop/"

    @property
    def host(self) -> str:
        return f"{self.token}.localhost"

    @property
    def csrf(self) -> str:
        return sha256(f"csrf:{self.token}".encode()).hexdigest()[:32]

    @property
    def draft_key(self) -> str:
        """Names this attempt's drafts in a browser's storage, which other attempts may share. It opens nothing."""
        return sha256(f"drafts:{self.token}".encode()).hexdigest()[:16]


def mount() -> Mount:
    found: Mount = request.environ[MOUNT_KEY]
    return found


def world() -> World:
    return mount().world


def run(command: Command) -> Event:
    return execute(world(), command)


def redirect_with_notice(event: Event, endpoint: str, **values: Any) -> Response:
    """Go on to a page that shows what the command said."""
    return redirect(url_for(endpoint, done=event.id if event.summary else None, **values), 303)


def current_url(**changes: object) -> str:
    """This page's address with some of its query changed. None drops a key."""
    query = {**request.args.to_dict(), "done": None, **changes}
    kept = urlencode({key: value for key, value in query.items() if value not in (None, "")})
    return request.script_root + request.path + (f"?{kept}" if kept else "")


def without_token(url: str) -> str:
    """An address with no token in it: `/w/TOKEN/fax/compose` is `/fax/compose`."""
    return url.removeprefix(f"/w/{mount().token}")


def query_int(name: str, default: int, low: int, high: int) -> int:
    """A whole number from the query, held within bounds."""
    return min(max(request.args.get(name, default, type=int), low), high)


def _format_day(value: date | str | None) -> str:
    return show_date(date.fromisoformat(value[:10]) if isinstance(value, str) and value else value or None)


def _format_moment(value: datetime | str) -> str:
    return show_moment(datetime.fromisoformat(value) if isinstance(value, str) else value)


def _format_size(count: int) -> str:
    return f"{count / 2**20:.1f} MB" if count >= 2**20 else f"{max(1, round(count / 1024))} KB"


def _cached_row(table: str, id: str | None) -> Row | None:
    """For templates, which run after a request's commands, so a row is read only once."""
    rows: dict[tuple[str, str | None], Row | None] = g.setdefault("rows", {})
    if (table, id) not in rows:
        rows[table, id] = world().maybe(TABLES[table], id)
    return rows[table, id]


def _notice() -> str:
    arriving = request.method == "GET" or g.get("restoring")
    event = world().maybe(Event, request.args["done"]) if arriving and "done" in request.args else None
    return event.summary if event else ""


def _start_request() -> None:
    g.nonce = secrets.token_urlsafe(12)
    if request.method == "POST":
        sent = request.form.get("_csrf", "").encode(errors="replace")
        if not secrets.compare_digest(sent, mount().csrf.encode()):
            abort(400, "This form is from another session. Reload the page and try again.")


def _add_security_headers(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = (
        f"default-src 'self'; script-src 'nonce-{g.nonce}'; style-src 'unsafe-inline'; img-src 'self' data:; "
        "form-action 'self'; base-uri 'none'"
    )
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _render_error(error: Exception) -> tuple[str, int]:
    if isinstance(error, HTTPException):
        status = error.code or 400
        text = _EXPLANATIONS.get(status, error.description)
    else:
        status, text = (404, _EXPLANATIONS[404]) if isinstance(error, NotFound) else (409, str(error))
    return render_template("kit/problem.html", text=text, status=status), status


class _Environment(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        return {**self.globals, **(d or {})}  # Jinja's own ChainMap is slow to copy, which every import of macros does.


def make_app(package: str) -> Flask:
    """An app whose own `layout.html` extends `kit/page.html`."""
    app = Flask(package, static_folder=None)
    # Well over the limit on a file, so that a file that is merely too large gets its message beside the field.
    app.config["MAX_CONTENT_LENGTH"] = 8 * MAX_MEGABYTES * 2**20
    app.config["MAX_FORM_MEMORY_SIZE"] = 4 * 2**20
    app.jinja_environment = _Environment
    app.jinja_options = {
        "loader": ChoiceLoader([PackageLoader(package), PackageLoader("portalsim.portals.kit")]),
        "undefined": StrictUndefined,
        "trim_blocks": True,
        "lstrip_blocks": True,
    }
    app.jinja_env.filters |= {"day": _format_day, "moment": _format_moment, "size": _format_size, "money": show_money}
    app.jinja_env.globals |= {
        "world": world,
        "mount": mount,
        "row": _cached_row,
        "current_url": current_url,
        "notice": _notice,
    }
    app.jinja_env.globals |= {"age_on": age_on, "PLACES": PLACES, "MODIFIERS": MODIFIERS}
    app.jinja_env.globals |= {"without_token": without_token, "TOO_LARGE": _TOO_LARGE}
    app.jinja_env.globals["PLACE_CHOICES"] = {code: f"{code} {name}" for code, name in PLACES.items()}
    app.before_request(_start_request)
    app.after_request(_add_security_headers)
    for kind in (HTTPException, NotFound, Refused):
        app.register_error_handler(kind, _render_error)
    return app


def register_pages(app: Flask, *modules: ModuleType) -> None:
    """Serve the blueprint `pages` of each module that has one."""
    for module in modules:
        if hasattr(module, "pages"):
            app.register_blueprint(module.pages)
