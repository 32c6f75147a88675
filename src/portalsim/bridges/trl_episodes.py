"""The episodes that TRL trains on: drawing them from the train split, opening them, and turning grades into rewards."""

import random
from collections.abc import Iterable
from typing import Literal, Self, get_args

from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.contract import Result
from portalsim.agent_driver.driver import SCREEN, check_screen
from portalsim.agent_driver.replay import check_after
from portalsim.simulator import Episode, Simulator
from portalsim.tasks import catalog
from portalsim.tasks.suites import FIRST_TEST_SEED, seeds_in
from portalsim.world.errors import PortalsimError, unknown_name_message
from portalsim.world.looks import LookName

from .sampler import LevelSampler
from .task_selection import Patterns, select

Reward = Literal["score", "pass", "milestones"]


class Episodes:
    """A source of episodes on the screen, all from the train split. docs/training.md describes its arguments.

    Nothing starts before the first episode is opened. Closing it stops the server and every browser.
    """

    def __init__(
        self,
        tasks: Patterns | None = None,
        *,
        seeds: Iterable[int] | None = None,
        after: int = 0,
        reward: Reward = "score",
        sampler: LevelSampler | None = None,
        prompt: Literal["goal", "guide"] = "goal",
        max_steps: int | None = None,
        look: LookName | None = None,
        screen: tuple[int, int] = SCREEN,
    ) -> None:
        if reward not in get_args(Reward):
            raise PortalsimError(unknown_name_message("reward", reward, get_args(Reward)))
        self.reward = reward
        self._conditions = Conditions(
            prompt, "screenshot", max_steps, look=look, reward="milestones" if reward == "milestones" else "final"
        )
        if self._conditions.gives_solution:
            raise PortalsimError("the `steps` prompt gives the answer away; train with `goal` or `guide`")
        if sampler and (tasks is not None or sampler.split != "train"):
            raise PortalsimError("a `sampler` takes the place of `tasks`, and its split must be train")
        self.sampler = sampler
        self._tasks = {task.id: task for task in select(sampler.tasks if sampler else tasks, "train")}
        self._seeds = range(FIRST_TEST_SEED) if seeds is None else list(map(catalog.check_seed, seeds))
        if not self._seeds:
            raise PortalsimError("name at least one seed")
        seeds_in("train", [self._seeds[-1] if seeds is None else max(self._seeds)])
        self._after, self._screen = check_after(after), check_screen(screen)
        self._simulator: Simulator | None = None
        self._starts: dict[tuple[str, int], Episode] = {}
        """The latest episode that was opened to be forked, by its task and seed."""

    def draw(self, rng: random.Random) -> tuple[str, int]:
        """Choose the task and the seed of a group of rollouts."""
        task = catalog.pick(*self.sampler._draw(rng.getrandbits(64))).id if self.sampler else rng.choice([*self._tasks])
        return task, rng.choice(self._seeds)

    def open(self, task: str, seed: int) -> Episode:
        """Open an episode. Those of a group are forks of one start, so the steps of `after` are played only once."""
        if task not in self._tasks:
            raise PortalsimError(unknown_name_message("training task", task, self._tasks))
        seeds_in("train", [catalog.check_seed(seed)])
        self._simulator = self._simulator or Simulator(screen=self._screen)
        if (task, seed) not in self._starts:
            self._close_start()
            self._starts[task, seed] = self._simulator._episode(
                self._tasks[task], seed, self._conditions, self._after, keep="turns"
            )
        try:
            return self._starts[task, seed].fork()
        except BaseException:
            self._close_start()
            raise

    def settle(self, result: Result) -> float | None:
        """Return a result's reward, or None after an outage, and count the result toward its level's pass rate."""
        if result.status == "error":
            return None
        if self.sampler:
            self.sampler.record_result(result)
        return float(result.status == "passed") if self.reward == "pass" else result.score

    def _close_start(self) -> None:
        while self._starts:
            self._starts.popitem()[1].close()

    def close(self) -> None:
        """Close every episode, and stop the server and the browsers."""
        simulator, self._simulator, self._starts = self._simulator, None, {}
        if simulator:
            simulator.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
