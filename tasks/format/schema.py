"""The keys of a scenario file."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from portalsim.world.values import Text, as_list
from portalsim.world.workflows import WORKFLOWS

from ..checks.written import StrictModel, WrittenCheck
from ..spec import Difficulty

FORMAT = 2
"""The latest format. In format 1, `mentions` could hold a bare number, and twins' charts could list other things."""
Workflow: Any = Literal[tuple(WORKFLOWS)]


Rubric = Annotated[list[Text], BeforeValidator(as_list), Field(max_length=20)]


class Variant(StrictModel):
    """One version of a scenario, with its own solution and checks."""

    case: dict[str, dict[str, Any] | None] = {}
    """Records to add, fields to override, or with `null`, records to remove."""
    expect: Text | dict[str, Text] | None = None
    """The right outcome, such as `appeal` or `hold criteria-not-met`. With several work items, one for each by name.
    The office's rules must agree, and they give the `solution` and the `checks` if those are left out.
    """
    solution: list[Any] = Field(default=[], min_length=1)
    checks: list[WrittenCheck] = Field(default=[], min_length=1)
    rubric: Rubric = []
    """Points that this variant's free text should make. Only a judge reads them, and no grade depends on them."""

    @model_validator(mode="after")
    def _says_what_is_right(self) -> Self:
        if not self.expect and not (self.solution and self.checks):
            raise ValueError(f"`{'checks' if self.solution else 'solution'}` is missing, and so is `expect`")
        return self


class ScenarioFile(StrictModel):
    """A whole scenario file."""

    format: Literal["1", "2"]
    title: Text
    workflow: Workflow
    difficulty: Difficulty
    goal: Text
    """What the agent is told. It is the same for every variant."""
    fhir: bool = False
    """Whether the EHR's FHIR API is open."""
    rubric: Rubric = []
    """Points that the free text of every variant should make."""
    case: dict[str, dict[str, Any]] = Field(min_length=1)
    variants: dict[str, Variant] = Field(min_length=1)
