"""An episode's conditions: what a study varies, such as the prompt or the observation, while the tasks stay the
same."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, get_args

from portalsim.tasks.catalog import Task
from portalsim.world.errors import PortalsimError, unknown_name_message

from .contract import Ending

Prompt = Literal["goal", "guide", "steps"]
Observe = Literal["screenshot", "tree", "both", "fhir"]


@dataclass(frozen=True)
class Conditions:
    """What the agent is told, what it observes, its step budget, and whether it has a scratchpad."""

    prompt: Prompt = "goal"
    observe: Observe | None = "screenshot"
    """What the agent observes. None leaves the choice to each task; an episode's own conditions always name one."""
    max_steps: int | None = None
    """A step budget that replaces each task's own."""
    memory: bool = False
    """Whether a model keeps a scratchpad."""

    def __post_init__(self) -> None:
        for name, value, choices in (("prompt", self.prompt, Prompt), ("observation", self.observe, Observe)):
            if value not in get_args(choices) and (name, value) != ("observation", None):
                raise PortalsimError(unknown_name_message(name, str(value), get_args(choices)))
        if self.max_steps is not None and (type(self.max_steps) is not int or self.max_steps < 1):
            raise PortalsimError(f"a step budget is a whole number, 1 or more, and {self.max_steps!r} is not")

    def for_task(self, task: Task) -> "Conditions":
        """Return these conditions with the observation settled for a task. Raise if the task does not allow it."""
        if self.observe == "fhir" and not task.scenario.fhir:
            raise PortalsimError(
                f"{task.scenario.id} does not grant the FHIR API, so it cannot be observed by `fhir`; "
                "choose clinical tasks, or name no observation"
            )
        return self if self.observe else replace(self, observe="fhir" if task.by_api else "screenshot")

    def for_tasks(self, tasks: Iterable[Task]) -> "Conditions":
        """Return the conditions that all of the tasks get, or these unchanged if their observations differ."""
        found = {self.for_task(task) for task in tasks}
        return found.pop() if len(found) == 1 else self

    @property
    def gives_solution(self) -> bool:
        """Whether the prompt spells out the reference solution."""
        return self.prompt == "steps"

    @property
    def has_tree(self) -> bool:
        return self.observe in ("tree", "both")

    @property
    def has_pictures(self) -> bool:
        return self.observe not in ("tree", "fhir")

    @property
    def non_default(self) -> dict[str, Any]:
        """The conditions that differ from the defaults, by name."""
        return {name: value for name, value in asdict(self).items() if value != getattr(DEFAULT_CONDITIONS, name)}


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
