"""What the payers' portals share behind their different screens."""

from typing import Any, TypeVar

from flask import Flask, abort, current_app, redirect, request, url_for
from werkzeug.wrappers import Response

from portalsim.world import policy as rules
from portalsim.world.commands.payer_access import signed_in
from portalsim.world.schema import Document, Payer, Row

from .app import make_app, world
from .forms import Limits

R = TypeVar("R", bound=Row)


def payer() -> Payer:
    return world().get(Payer, current_app.config["PAYER"])


def limits() -> Limits:
    return payer().upload_types, payer().upload_megabytes


def own(kind: type[R], id: str) -> R:
    """One of this payer's records. Another's is as good as absent."""
    row: Any = world().get(kind, id)
    if (row.holder if kind is Document else row.payer_id) != payer().id:
        abort(404)
    return row  # type: ignore[no-any-return]


def _require_sign_in() -> Response | None:
    if request.endpoint in (None, "access.sign_in") or signed_in(world(), payer().id):
        return None
    return redirect(url_for("access.sign_in"), 303)


def make_payer_app(package: str, payer_id: str) -> Flask:
    """An app that sends whoever is not signed in to its `access.sign_in`."""
    app = make_app(package)
    app.config["PAYER"] = payer_id
    app.before_request(_require_sign_in)
    app.jinja_env.globals |= {
        "payer": payer,
        "signed_in": lambda: signed_in(world(), payer_id),
        "describe_criterion": rules.describe_criterion,
        "describe_need": lambda policy, need: rules.describe_need(world(), policy, need),
        "by_npi": lambda table, npi: world().sql(f"SELECT * FROM {table} WHERE npi = ?", [npi])[0],
    }
    return app
