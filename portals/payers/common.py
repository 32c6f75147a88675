"""Helpers for the views of payers' portals: which payer is being served, and how its style handles forms."""

from collections.abc import Mapping
from typing import Any, TypeVar

from flask import abort, current_app, request

from portalsim.world.commands.payer_access import CheckClaim
from portalsim.world.schema import Document, Event, Payer, Row

from ..kit.app import PAYER_KEY, Page, run, world
from ..kit.forms import Form, UploadLimits

R = TypeVar("R", bound=Row)


def payer() -> Payer:
    """Return the payer whose portal this request is for. One app serves every payer of its style."""
    found: Payer = request.environ[PAYER_KEY]
    return found


def new_form(defaults: Mapping[str, Any] | None = None, files: bool = False) -> Form:
    """Make a form of this portal's style. With `files`, it takes attachments within the payer's limits."""
    form: Form = current_app.config["FORM"](
        defaults, UploadLimits(payer().upload_types, payer().upload_megabytes) if files else None
    )
    return form


def confirm(event: Event, endpoint: str, **values: Any) -> Page:
    """Respond to a successful submission as this portal's style does, on the way to `endpoint`."""
    page: Page = current_app.config["CONFIRM"](event, endpoint, **values)
    return page


def own_record(kind: type[R], id: str) -> R:
    """Return one of this payer's records, or answer 404 if it is another's."""
    row = world().get(kind, id)
    if getattr(row, "holder" if kind is Document else "payer_id") != payer().id:
        abort(404)
    return row


def log_status_check(claim_id: str) -> None:
    """Record the first time that the office is shown a claim's status."""
    if not world().count(Event, command=CheckClaim.verb, subject=claim_id):
        run(CheckClaim(claim_id=claim_id))
