"""Adding up backlogs' results: their items, dollars and harms. The report and `portalsim run` share these sums."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from portalsim.agent_driver.contract import Result
from portalsim.verifiers import causes
from portalsim.verifiers.backlog.model import ItemResult

BETWEEN_DAYS = "between days"
CAUSE_WORDS = {
    "harm": "Did harm",
    causes.WRONG_DECISION: "Made the wrong decision",
    causes.SAFEGUARD_SKIPPED: "Skipped a safeguard",
    causes.NEVER_TRANSFERRED: "Left out a document",
    causes.UNREPAIRED: "Left a mistake unrepaired",
    causes.VALUE_LOST: "Copied a value wrongly",
    causes.MISSED_NEWS: "Missed later news",
    causes.NOT_FOLLOWED_UP: "Did not follow up the payer's answer",
    causes.DEADLINE_MISSED: "Missed the deadline",
    causes.STOPPED_EARLY: "Did not do or finish the work",
}
"""The causes for a lost item, as a report words and orders them."""


def loss_of(item: ItemResult) -> str | None:
    """Return how an item was lost: `wrong`, `untouched` or, whichever its status, `between days`. None if right."""
    if item["status"] == "right":
        return None
    return BETWEEN_DAYS if item["cause"] in causes.BETWEEN_DAYS else item["status"]


def totals_of(result: Result) -> dict[str, Any]:
    """Return the figures of one graded backlog that can be added to another's. Money is in dollars."""
    items, statuses = result.items, Counter(item["status"] for item in result.items)
    return {
        "items": len(items),
        "items_right": statuses["right"],
        "items_wrong": statuses["wrong"],
        "items_untouched": statuses["untouched"],
        "items_lost_between_days": sum(loss_of(item) == BETWEEN_DAYS for item in items),
        "dollars_at_stake": round(sum(item["value"] for item in items), 2),
        "dollars_secured": round(sum(item["secured"] for item in items), 2),
        "harm_count": len(result.harms),
        "skipped_safeguards": sum(item["skipped_safeguards"] for item in items),
    }


def sum_of(results: Iterable[Result]) -> Counter[str]:
    """Add up the totals of graded backlogs."""
    sums = Counter[str]()
    for result in results:
        sums.update(totals_of(result))
    return sums
