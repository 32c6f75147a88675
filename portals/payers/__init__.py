"""Payers' portals. The views are shared, and each style, `modern` or `classic`, has templates of its own."""

from collections.abc import Callable

from flask import Flask, current_app, redirect, request, url_for
from werkzeug.wrappers import Response

from portalsim.world import policy as rules
from portalsim.world.commands import peer_calls
from portalsim.world.commands.payer_access import signed_in
from portalsim.world.fields import declared_fields
from portalsim.world.schema import SignIn
from portalsim.world.workflows import modules_under, workflow_modules
from portalsim.world.workflows.appeal.commands import disputes as disputes
from portalsim.world.workflows.appeal.commands.claims import can_correct
from portalsim.world.workflows.appeal.disputed_lines import can_dispute
from portalsim.world.workflows.appeal.ledger import correction_deadline, dispute_deadline
from portalsim.world.workflows.prior_auth.rows import RequestDetails

from ..kit.app import Page, make_app, redirect_with_notice, register_pages, world
from ..kit.forms import Form
from . import access, calls, library
from .common import payer


def _require_sign_in() -> Response | None:
    if request.endpoint in (None, "access.sign_in") or signed_in(world(), payer().id):
        return None
    return redirect(url_for("access.sign_in"), 303)


def _request_details(details: RequestDetails) -> dict[str, tuple[str, str]]:
    """Return the label and the value in words of each of a request's details, as this portal shows them."""
    shown = {}
    for name, spec in declared_fields(RequestDetails).items():
        wording, value = spec.wording(payer().style), getattr(details, name)
        if spec.kind == "date":
            value = current_app.jinja_env.filters["day"](value)
        elif spec.kind == "flag":
            value = "Yes" if value else "No"
        shown[name] = wording.label, wording.options.get(value, value)
    return shown


def make_payer_app(package: str, form: type[Form] = Form, confirm: Callable[..., Page] = redirect_with_notice) -> Flask:
    """Build the app of one style of payer portal, with the views that all styles share.

    `confirm` makes the response to a submission, and takes the arguments of `redirect_with_notice`.
    """
    app = make_app(package)
    app.config.update(FORM=form, CONFIRM=confirm)
    app.before_request(_require_sign_in)
    register_pages(app, access, calls, library, *modules_under(*workflow_modules(__name__).values()))
    app.jinja_env.globals |= {
        "payer": payer,
        "request_details": _request_details,
        "REQUEST_DETAILS": declared_fields(RequestDetails),
        "signed_in": lambda: signed_in(world(), payer().id),
        "expired": lambda: world().get_or_none(SignIn, payer().id) and not signed_in(world(), payer().id),
        "describe_criterion": rules.describe_criterion,
        "describe_required_document": lambda policy, need: rules.describe_required_document(world(), policy, need),
        "by_npi": lambda table, npi: world().sql(f"SELECT * FROM {table} WHERE npi = ?", [npi])[0],
        "can_correct": can_correct,
        "can_dispute": can_dispute,
        "can_call": lambda about: not peer_calls.booking_problem(world(), about),
        "dispute_deadline": lambda claim: dispute_deadline(world(), claim),
        "correction_deadline": lambda claim: correction_deadline(world(), claim),
    }
    return app
