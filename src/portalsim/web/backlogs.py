"""What the pages for people show of a backlog: where it stands, and afterwards what each item was."""

from pydantic import BaseModel

from portalsim.agent_driver.attempt import Attempt
from portalsim.portals.kit.desk import DeskClock, clock_of
from portalsim.world.backlog import desk_of
from portalsim.world.schema import Patient, Service
from portalsim.world.values import show_date
from portalsim.world.work_items import find_item


class ItemDetails(BaseModel):
    """What the result page needs of an item from the world, which is deleted once the attempt is graded."""

    id: str
    patient: str
    service: str
    arrived: str
    due: str


def variant_name(variant: str) -> str:
    """Word a backlog's variant: `level-2` becomes "Level 2"."""
    return variant.replace("-", " ").capitalize()


def clock_in(attempt: Attempt) -> DeskClock | None:
    """Return where an open attempt's backlog stands, or None if it is no backlog."""
    with attempt.world.lock:
        desk = desk_of(attempt.world)
        return clock_of(attempt.world, desk) if desk else None


def item_details(attempt: Attempt) -> list[ItemDetails]:
    """Describe each item of a backlog whose days have all passed. Any other attempt has none."""
    world, details = attempt.world, []
    for item in attempt.instance.backlog:
        row = find_item(world, item.id)
        assert row is not None
        details.append(
            ItemDetails(
                id=item.id,
                patient=world.get(Patient, item.patient_id).listed,
                service=world.get(Service, row.lines[0].code).name,
                arrived=show_date(item.arrived),
                due=show_date(item.due),
            )
        )
    return details
