"""The modern portal's wizard for a new authorization request. A stored draft holds what was typed between steps."""

from typing import Any

from flask import Blueprint, abort, redirect, render_template, url_for

from portalsim.portals.kit.app import Page, redirect_with_notice, run, world
from portalsim.portals.kit.forms import Form, nest
from portalsim.world.commands.base import Input
from portalsim.world.commands.form_fields import FilePart
from portalsim.world.commands.payer_access import MemberPart
from portalsim.world.schema import Event
from portalsim.world.values import normalize_id
from portalsim.world.workflows.prior_auth.commands.request_fields import ProviderPart, QuestionPart, ServicePart
from portalsim.world.workflows.prior_auth.commands.requests import DiscardDraft, SaveDraft, SubmitRequest
from portalsim.world.workflows.prior_auth.commands.review import similar_cases
from portalsim.world.workflows.prior_auth.rows import Draft, RequestDetails

from ..access import member_defaults
from ..common import new_form, own_record, payer

pages = Blueprint("wizard", __name__, url_prefix="/requests")
STEPS: list[tuple[str, type[Input]]] = [
    ("Member", MemberPart),
    ("Service", ServicePart),
    ("Providers", ProviderPart),
    ("Questions", QuestionPart),
    ("Attachments", FilePart),
    ("Review", SubmitRequest),
]
_ATTACHMENTS, _REVIEW = 5, 6
_DEFAULTS = RequestDetails().model_dump()
_FIRST_ROWS = {"diagnoses.2": "", "lines.1.code": ""}
"""Blank values that give the form the rows which it starts with."""


@pages.route("/new", methods=["GET", "POST"])
def new() -> Page:
    return _handle_step(Form(member_defaults() | _DEFAULTS), None, 1)


@pages.route("/<id>/<int:number>", methods=["GET", "POST"])
def step(id: str, number: int) -> Page:
    draft = own_record(Draft, id)
    if number < 1:
        abort(404)
    if number > draft.step:
        return redirect(url_for(".step", id=id, number=draft.step), 303)
    return _handle_step(new_form(_FIRST_ROWS | draft.values, files=number == _ATTACHMENTS), draft, number)


@pages.post("/<id>/discard")
def discard(id: str) -> Page:
    return redirect_with_notice(run(DiscardDraft(draft_id=own_record(Draft, id).id)), "access.home")


def _handle_step(form: Form, draft: Draft | None, number: int) -> Page:
    """Show step `number`, or act on its Continue, Back or Save button."""
    # A request for another member starts afresh, and the first member's draft stays as it is.
    is_other_member = draft is not None and normalize_id(form["member_id"]) != normalize_id(
        draft.values.get("member_id", "")
    )
    draft_id = draft.id if draft and not is_other_member else ""

    def save(reached: int) -> Event:
        """Save the draft at step `reached`. Later steps depend on this one, so they must be passed again."""
        values = {name: value for name, value in form.values.items() if name != "attest"}
        if is_other_member:
            values, reached = _DEFAULTS | {name: form[name] for name in ("member_id", "born")}, min(reached, 2)
        return run(SaveDraft(payer_id=payer().id, draft_id=draft_id, values=values, step=reached))

    if number == _REVIEW and (event := form.run(SubmitRequest, payer_id=payer().id, draft_id=draft_id)):
        return redirect_with_notice(event, "authorizations.show", id=event.subject)
    if number < _REVIEW and form.submitted and form.check(STEPS[number - 1][1], payer_id=payer().id):
        return redirect(url_for(".step", id=save(number + 1).subject, number=number + 1), 303)
    if form.action == "back":
        return redirect(url_for(".step", id=save(number).subject, number=max(1, number - 1)), 303)
    if form.action == "save":
        return redirect_with_notice(save(number), "access.home")
    settled = _earlier_steps(draft, number) if draft else {}
    return render_template("wizard.html", form=form, draft=draft, number=number, steps=[s[0] for s in STEPS], **settled)


def _earlier_steps(draft: Draft, number: int) -> dict[str, Any]:
    """Return template values for what the steps before `number` have settled."""
    values, settled = nest(draft.values) | {"payer_id": draft.payer_id}, dict[str, Any]()
    if number > 1:
        member = MemberPart.parse(values)
        member.check(world())
        settled["member"] = member.member(world())
    if number > 2:
        service = ServicePart.parse(values)
        service.check(world())
        settled |= {"service": service, "policy": service.policy(world())}
    if number == _REVIEW:
        submission = SubmitRequest.parse(values)
        ProviderPart.parse(values).check(world())
        codes = [line.code for line in submission.service_lines]
        similar = similar_cases(world(), settled["member"], codes, submission.start, submission.end)
        settled |= {"submission": submission, "answers": submission.read_answers(world())[0], "similar": similar}
    return settled
