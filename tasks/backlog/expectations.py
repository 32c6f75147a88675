"""Working out from the rules what is right for a backlog's item on a day, as checks.

A payer takes days to answer, so a disposition has several ways: as it stands once answered, and while it is awaited.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from portalsim.fixtures.records.base import CaseBuilder
from portalsim.rules import Disposition, Ruling, acts, phone
from portalsim.verifiers.backlog.model import Expectation, Way
from portalsim.verifiers.checks.model import Check, Match, leaves

from ..checks.guards import office_guards
from ..checks.resolver import Resolver
from ..derived.checks import checks_for
from ..derived.explanations import outcome_words
from ..derived.names import Work

_ON_REQUEST = (acts.RequestAuth, acts.AddToRequest)
_AFTER_THE_ANSWER = (acts.RecordDecision, acts.Notify, acts.Hold)
_ASKING_FOR_MORE = (*phone.ASKING_FOR_MORE, phone.pend_by_phone.id)
"""The rules for a reviewer's demands, with the call that it may take to learn them."""
_GIVING_UP = (acts.Hold, acts.WriteOff)
_CASES = ("auth_request", "appeal")


def _without(disposition: Disposition, *kinds: type) -> list[Ruling]:
    return [
        replace(each, acts=tuple(act for act in each.acts if not isinstance(act, kinds)))
        for each in disposition.rulings
    ]


def _until_answered(disposition: Disposition) -> Disposition:
    """Return a disposition that ends once all is sent: a referral is then recorded as pending."""
    request = next((act for act in disposition.acts if isinstance(act, _ON_REQUEST)), None)
    if request is None:
        return disposition
    pending = acts.RecordDecision("pending", getattr(request, "case_id", ""))
    return Disposition((*_without(disposition, *_AFTER_THE_ANSWER), Ruling("", (pending,))))


def first_day_of(disposition: Disposition) -> Disposition:
    """Return the part of a disposition that can be done before the payer answers."""
    if disposition.one_of(acts.RequestAuth) or disposition.one_of(acts.Dispute):
        kept = (each for each in disposition.rulings if not (each.rule and each.rule.id in _ASKING_FOR_MORE))
        disposition = Disposition(tuple(kept))
    return _until_answered(disposition)


def _changed(checks: list[Check], change: Callable[[Check], dict[str, Match]]) -> list[Check]:
    """Return the checks, with each one's conditions as `change` gives them."""
    return [
        each.model_copy(update={"where": change(each), "options": _changed(each.options, change)}) for each in checks
    ]


def _with_case(checks: list[Check], subjects: tuple[str, ...] = _CASES, **values: object) -> list[Check]:
    """Require each submission that the checks ask for to have these further values."""
    more = {name: Match(any_of=[value]) for name, value in values.items()}
    return _changed(
        checks,
        lambda each: each.where | more if each.subject in subjects and each.mode in ("one", "some") else each.where,
    )


def _over_days(check: Check) -> dict[str, Match]:
    """Return a check's conditions as they hold over days. The grader counts a follow-up from the day that it is set."""
    where = check.where | ({"follow_up": Match()} if "follow_up" in check.where else {})
    if "pended" in (where.get("status", Match()).any_of or ()):  # A case that rightly waits on a record may run out.
        where["status"] = Match(any_of=["pended", "in-review", "expired"])
    return where


def _closed(checks: list[Check]) -> list[Check]:
    """Return the checks of a dispute or a claim that has been paid, after which the account may be closed."""
    paid = _with_case(_with_case(checks, ("appeal",), status="overturned"), ("claim",), status="paid")
    return _changed(
        paid, lambda each: {"status": Match(any_of=["no-action"])} if each.subject == "denial" else each.where
    )


def _ways(work: Work, resolver: Resolver, disposition: Disposition) -> Iterator[Way]:
    def checks_of(chosen: Disposition) -> list[Check]:
        return _changed([resolver.check(each) for each in checks_for(replace(work, dispositions=[chosen]))], _over_days)

    answered, first = checks_of(disposition), first_day_of(disposition)
    is_held = bool(disposition.one_of(acts.Hold))
    yield Way(checks=answered)
    is_sent = any(each.subject in ("appeal", "claim") and each.mode != "none" for each in leaves(answered))
    if is_sent and (not is_held or work.record.kind == "payment"):  # A batch's hold is not on the disputed account.
        yield Way(checks=_closed(answered))
    if first == disposition:
        return
    complete = _until_answered(disposition)
    if first.acts == complete.acts and not is_held:
        yield Way(checks=_with_case(checks_of(first), status="in-review"), awaiting=True)
        return
    yield Way(checks=_with_case(checks_of(first), status="in-review", asked_for_more=False), awaiting=True)
    if complete != disposition and not is_held:
        yield Way(checks=_with_case(checks_of(complete), status="in-review"), awaiting=True)


def expectation_of(case: CaseBuilder, work: Work) -> Expectation:
    """Return what is right for a decided item, if it is worked on the case's present day."""
    resolver, first = Resolver(case), work.dispositions[0]
    ways = [way for each in work.dispositions for way in _ways(work, resolver, each)]
    denied = any(act.status == "denied" for act in first.all_of(acts.RecordDecision)) and not first.one_of(
        acts.BookCall
    )
    return Expectation(
        day=case.today,
        outcome=outcome_words(case.tx, first),
        secures=not denied and not any(isinstance(act, _GIVING_UP) for act in first.acts),
        ways=ways,
        guards=office_guards([check for way in ways for check in way.checks], case.tx),
    )
