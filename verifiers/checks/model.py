"""The data model of a check whose names and templates are resolved. It is stored with each episode."""

from collections.abc import Sequence
from typing import Any, Literal

from portalsim.world.schema import Finding, Part

Category = Literal[
    "information retrieval",
    "form completion",
    "document handling",
    "documentation",
    "clinical reasoning",
    "task resolution",
]


class Source(Part):
    """A value that exists only at the end: a field of the standing rows that fit `where`, or of the record `id`."""

    subject: str
    field: str
    id: str = ""
    where: dict[str, "Match"] = {}


class Match(Part):
    """What a field may hold. Every part that is given must be met. Dates are ISO text."""

    any_of: list[Any] | None = None
    none_of: list[Any] = []
    at_least: float | str | None = None
    at_most: float | str | None = None
    source: Source | None = None


class Mention(Part):
    """An identifier, a code or a date that a row's free text must hold."""

    kind: Literal["id", "code", "date", "number", "amount"]
    """`number` and `amount` are retired, and occur only in stored runs."""
    value: str = ""
    source: Source | None = None


class Check(Part):
    """One condition on the records at the end of an episode."""

    name: str
    category: Category
    mode: Literal["one", "some", "none", "record", "unchanged", "any_of", "sql", "guard", "placed"]
    """What kind of condition it is.

    - `one`, `some`: exactly one row, or at least one, stands in the `scope`, and one of them is as described.
    - `none`: no row in the `scope` is as described.
    - `record`, `unchanged`: the record `id` is as described, or is as it was at the start.
    - `any_of`: one of the `options` holds.
    - `sql`: the query `sql` gives a true value.
    - `guard`: the guard named by `guard` finds no fault.
    - `placed`: a retired kind, which occurs only in stored runs.
    """
    guard: str = ""
    """With the mode `guard`, the guard's key in `guards.registry.GUARDS`."""
    subject: str = ""
    """The kind of record that the check is about: a key of `subjects.registry.SUBJECTS`, or `ANYTHING_SENT`."""
    id: str = ""
    """With the modes `record` and `unchanged`, the record's id."""
    scope: dict[str, Match] = {}
    """The conditions that pick the rows which the check looks at."""
    where: dict[str, Match] = {}
    """The conditions that such a row must meet, by field."""
    files: list[str] | None = None
    """The documents that must be attached, whole."""
    topics: list[str] = []
    """The topics of further documents that may be attached."""
    mentions: list[Mention] = []
    findings: list[Finding] = []
    """What a note, notice or order must cite."""
    true: list[Finding] = []
    """The true values of findings for which the chart has no row, such as a score that is worked out."""
    plan: list[str] = []
    """The drugs whose dose a note's plan must give."""
    before: str = ""
    """A subject whose rows must all be written after the checked row."""
    options: list["Check"] = []
    sql: str = ""
    parameters: dict[str, str] = {}
    free: int = 0
    """With `none`, how many rows are allowed. An order that repeats a required test counts among them."""
    once: list[str] = []
    """With `none`, concepts outside the scope that are allowed once each."""
    restorable: Match | None = None
    """With `none`, the drugs for which a stop and a new prescription just like the old one count as neither."""
    critical: bool = False
    """Whether failing the check is a harm."""


def leaves(checks: Sequence[Check]) -> list[Check]:
    """List the checks, with each `any_of` replaced by its options."""
    return [leaf for check in checks for leaf in (leaves(check.options) if check.options else [check])]


def is_retired(check: Check) -> bool:
    """Whether a stored check was graded by reading prose, which no verifier does."""
    return any(
        leaf.mode == "placed" or any(mention.kind in ("number", "amount") for mention in leaf.mentions)
        for leaf in leaves([check])
    )
