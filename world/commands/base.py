"""Commands, which are the only way to write to a world, and jobs, which a payer or a fax line does later."""

from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from ..backlog import desk_of
from ..clock import MINUTE
from ..errors import Refused
from ..fields import FieldSpec, declared_fields
from ..schema import Prices, Row, ScheduledJob
from ..schema.backlog import OPENS
from ..store import Store, Transaction
from ..values import problems_of

Job = Callable[[Transaction, str], None]
"""A function that is run later on the record whose id it is given."""
DEFINED: dict[str, type["Command"]] = {}
"""The commands that have been imported so far, by verb. `registry.COMMANDS` has them all."""
JOBS: dict[str, Job] = {}
Sweep = Callable[[Transaction], None]
OVERNIGHT: dict[str, Sweep] = {}
"""The functions that run before each morning of a backlog, by name."""


class Outcome(NamedTuple):
    """What a command returns: the record that it concerns, and a sentence for the user."""

    subject: str
    """The id of the record that the command made or acted on."""
    summary: str


class Input(BaseModel):
    """Typed values, as a form or an API gives them, which can be checked against a world."""

    model_config = ConfigDict(frozen=True, extra="ignore", ser_json_bytes="base64", val_json_bytes="base64")

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate typed values, or raise `Refused` with a sentence for each bad field."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise Refused(problems_of(error, on_form=True)) from None

    def problems(self, store: Store) -> dict[str, str]:
        """Say what is wrong with well-formed values in this world, by field."""
        return {}

    def check(self, store: Store) -> None:
        """Raise `Refused` if the values have any problem in this world."""
        if problems := self.problems(store):
            raise Refused(problems)


class Command(Input):
    """One act of the user's, such as placing a hold. `registry.execute` checks it, runs it and logs it."""

    verb: ClassVar[str]
    """The name under which the command is logged."""
    routine: ClassVar[bool] = False
    """Whether the command is only a means to an end, such as a download, so that it is no task's outcome."""
    writes: ClassVar[type[Row]] = Row
    """The row that the command fills in. A field that the command does not declare has that row's declaration."""
    duration: ClassVar[timedelta] = MINUTE
    """How far the command moves the clock. In a backlog, `seconds_at_desk` says that."""
    declared: ClassVar[dict[str, FieldSpec]]
    """Each field's declaration. A routine command needs none."""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if "verb" not in vars(cls):
            return
        specs = {} if cls.routine else declared_fields(cls.writes) | declared_fields(cls)
        cls.declared = {name: specs[name] for name in cls.model_fields if name in specs and specs[name].wrong}
        for name in () if cls.routine else cls.model_fields.keys() - cls.declared.keys():
            raise TypeError(f"{cls.__name__}.{name} needs a Decision or a Copy with `wrong`; see world/fields.py")
        DEFINED[cls.verb] = cls

    def seconds_at_desk(self, prices: Prices) -> int:
        """Return the time that the command takes in a backlog. A routine one is covered by the page that follows."""
        return 0 if self.routine else prices.form

    def run(self, tx: Transaction) -> Outcome:
        """Make the command's changes, once `check` has passed. Raising `Refused` undoes them."""
        raise NotImplementedError


def job(function: Job) -> Job:
    """Register a function so that `schedule` can run it later. Saved worlds hold its name."""
    JOBS[function.__name__] = function
    return function


def schedule(tx: Transaction, function: Job, subject: str, delay: timedelta = MINUTE) -> None:
    """Have a job run on the record `subject` once `delay` has passed, unless it is already waiting to."""
    id = f"{function.__name__}:{subject}"
    if not tx.get_or_none(ScheduledJob, id):
        tx.add(ScheduledJob(id=id, at=tx.now + delay, job=function.__name__, subject=subject))


def schedule_answer(tx: Transaction, function: Job, subject: str, days: int) -> None:
    """Schedule a payer's answer. In a backlog it comes on the morning of the `days`-th working day from today."""
    desk = desk_of(tx)
    delay = datetime.combine(desk.working_day_after(tx.today, days), OPENS) - tx.now if desk else MINUTE
    schedule(tx, function, subject, delay)


def overnight(function: Sweep) -> Sweep:
    """Register a function to be run before each morning of a backlog, once the payers have answered."""
    OVERNIGHT[function.__name__] = function
    return function


def jobs_due(store: Store, by: datetime) -> list[ScheduledJob]:
    """List the jobs that are due at or before a time, earliest first."""
    return store.select(ScheduledJob, "WHERE at <= ? ORDER BY at, id", [by.isoformat()])


def run_jobs(tx: Transaction, jobs: list[ScheduledJob]) -> None:
    """Run these jobs in order, and take each off the schedule."""
    for due in jobs:
        tx.remove(due)
        JOBS[due.job](tx, due.subject)
