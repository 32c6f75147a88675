"""A payer's review of an authorization request: it decides by its published policy, and writes a letter."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import TypedDict

from portalsim.world import policy as rules
from portalsim.world import sides
from portalsim.world.attachments import usable_documents
from portalsim.world.backlog import desk_of
from portalsim.world.commands.base import job
from portalsim.world.commands.payer_cases import update_case, write_letter
from portalsim.world.phone.facts import call_us, phone_fact
from portalsim.world.schema import Block, Facility, Member, Payer, Plan, Policy, RequiredDocument, Service
from portalsim.world.store import Store, Transaction
from portalsim.world.values import show_date

from ..grants import grant
from ..rows import ApprovedLine, AuthRequest, AuthStatus

_LETTERS = {
    "approved": ("Notice of approval", "We reviewed this request and approved it."),
    "partial": ("Notice of partial approval", "We approved part of this request."),
    "pended": ("Request for information", "We cannot decide this request until we receive more information."),
    "denied": ("Notice of denial", "We reviewed this request and cannot approve it."),
    "duplicate": ("Notice of duplicate request", "We closed this request without review."),
}
_NEEDS_MORE = "Our reviewer needs more to decide this case. "


class DecisionFields(TypedDict, total=False):
    """The fields of an `AuthRequest` that a payer's decision sets."""

    status: AuthStatus
    reasons: list[str]
    respond_by: date
    asked_for_more: bool
    number: str
    approved_start: date
    approved_end: date
    approved_units: int
    further_lines: list[ApprovedLine]


def similar_cases(store: Store, member: Member, codes: list[str], start: date, end: date) -> list[AuthRequest]:
    """List a member's open or approved requests for the same service that cover these dates, or could if extended."""
    payer = store.get(Payer, member.payer_id)

    def overlaps(other: AuthRequest) -> bool:
        if other.days:
            return other.is_same_stay(start, end, payer.approval_days)
        has_units = other.used_units < (other.approved_units or 1)
        return has_units and other.start <= end and start <= other.last_day(payer.extension_days)

    return [
        other
        for other in store.find(AuthRequest, "submitted", member_id=member.id)
        if other.live and other.lines[0].code in codes and overlaps(other)
    ]


def _denial_reasons(store: Store, request: AuthRequest, member: Member, policy: Policy) -> list[str]:
    """List the reasons to deny a request: coverage, network, diagnosis, side, or an unmet criterion."""
    denial_reasons = []
    if not member.covered_on(request.start):
        denial_reasons.append(f"The member has no coverage on {show_date(request.start)}.")
    facility = store.find(Facility, npi=request.facility_npi)[0]
    if facility.id in store.get(Payer, request.payer_id).out_of_network:
        denial_reasons.append(f"{facility.name} is not in the plan's network.")
    if not set(request.diagnoses) & set(policy.diagnoses):
        denial_reasons.append(f"Policy {policy.id} does not cover this service for the diagnosis given.")
    contradicted = set[str]()
    for line in request.lines:
        stated = line.pointed_to(request.diagnoses) if line.pointers else request.diagnoses
        named = sides.of_diagnoses(store, [code for code in stated if code in policy.diagnoses])
        contradicted |= sides.of_line(line) - named if named else set()
    for side in sorted(contradicted):
        denial_reasons.append(f"The request is for the {side} side, and its diagnosis is not.")
    return denial_reasons + [
        f"Not met under policy {policy.id}: {rules.describe_criterion(policy, options)}."
        for options in rules.unmet_criteria(policy, request.answers)
    ]


def _sides_of(store: Store, request: AuthRequest, policy: Policy) -> list[str]:
    """List the sides that a request's lines name, or else those that its covered diagnoses do."""
    named = {side for line in request.lines for side in sides.of_line(line)}
    return sorted(named or sides.of_diagnoses(store, [code for code in request.diagnoses if code in policy.diagnoses]))


def _lacking(store: Store, request: AuthRequest, policy: Policy, requirements: list[RequiredDocument]) -> list[str]:
    """Describe each of these documents that a request lacks."""
    documents = usable_documents(store, request.patient_id, request.files)
    requested_sides = _sides_of(store, request, policy)

    # In a backlog a review takes days, and a record that was recent enough when it was sent stays so.
    days = {store.today, *(each.at.date() for each in request.history if desk_of(store))}

    def lacks(required: RequiredDocument, *side: str) -> bool:
        usable = sides.without_other_side(documents, set(side))
        return all(rules.missing_documents([required], usable, request.answers, day) for day in days)

    wanted = []
    for required in requirements:
        ends = (
            [""] if lacks(required) else [f", for the {side} side" for side in requested_sides if lacks(required, side)]
        )
        wanted += [f"{rules.describe_required_document(store, policy, required)}{end}" for end in ends]
    return wanted


def further_wanted_for_request(store: Store, request: AuthRequest) -> list[str]:
    """Describe each document that no policy lists, and that a request's reviewer still wants."""
    member = store.get(Member, request.member_id)
    policy = rules.authorization_policy(store, member, [line.code for line in request.lines])
    if policy is None:
        return []
    return _lacking(store, request, policy, [each for each in policy.documents if each.asked_of == member.id])


