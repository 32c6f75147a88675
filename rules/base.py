"""What a rule is, and what applying rules gives: rulings, which add up to a disposition."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from . import acts, payment_acts
from .acts import Act, Hold

S = TypeVar("S")
A = TypeVar("A")


@dataclass(frozen=True)
class Ruling:
    """What one rule finds in the records, and what it calls for."""

    finding: str
    """Such as "Weeks of therapy: 2. Policy NV-RAD-101 needs at least 6"."""
    acts: tuple[Act, ...] = ()
    evidence: tuple[str, ...] = ()
    """The ids of the documents, coverages, payers' cases and claims that show it."""
    rule: "Rule[Any] | None" = None
    otherwise: Hold | None = None
    """Another hold that the handbook's words allow in place of the one in `acts`."""


def ruling(finding: str, *called_for: Act, evidence: Iterable[str | None] = ()) -> Ruling:
    """Make a ruling. Calling a `Rule` adds which rule it is."""
    return Ruling(finding, called_for, tuple(dict.fromkeys(filter(None, evidence))))


@dataclass(frozen=True)
class Rule(Generic[S]):
    """One rule of the handbook: its words, and the function that applies it to a situation."""

    id: str
    section: str
    """Where the handbook prints it, as `PAGE/NAME`. The page's template says `[[NAME]]` there."""
    cells: tuple[str, ...]
    """Its words: a table's cells, or one sentence. Each is a template over the office's settings."""
    apply: Callable[[S], Ruling | None]

    def __call__(self, situation: S) -> Ruling | None:
        """Return the rule's ruling, or None if it does not apply."""
        found = self.apply(situation)
        return found and replace(found, rule=self)

    @property
    def page(self) -> str:
        return self.section.partition("/")[0]


RULES: dict[str, Rule[Any]] = {}
"""Every rule that has been imported, by id, in the order in which the handbook prints them."""


def rule(section: str, *cells: str) -> Callable[[Callable[[S], Ruling | None]], Rule[S]]:
    """Declare a function as a rule with these words. Its id is the function's name."""

    def declare(function: Callable[[S], Ruling | None]) -> Rule[S]:
        declared = Rule(function.__name__.replace("_", "-"), section, cells, function)
        if RULES.setdefault(declared.id, declared) is not declared:
            raise ValueError(f"two rules are named {declared.id}")
        return declared

    return declare


def rulings(situation: S, *rules: Rule[S]) -> list[Ruling]:
    """List the rulings of those of the rules that apply."""
    return [found for each in rules if (found := each(situation))]


def first_ruling(situation: S, *rules: Rule[S]) -> Ruling | None:
    """Return the ruling of the first of the rules that applies."""
    return next(filter(None, (each(situation) for each in rules)), None)


OUTCOMES: dict[str, str] = {
    "hold": "Put it on hold",
    "book-call": "Book a peer-to-peer call",
    "request": "Request authorization, and record the decision",
    "request-more": "Ask for more days or units, and record the decision",
    "add-documents": "Add the documents that the payer asked for",
    "extend": "Extend the approval, and record it",
    "report-discharge": "Report the discharge to the payer",
    "notify": "Tell the provider that no more was approved",
    "no-auth": "Record that no authorization is required",
    "record": "Record where the payer's case stands",
    "second-level": "File a second-level appeal",
    "appeal": "Appeal",
    "reconsideration": "Ask for a reconsideration",
    "correct": "Send a corrected claim",
    "rebill": "Send a new claim",
    "write-off": "Write it off",
    "bill-patient": "Bill the patient",
    "no-action": "Record that no action is needed",
    "follow-up": "Set a follow-up",
    "cancel": "Cancel the order with its supplier",
    "refund": "Refund the credit",
    "post": "Post the payment, and close its batch",
    "send": "Fax the order to a supplier",
    "chase": "Ask the supplier for the order's status",
    "accepted": "Record the supplier's acceptance",
    "delivered": "Record the delivery",
    "report": "Report it to the privacy officer",
}
"""The words for each outcome. Where a disposition has several acts, the first outcome here names it."""
_OUTCOME_OF: dict[type, str] = {
    acts.Hold: "hold",
    acts.BookCall: "book-call",
    acts.RequestAuth: "request",
    acts.AddToRequest: "add-documents",
    acts.Extend: "extend",
    acts.RequestMore: "request-more",
    acts.AddToReview: "add-documents",
    acts.ReportDischarge: "report-discharge",
    acts.NotifyOfReview: "notify",
    acts.RecordDecision: "record",
    acts.CorrectClaim: "correct",
    acts.Rebill: "rebill",
    acts.WriteOff: "write-off",
    acts.BillPatient: "bill-patient",
    acts.NoAction: "no-action",
    acts.FollowUp: "follow-up",
    acts.SendOrder: "send",
    acts.TrySupplier: "send",
    acts.CancelOrder: "cancel",
    acts.Chase: "chase",
    acts.ReportFax: "report",
    payment_acts.DisputeUnderpayment: "reconsideration",
    payment_acts.Refund: "refund",
    payment_acts.CloseBatch: "post",
}


def _outcome_of(act: Act) -> str | None:
    match act:
        case acts.Dispute(level=level):
            return level
        case acts.AddToDispute(dispute_id=id):
            return "add-documents" if id else None
        case acts.RecordDecision(status="not-required"):
            return "no-auth"
        case acts.RecordAnswer(status=answer):
            return answer
    return _OUTCOME_OF.get(type(act))


@dataclass(frozen=True)
class Disposition:
    """One acceptable way to settle a work item: the rulings that lead there, in order."""

    rulings: tuple[Ruling, ...]

    @property
    def acts(self) -> list[Act]:
        """All that is to be done, in order. A hold comes last, since any later status would release it."""
        called_for = dict.fromkeys(act for each in self.rulings for act in each.acts)
        return sorted(called_for, key=lambda act: isinstance(act, Hold))

    @property
    def evidence(self) -> list[str]:
        """The ids of all the records that it rests on."""
        return list(dict.fromkeys(id for each in self.rulings for id in each.evidence))

    def all_of(self, kind: type[A]) -> list[A]:
        """List its acts of one kind."""
        return [act for act in self.acts if isinstance(act, kind)]

    def one_of(self, kind: type[A]) -> A | None:
        """Return its first act of one kind, if it has any."""
        return next(iter(self.all_of(kind)), None)

    @property
    def outcome(self) -> str:
        """Its name as a scenario file's `expect` gives it: a key of `OUTCOMES`, or such as `hold order-unsigned`."""
        if hold := self.one_of(acts.Hold):
            return f"hold {hold.reason}"
        return self.outcomes[0]

    @property
    def outcomes(self) -> list[str]:
        """The outcome of each of its acts, in the order of `OUTCOMES`."""
        reached = set(map(_outcome_of, self.acts))
        return [name for name in OUTCOMES if name in reached]


def _with_other_hold(found: Ruling) -> Ruling:
    if found.otherwise is None:
        return found
    return replace(found, acts=tuple(found.otherwise if isinstance(act, acts.Hold) else act for act in found.acts))


def settled_by(*found: Ruling | None) -> list[Disposition]:
    """Return the disposition that these rulings make, and a second one if a ruling allows another hold."""
    given = tuple(filter(None, found))
    return [Disposition(each) for each in dict.fromkeys((given, tuple(map(_with_other_hold, given))))]
