"""Coordination of benefits: the order in which a patient's plans pay, and whom Medicaid keeps from being billed."""

from datetime import date

from .schema import Coverage, Member, OtherInsurance, Payer
from .store import Store


def is_medicaid(store: Store, payer_id: str) -> bool:
    return store.get(Payer, payer_id).kind == "medicaid"


def medicaid_covers(store: Store, patient_id: str, day: date) -> bool:
    """Whether Medicaid covers a patient on a day, so that no share of that day's care may be billed to them."""
    members = store.find(Member, patient_id=patient_id)
    return any(each.covered_on(day) and is_medicaid(store, each.payer_id) for each in members)


def _birthday_order(coverage: Coverage) -> tuple[int, int, date]:
    assert coverage.subscriber_born is not None
    return coverage.subscriber_born.month, coverage.subscriber_born.day, coverage.start


def parents_plans(coverages: list[Coverage]) -> list[Coverage]:
    """List those of some coverages that a parent holds, in the order of the birthday rule.

    The parent whose birthday comes earlier in the year is first. With one birthday, the plan that began first is.
    """
    return sorted((each for each in coverages if each.relationship == "Child"), key=_birthday_order)


def paying_order(store: Store, patient_id: str) -> list[Coverage]:
    """List a patient's coverages as they pay: as the chart ranks them, but for the birthday rule and Medicaid last."""
    charted = store.find(Coverage, "rank", patient_id=patient_id)
    by_birthday = iter(parents_plans(charted))
    ordered = [next(by_birthday) if each.relationship == "Child" else each for each in charted]
    return sorted(ordered, key=lambda each: is_medicaid(store, each.payer_id)) if len(ordered) > 1 else ordered


def uncharted_primary(store: Store, member: Member, day: date) -> OtherInsurance | None:
    """Return a plan that a member's payer has on file as paying first on a day, and that the chart does not have."""
    first = (each for each in member.other_insurance if each.order == "primary" and each.covers(day))
    return next(
        (each for each in first if not store.count(Coverage, patient_id=member.patient_id, member_id=each.member_id)),
        None,
    )
