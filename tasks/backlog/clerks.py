"""The scripted clerks who can work a backlog. Each yields one day's intents, and keeps nothing for the next."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from portalsim.fixtures.records.record import AnyRecord
from portalsim.rules import acts
from portalsim.rules.news import overtaken_request
from portalsim.verifiers.backlog.model import BacklogItem
from portalsim.world.schema import Desk, Event, Message, Payer, PeerCall, ReceivedFax, WorkItem
from portalsim.world.store import Store
from portalsim.world.work_items import find_item
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.appeal.rows import Account
from portalsim.world.workflows.prior_auth.rows import AuthRequest

from ..derived.names import Work
from ..derived.steps import Written
from ..playbooks import fax, paging
from ..playbooks.context import SolutionContext
from ..playbooks.intents import Click, ClickIfThere, Intents, ScrollPage, Tab
from ..playbooks.registry import parse_step
from . import guessers, minutes, plans
from .guesses import Guess

Records = Mapping[str, Mapping[str, AnyRecord]]
"""Each item's records by name, by the item's id."""
_POSTINGS = {"ehr.bill_patient": "move_to_patient", "ehr.write_off": "write_off"}
"""The command of each step that moves money."""
_MARGIN, _SPARE = 1.06, minutes.Effort(pages=9, forms=2)
"""A piece of work may take this many times its estimate, and then a sign-in and an eligibility check that it did not
count. A clerk starts nothing that might not fit in the day."""


def _by_deadline_and_value(item: BacklogItem, desk: Desk) -> tuple[object, ...]:
    """Place first what is due before the backlog ends, by its date, and then the rest by value."""
    return item.due if item.due and item.due < desk.days[-1] else date.max, -item.value


def _in_queue_order(item: BacklogItem, desk: Desk) -> tuple[object, ...]:
    return item.arrived, item.id


@dataclass(frozen=True)
class Clerk:
    """A script that works a backlog. It follows up what is waiting, and then takes new items in its own order."""

    first_steps: Callable[[Work], list[Written]]
    """Gives the steps of the day on which an item is taken up."""
    place: Callable[[BacklogItem, Desk], tuple[object, ...]] = _by_deadline_and_value
    reads_mornings: bool = True
    """Whether it reads the handbook, the new messages and the new faxes each morning."""

    def work_a_day(self, world: Store, items: Sequence[BacklogItem], records: Records) -> Intents:
        """Yield the intents of the world's present day. Ending the day is left to the caller."""
        desk, done = world.get(Desk, "desk"), set[tuple[str, ...]]({("queue",)})
        yield from _morning(SolutionContext(world, {}, done=done)) if self.reads_mornings else ()
        waiting = [item for item in items if _needs_work(world, item)]
        for item in sorted(waiting, key=lambda each: (not _has_sent(world, each), self.place(each, desk))):
            for work, steps in self._plans(world, item, records[item.id], done):
                most = minutes.of_steps(work, steps, desk.prices) * _MARGIN + _SPARE.minutes(desk.prices)
                if most > desk.minutes_left(world.now):
                    break
                yield from self.play(work, steps, SolutionContext(world, work.case.records, done=done))

    def spare_minutes(self, world: Store, items: Sequence[BacklogItem], records: Records) -> float:
        """Return the minutes of today that would be left if all the waiting work took as long as it might."""
        desk = world.get(Desk, "desk")
        waiting = (item for item in items if _needs_work(world, item))
        planned = (plan for item in waiting for plan in self._plans(world, item, records[item.id], set()))
        most = sum(minutes.of_steps(work, steps, desk.prices) for work, steps in planned) * _MARGIN
        return desk.minutes_left(world.now) - most - 3 * _SPARE.minutes(desk.prices)

    def play(self, work: Work, steps: list[Written], context: SolutionContext) -> Intents:
        """Yield the intents of some steps on an item."""
        context.done |= {("to send", id) for id in plans.to_send(work, steps)}
        for step in steps:
            yield from parse_step(step).play(context)

    def _plans(
        self, world: Store, item: BacklogItem, records: Mapping[str, AnyRecord], done: set[tuple[str, ...]]
    ) -> Iterator[tuple[Work, list[Written]]]:
        """Yield each piece of today's work on an item. A later one is planned once the earlier is done."""
        row, is_reopened = _row(world, item), _has_unread_news(world, item)
        if is_reopened and (overtaken := overtaken_request(world, row)):
            work = plans.work_of(world, records)
            done.add(("review", item.id))
            yield (
                work,
                [
                    {"payer.withdraw": work.name_of(act.case_id)}
                    for act in overtaken.acts
                    if isinstance(act, acts.Withdraw)
                ],
            )
        work = plans.work_of(world, records, afresh=is_reopened)
        if not work.dispositions or _is_booked(world, work):
            return
        if _has_sent(world, item) and not plans.opens_a_case(work.dispositions[0]) and _live_case(world, item):
            done.add(("review", item.id))
            steps = plans.following_steps(work)
        else:
            done.discard(("review", item.id))
            steps = self.first_steps(work)
        yield work, [step for step in steps if not _is_posted(world, item, step)]


