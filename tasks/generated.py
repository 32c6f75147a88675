"""The generated scenarios, `generated-WORKFLOW`. Each has the variants `level-1` to `level-5`, on any seed."""

from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any

from portalsim.fixtures.background import digest_of
from portalsim.fixtures.generated import GeneratedCase, generate
from portalsim.fixtures.generated.levels import LEVELS
from portalsim.world.draws import Draws
from portalsim.world.workflows import WORKFLOWS, workflow_modules

from .spec import ANY_OUTCOME, Difficulty, Scenario, TaskSpec
from .suites import FIRST_TEST_SEED

_DIFFICULTIES: tuple[Difficulty, ...] = ("easy", "easy", "medium", "hard", "hard")
_MAX_STEPS = (350, 600, 800, 1000, 1200)
"""Each level's step budget, which is the same on every seed, so that it gives no outcome away."""


def as_written(value: Any) -> Any:
    """Return a value as a scenario file gives it: every scalar is text, and a key with no value is left out."""
    if isinstance(value, dict):
        return {key: as_written(each) for key, each in value.items() if each is not None and each != []}
    if isinstance(value, list):
        return [as_written(each) for each in value]
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value.isoformat() if isinstance(value, date) else str(value)


def _level(variant: str) -> int:
    return int(variant.removeprefix("level-"))


@dataclass(frozen=True, kw_only=True)
class GeneratedScenario(Scenario):
    """The generated cases of one workflow."""

    flipped: str = ""
    """The name of a complication that is to take its other form. It gives each case's twin, for tests of fairness."""

    def case_on(self, variant: str, seed: int) -> GeneratedCase:
        """Generate the case of a level on a seed."""
        draws = Draws(self.id, variant, seed)
        found = generate(self.workflow, _level(variant), draws, seed >= FIRST_TEST_SEED, self.flipped)
        return found._replace(case=as_written(found.case))

    def spec(self, variant: str, seed: int = 0) -> TaskSpec:
        found = self.case_on(variant, seed)
        return TaskSpec(goal=found.goal, case=found.case, expect={"item": ANY_OUTCOME})

    def max_steps_of(self, variant: str) -> int:
        return _MAX_STEPS[_level(variant) - 1]

    def difficulty_of(self, variant: str) -> Difficulty:
        return _DIFFICULTIES[_level(variant) - 1]


@cache
def generated_scenarios() -> dict[str, Scenario]:
    """Return the generated scenario of each workflow that has one, by its id."""
    able = workflow_modules("portalsim.fixtures", "generated")
    found = (
        GeneratedScenario(
            id=f"generated-{each.name}",
            title=f"Generated case: {each.title[0].lower()}{each.title[1:]}",
            workflow=each.name,
            difficulty="medium",
            generated=True,
            look="drawn",
            variants=tuple(f"level-{number}" for number in LEVELS),
            digest=digest_of("portalsim.tasks/generated.py"),
        )
        for each in WORKFLOWS.values()
        if each.item_kind in able
    )
    return {each.id: each for each in found}
