"""The progress of a backlog whose days are not over."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

from portalsim.world.schema import Coverage, Desk, Event
from portalsim.world.store import Store
from portalsim.world.workflows.appeal.rows import Claim

from ..backlog.items import ItemWork, judge
from ..backlog.log import MORNING, SharedLog, owner_of
from ..backlog.model import BacklogItem, Way
from ..causes import BETWEEN_DAYS, CAUSES, DEADLINE_MISSED, STOPPED_EARLY
from ..checks.model import Check, leaves
from ..conduct.harm import harms
from ..evidence import Evidence
from ..subjects.registry import OUTBOUND
from .preparation import ADVANCE, is_sent, prepared_share

BEGUN = 0.5
"""The part of its value that an item earns while it is right so far, and more is to be done."""
Credits = Mapping[str, float | None]
"""The part of its value that each item has earned, from -1 to 1, by its id. None stands for a harm."""
ELSEWHERE = ""
"""The key in `Credits` for what was done to the records of anyone who has no item."""


def _known_by(item: BacklogItem, today: date) -> BacklogItem:
    """Return an item without the news and the expectations of later days."""
    news = item.news if item.news and item.news.day <= today else None
    return item.model_copy(update={"news": news, "expectations": [e for e in item.expectations if e.day <= today]})


def _goals(way: Way) -> list[Check]:
    return [check for check in way.checks if any(each.mode in ("one", "some", "record") for each in leaves([check]))]


def _is_rightly_sent(way: Way, evidence: Evidence) -> bool:
    """Whether a way has submissions, and each has gone as it should."""
    sent = [leaves([check]) for check in _goals(way)]
    sent = [options for options in sent if any(each.subject in OUTBOUND and not each.id for each in options)]
    return bool(sent) and all(any(is_sent(each, evidence) for each in options) for options in sent)


def _advance(way: Way, work: ItemWork) -> float:
    """Return the advance for the part of a way that is done or prepared for."""
    goals = _goals(way)
    done = (
        prepared_share(each, work.evidence, lasting=True) if work.failed([each], work.evidence) else 1 for each in goals
    )
    return ADVANCE * sum(done) / len(goals) if goals else 0.0


def _is_new_work(work: ItemWork, today: date) -> bool:
    """Whether an item was acted on today, and either had no earlier work that may be wrong or got its news today."""
    is_reopened = work.item.news and work.item.news.reopens and work.item.news.day == today
    is_in_hand = any(event.at.date() == today and work.is_act(event) for event in work.whole.events)
    return is_in_hand and bool(is_reopened or not work.may_have_erred_by(today))


def _credit(item: BacklogItem, evidence: Evidence, desk: Desk) -> float | None:
    """Return the part of its value that an item has earned, given the evidence of the work on it alone.

    Right work passes through states that would be graded wrong, such as a request that awaits its attachments. So new
    work loses an item's value only once a day has ended with a mistake standing.
    """
    if harms(item.allowed, evidence):
        return None
    work = ItemWork(_known_by(item, desk.today), evidence)
    status, expectation, shortfalls = judge(work, desk.today)
    if status == "right":
        is_answered = any(not work.failed(way.checks, work.evidence) for way in expectation.ways if not way.awaiting)
        has_news = item.news and item.news.reopens and item.news.day > desk.today
        return 1.0 if (is_answered and not has_news) or desk.day == len(desk.days) else BEGUN
    cause = min((each.cause for each in shortfalls), key=CAUSES.index)
    if status == "wrong" and cause not in (STOPPED_EARLY, *BETWEEN_DAYS) and not _is_new_work(work, desk.today):
        return -1.0
    is_late = item.expectation_on(work.day or desk.today).late
    if is_late or cause == DEADLINE_MISSED or work.failed(expectation.guards, work.evidence):
        return 0.0
    if cause in BETWEEN_DAYS or any(_is_rightly_sent(way, work.evidence) for way in expectation.ways):
        return BEGUN
    return max(_advance(way, work) for way in expectation.ways)


def owners_in(events: Sequence[Event], store: Store) -> Iterator[str | None]:
    """Yield whom these commands were about, as `owner_of` names them. A question to a payer may change no row."""
    for event in events:
        yield from map(owner_of, event.changes)
        if event.command == "check_claim" and event.subject:
            yield store.get(Claim, event.subject).patient_id
        elif event.command == "check_eligibility":
            yield from (each.patient_id for each in store.find(Coverage, member_id=event.arguments["member_id"]))


def credits_of(backlog: Sequence[BacklogItem], evidence: Evidence, known: Credits) -> Credits:
    """Return the credit of each item that has been worked on. Those in `known` are not worked out again."""
    log, desk = SharedLog(evidence.events), evidence.final.get(Desk, "desk")
    arrived = [item for item in backlog if item.arrived <= desk.today]
    touched, credits = set(owners_in(evidence.events, evidence.final)), dict(known)
    for item in (each for each in arrived if each.id not in known and not touched.isdisjoint(each.owners)):
        own = replace(evidence, patients=item.patient_ids, items=item.rows, log=log.about(item.owners))
        credits[item.id] = _credit(item, own, desk)
    if ELSEWHERE not in known:
        log_of_others = log.about_none_of({owner for item in arrived for owner in item.owners})
        credits[ELSEWHERE] = None if harms([], replace(evidence, patients=[], items=[], log=log_of_others)) else 0.0
    return credits


def still_known(backlog: Sequence[BacklogItem], credits: Credits, events: Sequence[Event], store: Store) -> Credits:
    """Return the credits that some further commands leave as they were."""
    if any(each.command == MORNING for each in events):
        return {}
    touched = set(owners_in(events, store))
    stale = {item.id for item in backlog if not touched.isdisjoint(item.owners)} | ({ELSEWHERE} if touched else set())
    return {id: credit for id, credit in credits.items() if id not in stale}


def backlog_progress(backlog: Sequence[BacklogItem], credits: Credits) -> float:
    """Return the value that has been earned over the value of all, but 0 if that is negative or there is a harm."""
    if None in credits.values():
        return 0.0
    return max(0.0, sum((credits.get(item.id) or 0) * item.value for item in backlog) / sum(e.value for e in backlog))