def _missing_documents(store: Store, request: AuthRequest, member: Member, policy: Policy) -> list[str]:
    """Return sentences that ask for the missing documents.

    A reviewer asks for further ones once the usual ones are in.
    """
    if usual := _lacking(store, request, policy, policy.listed + store.get(Plan, member.plan_id).documents):
        return [f"Send: {each}." for each in usual]
    further = further_wanted_for_request(store, request)
    if further and phone_fact(store, "pend", member.id):
        return [_NEEDS_MORE + call_us(store, member.payer_id)]
    return [f"{_NEEDS_MORE}Send: {each}." for each in further]


def approval(
    tx: Transaction, request: AuthRequest, units: int, end: date, further: Sequence[ApprovedLine] = ()
) -> DecisionFields:
    """Return the fields of a request whose first line is approved for this many units, through `end`."""
    fields: DecisionFields = {
        "number": tx.get(Payer, request.payer_id).auth_prefix + tx.draws("auth-number").digits(request.id, 9),
        "approved_start": request.start,
        "approved_end": end,
        "approved_units": units,
        "further_lines": list(further),
    }
    return fields | {"status": "approved" if request.model_copy(update=fields).is_whole else "partial"}


def _decide(tx: Transaction, request: AuthRequest) -> DecisionFields:
    member, codes = tx.get(Member, request.member_id), [line.code for line in request.lines]
    for other in similar_cases(tx, member, codes, request.start, request.end):
        if other.id != request.id and other.submitted <= request.submitted:
            what = "stay. Ask for more days on that case" if other.days else "service"
            return {"status": "duplicate", "reasons": [f"Case {other.id} is already open for this {what}."]}
    policy = rules.authorization_policy(tx, member, codes)
    if policy is None:
        return {"status": "denied", "reasons": ["This plan does not review this service."]}
    policy = policy.as_published(request.submitted.date()).on(request.start)
    if denial_reasons := _denial_reasons(tx, request, member, policy):
        return {"status": "denied", "reasons": denial_reasons}
    if reasons := _missing_documents(tx, request, member, policy):
        days = tx.get(Payer, request.payer_id).pend_days
        more = request.asked_for_more or reasons[0].startswith(_NEEDS_MORE)
        return {
            "status": "pended",
            "reasons": reasons,
            "respond_by": tx.today + timedelta(days),
            "asked_for_more": more,
        }
    granted = grant(tx, policy, member, request.lines, request.start, request.end, request.days)
    first, *further = granted.lines
    reasons = list(dict.fromkeys(each.reason for each in granted.lines if each.reason))
    return approval(tx, request, first.units, granted.end, further) | {"reasons": reasons}


def review_days(store: Store, request: AuthRequest) -> int:
    """Return the working days that a request's review takes in a backlog."""
    return 1 if request.urgency == "expedited" else store.get(Payer, request.payer_id).request_days


@job
def review_request(tx: Transaction, request_id: str) -> None:
    """Decide a request that is in review, and send the letter."""
    request = tx.get(AuthRequest, request_id)
    if request.status == "in-review":
        decision = _decide(tx, request)
        send_letter(tx, update_case(tx, request, f"{_LETTERS[decision['status']][0]} issued.", **decision))


def send_letter(tx: Transaction, request: AuthRequest, day: date | None = None) -> AuthRequest:
    """Put a letter on the payer's portal that states where a request now stands."""
    member = tx.get(Member, request.member_id)
    title, opening = _LETTERS[request.status]
    facts = [["Case reference", request.id], ["Diagnosis", ", ".join(request.diagnoses)]]
    facts.append(["Facility", tx.find(Facility, npi=request.facility_npi)[0].name])
    if request.granted:
        facts.append(["Authorization number", request.number])
        facts.append(["Valid", f"{show_date(request.approved_start)} through {show_date(request.approved_end)}"])
        facts += [["Units approved", str(request.approved_units)]] * (len(request.lines) == 1)
    if request.granted and request.days:
        facts.append(["Days certified", f"{request.certified_days}, through {show_date(request.approved_end)}"])
    if request.respond_by:
        facts.append(["Respond by", show_date(request.respond_by)])
    heads = ["Code", "Service", "Units requested"]
    lines = [[line.label, tx.get(Service, line.code).name, str(line.units)] for line in request.lines]
    if request.granted and request.lines[1:]:
        heads += ["Units approved", "Valid"]
        for cells, each in zip(lines, request.approved_lines, strict=True):
            cells += [str(each.units), f"{show_date(each.start)} to {show_date(each.end)}" if each.units else "Denied"]
    blocks = [
        Block(kind="text", text=opening),
        Block(kind="fields", rows=facts),
        Block(kind="table", rows=[heads, *lines]),
    ]
    closing = "An authorization is no guarantee of payment." if request.granted else ""
    kind = "approval-letter" if request.granted else "payer-letter"
    letter = write_letter(tx, member, request.id, title, blocks, request.reasons, closing, day=day, kind=kind)
    return tx.change(request, letters=[*request.letters, letter.id])
