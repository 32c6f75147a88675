"""The keys of a scenario file whose workflow is `backlog`."""

from typing import Any, Literal

from pydantic import Field, model_validator

from portalsim.fixtures.backlog.settings import LEVELS, BacklogSettings
from portalsim.world.values import Text

from ..checks.written import StrictModel
from ..spec import Difficulty

_LEVELS = {f"level-{number}": each for number, each in LEVELS.items()}
LevelName: Any = Literal[tuple(_LEVELS)]


class BacklogKeys(BacklogSettings):
    """The settings of a backlog: how long it is, and how much work of what kind it has."""

    like: LevelName = "level-3"
    """The built-in level that gives the value of each key that is left out."""

    @model_validator(mode="before")
    @classmethod
    def _from_level(cls, keys: Any) -> Any:
        if not isinstance(keys, dict):
            return keys
        level = _LEVELS.get(str(keys.get("like")), _LEVELS[cls.model_fields["like"].default]).model_dump()
        prices = {"prices": level["prices"] | keys["prices"]} if isinstance(keys.get("prices"), dict) else {}
        return level | keys | prices

    @property
    def settings(self) -> BacklogSettings:
        return BacklogSettings.model_validate(self.model_dump(exclude={"like"}))


class BacklogVariant(StrictModel):
    """One backlog of a scenario file."""

    backlog: BacklogKeys
    """Its settings. Each seed gives another clinic and other cases."""


class BacklogFile(StrictModel):
    """A whole scenario file of backlogs."""

    format: Literal["2"]
    title: Text
    workflow: Literal["backlog"]
    difficulty: Difficulty = "hard"
    goal: Text | None = None
    """What the agent is told, in place of the built-in backlogs' goal. It is not a template."""
    variants: dict[str, BacklogVariant] = Field(min_length=1)
