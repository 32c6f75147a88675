"""The sampler, which draws tasks to train on at the levels where a policy passes about as often as the user wants."""

import math
import re
import threading
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, SupportsFloat

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from portalsim.agent_driver.contract import Result
from portalsim.tasks import catalog
from portalsim.tasks.patterns import SCENARIO_FILE
from portalsim.tasks.suites import FIRST_TEST_SEED, Split, seeds_in
from portalsim.world.draws import Draws
from portalsim.world.errors import PortalsimError, unknown_name_message

from .task_selection import Patterns, as_list, select

_NO_LEVELS = ""
"""The family of all the tasks that have no level."""
_RESOLUTION = 10**9
_LOCK = threading.Lock()
"""One lock serves all samplers, so that a sampler can be copied and pickled."""


class Draw(NamedTuple):
    """A task and a seed, as `Simulator.episode` takes them."""

    task: str
    seed: int


class _Tally(BaseModel):
    """What is known of one task."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    outcomes: Annotated[int, Field(ge=0)] = 0
    pass_rate: Annotated[float, Field(ge=0, le=1)] = 0.0
    """A moving average of the outcomes. A task that has not been tried counts as too hard."""


class _State(BaseModel):
    """All that a sampler changes as it is used."""

    model_config = ConfigDict(extra="forbid", strict=True)

    format: Literal[1] = 1
    seed: Annotated[int, Field(ge=0)]
    draws: Annotated[int, Field(ge=0)] = 0
    tasks: dict[str, _Tally]


def _level_of(task: catalog.Task) -> int | None:
    match = re.fullmatch(r"level-([0-9]+)", task.variant)
    return int(match[1]) if match and task.scenario.generated else None


def _names_in_files(patterns: Sequence[str]) -> dict[str, str]:
    """Map the id of each task in a user's scenario file to the name that opens it, which is its path."""
    files = (match[1] for pattern in patterns if (match := SCENARIO_FILE.fullmatch(pattern)))
    return {task.id: f"{file}/{task.variant}" for file in files for task in catalog.select([file])}


class LevelSampler:
    """A source of tasks and seeds that keeps each family of levels near `pass_rate`. docs/sampler.md describes it.

    An outcome changes only the estimate for its own level, so outcomes may come late, in any order, or never.
    """

    def __init__(
        self,
        tasks: Patterns = "generated",
        *,
        pass_rate: float = 0.5,
        split: Split = "train",
        seed: int = 0,
        window: int = 30,
    ) -> None:
        if not isinstance(pass_rate, SupportsFloat) or not 0 < pass_rate < 1:
            raise PortalsimError(f"pass_rate is a number above 0 and below 1, and {pass_rate!r} is not")
        if type(window) is not int or window < 1:
            raise PortalsimError(f"window is a whole number, 1 or more, and {window!r} is not")
        if not split:
            raise PortalsimError("a sampler draws from one split: train or test")
        self.tasks, self.split, self.pass_rate, self.window = as_list(tasks), split, float(pass_rate), window
        self._families: dict[str, list[str]] = {}
        for task in sorted(select(self.tasks, split), key=lambda task: (_level_of(task) or 0, task.id)):
            self._families.setdefault(task.scenario.id if _level_of(task) else _NO_LEVELS, []).append(task.id)
        self._names = _names_in_files(self.tasks)
        self._ids = {name: id for id, name in self._names.items()}
        untried = {id: _Tally() for family in self._families.values() for id in family}
        self._state = _State(seed=catalog.check_seed(seed), tasks=untried)

    def draw(self) -> Draw:
        """Return the next task and its seed."""
        with _LOCK:
            self._state.draws += 1
            key = self._state.draws
        return self._draw(key)

    def _draw(self, *key: object) -> Draw:
        """Return the task and seed for a key. Copies of a sampler that are given different keys draw differently."""
        with _LOCK:
            draws = Draws("sampler", self._state.seed, *key)
            shares = self._shares(draws.pick("family", list(self._families)))
        point = draws.between("task", 0, _RESOLUTION - 1) / _RESOLUTION
        id = next((id for id, share in shares.items() if (point := point - share) < 0), list(shares)[-1])
        [seed] = seeds_in(self.split, [draws.between("seed", 0, FIRST_TEST_SEED - 1)])
        return Draw(self._names.get(id, id), seed)

    def _shares(self, family: str) -> dict[str, float]:
        """Return the share of a family's draws that each of its tasks gets, leaving out those that get none.

        They go to the lowest level that is too hard and the level below it, in the mix whose pass rate is the target.
        """
        ids = self._families[family]
        if family == _NO_LEVELS:
            return dict.fromkeys(ids, 1 / len(ids))
        rates = [self._state.tasks[id].pass_rate for id in ids]
        hard = next((n for n, rate in enumerate(rates) if rate < self.pass_rate), None)
        if not hard:
            return {ids[-1 if hard is None else 0]: 1.0}
        share = (rates[hard - 1] - self.pass_rate) / (rates[hard - 1] - rates[hard])
        return {ids[hard - 1]: 1 - share, ids[hard]: share}

    def record(self, task: str, passed: bool | float | None) -> None:
        """Count an episode's outcome: true or 1 for a pass, false or 0 for a failure. None or NaN is an outage."""
        id = self._ids.get(task, task)
        if id not in self._state.tasks:
            raise PortalsimError(f"this sampler has an {unknown_name_message('task', str(task), self._state.tasks)}")
        if passed is None or (isinstance(passed, SupportsFloat) and math.isnan(passed)):
            return
        if passed not in (0, 1):
            raise PortalsimError(f"an outcome is whether the episode passed, and {passed!r:.80} does not say that")
        with _LOCK:
            tally = self._state.tasks[id]
            rate = tally.pass_rate + (float(passed) - tally.pass_rate) / min(tally.outcomes + 1, self.window)
            self._state.tasks[id] = _Tally(outcomes=tally.outcomes + 1, pass_rate=rate)

    def record_result(self, result: Result) -> None:
        """Count the outcome of an episode's result. One with no grade is ignored."""
        self.record(result.task, None if result.status == "error" else result.status == "passed")

    def summary(self) -> dict[str, dict[str, Any]]:
        """Return each task's `outcomes` so far, its estimated `pass_rate`, and its `share` of the next draws."""
        with _LOCK:
            shares = {id: share for family in self._families for id, share in self._shares(family).items()}
            return {
                id: {
                    "outcomes": tally.outcomes,
                    "pass_rate": tally.pass_rate if tally.outcomes else None,
                    "share": shares.get(id, 0.0) / len(self._families),
                }
                for id, tally in self._state.tasks.items()
            }

    def state_dict(self) -> dict[str, Any]:
        """Return the seed, the count of draws and the estimates, as plain values that JSON can hold."""
        with _LOCK:
            return self._state.model_dump()

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Go on from a state that `state_dict` gave. The two samplers must have the same tasks."""
        try:
            loaded = _State.model_validate(state)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "the state"
            raise PortalsimError(f"this is not a sampler's state: {where}: {first['msg']}") from None
        if odd := sorted(loaded.tasks.keys() ^ self._state.tasks.keys()):
            raise PortalsimError(f"the state is of other tasks: only one of the two samplers has {odd[0]}")
        with _LOCK:
            self._state = loaded
