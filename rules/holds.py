"""The reasons to hold a work item that several workflows share, and the choice among reasons that all fit.

A hold's words are those of its `HoldReason` row, which the page "Holds" prints.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date

from portalsim.world import coordination, sides
from portalsim.world import policy as policies
from portalsim.world.schema import Coverage, Document, HoldReason, Member, Policy, RequiredDocument, Service
from portalsim.world.store import Store
from portalsim.world.values import show_date
from portalsim.world.workflows.appeal.letters import show_answer

from .acts import Hold
from .base import Rule, Ruling, S, rule, ruling, rulings
from .situation import AnySituation, Gathered, cite

HOLDS = "holds/reasons"
"""The section of the rules whose words are a hold reason's."""


def hold_rule(function: Callable[[S], Ruling | None]) -> Rule[S]:
    """Declare a function as a rule whose words are those of the reason for which it holds."""
    return rule(HOLDS)(function)


def reason_of(found: Ruling) -> str:
    """Return the reason for which a ruling holds the item."""
    return next(act.reason for act in found.acts if isinstance(act, Hold))


def route_of(store: Store, reason: str, provider_id: str) -> str:
    """Return the id of the team, or of the ordering provider, to whom a hold for this reason goes."""
    route = store.get(HoldReason, reason).route
    return provider_id if route == "provider" else route


def first_by_reason(situation: AnySituation, holds: Iterable[Ruling]) -> Ruling | None:
    """Return the hold whose reason comes first in the handbook's table."""
    if len(holds := list(holds)) < 2:
        return next(iter(holds), None)
    order = [each.id for each in situation.store.find(HoldReason, "rowid")]
    return min(holds, key=lambda each: order.index(reason_of(each)))


def coverage_records(store: Store, patient_id: str) -> list[str]:
    """List the records that a hold for inactive coverage may cite: any of the patient's coverages or cards."""
    cards = store.find(Document, kind="insurance-card", patient_id=patient_id)
    return [each.id for each in (*store.find(Coverage, "rank", patient_id=patient_id), *cards)]


def citing_coverage(situation: AnySituation, reason: str) -> Hold:
    return Hold(reason, tuple(coverage_records(situation.store, situation.item.patient_id)))


@hold_rule
def no_coverage(situation: AnySituation) -> Ruling | None:
    if situation.active:
        return None
    own, day = situation.coverages[0], show_date(situation.item.date)
    hold = citing_coverage(situation, "coverage-inactive")
    asked = [each.id for each in situation.coverages]
    if situation.member_under(own):
        return ruling(f"No payer in the chart shows coverage on {day}.", hold, evidence=asked)
    card = situation.newest_card
    finding = "The payer knows neither the chart's member ID nor the one on the newest card."
    return ruling(finding, hold, evidence=[*asked, card.id if card else None])


def hold_for_other_insurance(situation: AnySituation, member: Member, day: date) -> Ruling | None:
    """Hold the item if a member's payer shows a plan as primary on a day, and the chart does not have that plan."""
    other = coordination.uncharted_primary(situation.store, member, day)
    if other is None:
        return None
    finding = f"The payer shows {other.name} as primary on {show_date(day)}, and the chart does not have it."
    return ruling(finding, citing_coverage(situation, "other-insurance"))


@hold_rule
def other_plan_is_primary(situation: AnySituation) -> Ruling | None:
    for coverage, member in situation.active:
        if found := hold_for_other_insurance(situation, member, situation.item.date):
            return replace(found, evidence=(coverage.id,))
    return None


@hold_rule
def benefit_used_up(situation: AnySituation) -> Ruling | None:
    for coverage, member in situation.active[:1]:
        limits = (member.limit_on(line.code, situation.item.date) for line in situation.item.lines)
        for limit in (each for each in limits if each and not each.left):
            finding = f"{limit.name}: all {limit.allowed} visits for {limit.year} are used."
            return ruling(finding, citing_coverage(situation, "benefit-used-up"), evidence=[coverage.id])
    return None


@hold_rule
def unsigned_order(situation: AnySituation) -> Ruling | None:
    order = situation.store.get(Document, situation.item.order_id)
    if order.kind != "order" or order.status == "signed":
        return None
    return ruling(f"The order of {show_date(order.date)} is a draft.", Hold("order-unsigned", (order.id,)))


def _disagreement(situation: AnySituation, document: Document) -> str:
    """Say how a document disagrees with the order, or return ""."""
    if not sides.without_other_side([document], situation.ordered_sides):
        return f"{cite(document)} is about the {document.facts['side']} side, and the order is for the other."
    if (planned := str(document.facts.get("plans") or situation.ordered_code)) != situation.ordered_code:
        service = situation.store.get_or_none(Service, planned)
        return f"{cite(document)} plans another service than was ordered: {service.name if service else planned}."
    return ""


