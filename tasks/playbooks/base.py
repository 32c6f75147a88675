"""`Step`, the base class of every playbook, and the types of the keys that name a case's records."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from portalsim.fixtures.expressions import CaseError, value_at
from portalsim.world.values import as_list

from .context import SolutionContext
from .fhir_calls import Calls
from .intents import Fill, Intents

DEFINED: dict[str, type["Step"]] = {}
"""The playbooks that have been imported so far, by verb. `registry.PLAYBOOKS` has them all."""
_NAMES_A_RECORD = "names a record"
Name = Annotated[str, _NAMES_A_RECORD]
Names = Annotated[list[str], BeforeValidator(as_list), _NAMES_A_RECORD]
Item = Annotated[str, Field(alias="for", description="The name of the work item."), _NAMES_A_RECORD]


class Step(BaseModel):
    """One step of a reference solution. A subclass that sets `verb` is a playbook, and its fields are its keys.

    A bare value, as in `ehr.read: visit`, goes to the first key. The docstrings are printed in docs/vocabulary.md.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")
    verb: ClassVar[str]
    """What a scenario file calls the playbook."""
    actions: ClassVar[int]
    """A generous count of the actions that it takes, from which the step budget is worked out."""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if "verb" in vars(cls):
            DEFINED[cls.verb] = cls

    @property
    def cost(self) -> int:
        """The step's count of actions. A playbook whose work grows with its values overrides this."""
        return self.actions

    def look_first(self, context: SolutionContext) -> Intents:
        """Yield the step's own checks and reading. A solution that gives its reasons plays these before it does so."""
        yield from ()

    def worked_out(self, context: SolutionContext) -> list[Fill]:
        """List the amounts that the step will type and that decide whether to take it, each with its `inputs`."""
        return []

    def play(self, context: SolutionContext) -> Intents:
        """Yield the intents that carry the step out on the screens."""
        raise NotImplementedError

    def calls(self, context: SolutionContext) -> Calls:
        """Yield the calls that carry the step out over FHIR."""
        raise ValueError("it cannot be done over FHIR")

    def check_names(self, names: Mapping[str, Any]) -> None:
        """Raise if the step names a record that the case lacks."""
        for key, info in type(self).model_fields.items():
            value = getattr(self, key)
            if _NAMES_A_RECORD in info.metadata and value:
                for name in as_list(value):
                    if not isinstance(value_at(name, names), Mapping):
                        raise CaseError(f"{name} is not a record")
