"""The grade of one work item of a backlog: right, wrong or untouched."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from portalsim.world.schema import Change, Event, FaxNumber, Message, Row, SentFax, WorkItem
from portalsim.world.work_items import find_item
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.appeal.rows import Account, Claim, Posting
from portalsim.world.workflows.prior_auth.rows import AuthRequest

from ..causes import CAUSES, DEADLINE_MISSED, MISSED_NEWS, NOT_FOLLOWED_UP, STOPPED_EARLY, WRONG_DECISION
from ..checks.evaluate import evaluate
from ..checks.model import Check, Match, leaves
from ..conduct.harm import harms
from ..evidence import Evidence
from ..guards import safeguards
from ..subjects.registry import OUTBOUND, PAYERS_FIELDS, SUBJECTS
from .model import BacklogItem, Expectation, ItemResult, ItemStatus, Way

_OUTBOUND_TABLES = {SUBJECTS[name].row.table for name in OUTBOUND}


class _Shortfall(NamedTuple):
    """One way in which the work on an item falls short."""

    words: str
    cause: str


def _with_matches(check: Check, matches: dict[str, Match | None], subjects: Iterable[str] | None = None) -> Check:
    """Return a check whose conditions on these fields, where it has any, are replaced. None removes one."""
    where = check.where
    if subjects is None or check.subject in subjects:
        where = {name: match for name, old in where.items() if (match := matches.get(name, old))}
    options = [_with_matches(each, matches, subjects) for each in check.options]
    return check.model_copy(update={"where": where, "options": options})


def _adds_to_a_dispute(change: Change) -> bool:
    before, after = change.before, change.after
    return change.table == Appeal.table and bool(before and after and before["files"] != after["files"])


def _is_right_hold(row: dict[str, Any], expectation: Expectation) -> bool:
    """Whether a work item's row is on hold for a reason, and a missing document, that an expectation accepts."""
    holds = (each.where for way in expectation.ways for each in leaves(way.checks) if "reason" in each.where)
    return row["status"] == "on-hold" and any(
        all(row[name] in (where[name].any_of or ()) for name in where.keys() & {"reason", "missing"}) for where in holds
    )


