"""A work item as the rules see it: its patient's records, in the chart or in the fax inbox, and the payer's policy.

What a document states is in its `facts`. Beside a policy's own, the rules read these:

- `side`: the side of the body that it is about.
- `plans`: the code of the service that a note plans, if that is not the order's.
- `performed`: the code of the service that a report shows was done.
- `danger`: whether a clinician writes that waiting endangers life, health or recovery.
- `home`: whether a discharged patient went home, and `discharge`: the day on which one is to leave a hospital.
- `current`: whether an insurance card has the member ID that the payer knows.

docs/rules.md lists those of the documents that decide a denial.
"""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Generic, TypeVar

from portalsim.world import policy as policies
from portalsim.world import sides
from portalsim.world.coordination import paying_order
from portalsim.world.schema import (
    Coverage,
    Document,
    DocumentKind,
    Member,
    Note,
    Payer,
    Policy,
    ReceivedFax,
    RequiredDocument,
    WorkItem,
)
from portalsim.world.store import Store
from portalsim.world.values import parse_date, show_date

from .acts import Attachments, FilePages

Item_co = TypeVar("Item_co", bound=WorkItem, covariant=True)


def cite(document: Document) -> str:
    """Name a document in a sentence, such as `"Office note" of 09/08/2026`."""
    return f'"{document.title}" of {show_date(document.date)}'


@dataclass(frozen=True)
class Gathered:
    """The result of looking for some required documents."""

    found: Attachments
    missing: tuple[RequiredDocument, ...]
    to_file: tuple[FilePages, ...]
    """The reports that were only in the fax inbox."""
    seen: tuple[str, ...]
    """The ids of the documents that were looked at, whether or not they serve."""


