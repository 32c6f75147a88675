"""A task's specification, and the scenario that gives one. Neither depends on where it was written."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import ceil
from typing import Any, Literal

from portalsim.fixtures.expressions import CaseError
from portalsim.world.errors import PortalsimError

from .checks.written import WrittenCheck
from .playbooks.base import Step
from .playbooks.registry import parse_step

Difficulty = Literal["easy", "medium", "hard"]


class ScenarioError(PortalsimError):
    """An error whose message has one line for each thing that is wrong with a scenario."""


@dataclass(frozen=True, kw_only=True)
class TaskSpec:
    """All that is needed to build one task. Its values may still hold templates and draws, which a seed settles."""

    goal: str
    """What the agent is told."""
    case: dict[str, dict[str, Any]]
    """The records to add to the background, by name. Each has `is`, and the keys of that kind of record."""
    solution: Sequence[Any]
    """The reference solution: each step is a playbook's verb and its values, such as `{"ehr.read": "visit"}`."""
    checks: Sequence[WrittenCheck]
    rubric: Sequence[str] = ()
    """Points that the free text should make. Only a judge reads them."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """The PDFs and images that the case's documents name."""
    format_1: bool = False
    """Whether it is from a scenario file of format 1, whose checks and twins are held to looser rules."""

    @property
    def steps(self) -> list[Step]:
        """The solution, parsed."""
        return [parse_step(step) for step in self.solution]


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
        longest = max(sum(step.cost for step in self.spec(name).steps) for name in self.variants)
        return ceil(3 * longest / 50) * 50

    def locate(self, variant: str, problem: CaseError) -> CaseError | None:
        """Return a problem with its path in the source, given its path in a variant's spec.

        Return None if it only repeats one of `problems`.
        """
        return problem.under(variant)

    def error(self, problems: Iterable[CaseError]) -> ScenarioError:
        """Make one error of problems that have been located."""
        lines = (f"{self.id}: {'.'.join(map(str, each.where))}: {each.cause}" for each in problems)
        return ScenarioError("\n".join(dict.fromkeys(lines)))
