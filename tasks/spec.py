"""A task's specification, and the scenario that gives one. Neither depends on where it was written."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import ceil
from typing import Any, Literal

from portalsim.fixtures.backlog.settings import BacklogSettings
from portalsim.fixtures.expressions import CaseError
from portalsim.world.errors import PortalsimError

from .checks.written import WrittenCheck
from .playbooks.base import Step
from .playbooks.registry import parse_step

Difficulty = Literal["easy", "medium", "hard"]


ONLY_ITEM = ""
"""The key of `TaskSpec.expect` that stands for a case's one work item."""
ANY_OUTCOME = ""
"""The value of `TaskSpec.expect` that accepts whatever the rules decide."""
_ITEM_ACTIONS = 300
"""A generous count of the actions of one item's derived solution."""


class ScenarioError(PortalsimError):
    """An error whose message has one line for each thing that is wrong with a scenario."""


@dataclass(frozen=True, kw_only=True)
class TaskSpec:
    """All that is needed to build one task. Its values may still hold templates and draws, which a seed settles."""

    goal: str
    """What the agent is told."""
    case: dict[str, dict[str, Any]]
    """The records to add to the background, by name. Each has `is`, and the keys of that kind of record."""
    solution: Sequence[Any] = ()
    """The reference solution: each step is a playbook's verb and its values, such as `{"ehr.read": "visit"}`."""
    checks: Sequence[WrittenCheck] = ()
    expect: Mapping[str, str] = field(default_factory=dict)
    """The outcome of each item to work, by its name. With it, the rules give any solution or checks that are absent."""
    rubric: Sequence[str] = ()
    """Points that the free text should make. Only a judge reads them."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """The PDFs and images that the case's documents name."""
    backlog: BacklogSettings | None = None
    """If the task is a backlog, its settings. Its cases are then generated, and `case` is empty."""
    format_1: bool = False
    """Whether it is from a scenario file of format 1, whose checks and twins are held to looser rules."""

    @property
    def steps(self) -> list[Step]:
        """The solution, parsed."""
        return [parse_step(step) for step in self.solution]

    @property
    def actions(self) -> int:
        """A generous count of the actions that the solution takes."""
        return sum(step.cost for step in self.steps) or _ITEM_ACTIONS * len(self.expect)


@dataclass(frozen=True, kw_only=True)
class Scenario(ABC):
    """A source of tasks that share a goal. Each is a variant. `format.loader.YamlScenario` is one kind of source."""

    id: str
    title: str
    workflow: str
    difficulty: Difficulty
    variants: tuple[str, ...]
    digest: str
    """A hash that changes whenever the source does."""
    fhir: bool = False
    """Whether the EHR's FHIR API is open."""
    generated: bool = False
    """Whether each seed gives another case. Its variants are then levels of difficulty, and not twins."""
    look: Literal["fixed", "drawn"] = "fixed"
    """The look of its screens, unless whoever builds a task names one."""
    problems: Sequence[CaseError] = ()
    """Mistakes that did not stop the source from loading. They are reported with those that building finds."""

    @abstractmethod
    def spec(self, variant: str, seed: int = 0) -> TaskSpec:
        """Return the specification of a variant. A source may give another one for each seed."""

    @cached_property
    def max_steps(self) -> int:
        """One step budget for all variants: three times a generous count of the longest solution."""
        return ceil(3 * max(self.spec(name).actions for name in self.variants) / 50) * 50

    def max_steps_of(self, variant: str) -> int:
        """Return a variant's step budget. Twins share one."""
        return self.max_steps

    def difficulty_of(self, variant: str) -> Difficulty:
        return self.difficulty

    def locate(self, variant: str, problem: CaseError) -> CaseError | None:
        """Return a problem with its path in the source, given its path in a variant's spec.

        Return None if it only repeats one of `problems`.
        """
        return problem.under(variant)

    def error(self, problems: Iterable[CaseError]) -> ScenarioError:
        """Make one error of problems that have been located."""
        lines = (f"{self.id}: {'.'.join(map(str, each.where))}: {each.cause}" for each in problems)
        return ScenarioError("\n".join(dict.fromkeys(lines)))
