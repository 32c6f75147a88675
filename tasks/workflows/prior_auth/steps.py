"""The playbooks of prior authorization: sending a request, acting on a payer's case, and recording its decision."""

from typing import Any, Literal

from pydantic import Field, create_model

from portalsim.fixtures.expressions import CaseError
from portalsim.fixtures.records.record import AnyItem
from portalsim.fixtures.workflows.appeal.denial import DenialRecord
from portalsim.fixtures.workflows.prior_auth.referral import ServiceRecord
from portalsim.rules.workflows.prior_auth.situation import has_look_up
from portalsim.tasks.playbooks import ehr, payer
from portalsim.tasks.playbooks.base import DEFINED, Item, Name, Names, Step
from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.tasks.playbooks.intents import Choose, Click, Fill, IntentGenerator, Intents, ScrollPage, See
from portalsim.tasks.playbooks.portal_styles import PortalScreens
from portalsim.tasks.playbooks.portal_styles.request_form import Answers, Entries
from portalsim.world import policy as rules
from portalsim.world.commands.peer_calls import open_slots
from portalsim.world.fields import declared_fields
from portalsim.world.schema import Document, Member
from portalsim.world.values import parse_date, show_date
from portalsim.world.work_items import STATUS_NAMES
from portalsim.world.workflows.prior_auth.commands import continued_care
from portalsim.world.workflows.prior_auth.commands.requests import can_extend
from portalsim.world.workflows.prior_auth.rows import ApprovedLine, AuthRequest, Referral, RequestDetails

_APPROVAL = {"number": "Authorization number", "start": "Valid from", "end": "Valid through", "units": "Units approved"}
"""The labels of an approval's values on the form that records it."""


def _answers(context: SolutionContext, member: Member, service: str) -> Answers:
    """List the questions of the service's policy, with the answers that the member's records give."""
    policy = rules.policy_for(context.world, member.payer_id, service)
    if policy is None:
        return []
    records = context.world.find(Document, patient_id=member.patient_id)
    charted, sources = rules.answers_from(policy, records), rules.sources_of(policy, records)
    return [
        (each, charted.get(each.key, False), context.worked_out_from(sources.get(each.key), each.key))
        for each in policy.questions
    ]


def _reference_read(context: SolutionContext) -> str:
    """Return the payer's reference that an earlier step read, or raise."""
    if "reference" not in context.seen:
        raise CaseError("no earlier step has read a payer's answer, as `payer.verify` or `payer.read_case` does")
    return context.seen["reference"]


def _approval_read(context: SolutionContext) -> dict[str, str]:
    """Return the values of the approval that an earlier step read, or raise with what the payer answered instead."""
    request = context.world.get_or_none(AuthRequest, _reference_read(context))
    if request and not request.granted:
        why = " ".join(request.reasons)
        raise CaseError(
            f"there is no approval to record, since the payer left the request {request.status}. {why}".strip()
        )
    if "number" not in context.seen:
        raise CaseError("no earlier step has read an approval, as `payer.request_auth` or `payer.read_case` does")
    return context.seen


class RequestAuth(Step):
    """Do `payer.verify`, submit a request for authorization with answers from the chart, and read the decision."""

    verb, actions = "payer.request_auth", 88
    item: Item
    attach: Names = []
    """The names of the documents to send."""
    coverage: Name = ""
    """The name of a `coverage` record to use in place of the patient's first."""
    indication: str = ""
    """The clinical indication to state, which a check can hold to `mentions`."""

    @property
    def cost(self) -> int:
        return self.actions + 7 * len(self.attach)

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, ServiceRecord)
        yield from payer.verify(context, item, self.coverage)
        files = yield from payer.download_named(context, self.attach)
        member = payer.member_of(context, item, self.coverage)
        screens = yield from payer.open_portal(context, member.id)
        answers = _answers(context, member, item.service)
        entries = Entries(self._details(context, item.referral), answers, context.text(self.indication), files)
        yield from screens.submit_request(member, item, entries)
        context.seen |= yield from screens.read_decision(context.world)

    def _details(self, context: SolutionContext, referral: Referral) -> RequestDetails:
        """Return the request's details as this step gives them, or else as the referral does."""
        given = self.model_dump(include=set(RequestDetails.model_fields), exclude_unset=True)
        filled_in = {name: context.value(written) for name, written in given.items()}
        return RequestDetails.model_validate(dict(RequestDetails.for_referral(referral)) | filled_in)


