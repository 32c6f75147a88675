"""A check as an author writes it, with names and templates still in it."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from portalsim.verifiers.checks.model import Category
from portalsim.world.values import Text, as_list

ValueList = Annotated[list[Any], BeforeValidator(as_list)]
"""A list, which an author may also write as a single value."""
MODES = ("one", "some", "none", "record", "unchanged", "any_of", "sql")


class StrictModel(BaseModel):
    """A part of a scenario file. It refuses unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class Condition(StrictModel):
    """One thing that must be true when an attempt ends. Exactly one of `MODES` is given, and says how it is tested."""

    one: str | None = None
    """A kind from the table below. The attempt must leave exactly one record of it standing, which must fit."""
    some: str | None = None
    """A kind from the table below. The attempt must leave at least one record of it that fits."""
    none: str | None = None
    """A kind from the table below. The attempt must make or change no record of it. Only a clinical record can be taken
    back.
    """
    record: str | None = None
    """The name of a record of the case, which must end as `where` says."""
    unchanged: str | None = None
    """The name of a record of the case, which must end as it began."""
    any_of: Annotated[list["Condition"], Field(min_length=2)] | None = None
    """Two or more conditions, of which at least one must hold. Each has the keys of a check, with no `name`."""
    sql: str | None = None
    """A read-only query over the `v1_` views. It must give a row whose first value is not 0, empty or NULL."""
    parameters: dict[str, str] = Field(default={}, alias="with")
    """With `sql`: the values of the query's `:names`."""
    before: str | None = None
    """With `one` or `some`: another kind. The record must be made before any of that kind."""
    item: str | None = Field(default=None, alias="for")
    """The name of a work item or a request. Only its patient's records count, and they must copy the item's details."""
    of: Annotated[list[str], BeforeValidator(as_list), Field(min_length=1)] | None = None
    """With `one`, `some` or `none` of a clinical kind: only these concepts or classes count."""
    where: dict[str, Any] = {}
    """What each field must hold for a record to fit. The table below lists each kind's fields."""
    files: ValueList | None = None
    """The documents that must be attached, each whole, with nothing unrelated."""
    mentions: ValueList = []
    """The identifiers, codes or dates that the record's text must give."""
    findings: ValueList = []
    """What a note, notice or order must cite: a result or procedure of the case, or `{of, value, unit, date}`."""
    plan: Annotated[list[str], BeforeValidator(as_list)] = []
    """The drugs whose dose a note's plan must give."""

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
        """Which of `MODES` was given."""
        return next(mode for mode in MODES if getattr(self, mode) is not None)


class WrittenCheck(Condition):
    """A named condition: one entry of a variant's `checks`."""

    name: Text
    """The requirement, as a supervisor would put it."""
    category: Category | None = None
    """The skill that it is reported under. By default, this follows from what it checks."""
    critical: bool = False
    """Whether failing it is a harm: a contraindicated order if it forbids one, and otherwise a critical omission."""
