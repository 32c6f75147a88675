"""Collects the findings and plan rows that a body refers to or contains."""

from collections.abc import Iterable
from typing import NamedTuple

from portalsim.world.errors import Refused
from portalsim.world.schema import Medication, Result, Row
from portalsim.world.workflows.clinical.commands.note_fields import MAX_ROWS, FindingInput
from portalsim.world.workflows.clinical.findings import plan_row_of, todays_records
from portalsim.world.workflows.clinical.rows import Order, Procedure

from ..outcome import Json
from .body import Body, Element, resolve
from .contained import READERS, read_contained

FINDING_ADVICE = (
    "A finding is a reference to an Observation or a Procedure of the chart, or else a contained Observation "
    "(a value from a document, or worked out), MedicationStatement (a drug and its dose) or Procedure (a study's date)."
)


class Rows(NamedTuple):
    """A body's findings and plan rows, as the values of a command."""

    findings: list[Json]
    plan: list[Json]
    words: list[str]
    """The remarks of contained resources, to keep with the text."""


class _RowCollector:
    """Gathers the rows of one body, and records the element that each came from."""

    def __init__(self, body: Body, has_plan: bool) -> None:
        self.body, self.has_plan = body, has_plan
        self.world, self.rows = body.context.world, Rows([], [], [])

    def add(self, field: str, values: Json, source: Element, elements: dict[str, str]) -> None:
        """Add a row, unless it is there already, as when two elements refer to one result."""
        rows = self.rows.plan if field == "plan" else self.rows.findings
        if values in rows:
            return
        if len(rows) == MAX_ROWS:
            raise source.refused("", f"Give at most {MAX_ROWS} {'plan rows' if field == 'plan' else field}.")
        for name in ("action", "code", "value", "dose", "unit", "frequency", "date"):
            self.body.origins[f"{field}.{len(rows)}.{name}"] = f"{source.path}.{elements.get(name, '')}".rstrip(".")
        rows.append(values)

    def contain(self, part: Element) -> None:
        """Add the row that a contained resource makes."""
        kinds = [kind for kind, reader in READERS.items() if self.has_plan or reader.field == "findings"]
        advice = "" if self.has_plan else "Only a note has plan rows. A drug as a finding is a MedicationStatement."
        reader = READERS[part.choice("resourceType", *kinds, advice=advice)]
        concept, values, words = read_contained(part, reader)
        # A drug's id may also be a test's name, and its code never is.
        self.add(
            reader.field,
            {"code": concept.code if concept.kind == "drug" else concept.id, **values},
            part,
            reader.elements,
        )
        self.rows.words.extend(f"{concept.name}: {each}" for each in words)
        if reader.field == "plan":
            self.body.warn("contained", "A plan row places no order, and stops no drug. Do each of those as well.")

    def cite(self, reference: Element, row: Row) -> str:
        """Add the row that a stored record makes, or return why it makes none."""
        if isinstance(row, Result | Procedure):
            if not row.code:
                return "It has no code, so say it in words."
            self.add("findings", self._finding(row), reference, {})
            return ""
        if not (self.has_plan and isinstance(row, Medication | Order)):
            return FINDING_ADVICE
        if not row.code:
            return "It has no code, so say it in words."
        if row.status != "active" and row not in todays_records(self.world, row.patient_id):
            return "A plan row is of an active order or prescription, or of a drug that you stopped. Say this in words."
        self.add("plan", plan_row_of(self.world, row).model_dump(exclude_defaults=True), reference, {})
        return ""

    def _finding(self, row: Result | Procedure) -> Json:
        """Return a record as a finding. A value that no finding can hold, such as "<5", is left out."""
        whole = row.model_dump(include={"code", "value", "unit", "date"})
        try:
            FindingInput.parse(whole).read(self.world, row.patient_id)
        except Refused:
            return row.model_dump(include={"code", "date"})
        return whole


def read_rows(
    body: Body, references: Iterable[Element], reasons: Iterable[Element] = (), has_plan: bool = False
) -> Rows:
    """Read the rows in the order referred to, and then what is contained and not referred to.

    A reference that makes no row gets a warning, unless it is among `reasons`, which have another use as well.
    """
    collector, parts = _RowCollector(body, has_plan), body.children("contained")
    unread = {part.text("id") or part.path: part for part in parts}
    if len(unread) < len(parts):
        raise body.malformed("contained", "Give each resource an id of its own.", "invariant")
    for reference, quiet in [*((each, False) for each in references), *((each, True) for each in reasons)]:
        if "resourceType" in reference.data:
            why = 'This must be a Reference. Put the resource in `contained`, and give {"reference": "#ITS-ID"} here.'
            raise reference.malformed("", why)
        reference.ignore(display=str, type=str, identifier=dict)
        target = reference.text("reference")
        if target.startswith("#"):
            if part := unread.pop(target[1:], None):
                collector.contain(part)
            continue
        row = resolve(body.context, target, reference.path).row if target else None
        if (why := collector.cite(reference, row) if row else FINDING_ADVICE) and not quiet:
            body.warn(reference.path.removeprefix(f"{body.path}."), f"This was not stored. {why}")
    for part in unread.values():
        collector.contain(part)
    return collector.rows
