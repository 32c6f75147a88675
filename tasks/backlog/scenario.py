"""The scenario `backlog`, whose variants are `level-1` to `level-5`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from portalsim.fixtures.background import digest_of
from portalsim.fixtures.backlog.settings import LEVELS, BacklogSettings

from ..patterns import BACKLOG
from ..spec import Difficulty, Scenario, TaskSpec

GOAL = (
    "You are the billing clerk at this desk for {days}. Work the items on your worklist in the EHR, by the office "
    'handbook there. Its page "Your desk" says how time and your work are counted. Each morning a new mind takes over, '
    "who knows only what is in the EHR. When you have done what you can for today, say that you are done, which ends "
    "the day."
)
STEPS_A_MINUTE = 10
"""The step budget for each minute of a working day. It is only a guard against an agent that spends no time."""
_DIFFICULTIES: Mapping[str, Difficulty] = {"level-1": "easy", "level-2": "medium"}


def spec_of(settings: BacklogSettings) -> TaskSpec:
    """Return the specification of a backlog that has these settings."""
    days = "one working day" if settings.days == 1 else f"{settings.days} working days"
    return TaskSpec(goal=GOAL.format(days=days), case={}, backlog=settings)


def max_steps_of(settings: BacklogSettings) -> int:
    """Return the step budget of all of a backlog's days together."""
    return settings.days * settings.minutes * STEPS_A_MINUTE


@dataclass(frozen=True, kw_only=True)
class BacklogScenario(Scenario):
    """Backlogs with given settings. Each seed gives another clinic and other cases."""

    settings: Mapping[str, BacklogSettings]
    """Each variant's settings."""

    def spec(self, variant: str, seed: int = 0) -> TaskSpec:
        return spec_of(self.settings[variant])

    def max_steps_of(self, variant: str) -> int:
        return max_steps_of(self.settings[variant])

    def difficulty_of(self, variant: str) -> Difficulty:
        return _DIFFICULTIES.get(variant, self.difficulty)


@cache
def backlog_scenario() -> BacklogScenario:
    """Return the built-in scenario `backlog`."""
    settings = {f"level-{number}": each for number, each in LEVELS.items()}
    return BacklogScenario(
        id=BACKLOG,
        title="The backlog: days at the desk",
        workflow=BACKLOG,
        difficulty="hard",
        generated=True,
        look="drawn",
        variants=tuple(settings),
        settings=settings,
        digest=digest_of("portalsim.tasks/backlog", "portalsim.fixtures/backlog"),
    )