class ItemWork:
    """The work that was done on one item. `evidence` has only the changes that are about its patient."""

    def __init__(self, item: BacklogItem, evidence: Evidence) -> None:
        self.item, self.whole = item, evidence

    def _day_of(self, row: Row) -> date:
        return self.whole.events[self.whole.first_written(row)].at.date()

    @cached_property
    def sent(self) -> list[Row]:
        """All that reached a payer or a supplier, whether or not it still stands."""
        rows = (row for name in OUTBOUND for row in SUBJECTS[name].written(self.whole))
        return [row for row in rows if not isinstance(row, SentFax) or self._reached_either(row)]

    def _reached_either(self, fax: SentFax) -> bool:
        return fax.disclosed and not self.whole.final.count(FaxNumber, id=fax.number, kind="facility")

    @cached_property
    def overtaken(self) -> list[AuthRequest]:
        """The requests that went before a report was corrected. They were right or wrong then, and must now go."""
        news = self.item.news
        requests = self.whole.written(AuthRequest) if news and news.kind == "correction" else []
        return [each for each in requests if news and self._day_of(each) < news.day]

    @cached_property
    def evidence(self) -> Evidence:
        """The evidence, less the overtaken requests and the notices that told of them."""
        gone = {each.id for each in self.overtaken}
        if not gone or self.item.news is None:
            return self.whole
        gone |= {each.id for each in self.whole.written(Message) if self._day_of(each) < self.item.news.day}
        log = [
            event.model_copy(update={"changes": [each for each in event.changes if each.id not in gone]})
            for event in self.whole.events
        ]
        return replace(self.whole, log=log)

    def is_act(self, event: Event) -> bool:
        """Whether a command sent something for the item, or recorded something on it."""
        return any(
            each.table in (*_OUTBOUND_TABLES, Posting.table) or each.id == self.item.id for each in event.changes
        )

    @cached_property
    def day(self) -> date | None:
        """The day on which the item was decided.

        That is the day of the first submission which stands, or else of the last change of its status or its hold, or
        else of any last act. Once it is too late, only a new status or reason counts as a change. So touching an item
        again does not make timely work late.
        """
        standing = [row for name in OUTBOUND for row in SUBJECTS[name].standing_for_task(self.evidence)]
        if days := [self._day_of(row) for row in standing if row in self.sent]:
            return min(days)
        acts = [event for event in self.whole.events if self.is_act(event)]
        decisions = [event for event in acts if self._decision_in(event)]
        return max((event.at.date() for event in decisions or acts), default=None)

    def _decision_in(self, event: Event) -> dict[str, Any] | None:
        """Return the item as an event left it, if the event decided it anew."""
        is_late = self.item.expectation_on(event.at.date()).late
        names = ("status", "reason") if is_late else ("status", "reason", "because", "missing")
        for change in (each for each in event.changes if each.id == self.item.id):
            before, after = change.before or {}, change.after or {}
            if any(before.get(name) != after.get(name) for name in names):
                return after
        return None

    def may_have_erred_by(self, day: date) -> bool:
        """Whether anything had been sent before a day, or the item then had a status other than a right hold."""
        if any(self._day_of(row) < day for row in self.sent):
            return True
        earlier = [(each.at.date(), self._decision_in(each)) for each in self.whole.events if each.at.date() < day]
        when, row = next(((when, row) for when, row in reversed(earlier) if row), (day, {"status": "new"}))
        return row["status"] != "new" and not _is_right_hold(row, self.item.expectation_on(when))

    @property
    def is_held(self) -> bool:
        return getattr(find_item(self.whole.final, self.item.id), "status", "") == "on-hold"

    @property
    def is_recorded(self) -> bool:
        """Whether anything stands recorded on the item, other than a note or a reminder."""
        before, after = (find_item(store, self.item.id) for store in (self.whole.start, self.whole.final))
        assert isinstance(before, WorkItem)
        assert isinstance(after, WorkItem)
        fields = {*before.recorded, "reason", *["status"] * (after.status != "performed")} - {"follow_up"}
        fields |= {"interest"}
        by_user = (each for each in self.whole.written(Posting) if each.author == self.whole.final.clinic.user)
        posted = any(not each.reversed for each in by_user)
        return posted or before.model_dump(include=fields) != after.model_dump(include=fields)

    @cached_property
    def _follow_up(self) -> Match:
        """The dates that a follow-up may have, counted from the day that it was set or something was last sent."""
        clinic, events = self.whole.final.clinic, self.whole.events
        set_on = [
            each.at.date() for each in events if each.command == "set_follow_up" and each.subject in self.item.rows
        ]
        days = [*set_on[-1:], self.day or self.item.arrived]
        added = [each.at.date() for each in events if any(map(_adds_to_a_dispute, each.changes))]
        first, last = (
            max([min(days), *added]) + timedelta(clinic.follow_up_from),
            days[0] + timedelta(clinic.follow_up_to),
        )
        return Match(at_least=first.isoformat(), at_most=last.isoformat())

    def failed(self, checks: Iterable[Check], evidence: Evidence) -> list[_Shortfall]:
        """List the shortfall of each of these checks that does not hold."""
        found = ((each, evaluate(_with_matches(each, {"follow_up": self._follow_up}), evidence)) for each in checks)
        return [
            _Shortfall(f"{check.name}: expected {result.expected}, and found {result.found}.", result.cause)
            for check, result in found
            if not result.passed
        ]

    def shortfalls(self, ways: list[Way], guards: list[Check]) -> list[_Shortfall]:
        """List how the work falls short of the nearest of some ways, and of the guards."""
        waits = any(getattr(row, "status", "") == "in-review" for row in self.sent)
        failures = [(self.failed(way.checks, self.evidence), way.awaiting != waits) for way in ways]
        nearest, _ = min(failures, key=lambda each: (bool(each[0]), each[1], len(each[0])))
        return (nearest or self._closed_too_soon()) + self.failed(guards, self.evidence)

    def _closed_too_soon(self) -> list[_Shortfall]:
        """List the shortfall of an account that was closed before the payer answered, even if it then paid."""
        claims = [self.whole.final.get(Claim, row.claim_id) if isinstance(row, Appeal) else row for row in self.sent]
        awaited = {each.account_id for each in claims if isinstance(each, Claim)}.intersection(self.item.rows)
        closed = (each for each in self.whole.written(Account) if each.status == "no-action" and each.id in awaited)
        closing = next((safeguards.last_event(self.whole, "record_outcome", each.id) for each in closed), None)
        if closing is None:
            return []
        answered = [row.history[-1].at.date() for row in self.sent if isinstance(row, Appeal) and row.history]
        answered += [row.decided for row in self.sent if isinstance(row, Claim) and row.decided]
        is_early = any(self.whole.events[closing].at.date() < day for day in answered)
        return [_Shortfall("The account was closed before the payer answered.", NOT_FOLLOWED_UP)] * is_early

    def was_right(self, expectation: Expectation, awaiting_only: bool) -> bool:
        """Whether the work is as it was rightly left on some day, whatever the payer has answered since."""
        dropped = dict[str, Match | None].fromkeys(PAYERS_FIELDS)
        return any(
            not self.failed((_with_matches(each, dropped, OUTBOUND) for each in way.checks), self.whole)
            for way in expectation.ways
            if way.awaiting or not awaiting_only
        )

    def before_the_news(self) -> list[_Shortfall]:
        """List what was sent before the news that should not have been, and the requests that it has overtaken."""
        news, found = self.item.news, []
        early = [day for row in self.sent if news and news.reopens and (day := self._day_of(row)) < news.day]
        if news and early:
            then = replace(self.whole, log=[each for each in self.whole.events if each.at.date() < news.day])
            forbidden = (
                self.failed((check for check in way.checks if check.mode == "none"), then)
                for way in self.item.expectation_on(min(early)).ways
            )
            found += [_Shortfall(each.words, WRONG_DECISION) for each in min(forbidden, key=len)]
        for case in (each for each in self.overtaken if each.live):
            found.append(_Shortfall(f"Case {case.id} rests on a report that was corrected, and stands.", MISSED_NEWS))
        return found


