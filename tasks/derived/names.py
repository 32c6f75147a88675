"""A decided work item, with the names by which steps and checks can refer to the rows that its rulings cite."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from portalsim.fixtures.expressions import CaseError
from portalsim.fixtures.records.record import AnyRecord
from portalsim.rules import Disposition
from portalsim.world.store import Store


class Case(Protocol):
    """A case's records by name, and the world that has their rows. A `CaseBuilder` is one."""

    @property
    def tx(self) -> Store: ...

    @property
    def records(self) -> dict[str, AnyRecord]: ...


def names_by_id(case: Case) -> dict[str, str]:
    """Return the shortest name of each row that a case names, such as `visit` or `mri.order`, by the row's id."""
    found: dict[str, str] = {}
    level: dict[str, Mapping[str, Any]] = {name: record.fields for name, record in case.records.items()}
    for _ in range(3):
        for name, fields in level.items():
            found.setdefault(fields["id"], name)
        parts = ((f"{name}.{key}", value) for name, fields in level.items() for key, value in fields.items())
        level = {name: value for name, value in parts if isinstance(value, dict) and "id" in value}
    return found


@dataclass(frozen=True)
class Work:
    """A work item or a fax of a case, and its acceptable dispositions."""

    case: Case
    name: str
    dispositions: list[Disposition]
    names: Mapping[str, str]
    one_of_several: bool
    """Whether the task has other items to work."""
    shares_patient: bool
    """Whether one of those is for the same patient."""

    @property
    def record(self) -> AnyRecord:
        return self.case.records[self.name]

    @property
    def findings(self) -> str:
        """What the rules found on the way to the first disposition."""
        return " ".join(each.finding for each in self.dispositions[0].rulings if each.finding)

    @property
    def follow_up(self) -> dict[str, str]:
        """The dates that a follow-up may have, as a check gives them."""
        clinic = self.case.tx.clinic
        return {"at_least": f"today + {clinic.follow_up_from}d", "at_most": f"today + {clinic.follow_up_to}d"}

    def name_of(self, id: str) -> str:
        """Return a row's name, or raise if the case gives it none."""
        if id not in self.names:
            raise CaseError(f"the outcome of `{self.name}` rests on {id}, which is no record of the case; make it one")
        return self.names[id]

    def named(self, ids: tuple[str, ...] | list[str]) -> list[str]:
        """List the names of those of these rows that have one."""
        return [self.names[id] for id in ids if id in self.names]