@hold_rule
def order_conflict(situation: AnySituation) -> Ruling | None:
    signed_last = sorted(situation.related, key=lambda each: (each.status == "signed", each.date))
    newest = {each.kind: each for each in signed_last if each.kind != "order"}
    conflicts = [each for each in newest.values() if _disagreement(situation, each)]
    if not conflicts:
        return None
    conflicts.sort(key=lambda each: situation.fax_with(each) is not None)
    kinds = {each.kind for each in conflicts}
    earlier = (each for each in situation.related if each.kind in kinds and _disagreement(situation, each))
    ids = tuple(dict.fromkeys(each.id for each in (*conflicts, *earlier)))
    filing = situation.filing_of(conflicts[0])
    return ruling(_disagreement(situation, conflicts[0]), *filing, Hold("order-conflict", ids), evidence=ids[:1])


def at_once(situation: AnySituation) -> list[Ruling]:
    """List the holds that a referral or an order gets before any policy is read."""
    return rulings(situation, no_coverage, other_plan_is_primary, benefit_used_up, unsigned_order, order_conflict)


def lacking(situation: AnySituation, gathered: Gathered, who: str) -> Ruling | None:
    """Hold the item for the documents that were not found, if there are any. `who` requires them."""
    if not gathered.missing:
        return None
    needs = (policies.describe_required_document(situation.store, situation.policy, each) for each in gathered.missing)
    finding = f"{who} requires what neither the chart nor the fax inbox has: {'; '.join(needs)}."
    kinds = [each.kind for each in gathered.missing]
    for document in (each for each in situation.related if each.kind in kinds and each.id in gathered.seen):
        finding += f" {cite(document)} {'is a draft' if document.status == 'draft' else 'does not meet those terms'}."
    hold = Hold("missing-document", missing=tuple(dict.fromkeys(kinds)))
    return ruling(finding, *gathered.to_file, hold, evidence=gathered.seen)


def stated(situation: AnySituation, policy: Policy, keys: Iterable[str]) -> str:
    """Say what the records answer to some of a policy's questions, and in which documents."""
    sources, facts = policies.sources_of(policy, situation.usable), {each.key: each.fact for each in policy.questions}
    return " ".join(
        f"{facts[key]}: {show_answer(situation.answers[key])}, in {cite(sources[key])}."
        if key in sources
        else f"{facts[key]}: not shown."
        for key in dict.fromkeys(keys)
    )


def policy_met(situation: AnySituation) -> str:
    """Say how the records meet the policy."""
    if (policy := situation.policy) is None:
        return "The payer has no policy for this service."
    met = (each.key for group in policy.criteria for each in group if policies.is_met(each, situation.answers))
    return f"The records meet policy {policy.id}. {stated(situation, policy, met)}".strip()


def shortfall(situation: AnySituation, requirements: list[RequiredDocument]) -> Ruling | None:
    """Hold the item if a required document is missing, or else if the records fall short of the policy."""
    gathered, policy = situation.gather(requirements), situation.policy
    if missing := lacking(situation, gathered, f"Policy {policy.id}" if policy else "The payer"):
        # A record that was made after the service is there, and is also missing as of that day.
        lacks = [each.kind for each in gathered.missing]
        late = [each.id for each in situation.related if each.kind in lacks and each.date > situation.counted_from]
        notes = [each.id for each in situation.usable if each.kind == "office-note"]
        return replace(missing, otherwise=Hold("criteria-not-met", (*late, *notes))) if late else missing
    if policy is None:
        return None
    findings, cited = [], list[str]()
    sources = policies.sources_of(policy, situation.usable)
    for group in policies.unmet_criteria(policy, situation.answers):
        keys = [each.key for each in group]
        needed = policies.describe_criterion(policy, group)
        findings.append(f"{stated(situation, policy, keys)} Under policy {policy.id}: {needed}.")
        kinds = {each.document for each in policy.questions if each.key in keys and each.key not in sources}
        cited += [sources[key].id for key in keys if key in sources]
        cited += [each.id for each in situation.usable if each.kind in kinds]
    if not set(situation.item.diagnoses) & set(policy.diagnoses):
        findings.append(f"Policy {policy.id} does not cover the order's diagnosis, {situation.item.diagnoses[0]}.")
        cited += [str(situation.item.order_id), *(each.id for each in situation.usable if each.kind == "office-note")]
    if not findings:
        return None
    hold = Hold("criteria-not-met", tuple(dict.fromkeys(cited)) or (str(situation.item.order_id),))
    return ruling(" ".join(findings), *gathered.to_file, hold, evidence=gathered.seen)
