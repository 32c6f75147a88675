"""Saying why a work item's right outcome is right, from the rulings that lead to it."""

from collections.abc import Sequence

from portalsim.rules import Disposition
from portalsim.rules.acts import Hold
from portalsim.rules.base import OUTCOMES
from portalsim.rules.handbook import citation
from portalsim.verifiers.checks.model import Check, leaves
from portalsim.world.schema import HoldReason, Part
from portalsim.world.store import Store
from portalsim.world.values import as_list

from .checks import item_fields
from .names import Work


class Ground(Part):
    """One step on the way to a work item's right outcome."""

    finding: str
    """What the records show, such as "Weeks of therapy: 2. Policy NV-RAD-101 needs at least 6"."""
    rule: str
    """The handbook's words that apply to it."""
    page: str
    """The title of the handbook's page that has them."""


class Explanation(Part):
    """Why the right outcome of one work item was right."""

    item: str
    """The work item's id."""
    outcome: str
    """What was to be done, such as "Hold it: Payer criteria not met"."""
    grounds: list[Ground]


def outcome_words(store: Store, disposition: Disposition) -> str:
    """Word all that is to be done, such as "Appeal. Put it on hold: Required document missing"."""
    names = [
        name for name in disposition.outcomes if name != "hold" and (name != "record" or name == disposition.outcome)
    ]
    if (hold := disposition.one_of(Hold)) is None:
        return ". ".join(OUTCOMES[name] for name in names)
    before = (OUTCOMES[name].partition(", and record")[0] for name in names if name != "follow-up")
    return ". ".join([*before, f"{OUTCOMES['hold']}: {store.get(HoldReason, hold.reason).name}"])


def explanation_of(work: Work) -> Explanation:
    """Explain an item's first disposition."""
    store, disposition = work.case.tx, work.dispositions[0]
    cited = [(each.finding, citation(store, each)) for each in disposition.rulings if each.rule]
    grounds = [Ground(finding=finding, rule=words, page=page) for finding, (words, page) in dict.fromkeys(cited)]
    return Explanation(item=work.record.id, outcome=outcome_words(store, disposition), grounds=grounds)


def fits_checks(work: Work, checks: Sequence[Check]) -> bool:
    """Whether a task's own checks ask for the status, and any reason for a hold, that the rules give an item.

    A task may depart from the handbook, and must then not be explained by it.
    """
    on_item = [check for check in leaves(checks) if check.mode == "record" and check.id == work.record.id]
    by_rules = item_fields(work, work.dispositions[0])

    def agrees(check: Check, field: str) -> bool:
        accepted = check.where[field].any_of if field in check.where else None
        return not accepted or bool(set(accepted) & set(as_list(by_rules.get(field, []))))

    return any("status" in each.where and agrees(each, "status") and agrees(each, "reason") for each in on_item)
