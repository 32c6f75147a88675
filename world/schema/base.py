"""What every table shares."""

from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

TABLES: dict[str, type["Row"]] = {}


@dataclass(frozen=True)
class Ref:
    """Marks a field as a foreign key."""

    table: str


class Part(BaseModel):
    """An immutable value. Inside a row it is stored as JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Row(Part):
    """One row. A subclass that names its `table` defines that table."""

    table: ClassVar[str]
    indexes: ClassVar[tuple[str, ...]] = ()
    """Indexes beside those on foreign keys, each as column names with spaces between them."""
    identifiers: ClassVar[tuple[str, ...]] = ()
    """The columns that hold a number which was issued for the row's patient, such as a claim number."""
    date_order: ClassVar[tuple[str, ...]] = ()
    """Runs of date fields, each no later than the next. `born` is the patient's birth, and `today` the world's day."""
    id: str

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if "table" in vars(cls):
            TABLES[cls.table] = cls
