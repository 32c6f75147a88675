"""What playbooks are made of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from portalsim.fixtures.expressions import CaseError, follow, resolve
from portalsim.fixtures.records import Record
from portalsim.world.draws import Draws
from portalsim.world.errors import unknown
from portalsim.world.schema import Member, Payer
from portalsim.world.store import Store
from portalsim.world.values import listed, problems_of, show_date

from .intents import Play
from .moves import Calls

PLAYBOOKS: dict[str, type["Step"]] = {}
_NAMES_A_RECORD = "names a record"
Name = Annotated[str, _NAMES_A_RECORD]
Names = Annotated[list[str], BeforeValidator(listed), _NAMES_A_RECORD]
Item = Annotated[str, Field(alias="for"), _NAMES_A_RECORD]


@dataclass
class Desk:
    """A solution under way. It may look into the world, which is why the reference agent is privileged."""

    world: Store
    records: Mapping[str, Record]
    seen: dict[str, str] = field(default_factory=dict)
    """Values read off a screen, for a later step to type."""
    done: set[tuple[str, ...]] = field(default_factory=set)

    @property
    def names(self) -> dict[str, Any]:
        return {"today": self.world.today, "seen": self.seen} | {n: record.fields for n, record in self.records.items()}

    def __getitem__(self, name: str) -> dict[str, Any]:
        found: dict[str, Any] = follow(name, self.names)
        return found

    def value(self, written: str) -> Any:
        return resolve(written, self.names, Draws("solution"), "value")

    def text(self, written: str) -> str:
        """A written value, as it is typed."""
        value = self.value(written)
        return value if isinstance(value, str) else show_date(value)

    def patient(self, record: Mapping[str, Any]) -> dict[str, Any]:
        id = record["patient_id"]
        return next(each.fields for each in self.records.values() if each.kind == "patient" and each.id == id)

    def payer_of(self, member_id: str) -> Payer:
        return self.world.get(Payer, self.world.get(Member, member_id).payer_id)

    def first_time(self, *what: str) -> bool:
        first = what not in self.done
        self.done.add(what)
        return first


class Step(BaseModel):
    """One line of a solution. A bare value is given to its first field."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)
    verb: ClassVar[str]
    actions: ClassVar[int]
    """A generous count of the actions that it takes, from which the step budget is worked out."""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if "verb" in vars(cls):
            PLAYBOOKS[cls.verb] = cls

    @property
    def cost(self) -> int:
        return self.actions

    def play(self, desk: Desk) -> Play:
        raise NotImplementedError

    def calls(self, desk: Desk) -> Calls:
        raise ValueError("it cannot be done over FHIR")

    def check(self, names: Mapping[str, Any]) -> None:
        """Raise if it names a record that the case lacks."""
        for key, info in type(self).model_fields.items():
            value = getattr(self, key)
            if _NAMES_A_RECORD in info.metadata and value:
                for name in listed(value):
                    if not isinstance(follow(name, names), Mapping):
                        raise CaseError(f"{name} is not a record")


def parse_step(written: Any) -> Step:
    if not isinstance(written, dict) or len(written) != 1:
        raise CaseError("a step is one playbook and its values, such as `ehr.read: visit`")
    ((verb, values),) = written.items()
    if verb not in PLAYBOOKS:
        raise CaseError(unknown("playbook", verb, PLAYBOOKS))
    keys = [info.alias or name for name, info in PLAYBOOKS[verb].model_fields.items()]
    values = values if isinstance(values, dict) else {keys[0]: values}
    for key in values.keys() - set(keys):
        raise CaseError(unknown("key", key, keys), verb, key)
    try:
        return PLAYBOOKS[verb].model_validate(values)
    except ValidationError as error:
        key, why = next(iter(problems_of(error).items()))
        raise CaseError(f"{key}: {why}", verb, key) from None
