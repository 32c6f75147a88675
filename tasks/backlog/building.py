"""Building a backlog: its days are filled with cases until `careful` would need the time that its settings give.

Every day is built into one world, in which nobody works. What each day after the first adds is then packed away, to
arrive on its morning.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import count
from typing import NamedTuple

from portalsim.fixtures.background_cases import WrittenCase
from portalsim.fixtures.backlog.cases import BacklogCase, CaseSource, Slot
from portalsim.fixtures.backlog.clinic import SharedClinic
from portalsim.fixtures.backlog.settings import BacklogSettings
from portalsim.fixtures.expressions import CaseError
from portalsim.fixtures.records.base import CaseBuilder
from portalsim.fixtures.records.record import AnyRecord
from portalsim.verifiers.backlog.model import BacklogItem, Expectation, News
from portalsim.world.backlog import arrival_of
from portalsim.world.draws import Draws
from portalsim.world.schema import Assignment, Change, Message, Note, ReceivedFax, Row, Service, WorkItem, WorldClock
from portalsim.world.schema.backlog import OPENS
from portalsim.world.store import Store, Transaction
from portalsim.world.work_items import find_item, kind_of
from portalsim.world.workflows.appeal.ledger import ledger_of
from portalsim.world.workflows.appeal.rows import Account
from portalsim.world.workflows.remittance.rows import Batch

from ..derived.explanations import Explanation, explanation_of
from ..derived.names import Work
from ..generated import as_written
from . import minutes
from .deadlines import Deadline, deadlines_of, has_lapsed_case
from .expectations import expectation_of
from .plans import ITEM, opens_a_case, work_of

_TRIES = 120
"""How many cases are drawn for one slot before the build is given up."""
_FIRST_DAY = 1.6
"""How many days' work is waiting on the first morning, so that there is a choice of what to do first."""
_LAST_DAY = 0.6
"""How much work arrives on the last morning, beside that of another."""
_HALF_AN_ITEM = 25
"""The fewest minutes of room for which another item is added."""
_NEWS = 90
"""The fewest minutes of room for which a morning is given more news."""
_LARGEST_SHARE = 10
"""With `even_values`, no item is worth more than one part in this many."""


class BuiltBacklog(NamedTuple):
    """A backlog, as plain data but for its records."""

    changes: list[Change]
    """What the first morning's world has beyond the background."""
    items: list[BacklogItem]
    records: dict[str, Mapping[str, AnyRecord]]
    """Each item's records by name, news included, by the item's id."""
    explanations: list[Explanation]
    """Why each item's outcome is right, once its news has come."""


@dataclass
class _Item:
    """An item while the backlog is built."""

    drawn: BacklogCase
    case: CaseBuilder
    arrived: date
    value: int = 0
    deadlines: list[Deadline] = field(default_factory=list)
    first_due: date | None = None
    expectations: list[Expectation] = field(default_factory=list)
    outcomes: list[str] = field(default_factory=list)
    """The outcomes that were right on the last day that was in time."""
    explanation: Explanation | None = None
    basis: object = None
    """What its latest expectation was worked out from."""

    @property
    def row(self) -> WorkItem:
        row = find_item(self.case.tx, self.case.records[ITEM].id)
        assert row is not None
        return row

    @property
    def due(self) -> date | None:
        return self.deadlines[0].day if self.deadlines else None

    def is_late(self, day: date, outcomes: list[str]) -> bool:
        """Whether a deadline that has passed by a day makes work on it useless, given the outcomes that are right."""
        return any(
            outcomes != self.outcomes or (each.spares is not None and not set(outcomes) <= set(each.spares))
            for each in self.deadlines
            if each.day < day
        )


def _outcomes(work: Work) -> list[str]:
    return [each.outcome for each in work.dispositions]


def _is_alike(one: Work, other: Work) -> bool:
    """Whether the same is right on two days. A hold that follows a request is not the same as a hold alone."""
    first, second = ([(each.outcome, opens_a_case(each)) for each in work.dispositions] for work in (one, other))
    return first == second


def _value_of(store: Store, item: WorkItem) -> int:
    """Return the cents at stake: a deposit, an account's insurance balance, or the charges for what was ordered."""
    if isinstance(item, Batch):
        return item.deposit
    if isinstance(item, Account):
        return ledger_of(store, item.id).insurance_balance
    return sum(line.units * store.get(Service, line.code).charge for line in item.lines)


def _most_value(values: list[int]) -> int:
    """Return the largest cap, in whole hundreds of dollars if it can be, that leaves no value over its share."""
    cap = max(values)
    while len(values) >= _LARGEST_SHARE and cap * _LARGEST_SHARE > (total := sum(min(each, cap) for each in values)):
        share = total // _LARGEST_SHARE
        cap = share // 10_000 * 10_000 or share
    return cap


def _addition(row: Row, before: Row | None = None) -> Change:
    old = before.model_dump(mode="json") if before else None
    return Change(table=row.table, id=row.id, before=old, after=row.model_dump(mode="json"))


