"""What playbooks are made of."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from portalsim.fixtures.expressions import CaseError, follow
from portalsim.world.values import listed

from .context import SolutionContext
from .fhir_calls import Calls
from .intents import Intents

DEFINED: dict[str, type["Step"]] = {}
"""The playbooks that have been imported so far, by verb. `registry.PLAYBOOKS` has them all."""
_NAMES_A_RECORD = "names a record"
Name = Annotated[str, _NAMES_A_RECORD]
Names = Annotated[list[str], BeforeValidator(listed), _NAMES_A_RECORD]
Item = Annotated[str, Field(alias="for"), _NAMES_A_RECORD]


class Step(BaseModel):
    """One line of a solution. A bare value is given to its first field."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)
    verb: ClassVar[str]
    actions: ClassVar[int]
    """A generous count of the actions that it takes, from which the step budget is worked out."""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if "verb" in vars(cls):
            DEFINED[cls.verb] = cls

    @property
    def cost(self) -> int:
        return self.actions

    def play(self, context: SolutionContext) -> Intents:
        raise NotImplementedError

    def calls(self, context: SolutionContext) -> Calls:
        raise ValueError("it cannot be done over FHIR")

    def check(self, names: Mapping[str, Any]) -> None:
        """Raise if it names a record that the case lacks."""
        for key, info in type(self).model_fields.items():
            value = getattr(self, key)
            if _NAMES_A_RECORD in info.metadata and value:
                for name in listed(value):
                    if not isinstance(follow(name, names), Mapping):
                        raise CaseError(f"{name} is not a record")
