"""Coordination of benefits: the order in which a patient's plans pay, and whom Medicaid keeps from being billed."""

from datetime import date

from .schema import Coverage, Member, OtherInsurance, Payer
from .store import Store


def is_medicaid(store: Store, payer_id: str) -> bool:
    return store.get(Payer, payer_id).kind == "medicaid"


def plans_without_portal(store: Store) -> list[Payer]:
    """List the health plans' payers that run no portal."""
    return [each for each in store.find(Payer) if each.is_health_plan and not each.has_portal]


def medicaid_covers(store: Store, patient_id: str, day: date) -> bool:
    """Whether Medicaid covers a patient on a day, so that no share of that day's care may be billed to them."""
    members = store.find(Member, patient_id=patient_id)
    return any(each.covered_on(day) and is_medicaid(store, each.payer_id) for each in members)


def paying_order(store: Store, patient_id: str) -> list[Coverage]:
    """List a patient's coverages as they pay: as the chart ranks them, but for parents' plans and then Medicaid last.

    Parents' plans go by the birthday rule. That of the parent whose birthday comes earlier in the year is first, and
    with the same birthday, the plan that began first.
    """

    def place(coverage: Coverage) -> tuple[int, ...]:
        if coverage.relationship == "Child" and (born := coverage.subscriber_born):
            return 1, born.month, born.day, coverage.start.toordinal()
        return (2 if is_medicaid(store, coverage.payer_id) else 0,)

    charted = store.find(Coverage, "rank", patient_id=patient_id)
    return sorted(charted, key=place) if len(charted) > 1 else charted


def has_fixed_place(store: Store, member: Member) -> bool:
    """Whether `paying_order` alone says where a member's plan pays: it is Medicaid, or a parent's."""
    return member.relationship == "Child" or is_medicaid(store, member.payer_id)


def plan_ahead(store: Store, member: Member, day: date) -> Coverage | None:
    """Return the first health plan in the chart that is active on a day and pays before this member's, if any."""
    for coverage in paying_order(store, member.patient_id):
        if coverage.payer_id == member.payer_id:
            break
        other = store.get_or_none(Member, coverage.member_id)
        if other and other.covered_on(day) and store.get(Payer, other.payer_id).is_health_plan:
            return coverage
    return None


def uncharted_primary(store: Store, member: Member, day: date) -> OtherInsurance | None:
    """Return a plan that a member's payer has on file as paying first on a day, and that the chart does not have."""
    first = (each for each in member.other_insurance if each.order == "primary" and each.covers(day))
    return next(
        (each for each in first if not store.count(Coverage, patient_id=member.patient_id, member_id=each.member_id)),
        None,
    )


def has_none_primary(member: Member, day: date) -> bool:
    """Whether a member's payer has other insurance on file, and none of it as paying first on a day."""
    on_file = member.other_insurance
    return bool(on_file) and not any(each.order == "primary" and each.covers(day) for each in on_file)
