"""Playing a solution with its reasons: before each act, what the rules found, and the handbook's words for it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from portalsim.fixtures.expressions import CaseError
from portalsim.rules import Disposition, Ruling, acts, payment_acts
from portalsim.rules.handbook import pages, rule_cells
from portalsim.world import policy as policies
from portalsim.world.attachments import source_of
from portalsim.world.looks import Verbatim, look_of
from portalsim.world.schema import Coverage, Document, HandbookPage
from portalsim.world.store import Store

from .derived.explanations import outcome_words
from .derived.names import Work
from .derived.steps import act_steps, reading_steps
from .playbooks.base import Step
from .playbooks.context import SolutionContext
from .playbooks.ehr import ReadDocuments, click_handbook_page, open_handbook
from .playbooks.fax import ReadFax
from .playbooks.intents import Intents, SeeIfThere
from .playbooks.registry import parse_step

_FOLLOW_UP = ("corrections-and-disputes", "set a follow-up on the account")
_ALSO_RELIES_ON: dict[type, tuple[str, str]] = {
    acts.CorrectClaim: _FOLLOW_UP,
    acts.Rebill: _FOLLOW_UP,
    acts.Dispute: _FOLLOW_UP,
    acts.AddToDispute: _FOLLOW_UP,
    payment_acts.DisputeUnderpayment: _FOLLOW_UP,
    acts.RecordDecision: ("recording-a-decision", "Record what the payer granted"),
}
"""The page, and some words on it, that say how a kind of act is finished, whichever rule calls for it."""
_SAME_ACT = {"fax.dispute": "payer.dispute", "payer.correct_modifier": "ehr.correct_claim"}
"""The steps that do what another does, by another route."""


class Listener(Protocol):
    """Whoever puts a solution's reasons into words. Each call is about the screen that is shown at that moment."""

    def look_for(self, phrases: Sequence[str]) -> None:
        """Expect some phrases that will matter, such as a policy's criteria."""

    def look_in(self, document: Document, finding: str, asked: Sequence[str], is_worked_out: bool) -> None:
        """Expect a document on which a finding rests, and which has the facts `asked` by a policy.

        `is_worked_out` says that it states no total, so that its entries must be counted or added up.
        """

    def work_out(self, value: str, inputs: Sequence[str]) -> None:
        """Hear that a value follows from others, which have been shown."""

    def find(self, finding: str) -> None:
        """Hear what a rule finds in the records that have been read."""

    def conclude(self, item: str, rule: str, outcome: str) -> None:
        """Hear what is to be done with a work item, and the words of the handbook that say so, if any do."""


@dataclass(frozen=True)
class Passage:
    """A place in the handbook: a page's title, and words that are first found there."""

    page: str
    words: str


def _passage_of(store: Store, found: Ruling) -> Passage:
    """Return where the handbook has a ruling's rule, by the longest of its cells that the page has only once."""
    assert found.rule is not None
    page = store.get(HandbookPage, found.rule.page)
    text = "\n".join(cell for block in page.blocks for cell in (block.text, *(c for row in block.rows for c in row)))
    # A labelled value, such as "Urgency: Expedited when...", is printed as two cells.
    cells = [cell if cell in text else cell.partition(": ")[2] for cell in rule_cells(store, found)]
    cells = [cell for cell in cells if cell and cell in text]
    words = max(cells, key=lambda cell: (text.count(cell) == 1, len(cell)), default=page.title)
    return Passage(page.title, look_of(store).reword_quotes(words, [each.title for each in pages().values()]))


def passages_for(store: Store, rulings: Sequence[Ruling]) -> list[Passage]:
    """List the places in the handbook on which some rulings rely. The rule that calls for the act comes last."""
    further = [_ALSO_RELIES_ON[type(act)] for each in rulings for act in each.acts if type(act) in _ALSO_RELIES_ON]
    own = [_passage_of(store, each) for each in rulings if each.rule]
    return list(dict.fromkeys([*(Passage(pages()[page].title, words) for page, words in further), *own]))


def _kind(step: Step) -> str:
    return _SAME_ACT.get(step.verb, step.verb)


def _subject(step: Step, context: SolutionContext) -> str:
    """Return the id of the record that a step is about, which its first key names."""
    return context.id_of(getattr(step, next(iter(type(step).model_fields))))


