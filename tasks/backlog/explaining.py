"""The reference clerk of a backlog, giving its reasons, and reading the handbook for as long as the day has room."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from portalsim.verifiers.backlog.model import BacklogItem
from portalsim.world.schema import Desk
from portalsim.world.store import Store

from ..derived.names import Work
from ..derived.steps import Written
from ..playbooks import ehr
from ..playbooks.context import SolutionContext
from ..playbooks.intents import Intents
from ..playbooks.registry import parse_step
from ..reasons import Listener, Passage, Reasons, passages_for
from . import minutes, plans
from .clerks import REFERENCE, Clerk, Records
from .expectations import first_day_of

_ITEMS_REMEMBERED = 3
"""For how many work items a passage is relied on once it has been read. A model's scratchpad holds no more."""


@dataclass
class _Day:
    spare_minutes: float = 0
    items_begun: int = 0
    read_during: dict[Passage, int] = field(default_factory=dict)
    """The count of items begun when each passage was last read."""


@dataclass(frozen=True, kw_only=True)
class ExplainingClerk(Clerk):
    """The reference clerk for one day. The handbook costs minutes, so it gets only those that no work needs."""

    listener: Listener
    _day: _Day = field(default_factory=_Day)

    @classmethod
    def heard_by(cls, listener: Listener) -> "ExplainingClerk":
        return cls(REFERENCE.first_steps, REFERENCE.place, REFERENCE.reads_mornings, listener=listener)

    def work_a_day(self, world: Store, items: Sequence[BacklogItem], records: Records) -> Intents:
        self._day.spare_minutes = self.spare_minutes(world, items, records)
        return super().work_a_day(world, items, records)

    def play(self, work: Work, steps: list[Written], context: SolutionContext) -> Intents:
        self._day.items_begun += 1
        context.done |= {("to send", id) for id in plans.to_send(work, steps)}
        reasons = [Reasons(work, first_day_of(each), self.listener) for each in work.dispositions[:1]]
        if steps and ("review", work.record.id) in context.done and self._takes(1, context):
            yield from ehr.open_item(context, context.item(work.name))  # A follow-up needs the numbers on its page.
        for step in map(parse_step, steps):
            for each in reasons:
                if due := each.take_due(step, context):
                    passages = self._affordable(passages_for(context.world, due), context)
                    yield from each.give(due, step, context, passages)
            yield from step.play(context)

    def _affordable(self, passages: list[Passage], context: SolutionContext) -> list[Passage]:
        """Return the passages that were not read lately, if there is time for them, and for finding the item again."""
        day = self._day
        wanted = [
            each
            for each in passages
            if day.read_during.get(each, -_ITEMS_REMEMBERED) + _ITEMS_REMEMBERED <= day.items_begun
        ]
        if not (wanted and self._takes(len(wanted) + 2, context)):
            return []
        day.read_during |= dict.fromkeys(wanted, day.items_begun)
        return wanted

    def _takes(self, pages: int, context: SolutionContext) -> bool:
        """Take the time for some pages from what the day has to spare, and return whether it had that much."""
        cost = minutes.Effort(pages=pages).minutes(context.world.get(Desk, "desk").prices)
        has_time = cost <= self._day.spare_minutes
        self._day.spare_minutes -= cost * has_time
        return has_time
