"""The sentences of a work item's timeline: for the user's acts, the payers' answers and the faxes' fate."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from portalsim.world.schema import Change, Document, DocumentKind, Event, HoldReason, Inquiry, Message, Note, SentFax
from portalsim.world.store import Store
from portalsim.world.values import show_date, show_money
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.appeal.rows import Claim, ReasonCode
from portalsim.world.workflows.prior_auth.rows import AuthRequest

Tone = Literal["plain", "good", "notice", "bad"]
"""How something bears on an item. `notice` is for what may call for more work."""
_ANSWERS: dict[str, tuple[str, Tone]] = {
    "approved": ("Approved {}.", "good"),
    "partial": ("Approved {} in part.", "notice"),
    "pended": ("Pended {}.", "notice"),
    "denied": ("Denied {}.", "bad"),
    "duplicate": ("Closed {} as a duplicate.", "bad"),
    "expired": ("Closed {}, since its pend expired.", "bad"),
    "overturned": ("Overturned the denial, on {}.", "good"),
    "upheld": ("Upheld the denial, on {}.", "bad"),
    "late": ("Closed {} as too late.", "bad"),
}
"""The statuses that only a payer gives to a request or a dispute."""
_FAX_FAILURES = {"busy": "the line was busy", "no-answer": "nobody answered", "partial": "only some pages went"}
_TRANSCRIPT = "call_lines"
"""The table of what is said on a call. Its rows go when the call ends, so only the log has them."""


class Words(NamedTuple):
    """A sentence or two, and their tone."""

    text: str
    tone: Tone = "plain"


def case_words(case: AuthRequest | Appeal) -> Iterator[Words]:
    """Yield the payer's answer on a case that has a new status, unless that status is the user's doing."""
    if case.status in _ANSWERS:
        template, tone = _ANSWERS[case.status]
        parts = [template.format(f"{'dispute' if isinstance(case, Appeal) else 'case'} {case.id}"), *case.reasons]
        if isinstance(case, AuthRequest) and case.granted:
            parts.append(f"Authorization {case.number} runs through {show_date(case.approved_end)}.")
        if case.status == "pended" and case.respond_by:
            parts.append(f"Answer by {show_date(case.respond_by)}.")
        yield Words(" ".join(parts), tone)


def claim_words(store: Store, claim: Claim) -> Iterator[Words]:
    """Yield the payer's decision on a claim that has a new status, unless that status is the user's doing."""
    reasons = {each.code: store.get_or_none(ReasonCode, each.reason) for each in claim.denials}
    why = "".join(f" {code}: {reason.text.rstrip('.')}." if reason else f" {code}." for code, reason in reasons.items())
    if claim.status in ("paid", "partly-paid"):
        yield Words(f"Paid {show_money(claim.paid)} on claim {claim.id}.{why}", "notice" if why else "good")
    elif claim.status in ("denied", "rejected"):
        yield Words(f"{claim.status.capitalize()} claim {claim.id}, for {show_money(claim.charge)}.{why}", "bad")


def fax_words(before: SentFax, after: SentFax) -> Iterator[Words]:
    """Yield the failure of a fax, or its recipient's reply, if this change to it brought either."""
    if before.sending and not after.sending and after.result in _FAX_FAILURES:
        yield Words(f"Fax {after.id} failed: {_FAX_FAILURES[after.result]}.", "notice")
    if after.reply != before.reply:
        yield Words(f"{after.name} replied: “{after.reply}”")


def _files(event: Event) -> str:
    count = len(event.arguments.get("files", ()))
    return f"{count} document{'s' * (count != 1)}"


def _deed(store: Store, event: Event, changes: list[Change]) -> str:
    """Say what an accepted command did. Where its own summary is clear without its screen, that serves."""
    given, subject = event.arguments, event.subject
    attached = f", with {_files(event)}" if given.get("files") else ""
    if turns := [each.after for each in event.changes if each.table == _TRANSCRIPT and each.after]:
        return " ".join(f"{each['speaker'] or 'On the phone'}: “{each['text']}”" for each in turns)
    match event.command:
        case "check_eligibility":
            inquiry = store.get(Inquiry, subject)
            return f"Checked eligibility for {show_date(inquiry.date)}: {inquiry.answer}."
        case "check_requirement":
            answer = store.get(Inquiry, subject).answer.replace("-", " ")
            return f"Checked whether {given['service']} needs authorization: {answer}."
        case "check_claim":
            return f"Checked the status of claim {subject}."
        case "submit_auth_request":
            return f"Requested authorization: case {subject}{attached}."
        case "add_auth_documents" | "add_appeal_documents":
            return f"Sent the payer {_files(event)} for {subject}."
        case "withdraw_auth_request" | "withdraw_appeal":
            return f"Withdrew {subject}."
        case "submit_appeal":
            return f"Filed dispute {subject} ({given['level']}){attached}."
        case "write_appeal_letter":
            return "Wrote a dispute letter."
        case "send_fax" | "resend_fax":
            fax = store.get(SentFax, subject)
            return f"Faxed {fax.page_count} page{'s' * (fax.page_count != 1)} to {fax.name}, at {fax.number}."
        case "file_pages":
            pages = next(store.get(Document, each.id) for each in changes if each.table == Document.table)
            return f"Filed “{pages.title}” from a fax to the chart."
        case "hold":
            missing = f" ({store.get(DocumentKind, given['missing']).name})" if given["missing"] else ""
            return f"{event.summary} Reason: {store.get(HoldReason, given['reason']).name}{missing}."
        case "send_message":
            return f"{event.summary} Subject: {store.get(Message, subject).subject}"
        case "add_desk_note":
            return f"Left a desk note: “{given['text']}”"
        case "add_note":
            return ""
    return event.summary or f"{event.command.replace('_', ' ').capitalize()}."


def act_words(store: Store, event: Event, changes: list[Change]) -> Words:
    """Tell one of the user's commands, with any note that it left. `changes` are those to the patient's rows."""
    if event.problems:
        return Words(f"A form was refused: {' '.join(event.problems.values())}", "notice")
    notes = (store.get(Note, each.id) for each in changes if each.table == Note.table and not each.before)
    return Words(" ".join([_deed(store, event, changes), *(f"Left a note: “{each.text}”" for each in notes)]).strip())