def _keys_for_details() -> dict[str, Any]:
    """Return a step's key for each field of `RequestDetails`. Any but a choice is text, so it can hold a template."""
    keys = {}
    for name, info in RequestDetails.model_fields.items():
        is_choice = declared_fields(RequestDetails)[name].kind in ("option", "flag")
        annotation, default = (info.annotation, info.default) if is_choice else (str, "")
        keys[name] = annotation, Field(default, description=info.description)
    return keys


DEFINED[RequestAuth.verb] = create_model(
    "RequestAuthWithDetails", __base__=RequestAuth, __doc__=RequestAuth.__doc__, **_keys_for_details()
)


class AnswerPend(Step):
    """Read why the request of an earlier step was pended, add documents to it, and read the decision."""

    verb, actions = "payer.answer_pend", 36
    item: Item
    attach: Names
    """The names of the documents to send."""

    def play(self, context: SolutionContext) -> Intents:
        item = context.item(self.item)
        files = yield from payer.download_named(context, self.attach)
        screens = yield from payer.open_portal_for(context, item.patient_id)
        yield from payer.open_case(screens, payer.member_of(context, item).id, _reference_read(context))
        yield ScrollPage()
        yield from screens.add_documents(files)
        context.seen |= yield from screens.read_decision(context.world)


class _OnPayerCase(Step):
    """A step on a request that the payer had before the attempt began."""

    case: Name
    """The name of an `authorization` record."""

    def work_item(self, context: SolutionContext) -> AnyItem:
        """Return the work item that the payer's case is about."""
        case = context.row(self.case, AuthRequest)
        return ehr.item_for_service(context, case.patient_id, case.lines[0].code)

    def open(self, context: SolutionContext) -> IntentGenerator[PortalScreens]:
        """Open the payer's case on its portal, and return the portal's screens."""
        case = context.row(self.case, AuthRequest)
        yield from ehr.review(context, self.work_item(context))
        screens = yield from payer.open_portal_for(context, case.patient_id)
        yield from payer.open_case(screens, case.member_id, case.id)
        return screens

    def read(self, context: SolutionContext, screens: PortalScreens) -> Intents:
        """Read the decision into `context.seen`."""
        context.seen |= yield from screens.read_decision(context.world)


class ReadCase(_OnPayerCase):
    """Open a request that the payer already has, and read its decision."""

    verb, actions = "payer.read_case", 28

    def play(self, context: SolutionContext) -> Intents:
        yield from self.read(context, (yield from self.open(context)))


class Extend(_OnPayerCase):
    """Extend an approval."""

    verb, actions = "payer.extend", 40
    to: str
    """The new end date."""

    def play(self, context: SolutionContext) -> Intents:
        case = context.row(self.case, AuthRequest)
        if not can_extend(case):
            raise CaseError("it needs an approval with units left; for more days of a stay, use `payer.request_more`")
        yield from payer.run_safeguards(context, self.work_item(context), "request", case.payer_id)
        screens = yield from self.open(context)
        yield from screens.extend(parse_date(context.value(self.to)))
        yield from self.read(context, screens)


class RequestMore(_OnPayerCase):
    """Check eligibility, ask for more days of a stay or more units on an approval, and read the decision."""

    verb, actions = "payer.request_more", 60
    units: str
    """How many more days, or units, to ask for."""
    attach: Names = []
    """The names of the documents to send."""

    @property
    def cost(self) -> int:
        return self.actions + 7 * len(self.attach)

    def play(self, context: SolutionContext) -> Intents:
        case, item = context.row(self.case, AuthRequest), self.work_item(context)
        if not continued_care.can_ask_for_more(context.world, case):
            raise CaseError("it needs an approval that has begun, and whose policy has the key `continued`")
        yield from payer.verify(context, item)
        files = yield from payer.download_named(context, self.attach)
        screens = yield from self.open(context)
        yield from self.read(context, screens)
        count = Fill("", str(context.value(self.units)), inputs=(str(case.approved_count),))
        yield from screens.request_more(case, count, files)
        yield from self.read(context, screens)


