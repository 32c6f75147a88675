"""An episode's conditions: what a study varies, such as the prompt or the observation, while the tasks stay the
same."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, get_args

from portalsim.tasks.catalog import Task
from portalsim.world.errors import PortalsimError, unknown_name_message
from portalsim.world.looks import LookName, check_look

from .contract import Ending

Prompt = Literal["goal", "guide", "steps"]
Observe = Literal["screenshot", "tree", "both", "fhir"]
Reward = Literal["final", "milestones"]
Keep = Literal["all", "turns"]
"""Which steps of an episode get a screenshot. No result depends on it, so it is none of the conditions."""
MEMORY_ACROSS_DAYS = "memory_across_days"
"""The condition of a backlog's result whose agent was not made anew each morning. Nobody chooses it."""


def check_keep(keep: Keep) -> None:
    """Raise unless this names which steps get a screenshot."""
    if keep not in get_args(Keep):
        raise PortalsimError(unknown_name_message("value of `keep`", str(keep), get_args(Keep)))


@dataclass(frozen=True)
class Conditions:
    """What the agent is told, what it observes, its step budget, whether it has a scratchpad, and the screens' look."""

    prompt: Prompt = "goal"
    observe: Observe | None = "screenshot"
    """What the agent observes. None leaves the choice to each task; an episode's own conditions always name one."""
    max_steps: int | None = None
    """A step budget that replaces each task's own."""
    memory: bool = False
    """Whether a model keeps a scratchpad."""
    look: LookName | None = None
    """Whether the screens are fixed, or drawn from the seed. None leaves the choice to each task."""
    reward: Reward = "final"
    """Whether the caller gets only the final score, or also a reward for each step."""

    def __post_init__(self) -> None:
        check_look(self.look)
        named = ("prompt", self.prompt, Prompt), ("observation", self.observe, Observe), ("reward", self.reward, Reward)
        for name, value, choices in named:
            if value not in get_args(choices) and (name, value) != ("observation", None):
                raise PortalsimError(unknown_name_message(name, str(value), get_args(choices)))
        if self.max_steps is not None and (type(self.max_steps) is not int or self.max_steps < 1):
            raise PortalsimError(f"a step budget is a whole number, 1 or more, and {self.max_steps!r} is not")

    def for_task(self, task: Task) -> "Conditions":
        """Return these conditions with the observation and the look settled for a task. Raise if they do not fit it."""
        if self.observe == "fhir" and not task.scenario.fhir:
            raise PortalsimError(
                f"{task.scenario.id} does not grant the FHIR API, so it cannot be observed by `fhir`; "
                "choose clinical tasks, or name no observation"
            )
        if self.gives_solution and task.is_backlog:
            raise PortalsimError(
                f"{task.id} is a backlog, whose steps depend on what was done on the days before, so it has no "
                "`steps` prompt; use `goal` or `guide`"
            )
        observe = self.observe or ("fhir" if task.by_api else "screenshot")
        return replace(self, observe=observe, look=self.look or task.scenario.look)

    def for_tasks(self, tasks: Iterable[Task]) -> "Conditions":
        """Return the conditions that all of the tasks get, leaving unsettled an observation or a look that differs."""
        found = {self.for_task(task) for task in tasks}
        observes, looks = {each.observe for each in found}, {each.look for each in found}
        observe = observes.pop() if len(observes) == 1 else self.observe
        return replace(self, observe=observe, look=looks.pop() if len(looks) == 1 else self.look)

    def of_client(self, task: Task) -> dict[str, Any]:
        """Return the conditions that a result records if a client of ours, and not our runner, works the task."""
        return self.for_task(task).non_default | ({MEMORY_ACROSS_DAYS: True} if task.is_backlog else {})

    @property
    def gives_solution(self) -> bool:
        """Whether the prompt spells out the reference solution."""
        return self.prompt == "steps"

    @property
    def is_privileged(self) -> bool:
        """Whether the answer can be had before the end: from the prompt, or by trying acts and watching rewards."""
        return self.gives_solution or self.reward == "milestones"

    @property
    def has_tree(self) -> bool:
        return self.observe in ("tree", "both")

    @property
    def has_pictures(self) -> bool:
        return self.observe not in ("tree", "fhir")

    @property
    def non_default(self) -> dict[str, Any]:
        """The conditions that differ from the defaults, by name. The fixed look counts as a default."""
        named = asdict(self) | {"look": None if self.look == "fixed" else self.look}
        return {name: value for name, value in named.items() if value != getattr(DEFAULT_CONDITIONS, name)}


DEFAULT_CONDITIONS = Conditions()


@dataclass(frozen=True)
class HeadStart:
    """The steps that were played, from a recording or the reference solution, before the agent took over."""

    steps: int = 0
    privileged: bool = False
    reference_steps: int | None = None
    """The length of the reference solution as the recording gave it, since a replay has no scenario to count it
    from."""
    ended: Ending | None = None
    error: str | None = None
    """`ended` and `error` say how the recording was stopped at this point. They hold unless another step is taken."""
