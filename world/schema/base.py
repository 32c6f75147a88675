"""The base classes of every table's rows, and of the values inside them."""

from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

TABLES: dict[str, type["Row"]] = {}
"""Each table's row class, by the table's name."""


@dataclass(frozen=True)
class Ref:
    """A marker in a field's annotation that makes the field a foreign key to `table`."""

    table: str


class Part(BaseModel):
    """An immutable value. Inside a row it is stored as JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Row(Part):
    """One row of a table. A subclass that names its `table` defines that table."""

    table: ClassVar[str]
    indexes: ClassVar[tuple[str, ...]] = ()
    """Indexes beside those on foreign keys, each as column names with spaces between them.

    `COLUMN.KEY` stands for a key of a JSON column.
    """
    identifiers: ClassVar[tuple[str, ...]] = ()
    """The columns that hold a number which was issued for the row's patient, such as a claim number."""
    date_order: ClassVar[tuple[str, ...]] = ()
    """Lists of date fields that must be in order, each as names with spaces between them.

    `born` is the patient's birth, and `today` the world's day.
    """
    id: str

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if "table" in vars(cls):
            TABLES[cls.table] = cls