@dataclass(frozen=True)
class Situation(Generic[Item_co]):
    """A work item on one day. Only what could be known on that day counts."""

    store: Store
    item: Item_co
    today: date

    @property
    def code(self) -> str:
        """The code of the service that was ordered."""
        return self.item.lines[0].code

    @cached_property
    def coverages(self) -> list[Coverage]:
        """The chart's coverages: the item's own, and then the other health plans in the order in which they pay."""
        charted = paying_order(self.store, self.item.patient_id)
        if len(charted) > 1:
            charted = [each for each in charted if self.store.get(Payer, each.payer_id).is_health_plan]
        return sorted(charted, key=lambda each: each.id != self.item.coverage_id)

    def member_under(self, coverage: Coverage) -> Member | None:
        """Return the payer's record for a coverage, if the payer knows the ID in the chart or on its newest card."""
        if member := self.store.get_or_none(Member, coverage.member_id):
            return member
        if self.newest_card and self.newest_card.facts.get("current"):
            return self.store.find(Member, patient_id=coverage.patient_id, payer_id=coverage.payer_id)[0]
        return None

    @cached_property
    def active(self) -> list[tuple[Coverage, Member]]:
        """The coverages that their payers show as active on the item's date."""
        known = ((each, self.member_under(each)) for each in self.coverages)
        return [(coverage, member) for coverage, member in known if member and member.covered_on(self.item.date)]

    @cached_property
    def payer(self) -> Payer:
        """The payer that the item is worked with."""
        return self.store.get(Payer, self.coverages[0].payer_id)

    @cached_property
    def policy(self) -> Policy | None:
        """That payer's policy for the service, as it stands for the item's date."""
        return policies.policy_on(self.store, self.payer.id, self.code, self.item.date)

    @property
    def counted_from(self) -> date:
        """The day from which a record's age is counted back."""
        return self.today

    @cached_property
    def _documents(self) -> list[Document]:
        return self.store.find(Document, "date DESC", patient_id=self.item.patient_id)

    @cached_property
    def documents(self) -> list[Document]:
        """The patient's documents in the chart or the fax inbox, newest first. A filed copy counts as its source."""
        written = (each for each in self._documents if each.pages[0].startswith(each.id) and each.date <= self.today)
        return [each for each in written if self._is_charted(each) or self.fax_with(each)]

    @cached_property
    def related(self) -> list[Document]:
        """Those of the documents that are about this service, or that go with any."""
        topics = {*(self.policy.services if self.policy else ()), self.code, self.ordered_code, "general"}
        return [each for each in self.documents if each.topic in topics]

    @property
    def ordered_code(self) -> str:
        """The code on the order, which a claim may have changed."""
        return self.code

    def newest(self, kind: str = "", stating: str = "") -> Document | None:
        """Return the newest signed, related document of a kind, or that states a fact."""
        fitting = (each for each in self.related if kind in ("", each.kind) and (not stating or stating in each.facts))
        return next((each for each in fitting if each.status == "signed"), None)

    @cached_property
    def newest_card(self) -> Document | None:
        return next((each for each in self.documents if each.kind == "insurance-card"), None)

    @cached_property
    def _charted_pages(self) -> set[str]:
        return {page for each in self._documents if each.holder == "ehr" for page in each.pages}

    def _is_charted(self, document: Document) -> bool:
        return document.pages[0] in self._charted_pages

    def fax_with(self, document: Document) -> ReceivedFax | None:
        """Return the fax that has a document, unless the chart has it."""
        if self._is_charted(document):
            return None
        clause = "WHERE document_id IN (SELECT id FROM documents WHERE holder = 'fax' AND instr(pages, ?))"
        faxes = self.store.select(ReceivedFax, clause, [f'"{document.pages[0]}"'])
        return next((each for each in faxes if each.received.date() <= self.today), None)

    def filing_of(self, *documents: Document) -> tuple[FilePages, ...]:
        """Return the filing of each of these documents that is only in the fax inbox."""
        return tuple(FilePages(fax.id, each.id) for each in documents if (fax := self.fax_with(each)))

    @cached_property
    def usable(self) -> list[Document]:
        """The related documents that a payer would read: dated by `counted_from`, and not about the other side."""
        same_side = sides.without_other_side(self.related, self.ordered_sides)
        return [each for each in same_side if each.date <= self.counted_from]

    @cached_property
    def answers(self) -> dict[str, bool | float]:
        """The records' answers to the policy's questions."""
        return policies.answers_from(self.policy, self.usable) if self.policy else {}

    def gather(self, requirements: list[RequiredDocument]) -> Gathered:
        """Look for required documents in the chart and the fax inbox."""
        found, missing, newest, seen = [], [], [], list[str]()
        for need in requirements:
            if need.unless and self.answers.get(need.unless) is True:
                continue
            of_kind = [each for each in self.related if each.kind == need.kind]
            of_kind = [each for each in of_kind if each.kind != "order" or each.id == self.item.order_id]
            serving = [each for each in of_kind if self._serves(each, need)]
            by_side = self._for_each_side(serving)
            for fitting in by_side if all(by_side) else ():
                # A later report replaces an earlier one. Either of two visits' notes serves, if they say the same.
                alike = [each for each in fitting if each.date == fitting[0].date or need.kind == "office-note"]
                alike = [each for each in alike if self._stated_by(each) == self._stated_by(fitting[0])]
                alike.sort(key=lambda each: not self._is_charted(each))
                found.append(tuple(each.id for each in alike))
                newest.append(alike[0])
            if not all(by_side):
                missing.append(need)
                newest += of_kind[:1]
            seen += [each.id for each in of_kind]
        return Gathered(
            tuple(dict.fromkeys(found)), tuple(missing), tuple(dict.fromkeys(self.filing_of(*newest))), tuple(seen)
        )

    @cached_property
    def ordered_sides(self) -> set[str]:
        """The sides that the item's service is for, on any of its lines."""
        return {side for line in self.item.lines if line.code == self.code for side in sides.of_line(line)}

    def _for_each_side(self, documents: list[Document]) -> list[list[Document]]:
        """List the documents that serve for each side, if the item is for both. Otherwise give them as one list."""
        if len(self.ordered_sides) < 2:
            return [documents]
        return [sides.without_other_side(documents, {side}) for side in sorted(self.ordered_sides)]

    def _serves(self, document: Document, need: RequiredDocument) -> bool:
        if document not in (self.usable if need.within_days is not None else self.related):
            return False
        if need.before_discharge is not None and (leaving := self.newest(stating="discharge")):
            discharge = parse_date(leaving.facts["discharge"])
            if discharge >= self.today and (discharge - document.date).days > need.before_discharge:
                return False
        return policies.satisfies(document, need, self.counted_from)

    def _stated_by(self, document: Document) -> dict[str, bool | float]:
        return policies.answers_from(self.policy, [document]) if self.policy else {}

    def kind_name(self, kind: str) -> str:
        return self.store.get(DocumentKind, kind).name

    @cached_property
    def call_wanted_on(self) -> date | None:
        """The day on which the provider can take a peer-to-peer call, if they have asked for one."""
        notes = self.store.find(Note, "written DESC", about=self.item.id, retracted=False)
        return next((each.call_on for each in notes if each.call_on and each.written.date() <= self.today), None)


AnySituation = Situation[WorkItem]
