"""The views that both payers' portals share. Each portal draws them with templates of its own."""

from collections.abc import Callable

from flask import Flask, redirect, request, url_for
from werkzeug.wrappers import Response

from portalsim.world import policy as rules
from portalsim.world.commands import appeals, peer_calls
from portalsim.world.commands.claims import can_correct
from portalsim.world.commands.payer_access import signed_in
from portalsim.world.ledger import correction_deadline, dispute_deadline
from portalsim.world.schema import SignIn

from ..kit.app import Page, done, make_app, world
from ..kit.forms import Form
from . import access, authorizations, calls, claims, disputes, library
from .common import payer


def _require_sign_in() -> Response | None:
    if request.endpoint in (None, "access.sign_in") or signed_in(world(), payer().id):
        return None
    return redirect(url_for("access.sign_in"), 303)


def make_payer_app(package: str, payer_id: str, form: type[Form] = Form, confirm: Callable[..., Page] = done) -> Flask:
    """`confirm` answers a submission, and is called as `done` is."""
    app = make_app(package)
    app.config.update(PAYER=payer_id, FORM=form, CONFIRM=confirm)
    app.before_request(_require_sign_in)
    for area in (access, authorizations, calls, claims, disputes, library):
        app.register_blueprint(area.pages)
    app.jinja_env.globals |= {
        "payer": payer,
        "signed_in": lambda: signed_in(world(), payer_id),
        "expired": lambda: world().maybe(SignIn, payer_id) and not signed_in(world(), payer_id),
        "describe_criterion": rules.describe_criterion,
        "describe_need": lambda policy, need: rules.describe_need(world(), policy, need),
        "by_npi": lambda table, npi: world().sql(f"SELECT * FROM {table} WHERE npi = ?", [npi])[0],
        "can_correct": can_correct,
        "can_dispute": appeals.can_dispute,
        "can_call": lambda about: not peer_calls.why_not(world(), about),
        "dispute_deadline": lambda claim: dispute_deadline(world(), claim),
        "correction_deadline": lambda claim: correction_deadline(world(), claim),
    }
    return app
