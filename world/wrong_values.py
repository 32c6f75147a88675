"""Ways to make a field's wrong values from its right one. The proofs send each, and expect the task to fail.

Each value must be wrong by construction: no rule of the handbook may allow it.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .store import Store

FAR_AHEAD = timedelta(weeks=57)
"""Later than any guideline allows, and on the same day of the week."""


@dataclass(frozen=True)
class RightValue:
    """One value that a reference solution entered, as the log holds it, and the task around it."""

    value: Any
    arguments: Mapping[str, Any]
    """All the values of the command that entered it."""
    store: "Store"
    """The world as the task starts."""
    patients: Collection[str]
    """The ids of the task's patients."""
    unrelated_document: str
    """The id of a document in the task's chart that has nothing to do with the task."""
    named_concepts: Collection[str]
    """The drugs, tests and services that any of the task's checks names or allows."""

    def other_patients_row(self, table: str, **equal: str | int) -> dict[str, Any] | None:
        """Return the first row with these values that belongs to a patient outside the task."""
        clause = " AND ".join(f'"{name}" = ?' for name in equal) or "1"
        rows = self.store.sql(f'SELECT * FROM "{table}" WHERE {clause} ORDER BY id', list(equal.values()))
        return next((row for row in rows if row.get("patient_id", row["id"]) not in self.patients), None)

    @property
    def same_payer(self) -> dict[str, str]:
        """The command's `payer_id`, if it has one, as a filter for `other_patients_row`."""
        return {"payer_id": self.arguments["payer_id"]} if "payer_id" in self.arguments else {}


@dataclass(frozen=True)
class Together:
    """A wrong value that needs other fields to change with it, so that its form is still accepted."""

    values: Mapping[str, Any]


class OtherPatient(Together):
    """Values that aim a command at another patient."""


WrongValues = Callable[[RightValue], Iterable[Any]]
"""A function that makes a field's wrong values from its right one."""


def if_given(make: WrongValues) -> WrongValues:
    """Wrap a maker so that it makes no wrong value for a field that the solution left blank. Most here are wrapped."""
    return lambda right: () if right.value in ("", None) else make(right)


def all_of(*makers: WrongValues) -> WrongValues:
    """Make the wrong values of each of these makers in turn."""
    return lambda right: (value for make in makers for value in make(right))


def untried(reason: str) -> WrongValues:
    """Make no wrong value. The reason is for whoever reads the declaration."""
    return lambda right: ()


def values(*wrong: Any) -> WrongValues:
    """Make each of these values, unless the field was left blank."""
    return if_given(lambda right: wrong)


def instead(*options: Any) -> WrongValues:
    """Make the first of these values that is not the right one, unless the field was left blank."""
    return if_given(lambda right: [next(each for each in options if each != right.value)])


def add_days(day: str, days: int) -> str:
    """Add days to a date in ISO form."""
    return (date.fromisoformat(day) + timedelta(days)).isoformat()


def days_off(days: int) -> WrongValues:
    """Make the date that is this many days later, or earlier if the number is negative."""
    return if_given(lambda right: [add_days(right.value, days)])


def far_ahead(right: RightValue) -> list[str]:
    """Make a date over a year later than the right one, or than today if it was left blank."""
    return [add_days(right.value or str(right.store.today), FAR_AHEAD.days)]


@if_given
def mistyped(right: RightValue) -> list[str]:
    """Make the identifier with its last digit changed, unless the field was left blank."""
    text = right.value
    return [text[:-1] + str((int(text[-1]) + 1) % 10) if text[-1:].isdigit() else text + "1"]


@if_given
def off_by_one(right: RightValue) -> list[int]:
    return [right.value + 1, right.value - 1]


@if_given
def unrelated_document(right: RightValue) -> list[str]:
    """Make the id of a document that has nothing to do with the task."""
    return [right.unrelated_document]


def another(table: str, column: str = "id") -> WrongValues:
    """Make the first other value in a directory's column, such as another provider's NPI."""
    query = f'SELECT "{column}" AS value FROM "{table}" WHERE "{column}" != ? ORDER BY id LIMIT 1'
    return if_given(lambda right: [row["value"] for row in right.store.sql(query, [right.value])])


def other_patients(table: str, field: str, **equal: str | int) -> WrongValues:
    """Put in `field` the id of another patient's row that has these values and the same payer."""

    def make(right: RightValue) -> Iterator[OtherPatient]:
        if row := right.other_patients_row(table, **equal, **right.same_payer):
            yield OtherPatient({field: row["id"]})

    return if_given(make)


def other_member(right: RightValue) -> Iterator[OtherPatient]:
    """Make the ID of another member of the same payer, with the birth date that goes with it."""
    if member := right.other_patients_row("members", **right.same_payer):
        yield OtherPatient({"member_id": member["id"], "born": member["born"]})


def other_lines(right: RightValue) -> list[list[dict[str, Any]]]:
    """Make service lines with the first one's units, modifier or code changed, with the rest dropped, or with more."""
    first, *rest = right.value
    changes = [{"units": first["units"] + 1}, {"modifier": "" if first["modifier"] else "59"}, {"code": "72158"}]
    return [*([first | each, *rest] for each in changes), [first], [*right.value, {"code": "71046", "units": 1}]]


def other_answers(right: RightValue) -> list[dict[str, str]]:
    """Make answers to a policy's questions, with one at a time reversed or made larger."""
    opposite = {"yes": "no", "no": "yes"}
    return [
        right.value | {key: opposite.get(answer) or f"{float(answer) + 2:g}"} for key, answer in right.value.items()
    ]
