"""The Flask app that each portal starts from, and the helpers that its views and templates use."""

import secrets
from collections.abc import MutableMapping
from dataclasses import dataclass
from datetime import date, datetime
from hashlib import sha256
from types import ModuleType
from typing import Any
from urllib.parse import urlencode

from flask import Flask, abort, before_render_template, current_app, g, redirect, render_template, request, url_for
from flask.templating import Environment
from jinja2 import ChoiceLoader, PackageLoader, StrictUndefined
from markupsafe import Markup
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response

from portalsim.world.commands.base import Command
from portalsim.world.commands.registry import execute
from portalsim.world.documents.limits import MAX_MEGABYTES
from portalsim.world.errors import NotFound, Refused
from portalsim.world.looks import Verbatim, look_of
from portalsim.world.schema import MODIFIERS, TABLES, Event, Row
from portalsim.world.shared_fields import PLACES
from portalsim.world.store import World
from portalsim.world.values import MAX_CHARACTERS, age_on, show_age, show_date, show_moment, show_money

from . import desk, looks, themes
from .template_cache import TemplateCache

MOUNT_KEY = "portalsim.mount"
PAYER_KEY = "portalsim.payer"
Page = str | Response
"""What a view returns."""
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
    """A world that is being served under a secret token. Whoever knows the token can work in the world."""

    world: World
    token: str
    day: int | None = None
    """If set, the only day of a backlog on which the token opens the world."""

    @property
    def path(self) -> str:
        """The address of the world's desktop."""
        return f"/w/{self.token}/desktop/"

    @property
    def host(self) -> str:
        """A host name that reaches this world and no other."""
        return f"{self.token}.localhost"

    @property
    def csrf(self) -> str:
        """The value that every form must post as `_csrf`."""
        return sha256(f"csrf:{self.token}".encode()).hexdigest()[:32]

    @property
    def draft_key(self) -> str:
        """The name of this attempt's drafts in browser storage, which attempts may share. It gives no access."""
        return sha256(f"drafts:{self.token}".encode()).hexdigest()[:16]


def mount() -> Mount:
    """Return the mount that the current request is for."""
    found: Mount = request.environ[MOUNT_KEY]
    return found


def world() -> World:
    """Return the world that the current request is for."""
    return mount().world


def run(command: Command) -> Event:
    """Run a command in the current request's world."""
    return execute(world(), command)


def redirect_with_notice(event: Event, endpoint: str, **values: Any) -> Response:
    """Redirect to a page, which shows the summary of a command's event as its notice."""
    return redirect(url_for(endpoint, done=event.id if event.summary else None, **values), 303)


def current_url(**changes: object) -> str:
    """Return this page's address with some of its query changed. None drops a key, and `done` is dropped too."""
    query = {**request.args.to_dict(), "done": None, **changes}
    kept = urlencode({key: value for key, value in query.items() if value not in (None, "")})
    return request.script_root + request.path + (f"?{kept}" if kept else "")


def without_token(url: str) -> str:
    """Return an address with its token removed: `/w/TOKEN/fax/compose` becomes `/fax/compose`."""
    return url.removeprefix(f"/w/{mount().token}")


def query_int(name: str, default: int, low: int, high: int) -> int:
    """Read a whole number from the query, clamped between `low` and `high`."""
    return min(max(request.args.get(name, default, type=int), low), high)


def _format_day(value: date | str | None) -> str:
    return show_date(date.fromisoformat(value[:10]) if isinstance(value, str) and value else value or None)


def _format_moment(value: datetime | str) -> str:
    return show_moment(datetime.fromisoformat(value) if isinstance(value, str) else value)


def _format_size(count: int) -> str:
    return f"{count / 2**20:.1f} MB" if count >= 2**20 else f"{max(1, round(count / 1024))} KB"


def _cached_row(table: str, id: str | None) -> Row | None:
    """Return a row for a template. Templates run after a request's commands, so each row is read only once."""
    rows: dict[tuple[str, str | None], Row | None] = g.setdefault("rows", {})
    if (table, id) not in rows:
        rows[table, id] = world().get_or_none(TABLES[table], id)
    return rows[table, id]


def _notice() -> str:
    """Return the summary of the event that `?done=` names, if the user has just arrived at this page."""
    arriving = request.method == "GET" or g.get("restoring")
    event = world().get_or_none(Event, request.args["done"]) if arriving and "done" in request.args else None
    return event.summary if event else ""


def _theme() -> Markup:
    """Return the CSS of this portal's theme, or "" if it has the fixed one."""
    look, payer = looks.look(), request.environ.get(PAYER_KEY)
    colors = tuple(payer.colors) if payer and (payer.keeps_colors or not look.drawn) else ()
    return Markup(themes.stylesheet(look, g.portal, request.script_root.rpartition("/")[2], colors))


def _start_request() -> None:
    """Take up the world's look, draw the nonce for the page's script, and refuse a post that lacks the CSRF token."""
    looks.start_look(look_of(world()), current_app.name.rpartition(".")[2])
    g.nonce = secrets.token_urlsafe(12)
    if request.method == "POST":
        sent = request.form.get("_csrf", "").encode(errors="replace")
        if not secrets.compare_digest(sent, mount().csrf.encode()):
            abort(400, "This form is from another session. Reload the page and try again.")


def _charge_page(app: object, **_: object) -> None:
    desk.charge_page(world())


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
    """Flask's Jinja environment, with globals that are quick to copy."""

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        return {**self.globals, **(d or {})}  # Jinja's own ChainMap is slow to copy, which every import of macros does.


def make_app(package: str) -> Flask:
    """Build a portal's app. `package` must have a template `layout.html` that extends `kit/page.html`."""
    app = Flask(package, static_folder=None)
    # Well over the limit on a file, so that a file that is merely too large gets its message beside the field.
    app.config["MAX_CONTENT_LENGTH"] = 8 * MAX_MEGABYTES * 2**20
    app.config["MAX_FORM_MEMORY_SIZE"] = 4 * 2**20
    app.jinja_environment = _Environment
    app.jinja_options = {
        "loader": ChoiceLoader([PackageLoader(package), PackageLoader("portalsim.portals.kit")]),
        "bytecode_cache": TemplateCache(package),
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
    app.jinja_env.filters |= {"label": looks.label, "in_sentence": looks.in_sentence, "verbatim": Verbatim}
    app.jinja_env.globals |= {"theme": _theme, "look": looks.look, "any_order": looks.any_order}
    app.jinja_env.globals["columns"] = looks.columns
    app.jinja_env.globals |= {"age_on": age_on, "show_age": show_age, "PLACES": PLACES, "MODIFIERS": MODIFIERS}
    app.jinja_env.globals |= {"without_token": without_token, "TOO_LARGE": _TOO_LARGE}
    app.jinja_env.globals["PLACE_CHOICES"] = {code: f"{code} {name}" for code, name in PLACES.items()}
    app.before_request(_start_request)
    app.before_request(lambda: desk.start_request(world()))
    before_render_template.connect(_charge_page, app)
    app.jinja_env.globals["desk_clock"] = lambda: desk.clock_of(world(), g.desk)
    app.after_request(_add_security_headers)
    for kind in (HTTPException, NotFound, Refused):
        app.register_error_handler(kind, _render_error)
    return app


def register_pages(app: Flask, *modules: ModuleType) -> None:
    """Serve the blueprint `pages` of each module that has one."""
    for module in modules:
        if hasattr(module, "pages"):
            app.register_blueprint(module.pages)
