"""A payer's review of a request for more days or units: it reads the records that were sent, and writes a letter."""

from datetime import timedelta
from typing import Any

from portalsim.world import policy as rules
from portalsim.world.attachments import usable_documents
from portalsim.world.commands.base import job
from portalsim.world.commands.payer_cases import write_letter
from portalsim.world.schema import Block, HistoryEntry, Member, Payer
from portalsim.world.store import Store, Transaction
from portalsim.world.values import show_date

from ..grants import addition, continued_policy, is_per_day, last_day_to_ask
from ..rows import AuthRequest, ContinuedReview

_LETTERS = {
    "approved": ("approved", "We reviewed the records, and approved the further {} that you asked for."),
    "partial": ("approved in part", "We reviewed the records, and approved some of the further {} that you asked for."),
    "pended": ("records needed", "We cannot decide on further {} until we receive more records."),
    "denied": ("denied", "We cannot approve further {}. What we approved earlier stands."),
    "duplicate": ("duplicate request", "We closed this request for further {} without review."),
}


def noun_of(case: AuthRequest) -> str:
    """Return what can be added to a case: "days" or "units"."""
    return "days" if case.days else "units"


def _decide(store: Store, review: ContinuedReview, case: AuthRequest) -> dict[str, Any]:
    """Return the fields of a review that its decision sets."""
    for other in store.find(ContinuedReview, "rowid", request_id=case.id):
        if other.id != review.id and other.submitted <= review.submitted and other.blocks_another(store.today):
            reason = f"Review {other.id} is {'still open' if other.is_open else 'from today'}. We take one a day."
            return {"status": "duplicate", "reasons": [reason]}
    policy = continued_policy(store, case)
    if policy is None or not case.granted:
        return {"status": "denied", "reasons": [f"Case {case.id} has no approval to add to."]}
    if review.submitted.date() > (last := last_day_to_ask(store, case)):
        return {"status": "denied", "reasons": [f"The last day to ask was {show_date(last)}."]}
    sent = usable_documents(store, review.patient_id, review.files)
    recent = [each for each in sent if any(rules.satisfies(each, need, store.today) for need in policy.listed)]
    answers = rules.answers_from(policy, recent)
    if missing := rules.missing_documents(policy.listed, recent, answers, store.today):
        reasons = [f"Send: {rules.describe_required_document(store, policy, need)}." for need in missing]
        respond_by = store.today + timedelta(store.get(Payer, case.payer_id).pend_days)
        return {"status": "pended", "reasons": reasons, "respond_by": respond_by}
    if unmet := rules.unmet_criteria(policy, answers):
        reasons = [f"Not met under policy {policy.id}: {rules.describe_criterion(policy, each)}." for each in unmet]
        return {"status": "denied", "reasons": reasons}
    added, reason = addition(policy, store.get(Member, case.member_id), case, review.units)
    status = "approved" if added == review.units else "partial" if added else "denied"
    return {"status": status, "approved_units": added, "reasons": [reason] * bool(reason)}


def add_to_approval(tx: Transaction, case: AuthRequest, count: int) -> AuthRequest:
    """Add days or units to an approved case, or with a negative count take them back."""
    fields: dict[str, Any] = {}
    if case.days and case.approved_end:
        fields["approved_end"] = case.approved_end + timedelta(count)
    if not case.days or is_per_day(tx, case.lines[0].code):
        fields["approved_units"] = (case.approved_units or 0) + count
    is_whole = case.model_copy(update=fields).is_whole
    return tx.change(case, **fields, **({"status": "approved", "reasons": []} if is_whole else {"status": "partial"}))


def issue_decision(tx: Transaction, review: ContinuedReview, entry: HistoryEntry) -> None:
    """Add to a review's case what was granted, and put the letter on it. `entry` dates both."""
    case = tx.get(AuthRequest, review.request_id)
    case = add_to_approval(tx, case, review.approved_units) if review.granted else case
    (outcome, opening), noun = _LETTERS[review.status], noun_of(case)
    facts = [["Case reference", case.id], ["Review number", review.id], ["Authorization number", case.number]]
    facts.append([f"Further {noun} asked for", str(review.units)])
    facts += [[f"Further {noun} approved", str(review.approved_units)]] * review.granted
    facts.append([f"{noun.capitalize()} approved in all", str(case.approved_count)])
    facts.append(["Certified through" if case.days else "Valid through", show_date(case.approved_end)])
    facts += [["Respond by", show_date(review.respond_by)]] * bool(review.respond_by)
    title = f"Continued {'stay' if case.days else 'care'}: {outcome}"
    blocks = [Block(kind="text", text=opening.format(noun)), Block(kind="fields", rows=facts)]
    closing = "An authorization is no guarantee of payment." if review.granted else ""
    member, kind = tx.get(Member, case.member_id), "approval-letter" if review.granted else "payer-letter"
    letter = write_letter(tx, member, review.id, title, blocks, review.reasons, closing, entry.at.date(), kind=kind)
    tx.change(case, letters=[*case.letters, letter.id], history=[*case.history, entry])


@job
def review_continued_care(tx: Transaction, review_id: str) -> None:
    """Decide a request for more that is in review, and send the letter."""
    review = tx.get(ContinuedReview, review_id)
    if review.status == "in-review":
        review = tx.change(review, decided=tx.today, **_decide(tx, review, tx.get(AuthRequest, review.request_id)))
        issue_decision(tx, review, HistoryEntry(at=tx.now, text=f"Notice on review {review.id} issued."))