class _Builder:
    """Builds all of a backlog's days into one transaction, and sorts the changes by the day on which they arrive."""

    def __init__(self, tx: Transaction, settings: BacklogSettings, draws: Draws, held_out: bool) -> None:
        self._tx, self._settings, self._draws = tx, settings, draws
        self._clinic = SharedClinic(settings, draws.within("clinic"), held_out)
        self._source, self._desk = CaseSource(self._clinic), self._clinic.desk
        self._items: list[_Item] = []
        self._changes = defaultdict[date | None, list[Change]](list)
        """The changes of each morning. Under None are the definitions, which hold from the start."""
        self._minutes = dict.fromkeys(self._desk.days, minutes.of_morning(self._desk.prices, settings.other_faxes))
        """The minutes of `careful`'s work that each morning brings, as new items or as news."""

    def build(self) -> BuiltBacklog:
        tx = self._tx
        tx.add(self._desk)
        for fax in tx.find(ReceivedFax, done=False):  # A colleague has cleared the inboxes.
            tx.change(fax, done=True)
        for message in tx.find(Message, to="me", read=False):
            tx.change(message, read=True)
        self._build_case("clinic", self._clinic.definitions())
        self._changes[None] += tx.changes
        for number, day in enumerate(self._desk.days, 1):
            tx.advance_clock(datetime.combine(day, OPENS))
            self._add_day(number, day)
        return self._packed()

    def _build_case(self, key: str, written: WrittenCase, own_service: str = "") -> CaseBuilder:
        case = CaseBuilder(self._tx, key, as_written(written))
        case.own_services = {own_service}
        case.build()
        return case

    def _keep(self, day: date | None, first: int, end: int | None = None) -> None:
        """Have the transaction's changes from `first` on arrive on a day. Those to the clock are the builder's own."""
        self._changes[day] += [each for each in self._tx.changes[first:end] if each.table != WorldClock.table]

    def _add_day(self, number: int, day: date) -> None:
        first = len(self._tx.changes)
        for item in self._items:
            if item.drawn.news and item.drawn.outline.news_day == day:
                item.case.add_later(as_written(item.drawn.later))
                item.deadlines = deadlines_of(self._tx, item.row, item.arrived)
        for other in range(self._settings.other_faxes):
            self._build_case(
                f"fax/{number}/{other}", self._source.other_fax(day, self._draws.within("fax", day, other))
            )
        self._keep(day, first)
        while sum(self._room(each) for each in self._desk.days[:number]) > _HALF_AN_ITEM or not self._items:
            self._add_item(self._slot(number))
        for item in self._items:
            self._expect(item, day)

    def _room(self, day: date) -> float:
        """Return how many more minutes of work a morning is to bring."""
        days = self._desk.days
        shares = [_FIRST_DAY, *[1.0] * (len(days) - 2), _LAST_DAY][: len(days)]
        total = len(days) * self._desk.minutes * self._settings.load / 100
        return total * shares[days.index(day)] / sum(shares) - self._minutes[day]

    def _slot(self, number: int) -> Slot:
        """Draw the next slot of a day. Its news comes two to four days later if it can, on a morning with room."""
        settings, days, place = self._settings, self._desk.days, len(self._items)
        draws, turn = self._draws.within("slot", place), self._draws.between("turn", 0, 99) + place
        urgent = draws.chance("urgent", settings.urgent)
        soon, later = (
            [day for day in span if self._room(day) > _NEWS]
            for span in (days[number : number + 1], days[number + 1 : number + 4])
        )
        has_news = (later or soon) and not urgent and draws.chance("news", settings.news)
        return Slot(
            workflow=settings.workflows[turn % len(settings.workflows)],
            level=draws.pick("level", settings.cases),
            day=days[number - 1],
            urgent=urgent,
            by_phone=draws.chance("phone", settings.phone),
            pitfall=not has_news and draws.chance("pitfall", settings.pitfalls),
            news_day=draws.pick("day", later or soon) if has_news else None,
        )

    def _add_item(self, slot: Slot) -> None:
        """Fill a slot with the first drawn case that the rules settle. After some tries, it need have no news."""
        tx, place = self._tx, len(self._items)
        for attempt in range(_TRIES):
            slot = slot._replace(news_day=None) if attempt == _TRIES // 4 else slot
            drawn = self._source.draw(slot, self._draws.within("case", place, attempt), attempt)
            if drawn is None or (slot.news_day and not drawn.news and attempt < 3):
                continue
            first = len(tx.changes)
            try:
                self._build_case(f"definitions/{place}", drawn.definitions)
                defined = len(tx.changes)
                own = drawn.outline.service.code if drawn.outline.in_library else ""
                item = _Item(drawn, self._build_case(f"item/{place}", drawn.records, own), slot.day)
                if (needed := self._minutes_for(item)) is not None:
                    self._source.keep(drawn)
                    self._keep(None, first, defined)
                    self._keep(slot.day, defined)
                    self._items.append(item)
                    for day, more in needed.items():
                        self._minutes[day] += more
                    return
            except CaseError:  # What an earlier case settled, such as an exempt plan, does not fit this one.
                pass
            tx.undo(first)
        raise CaseError(f"no case of {slot.workflow} at level {slot.level} fits this clinic")

    def _minutes_for(self, item: _Item) -> dict[date, float] | None:
        """Return the minutes that `careful` needs for a new item and for its news, by day.

        Return None if no rule settles it, or if time alone would change its outcome before a deadline that is shown.
        """
        tx, row, news_day = self._tx, item.row, item.drawn.news and item.drawn.outline.news_day
        item.deadlines, item.value = deadlines_of(tx, row, item.arrived), _value_of(tx, row)
        item.first_due, work = item.due, work_of(tx, item.case.records)
        last = self._last_day(item.deadlines)
        if any(each.call_on in self._desk.holidays for each in tx.find(Note, about=row.id)):
            return None
        if not work.dispositions or has_lapsed_case(tx, row, item.arrived) or item.value <= 0:
            return None
        if (news_day and last < news_day) or not _is_alike(work, work_of(tx, item.case.records, at=last)):
            return None
        expectation_of(item.case, work)  # It raises if the outcome rests on a row that the case does not name.
        needed = {item.arrived: minutes.of_item(work, self._desk, item.arrived)}
        if not news_day:
            return needed
        first, now, trial = len(tx.changes), tx.now, item.case.copy()
        tx.advance_clock(datetime.combine(news_day, OPENS))
        try:
            trial.add_later(as_written(item.drawn.later))
            last = self._last_day(deadlines_of(tx, item.row, item.arrived))
            after, at_last = (work_of(tx, trial.records, at=day) for day in (news_day, last))
            if not after.dispositions or not _is_alike(after, at_last):
                return None
            expectation_of(trial, after)
            return needed | {news_day: minutes.of_news(work, after, self._desk, str(item.drawn.news), news_day)}
        finally:
            tx.undo(first)
            tx.advance_clock(now)

    def _last_day(self, deadlines: list[Deadline]) -> date:
        """Return the backlog's last working day that is in time for all of some deadlines."""
        return max(day for day in self._desk.days if all(day <= each.day for each in deadlines))

    def _expect(self, item: _Item, day: date) -> None:
        """Add what is right for an item on a day, if that is not what was right the day before."""
        if item.expectations and item.expectations[-1].late:
            return
        item.case.today, work = day, work_of(self._tx, item.case.records)
        if item.is_late(day, _outcomes(work)):
            item.expectations.append(Expectation(day=day, outcome="", late=True))
            return
        record = work.record
        basis = [each.acts for each in work.dispositions], record.row, getattr(record, "suppliers", None)
        if basis != item.basis:
            item.case.renew(record)
            item.expectations.append(expectation_of(item.case, work))
            item.basis, item.outcomes, item.explanation = basis, _outcomes(work), explanation_of(work)

    def _packed(self) -> BuiltBacklog:
        values = [each.value for each in self._items]
        cap = _most_value(values) if self._settings.even_values else max(values)
        items = [self._assign(each, min(each.value, cap)) for each in self._items]
        first, *later = self._desk.days
        changes, numbers = [*self._changes[None], *self._changes[first]], count()
        for number, day in enumerate(later, 2):
            changes.append(_addition(arrival_of(next(numbers), number, self._changes[day])))
        records = {item.id: dict(each.case.records) for item, each in zip(items, self._items, strict=True)}
        return BuiltBacklog(
            changes, items, dict(records), [each.explanation for each in self._items if each.explanation]
        )

    def _assign(self, item: _Item, value: int) -> BacklogItem:
        """Put an item on the worklist from its day, and return it as the grader reads it."""
        record, row, news_day = item.case.records[ITEM], item.row, item.drawn.outline.news_day
        assignment = Assignment(
            id=row.id, patient_id=row.patient_id, arrived=item.arrived, due=item.first_due, value=value
        )
        self._changes[item.arrived].append(_addition(assignment))
        if item.due != item.first_due:
            self._changes[news_day].append(_addition(assignment.model_copy(update={"due": item.due}), assignment))
        return BacklogItem(
            id=row.id,
            kind=kind_of(row),
            patient_id=row.patient_id,
            patients=[] if row.patient_id else sorted(set(record.patient_ids)),
            rows=sorted(set(record.item_ids)),
            value=value,
            arrived=item.arrived,
            due=item.due,
            news=News(day=news_day, kind=item.drawn.news) if news_day and item.drawn.news else None,
            expectations=item.expectations,
        )


def build_backlog(tx: Transaction, settings: BacklogSettings, draws: Draws, held_out: bool) -> BuiltBacklog:
    """Build a backlog. The transaction's world is left with every day in it, and is of no further use."""
    return _Builder(tx, settings, draws, held_out).build()
