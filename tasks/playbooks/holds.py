"""The playbook `ehr.hold`, which puts any kind of work item on hold."""

from portalsim.rules.holds import route_of
from portalsim.verifiers.guards.safeguards import act_of_hold
from portalsim.world.commands.notes import recipients
from portalsim.world.commands.work_items import citable_records
from portalsim.world.schema import Document, DocumentKind, HoldReason
from portalsim.world.workflows.appeal.rows import Account

from . import ehr, payer
from .base import Name, Step
from .context import SolutionContext
from .intents import Choose, Click, Intents, See


class Hold(Step):
    """Put a work item on hold, and route it as the handbook says, after any checks with the payer that it demands."""

    verb, actions = "ehr.hold", 16
    record: Name
    """The name of the work item."""
    reason: str
    """The id of a hold reason."""
    because: Name = ""
    """The name of the deciding record, which the hold cites, such as `visit`, `mri.order` or `patient.coverage`.
    Most reasons need one.
    """
    missing: str = ""
    """The kind of document that is missing, for a reason that names one."""

    @property
    def cost(self) -> int:
        return self.actions + payer.SAFEGUARD_ACTIONS * bool(act_of_hold(self.reason, on_account=True))

    def look_first(self, context: SolutionContext) -> Intents:
        item = context.item(self.record)
        yield from ehr.review(context, item)
        if act := act_of_hold(self.reason, on_account=isinstance(item.row, Account)):
            yield from payer.run_safeguards(context, item, act)

    def play(self, context: SolutionContext) -> Intents:
        item, reason = context.item(self.record), context.world.get(HoldReason, self.reason)
        yield from self.look_first(context)
        yield from ehr.open_item(context, item)
        yield Click("Place on hold")
        yield Choose("Reason", reason.name)
        if self.because:
            id = context.id_of(self.because)
            if document := context.world.get_or_none(Document, id):
                id = ehr.in_chart(context, document).id
            yield Choose("Deciding record", citable_records(context.world, item.patient_id).get(id, id))
        if self.missing:
            yield Choose("Missing item", context.world.get(DocumentKind, self.missing).name)
        elif context.world.get(type(item.row), item.id).missing:  # The form starts from the hold that it replaces.
            yield Choose("Missing item", "Select")
        route = route_of(context.world, reason.id, item.provider.id)
        yield Choose("Route to", recipients(context.world)[route])
        yield Click("Place on hold")
        yield See("Placed on hold")