@dataclass
class Reasons:
    """The rulings on one work item that are still to be given, each before the step that carries out its acts."""

    work: Work
    disposition: Disposition
    listener: Listener
    _given: int = 0

    def __post_init__(self) -> None:
        store, record = self.work.case.tx, self.work.record
        coverage = store.get_or_none(Coverage, record.fields.get("coverage_id"))
        policy = coverage and policies.policy_for(store, coverage.payer_id, getattr(record, "service", ""))
        if policy:
            phrases = [policies.describe_criterion(policy, each) for each in policy.criteria]
            phrases += [policies.describe_required_document(store, policy, each) for each in policy.listed]
            phrases += [policies.describe_amendment(store, policy, each) for each in policy.amendments]
            self.listener.look_for([*phrases, *policy.notes])
        for ruling in self.disposition.rulings:
            for document in filter(None, (store.get_or_none(Document, id) for id in ruling.evidence)):
                asked = [each.fact for each in (policy.questions if policy else ()) if each.key in document.facts]
                self.listener.look_in(document, ruling.finding, asked, self._is_worked_out(document))

    def _is_worked_out(self, document: Document) -> bool:
        """Whether the case says that a fact must be worked out from a document, or from the one that it copies."""
        id = source_of(self.work.case.tx, document).id
        return any(each.extra.get("worked_out") for each in self.work.case.records.values() if each.id == id)

    def _is_finished_by(self, ruling: Ruling, step: Step, context: SolutionContext) -> bool:
        """Whether a step carries out a ruling's last act."""
        # Filing is part of reading.
        called_for: list[acts.Act] = [act for act in ruling.acts if not isinstance(act, acts.FilePages)]
        try:
            last = [parse_step(each) for each in act_steps(self.work, called_for, self.disposition)[-1:]]
        except CaseError:  # A written task need not name all that the rules cite.
            return False
        return any(_kind(each) == _kind(step) and _subject(each, context) == _subject(step, context) for each in last)

    def take_due(self, step: Step, context: SolutionContext) -> Sequence[Ruling]:
        """Return the rulings that lead to a step: those that it carries out, and any before them."""
        rest = self.disposition.rulings[self._given :]
        count = next((n for n, each in enumerate(rest, 1) if self._is_finished_by(each, step, context)), 0)
        while count and rest[count:] and rest[count].acts and set(rest[count].acts) <= set(rest[count - 1].acts):
            count += 1  # Two rules call for the same act.
        self._given += count
        return rest[:count]

    def unread(self, context: SolutionContext) -> Iterator[Step]:
        """Yield the steps that read what the rulings rest on, less the documents and faxes that have been read."""
        try:
            steps = list(map(parse_step, reading_steps(self.work, self.disposition)))
        except CaseError:
            return
        for step in steps:
            if isinstance(step, ReadDocuments):
                unread = [name for name in step.documents if ("read", context.id_of(name)) not in context.done]
                yield ReadDocuments(documents=unread)
            elif isinstance(step, ReadFax) and step.faxes:
                if faxes := [name for name in step.faxes if ("fax", context.id_of(name)) not in context.done]:
                    yield ReadFax(faxes=faxes)
            else:
                yield step

    def give(self, due: Sequence[Ruling], step: Step, context: SolutionContext, passages: Sequence[Passage]) -> Intents:
        """State the findings that lead to a step, read these passages of the handbook, and draw the conclusion."""
        yield from step.look_first(context)
        for amount in step.worked_out(context):
            self.listener.work_out(amount.text, amount.inputs or ())
        for ruling in due:
            self.listener.find(ruling.finding)
        yield from read_passages(context, passages)
        cited = [each for each in due if each.rule]
        words = re.split(r"(?<=[a-z])[.:;] ", _passage_of(context.world, cited[-1]).words)[0] if cited else ""
        outcome = outcome_words(context.world, Disposition(tuple(due)))
        self.listener.conclude(self.work.record.id, words.rstrip("."), outcome)


def read_passages(context: SolutionContext, passages: Sequence[Passage]) -> Intents:
    """Open the handbook, and bring each passage into view."""
    yield from open_handbook(context) if passages else ()
    for number, passage in enumerate(passages):
        if not number or passage.page != passages[number - 1].page:
            yield click_handbook_page(passage.page)
        yield SeeIfThere(Verbatim(passage.words))


def disposition_for(work: Work, steps: Sequence[Step]) -> Disposition:
    """Return the disposition that a solution follows. Those of one item differ in the reason for a hold."""
    reasons = {getattr(step, "reason", None) for step in steps}
    held = (each for each in work.dispositions if (hold := each.one_of(acts.Hold)) and hold.reason in reasons)
    return next(held, work.dispositions[0])


class TaskExplainer:
    """A player of a task's steps, which first gives the reasons that lead to each."""

    def __init__(self, reasons: Sequence[Reasons]) -> None:
        self._reasons = reasons
        self._played: list[Step] = []
        self._passages_read: set[Passage] = set()

    def play(self, step: Step, context: SolutionContext) -> Intents:
        """Yield the intents of the task's next step, and before them those that read what its reasons rest on."""
        for each in self._reasons:
            if due := each.take_due(step, context):
                noted = dict(context.seen)
                for reading in each.unread(context):
                    yield from () if reading in self._played else reading.play(context)
                    self._played.append(reading)
                context.seen |= noted
                passages = [one for one in passages_for(context.world, due) if one not in self._passages_read]
                self._passages_read.update(passages)
                yield from each.give(due, step, context, passages)
        yield from step.play(context)
        self._played.append(step)