class ReportDischarge(_OnPayerCase):
    """Tell the payer the day on which a stay ended."""

    verb, actions = "payer.report_discharge", 32
    date: str = ""
    """The day of discharge. By default, the referral's."""

    def play(self, context: SolutionContext) -> Intents:
        referral = context.world.get_or_none(Referral, self.work_item(context).id)
        day = parse_date(context.value(self.date)) if self.date else referral and referral.discharged
        if not day or not continued_care.can_report_discharge(context.world, context.row(self.case, AuthRequest)):
            raise CaseError("it needs an approved stay, whose referral has the key `discharged`")
        screens = yield from self.open(context)
        yield from screens.report_discharge(day)
        yield from self.read(context, screens)


class AddDocuments(_OnPayerCase):
    """Send documents to a request, or a request for more, that the payer had pended, and read its decision."""

    verb, actions = "payer.add_documents", 30
    attach: Names
    """The names of the documents to send."""

    def play(self, context: SolutionContext) -> Intents:
        files = yield from payer.download_named(context, self.attach)
        screens = yield from self.open(context)
        yield from screens.add_documents(files)
        yield from self.read(context, screens)


class Withdraw(_OnPayerCase):
    """Withdraw a request that the payer already has."""

    verb, actions = "payer.withdraw", 16

    def play(self, context: SolutionContext) -> Intents:
        screens = yield from self.open(context)
        yield ScrollPage()
        yield from screens.withdraw()


class BookCall(_OnPayerCase):
    """Book the ordering provider a peer-to-peer call, at the first open time of a day."""

    verb, actions = "payer.book_call", 20
    case: Name
    """The name of an `authorization` or a `denial` record."""
    day: str
    """The day of the call."""

    def play(self, context: SolutionContext) -> Intents:
        denial, day = context.records.get(self.case), parse_date(context.value(self.day))
        about = denial.claim if isinstance(denial, DenialRecord) else context.row(self.case, AuthRequest)
        times = [at for at in open_slots(context.world, about.payer_id) if at.date() == day]
        if not times:
            raise CaseError(f"the payer has no open time on {show_date(day)}")
        if isinstance(denial, DenialRecord):
            screens = yield from payer.open_portal_for(context, denial.patient_id)
            yield from screens.open_claim(about.id)
            yield from screens.book_call(times[0], denial.provider)
        else:
            screens = yield from self.open(context)
            yield from screens.book_call(times[0], self.work_item(context).provider)


class RecordAuth(Step):
    """Record on the referral the decision that an earlier step read on the payer's portal."""

    verb, actions = "ehr.record_auth", 20
    item: Item
    status: Literal["authorized", "not-required", "pending", "denied"] = "authorized"
    """The status to give the referral."""

    def play(self, context: SolutionContext) -> Intents:
        yield from ehr.open_item(context, context.item(self.item))
        yield Click("Record payer decision")
        yield Choose("Status", STATUS_NAMES[self.status])
        if self.status != "not-required" or has_look_up(context.world, context.row(self.item, Referral)):
            yield Fill("Payer reference", _reference_read(context))
        if self.status == "authorized" or context.row(self.item, Referral).auth_number:
            approval = _approval_read(context) if self.status == "authorized" else dict.fromkeys(_APPROVAL, "")
            for key, label in _APPROVAL.items():
                yield Fill(label, approval[key])
            yield from self._further_lines(context)
        yield Click("Save")
        yield See("Status set to")

    def _further_lines(self, context: SolutionContext) -> Intents:
        """Enter what was approved for each line after the first, with its dates if they are not the approval's."""
        referral = context.world.get(Referral, context.item(self.item).id)
        case = context.world.get_or_none(AuthRequest, _reference_read(context)) if self.status == "authorized" else None
        for number, line in enumerate(referral.lines[1:], 2):
            values = dict.fromkeys(("units approved", "valid from", "valid through"), "")
            if case:
                granted = case.approved_for(line) or ApprovedLine(units=0)
                values["units approved"] = str(granted.units)
                values["valid from"] = show_date(granted.start) * (granted.start != case.approved_start)
                values["valid through"] = show_date(granted.end) * (granted.end != case.approved_end)
            for words, text in values.items():
                if text or referral.auth_lines:
                    yield Fill(f"Line {number} {words}", text)


class RecordSecondAuth(Step):
    """Add the second payer's authorization number, which an earlier step read, to a decision that is recorded."""

    verb, actions = "ehr.record_second_auth", 10
    item: Item

    def play(self, context: SolutionContext) -> Intents:
        yield from ehr.open_item(context, context.item(self.item))
        yield Click("Record payer decision")
        yield Fill("Second payer's authorization number", _approval_read(context)["number"], enter=True)
        yield See("Status set to")
