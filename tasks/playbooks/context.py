"""What a solution's steps share while it is carried out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from portalsim.fixtures.expressions import CaseError, resolve, value_at
from portalsim.fixtures.records.record import AnyItem, AnyRecord, ItemRecord, PatientRecord
from portalsim.world.attachments import source_of
from portalsim.world.backlog import desk_of
from portalsim.world.commands.working_day import OpenPage
from portalsim.world.draws import Draws
from portalsim.world.schema import Document, Event, Member, Payer, Row
from portalsim.world.store import Store
from portalsim.world.values import show_date

from .intents import Source

T = TypeVar("T", bound=AnyRecord)
R = TypeVar("R", bound=Row)


@dataclass
class SolutionContext:
    """The state of a solution under way. Steps may read the world, which is why the reference agent is privileged."""

    world: Store
    records: Mapping[str, AnyRecord]
    seen: dict[str, str] = field(default_factory=dict)
    """Values read off a screen, for a later step to type."""
    done: set[tuple[str, ...]] = field(default_factory=set)
    """What earlier steps have done, so that a later one need not repeat it. See `first_time`."""

    @property
    def names(self) -> dict[str, Any]:
        """What a step's templates can refer to: `today`, `seen` and the case's records."""
        return {"today": self.world.today, "seen": self.seen} | {n: record.fields for n, record in self.records.items()}

    @property
    def saves_time(self) -> bool:
        """Whether each page takes time, as it does in a backlog. The steps then open none that they can do without."""
        return desk_of(self.world) is not None

    def is_showing(self, app: str, id: str) -> bool:
        """Whether an app's tab, such as `ehr`, shows the page of the row with this id. Only a backlog can tell."""
        where = "WHERE command = ? AND json_extract(arguments, '$.address') LIKE ? ORDER BY rowid DESC LIMIT 1"
        return self.saves_time and any(
            each.at.date() == self.world.today
            and each.arguments["address"].endswith(f"/{id}")
            and not each.arguments["query"]
            for each in self.world.select(Event, where, [OpenPage.verb, f"/{app}/%"])
        )

    def record(self, name: str, record_class: type[T]) -> T:
        """Return the case's record of this name, or raise if it is not of this class."""
        record = self.records.get(name)
        if not isinstance(record, record_class):
            raise CaseError(f"{name} is not the kind of record that this step takes")
        return record

    def item(self, name: str) -> AnyItem:
        return self.record(name, ItemRecord)

    def id_of(self, name: str) -> str:
        """Return the id of a record, or of a part of one, such as `mri.order`."""
        return str(value_at(name, self.names)["id"])

    def row(self, name: str, kind: type[R]) -> R:
        """Return the row of a record or of a part of one, as it now stands."""
        return self.world.get(kind, self.id_of(name))

    def value(self, written: str) -> Any:
        """Resolve a written value, which may be a template or a date expression."""
        return resolve(written, self.names, Draws("solution"), "value")

    def text(self, written: str) -> str:
        """Resolve a written value into the text to type."""
        value = self.value(written)
        return value if isinstance(value, str) else show_date(value)

    def patient(self, id: str | None) -> PatientRecord:
        """Return the case's patient with this id."""
        return next(each for each in self.records.values() if isinstance(each, PatientRecord) and each.id == id)

    def payer_of(self, member_id: str) -> Payer:
        return self.world.get(Payer, self.world.get(Member, member_id).payer_id)

    def worked_out_from(self, document: Document | None, fact: str) -> Source | None:
        """Return the document, or the one that it is a copy of, if the case says that the fact is worked out of it."""
        if document is None:
            return None
        original = source_of(self.world, document)
        declared = (each.extra.get("worked_out", ()) for each in self.records.values() if each.id == original.id)
        return Source(original.title, tuple(original.pages)) if any(fact in each for each in declared) else None

    def first_time(self, *what: str) -> bool:
        """Mark something as done, such as `("review", item.id)`, and return whether it had not been done before."""
        first = what not in self.done
        self.done.add(what)
        return first

    def is_needed(self, *what: str) -> bool:
        """Whether to look something up. Where that takes time, once a day is enough."""
        return self.first_time(*what) or not self.saves_time
