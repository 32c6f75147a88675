"""A command is validated, run and logged with its row changes, in one transaction."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from ..errors import Refused
from ..schema import Due, Event
from ..store import Store, Tx, World
from ..values import problems_of

Job = Callable[[Tx, str], None]
COMMANDS: dict[str, type["Command"]] = {}
_JOBS: dict[str, Job] = {}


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
    verb: ClassVar[str]
    """The name under which it is logged."""
    routine: ClassVar[bool] = False
    """It is a means to an end, such as a download, and no task's outcome is in it."""
    harmless: ClassVar[frozenset[str]] = frozenset({"note", "comment", "text", "draft_id"})
    """Fields that a task need not check. Only a command can say so; a scenario cannot."""
    ticks: ClassVar[int] = 1

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if "verb" in vars(cls):
            COMMANDS[cls.verb] = cls

    def run(self, tx: Tx) -> Outcome:
        raise NotImplementedError


def job(function: Job) -> Job:
    """Let `schedule` put this function off. Saved worlds hold its name."""
    _JOBS[function.__name__] = function
    return function


def schedule(tx: Tx, function: Job, subject: str, ticks: int = 1) -> None:
    id = f"{function.__name__}:{subject}"
    if not tx.maybe(Due, id):
        tx.add(Due(id=id, tick=tx.tick + ticks, job=function.__name__, subject=subject))


def run_due(tx: Tx, ahead: int = 0) -> None:
    for due in tx.select(Due, "WHERE tick <= ? ORDER BY tick, id", [tx.tick + ahead]):
        tx.remove(due)
        _JOBS[due.job](tx, due.subject)


def execute(world: World, command: Command) -> Event:
    """Advance the clock a tick, run the command and then what is due. A refusal is logged and raised."""
    with world.lock:
        try:
            with world.transaction(command.ticks) as tx:
                command.check(tx)
                outcome = command.run(tx)
                run_due(tx)
                return _log(tx, command, **outcome._asdict(), changes=tx.changes)
        except Refused as refusal:
            with world.transaction() as tx:
                _log(tx, command, problems=refusal.problems)
            raise


def _log(tx: Tx, command: Command, **fields: Any) -> Event:
    number = tx.sql("SELECT count(*) + 1 AS n FROM events")[0]["n"]
    arguments = command.model_dump(mode="json")
    event = Event(id=str(number), tick=tx.tick, at=tx.now, command=command.verb, arguments=arguments, **fields)
    tx.log(event)
    return event
