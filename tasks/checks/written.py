"""A check as an author writes it, with names and templates still in it."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from portalsim.verifiers.checks.model import Category
from portalsim.world.values import Text, listed

Several = Annotated[list[Any], BeforeValidator(listed)]
MODES = ("one", "some", "none", "record", "unchanged", "any_of", "sql")


class Written(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class Condition(Written):
    one: str | None = None
    """The episode leaves exactly one of this kind standing, and it fits."""
    some: str | None = None
    """The episode leaves at least one of this kind that fits."""
    none: str | None = None
    """The episode makes or changes none of this kind. Only a clinical one can be taken back."""
    record: str | None = None
    """This record of the case ends as `where` says."""
    unchanged: str | None = None
    """This record of the case ends as it began."""
    any_of: Annotated[list["Condition"], Field(min_length=2)] | None = None
    """At least one of these holds."""
    sql: str | None = None
    """A read-only query over the `v1_` views gives a row whose first value is not 0, empty or NULL."""
    parameters: dict[str, str] = Field(default={}, alias="with")
    """Values for the query's `:names`."""
    before: str | None = None
    """With `one` or `some`: it is made before anything of this other kind."""
    item: str | None = Field(default=None, alias="for")
    """The work item or request that it is for, which supplies what must be copied from it."""
    of: Annotated[list[str], BeforeValidator(listed), Field(min_length=1)] | None = None
    """With `one`, `some` or `none` of a clinical kind: only these concepts or classes count."""
    where: dict[str, Any] = {}
    """What fields must hold."""
    files: Several | None = None
    """Documents that must be attached, whole, with nothing unrelated."""
    mentions: Several = []
    """Identifiers, codes or dates that its text must give."""
    findings: Several = []
    """What a note, notice or order must cite: a result or procedure of the case, or `{of, value, unit, date}`."""
    plan: Annotated[list[str], BeforeValidator(listed)] = []
    """Drugs whose dose a note's plan must give."""

    @model_validator(mode="after")
    def _one_mode(self) -> Self:
        if sum(getattr(self, mode) is not None for mode in MODES) != 1:
            raise ValueError(f"a check takes exactly one of {', '.join(MODES)}")
        if self.record and not self.where:
            raise ValueError("a check on a record needs `where`")
        if (self.before and not (self.one or self.some)) or (self.parameters and not self.sql):
            raise ValueError("`before` goes with `one` or `some`, and `with` goes with `sql`")
        if self.of and self.mode not in ("one", "some", "none"):
            raise ValueError("`of` goes with `one`, `some` or `none`")
        if (self.unchanged or self.any_of or self.sql) and (
            self.where or self.item or self.mentions or self.files is not None
        ):
            raise ValueError(f"`{self.mode}` takes no `for`, `where`, `files` or `mentions`")
        if (self.findings or self.plan) and not (self.one or self.some):
            raise ValueError("`findings` and `plan` go with `one` or `some`")
        return self

    @property
    def mode(self) -> Any:
        return next(mode for mode in MODES if getattr(self, mode) is not None)


class WrittenCheck(Condition):
    name: Text
    """The requirement, as a supervisor would put it."""
    category: Category | None = None
    critical: bool = False
    """Failing it is a harm: a contraindicated order if it forbids one, and otherwise a critical omission."""