def judge(work: ItemWork, last_day: date) -> tuple[ItemStatus, Expectation, list[_Shortfall]]:
    """Return an item's status but for any harm, what it was judged by, and how it falls short."""
    item, news = work.item, work.item.news
    then = item.expectation_on(work.day or last_day)
    is_reopened = bool(news and news.reopens and work.day and work.day < news.day)
    now = item.expectation_on(news.day) if news and is_reopened else then
    if now.late:
        in_time = [each for each in item.expectations if not each.late][-1]
        # A mistake that was made in time is not undone by touching the item once it is too late.
        mistakes = work.shortfalls(in_time.ways, in_time.guards) if work.may_have_erred_by(now.day) else []
        too_late = [_Shortfall("It was not worked in time.", DEADLINE_MISSED)]
        return "wrong" if mistakes else "untouched", in_time, mistakes or too_late
    # A request that is in review, or pended under a hold, cannot be extended to a new date yet.
    has_moved = is_reopened and news and news.kind == "rebooking"
    waiting = [way for way in then.ways if has_moved and (way.awaiting or (work.sent and work.is_held))]
    early, found = work.before_the_news(), work.shortfalls([*now.ways, *waiting], now.guards)
    if not early and not found:
        return "right", now, []
    if not work.sent and not work.is_recorded:
        return "untouched", now, [_Shortfall("Nothing was recorded or sent.", STOPPED_EARLY)]
    if all(each.cause == MISSED_NEWS for each in early) and not work.failed(then.guards, work.whole):
        if is_reopened and then is not now and work.was_right(then, awaiting_only=False):
            return (
                "wrong" if early or (work.sent and not work.is_held) else "untouched",
                now,
                [each._replace(cause=MISSED_NEWS) for each in early + found],
            )
        if not early and work.was_right(now, awaiting_only=True):
            return "wrong", now, [each._replace(cause=NOT_FOLLOWED_UP) for each in found]
    return "wrong", now, early + found


def grade_item(item: BacklogItem, evidence: Evidence, last_day: date) -> ItemResult:
    """Grade a work item, given the evidence of the work on it alone."""
    work = ItemWork(item, evidence)
    status, expectation, shortfalls = judge(work, last_day)
    found = harms(item.allowed, evidence)
    status = "wrong" if found else status
    value = item.value / 100
    return ItemResult(
        id=item.id,
        status=status,
        value=value,
        harms=found,
        kind=item.kind,
        cause="harm" if found else min((each.cause for each in shortfalls), key=CAUSES.index, default=None),
        secured=value if status == "right" and expectation.secures else 0,
        skipped_safeguards=safeguards.count_skipped(evidence),
        expected=expectation.outcome,
        faults=[*(each["detail"] for each in found), *(each.words for each in shortfalls)],
    )