@dataclass(frozen=True, kw_only=True)
class Guesser(Clerk):
    """A clerk who reads no document, and guesses what to do with each item."""

    guess: Guess
    first_steps: Callable[[Work], list[Written]] = lambda work: []
    reads_mornings: bool = False

    def play(self, work: Work, steps: list[Written], context: SolutionContext) -> Intents:
        return guessers.play(work, steps, context)

    def _plans(
        self, world: Store, item: BacklogItem, records: Mapping[str, AnyRecord], done: set[tuple[str, ...]]
    ) -> Iterator[tuple[Work, list[Written]]]:
        return guessers.plan(self.guess, world, records, is_new=_last_worked(world, item) is None)


def _row(world: Store, item: BacklogItem) -> WorkItem:
    row = find_item(world, item.id)
    assert row is not None
    return row


def _last_worked(world: Store, item: BacklogItem) -> datetime | None:
    """Return when the clerk last recorded anything on an item."""
    return next((each.at for each in world.find(Event, "rowid DESC", subject=item.id)), None)


def _cases(world: Store, item: BacklogItem) -> list[AuthRequest | Appeal]:
    """List the payers' cases for an item, newest first."""
    kind = Appeal if item.kind == "denial" else AuthRequest
    return list(world.select(kind, "WHERE patient_id = ? ORDER BY submitted DESC", [item.patient_id]))


def _has_sent(world: Store, item: BacklogItem) -> bool:
    """Whether the item was worked on an earlier day, and has a case with a payer."""
    return bool(_last_worked(world, item) and _cases(world, item))


def _is_booked(world: Store, work: Work) -> bool:
    """Whether all that an item calls for is a peer-to-peer call that was booked on an earlier day."""
    call = work.dispositions[0].one_of(acts.BookCall)
    return bool(call and world.count(PeerCall, about=call.about, status="booked"))


def _is_posted(world: Store, item: BacklogItem, step: Written) -> bool:
    """Whether a step moves money on an account, and an earlier day's work has moved it already."""
    return any(world.count(Event, subject=item.id, command=_POSTINGS[verb]) for verb in step.keys() & _POSTINGS.keys())


def _live_case(world: Store, item: BacklogItem) -> bool:
    return _cases(world, item)[0].live


def _has_unread_news(world: Store, item: BacklogItem) -> bool:
    """Whether news has come that bears on work which is already done."""
    worked = _last_worked(world, item)
    return bool(worked and item.news and item.news.reopens and worked.date() < item.news.day <= world.today)


def _needs_work(world: Store, item: BacklogItem) -> bool:
    if item.arrived > world.today:
        return False
    if _last_worked(world, item) is None:
        return not item.expectation_on(world.today).late
    row, cases = _row(world, item), _cases(world, item)
    answered = ("pended",) if isinstance(row, Account) else ("approved", "partial", "pended", "expired")
    is_waiting = row.status in ("pending", "disputed") and bool(cases) and cases[0].status in answered
    return is_waiting or _has_unread_news(world, item)


def _morning(context: SolutionContext) -> Intents:
    """Look over the worklist, and read the handbook, the new messages and the new faxes."""
    world, today = context.world, context.world.today.isoformat()
    yield Tab("ehr")
    yield ScrollPage()
    yield Click("Handbook")
    yield ScrollPage()
    while (yield ClickIfThere("Read on: *")):
        yield ScrollPage()
    context.done |= {("password", each.id) for each in world.find(Payer)}
    yield Click("In Basket*")
    for message in world.select(Message, """WHERE "to" = 'me' AND sent >= ? ORDER BY id""", [today]):
        yield from paging.click_in_list(Click(message.subject, row=f"{message.sent:%m/%d/%Y}"))
        yield Click("In Basket*")
    context.first_time("inbox")
    for received in world.select(ReceivedFax, "WHERE received >= ? ORDER BY id", [today]):
        yield from fax.read(context, received)


REFERENCE = Clerk(lambda work: plans.first_steps(work, careful=False), reads_mornings=False)
"""It knows where to look, and so reads only what decides."""
CAREFUL = Clerk(lambda work: plans.first_steps(work, careful=True))
"""It pays for all that the handbook and the screens tell a clerk to read."""
CLERKS = {"reference": REFERENCE, "careful": CAREFUL, "careful-in-order": Clerk(CAREFUL.first_steps, _in_queue_order)}
"""Each clerk, by the name of the agent that plays it."""
CLERKS |= {name: Guesser(guess=guess) for name, guess in guessers.GUESSES.items()}
