"""Commands, which are the only way to write to a world, and jobs, which the other side does later."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from ..clock import MINUTE
from ..errors import Refused
from ..fields import FieldSpec, declared_fields
from ..schema import Due, Row
from ..store import Store, Tx
from ..values import problems_of

Job = Callable[[Tx, str], None]
DEFINED: dict[str, type["Command"]] = {}
"""The commands that have been imported so far, by verb. `registry.COMMANDS` has them all."""
JOBS: dict[str, Job] = {}


class Outcome(NamedTuple):
    subject: str
    """The id of the record that the command made or acted on."""
    summary: str


class Input(BaseModel):
    """Typed values, as a form or an API gives them."""

    model_config = ConfigDict(frozen=True, extra="ignore", ser_json_bytes="base64", val_json_bytes="base64")

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise Refused(problems_of(error)) from None

    def problems(self, store: Store) -> dict[str, str]:
        """What is wrong with well-formed values in this world, by field."""
        return {}

    def check(self, store: Store) -> None:
        if problems := self.problems(store):
            raise Refused(problems)


class Command(Input):
    """One act of the user's, such as placing a hold. `registry.execute` checks it, runs it and logs it."""

    verb: ClassVar[str]
    """The name under which it is logged."""
    routine: ClassVar[bool] = False
    """Whether it is only a means to an end, such as a download, so that no task's outcome is in it."""
    writes: ClassVar[type[Row]] = Row
    """The row that it fills in. A field that the command does not declare has that row's declaration of it."""
    duration: ClassVar[timedelta] = MINUTE
    """How far it moves the clock."""
    declared: ClassVar[dict[str, FieldSpec]]
    """Each field's declaration. A routine command needs none."""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if "verb" not in vars(cls):
            return
        known = {} if cls.routine else declared_fields(cls.writes) | declared_fields(cls)
        cls.declared = {name: known[name] for name in cls.model_fields if name in known and known[name].wrong}
        for name in () if cls.routine else cls.model_fields.keys() - cls.declared.keys():
            raise TypeError(f"{cls.__name__}.{name} needs a Decision or a Copy with `wrong`; see world/fields.py")
        DEFINED[cls.verb] = cls

    def run(self, tx: Tx) -> Outcome:
        raise NotImplementedError


def job(function: Job) -> Job:
    """Let `schedule` put this function off. Saved worlds hold its name."""
    JOBS[function.__name__] = function
    return function


def schedule(tx: Tx, function: Job, subject: str, delay: timedelta = MINUTE) -> None:
    """Have a job run on the record `subject` once `delay` has passed, unless it is already waiting to."""
    id = f"{function.__name__}:{subject}"
    if not tx.maybe(Due, id):
        tx.add(Due(id=id, at=tx.now + delay, job=function.__name__, subject=subject))
