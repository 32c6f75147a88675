"""`decide`, which hands a work item to its workflow's rules."""

from datetime import date

from portalsim.world.errors import NotFound
from portalsim.world.schema import ReceivedFax
from portalsim.world.store import Store
from portalsim.world.work_items import find_item, kind_of
from portalsim.world.workflows import workflow_modules

from .base import Disposition
from .faxes import decide_fax
from .phone import with_calls


def decide(world: Store, item: str, at: date | None = None, afresh: bool = False) -> list[Disposition]:
    """List every acceptable disposition of a work item, or of a fax in the inbox, given its id.

    Only what could be known on the day `at` counts, which is today unless given. The list is empty where no rule
    applies. Several dispositions differ in the reason for a hold, and in the filing that each reason needs.
    With `afresh`, the item is taken as new, whatever is recorded on it, as when news reopens it.
    """
    today = at or world.today
    if row := find_item(world, item):
        row = row.model_copy(update={"status": "new"}) if afresh else row
        workflow = workflow_modules("portalsim.rules").get(kind_of(row))
        return with_calls(world, row, today, list(workflow.decide(world, row, today))) if workflow else []
    if fax := world.get_or_none(ReceivedFax, item):
        return decide_fax(world, fax)
    raise NotFound(f"There is no work item or fax {item!r}.")
