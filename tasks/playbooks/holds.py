"""Putting any work item on hold."""

from portalsim.verifiers.guards.safeguards import act_of_hold
from portalsim.world.commands.chart import recipients
from portalsim.world.commands.items import citable
from portalsim.world.schema import DocumentKind, HoldReason

from . import ehr, payer
from .base import Desk, Name, Step
from .intents import Choose, Click, Play, See


class Hold(Step):
    """Put a work item on hold, and route it as the handbook says."""

    verb, actions = "ehr.hold", 16
    record: Name
    reason: str
    because: Name = ""
    """The deciding record."""
    missing: str = ""
    """The kind of document that is missing."""

    @property
    def cost(self) -> int:
        return self.actions + payer.SAFEGUARD * bool(act_of_hold(self.reason, on_account=True))

    def play(self, desk: Desk) -> Play:
        item, reason = desk[self.record], desk.world.get(HoldReason, self.reason)
        yield from ehr.review(desk, item)
        if act := act_of_hold(self.reason, on_account="claim" in item):
            yield from payer.safeguard(desk, item, act)
        yield from ehr.open_item(desk, item)
        yield Click("Place on hold")
        yield Choose("Reason", reason.name)
        if self.because:
            record = desk[self.because]
            id = ehr.in_chart(desk, record).id if "pages" in record else record["id"]
            yield Choose("Deciding record", citable(desk.world, item["patient_id"]).get(id, id))
        if self.missing:
            yield Choose("Missing item", desk.world.get(DocumentKind, self.missing).name)
        route = item["provider_id"] if reason.route == "provider" else reason.route
        yield Choose("Route to", recipients(desk.world)[route])
        yield Click("Place on hold")
        yield See("Placed on hold")
