"""What an office can do with an authorization request on a payer's portal. Every payer takes the same commands."""

from datetime import date, timedelta
from typing import Annotated, Any

from portalsim.world import wrong_values as wrong
from portalsim.world.commands.base import Command, Outcome, schedule_answer
from portalsim.world.commands.form_fields import FilePart
from portalsim.world.commands.payer_cases import OnPayerCase, add_documents, update_case
from portalsim.world.errors import Refused
from portalsim.world.fields import Copy, Decision
from portalsim.world.schema import HistoryEntry, Line, Payer
from portalsim.world.shared_fields import OPTIONAL, WITHDRAWAL_REASON
from portalsim.world.store import Store, Transaction
from portalsim.world.values import Day, ShortText, show_date

from ..grants import latest_review
from ..rows import AuthRequest, Draft, Referral, RequestDetails
from .continued_review import review_continued_care
from .request_fields import ProviderPart, QuestionPart
from .review import review_days, review_request, send_letter


def _main_line_first(store: Store, patient_id: str, lines: list[Line]) -> list[Line]:
    """Put the ordered service's line first, since `approved_units` are those of a request's first line."""
    main = [each.lines[0] for each in store.find(Referral, patient_id=patient_id)]
    codes, labels = {each.code for each in main}, {(each.code, each.modifier_key) for each in main}

    def place(line: Line) -> tuple[bool, bool, date]:
        return line.code not in codes, (line.code, line.modifier_key) not in labels, line.date or date.min

    first = min(lines, key=place)
    return [first, *(line for line in lines if line is not first)]


class SaveDraft(Command):
    """Save an unfinished request, and the step of the form that it has reached."""

    verb = "save_draft"
    routine = True
    payer_id: str
    draft_id: str = ""
    values: dict[str, Any]
    step: int

    def run(self, tx: Transaction) -> Outcome:
        fields: dict[str, Any] = {"values": self.values, "step": self.step, "saved": tx.now}
        if self.draft_id:
            draft = tx.change(tx.get(Draft, self.draft_id), **fields)
        else:
            draft = tx.add(Draft(id=tx.new_id(Draft, "DR", 6), payer_id=self.payer_id, **fields))
        return Outcome(draft.id, "Draft saved. It has not been submitted.")


class DiscardDraft(Command):
    """Delete an unfinished request."""

    verb = "discard_draft"
    routine = True
    draft_id: str

    def run(self, tx: Transaction) -> Outcome:
        tx.remove(tx.get(Draft, self.draft_id))
        return Outcome(self.draft_id, "Draft deleted.")


class SubmitRequest(QuestionPart, ProviderPart, FilePart, Command):
    """Ask a payer for prior authorization. Outside a backlog, the payer reviews the request a minute later."""

    verb = "submit_auth_request"
    writes = AuthRequest
    draft_id: Annotated[str, OPTIONAL] = ""
    attest: Annotated[bool, Copy("other", wrong=wrong.untried("the portal refuses a request without it"))] = False

    def problems(self, store: Store) -> dict[str, str]:
        problems = QuestionPart.problems(self, store) | ProviderPart.problems(self, store)
        problems |= FilePart.problems(self, store)
        return problems if self.attest else problems | {"attest": "You must attest before you submit."}

    def run(self, tx: Transaction) -> Outcome:
        member, payer = self.member(tx), tx.get(Payer, self.payer_id)
        as_typed = ("start", "end", "place", "provider_npi", "facility_npi", "indication", "comment")
        request = AuthRequest(
            id=tx.new_id(AuthRequest, payer.case_prefix, 8, member.id),
            payer_id=payer.id,
            patient_id=member.patient_id,
            member_id=member.id,
            lines=_main_line_first(tx, member.patient_id, self.service_lines),
            diagnoses=self.diagnosis_codes,
            answers=self.read_answers(tx)[0],
            files=list(dict.fromkeys(self.files)),
            contact=tx.clinic.user,
            submitted=tx.now,
            history=[HistoryEntry(at=tx.now, text="Request received.")],
            **{name: getattr(self, name) for name in (*as_typed, *RequestDetails.model_fields)},
        )
        tx.add(request)
        schedule_answer(tx, review_request, request.id, review_days(tx, request))
        if draft := tx.get_or_none(Draft, self.draft_id):
            tx.remove(draft)
        return Outcome(request.id, f"Request received. Case reference {request.id}. This is not an approval.")


class OnRequest(OnPayerCase):
    """The base of commands on an authorization request that was already submitted."""

    request_id: Annotated[
        str,
        Decision("other", wrong=wrong.other_patients("auth_requests", "request_id", status="approved", used_units=0)),
    ]

    def request(self, store: Store) -> AuthRequest:
        return self.get_own(store, AuthRequest, self.request_id)


def can_withdraw(request: AuthRequest) -> bool:
    """Whether a request is open or approved, with no unit used."""
    return request.live and not request.used_units


def can_extend(request: AuthRequest) -> bool:
    """Whether a request is approved, has units left, is for no stay, and has not been extended before."""
    has_units = request.used_units < (request.approved_units or 0)
    return request.granted and has_units and not request.extended and not request.days


class WithdrawRequest(OnRequest):
    """Withdraw an open request, or an approval of which no unit has been used."""

    verb = "withdraw_auth_request"
    reason: Annotated[ShortText, WITHDRAWAL_REASON]

    def run(self, tx: Transaction) -> Outcome:
        request = self.request(tx)
        if not can_withdraw(request):
            raise Refused("Only an open request or an unused approval can be withdrawn.")
        update_case(tx, request, f"Withdrawn by the office: {self.reason}", status="withdrawn", reasons=[])
        return Outcome(request.id, f"Case {request.id} was withdrawn. Any approval on it is void.")


class AddDocuments(OnRequest, FilePart):
    """Attach more files to a request. A pended request, or a pended request for more, is then reviewed again."""

    verb = "add_auth_documents"

    def run(self, tx: Transaction) -> Outcome:
        request = self.request(tx)
        add_documents(tx, request, self.files, review_request, review_days(tx, request))
        if (review := latest_review(tx, request)) and review.is_open:
            if review.respond_by and review.respond_by < tx.today:
                raise Refused(f"The time to respond ended on {show_date(review.respond_by)}.")
            files = list(dict.fromkeys(review.files + self.files))
            tx.change(review, files=files, status="in-review", reasons=[], respond_by=None)
            schedule_answer(tx, review_continued_care, review.id, 1)
        return Outcome(request.id, f"Documents added to case {request.id}.")


class ExtendApproval(OnRequest):
    """Move an approval's end date later, once, by no more than the payer allows."""

    verb = "extend_approval"
    end: Annotated[Day, Copy("other", wrong=wrong.days_off(-1))]

    def run(self, tx: Transaction) -> Outcome:
        request, days = self.request(tx), tx.get(Payer, self.payer_id).extension_days
        if not can_extend(request) or request.approved_end is None:
            raise Refused("Only an approval with unused units can be extended, only once, and never a stay.")
        latest = request.approved_end + timedelta(days)
        if not request.approved_end < self.end <= latest:
            span = f"after {show_date(request.approved_end)} and no later than {show_date(latest)}"
            raise Refused({"end": f"Enter a date {span}."})
        text = f"Approval extended through {show_date(self.end)}."
        send_letter(tx, update_case(tx, request, text, approved_end=self.end, extended=True))
        return Outcome(request.id, text)
