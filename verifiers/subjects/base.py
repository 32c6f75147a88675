"""The `Subject` class, and the parts that several subjects share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Any

from portalsim.world.attachments import pages_in, source_of
from portalsim.world.fields import Copy, FieldSpec, declared_fields, with_defaults
from portalsim.world.schema import Document, Row
from portalsim.world.store import Store

from ..evidence import Evidence

Rows = list[Any]


@dataclass(frozen=True)
class Subject:
    """A kind of record that a check can be about. Its row's declarations say which fields a check can name.

    A row is *standing* if it still counts at the end: it was not taken back, turned away or superseded. For example, a
    request that was withdrawn does not stand, and nor does a denied one once it has been sent again.
    """

    row: type[Row]
    noun: str
    """What a result calls one such record."""
    category: str
    """The category of a check on this subject, unless the check gives one."""
    derived_fields: Mapping[str, FieldSpec] = field(default_factory=dict)
    """Further fields, which are not stored but worked out by `derived`."""
    derived: Callable[[Any, Store], dict[str, Any]] | None = None
    """Computes the values of `derived_fields` for a row. It may also replace a stored value."""
    only: tuple[str, ...] = ()
    """If given, the only fields that a check can name."""
    standing: Callable[[Rows], Rows] = list
    """Picks the standing rows from rows that are in the order written."""
    text: Callable[[Any, Store], str] | None = None
    """Returns a row's free text, if the subject has any."""
    pages: Callable[[Any, Store], list[str]] | None = None
    """Returns the ids of the pages that a row carries, if the subject has any."""
    pooled_by: str = ""
    """Rows of one patient that agree in this field count their pages together."""
    threaded_by: tuple[str, ...] = ()
    """Rows that agree in these fields are read together, so that a later one can add to an earlier."""
    outbound: bool = False
    """Whether the record leaves the office."""
    only_new: bool = False
    """Whether only the rows that the episode created count as written."""
    only_old: bool = False
    """Whether only the rows that existed at the start count as written."""
    kinds: tuple[str, ...] = ()
    """The kinds of concept that the row's `code` can be, such as "drug"."""
    revocable: bool = False
    """Whether taking a row back undoes it, since nobody has yet acted on it."""

    @cached_property
    def fields(self) -> dict[str, FieldSpec]:
        """The declaration of each field that a check can name."""
        every = declared_fields(self.row) | {
            name: with_defaults(name, spec) for name, spec in self.derived_fields.items()
        }
        return {name: spec for name, spec in every.items() if spec.kind != "other" and name in (self.only or every)}

    def values(self, row: Row, store: Store) -> dict[str, Any]:
        """Return a row's stored and derived fields as JSON values."""
        return row.model_dump(mode="json") | (self.derived(row, store) if self.derived else {})

    def written(self, evidence: Evidence) -> Rows:
        """List the rows that the episode created or changed, for any patient."""
        rows = evidence.written(self.row)
        if not (self.only_new or self.only_old):
            return rows
        return [row for row in rows if not (self.only_old if evidence.is_new(row) else self.only_new)]

    def written_for_task(self, evidence: Evidence) -> Rows:
        """List the rows that the episode created or changed for the task's patients."""
        return [row for row in self.written(evidence) if row.patient_id in evidence.patients]

    def standing_for_task(self, evidence: Evidence) -> Rows:
        """List the rows that the episode created or changed for the task's patients, and that still stand."""
        return self.standing(self.written_for_task(evidence))

    def thread(self, row: Any, evidence: Evidence) -> Rows:
        """List the rows that are read together with this one, itself included, in the order written."""
        if not self.threaded_by:
            return [row]
        standing = self.standing_for_task(evidence)
        return [each for each in standing if all(getattr(each, key) == getattr(row, key) for key in self.threaded_by)]


def standing_until_resent(
    void: tuple[str, ...], lost: tuple[str, ...], same: tuple[str, ...] = ("patient_id",)
) -> Callable[[Rows], Rows]:
    """Make the `standing` rule of a submission to a payer.

    A row with a `void` status never stands. One with a `lost` status, such as "denied", stands until another is sent
    that agrees with it in the fields `same`.
    """
    key = attrgetter(*same)

    def standing(rows: Rows) -> Rows:
        kept = [row for row in rows if row.status not in void]
        return [
            row
            for n, row in enumerate(kept)
            if row.status not in lost or not any(key(later) == key(row) for later in kept[n + 1 :])
        ]

    return standing


LINE_FIELDS = {"service": Copy("code"), "units": Copy("number")}
"""The code and the units of the first service line, which `line_values` gives."""


def line_values(row: Any, store: Store) -> dict[str, Any]:
    """Return the values of `LINE_FIELDS`, and every service line as text."""
    return {"service": row.lines[0].code, "units": row.lines[0].units, "lines": [str(line) for line in row.lines]}


def cited_record_value(item: Any, store: Store) -> dict[str, Any]:
    """Return the record that a hold cites, as `because`. Pages filed from a fax count as their source document."""
    cited = store.get_or_none(Document, item.because)
    return {"because": source_of(store, cited).id} if cited else {}


def attached_pages(row: Any, store: Store) -> list[str]:
    return pages_in(store, row.files)


def standing_unless(*statuses: str) -> Callable[[Rows], Rows]:
    """Make a `standing` rule by which every row stands unless it has one of these statuses."""
    return lambda rows: [row for row in rows if row.status not in statuses]
