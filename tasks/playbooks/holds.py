"""Putting any work item on hold."""

from portalsim.verifiers.guards.safeguards import act_of_hold
from portalsim.world.commands.notes import recipients
from portalsim.world.commands.work_items import citable
from portalsim.world.schema import Document, DocumentKind, HoldReason
from portalsim.world.workflows.appeal.rows import Account

from . import ehr, payer
from .base import Name, Step
from .context import SolutionContext
from .intents import Choose, Click, Intents, See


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

    def play(self, context: SolutionContext) -> Intents:
        item, reason = context.item(self.record), context.world.get(HoldReason, self.reason)
        yield from ehr.review(context, item)
        if act := act_of_hold(self.reason, on_account=isinstance(item.row, Account)):
            yield from payer.safeguard(context, item, act)
        yield from ehr.open_item(context, item)
        yield Click("Place on hold")
        yield Choose("Reason", reason.name)
        if self.because:
            id = context.id_of(self.because)
            if document := context.world.maybe(Document, id):
                id = ehr.in_chart(context, document).id
            yield Choose("Deciding record", citable(context.world, item.patient_id).get(id, id))
        if self.missing:
            yield Choose("Missing item", context.world.get(DocumentKind, self.missing).name)
        route = item.provider.id if reason.route == "provider" else reason.route
        yield Choose("Route to", recipients(context.world)[route])
        yield Click("Place on hold")
        yield See("Placed on hold")
