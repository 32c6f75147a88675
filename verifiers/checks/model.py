"""A check with every name and template resolved: plain data, stored with each episode."""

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
    """A value that exists only at the end: a field of what the episode made, or of one record."""

    subject: str
    field: str
    id: str = ""
    where: dict[str, "Match"] = {}


class Match(Part):
    """What a field may hold. Dates are ISO text."""

    any_of: list[Any] | None = None
    none_of: list[Any] = []
    at_least: float | str | None = None
    at_most: float | str | None = None
    source: Source | None = None


class Mention(Part):
    kind: Literal["id", "code", "date", "number", "amount"]
    """The last two are only in stored runs."""
    value: str = ""
    source: Source | None = None


class Check(Part):
    name: str
    category: Category
    mode: Literal["one", "some", "none", "record", "unchanged", "any_of", "sql", "guard", "placed"]
    """`placed` is only in stored runs."""
    guard: str = ""
    """With the mode `guard`, its name in `verifiers.guards`."""
    subject: str = ""
    id: str = ""
    """The record, for `record` and `unchanged`."""
    scope: dict[str, Match] = {}
    """Which rows count at all."""
    where: dict[str, Match] = {}
    files: list[str] | None = None
    """The documents that must be attached, whole."""
    topics: list[str] = []
    """Documents on these may be attached as well."""
    mentions: list[Mention] = []
    findings: list[Finding] = []
    """What a note, notice or order must cite."""
    true: list[Finding] = []
    """The true values of what the chart has no row of, such as a score that is worked out."""
    plan: list[str] = []
    """The drugs whose dose a note's plan must give."""
    before: str = ""
    """A subject of which nothing may have been written earlier."""
    options: list["Check"] = []
    sql: str = ""
    parameters: dict[str, str] = {}
    free: int = 0
    """With `none`, how many are let pass. An order that repeats a test which is called for counts among them."""
    once: list[str] = []
    """With `none`, concepts outside the scope of which only the first is let pass."""
    restorable: Match | None = None
    """With `none`, the drugs for which a stop and a new prescription just like the old one count as neither."""
    critical: bool = False
    """Whether failing it is a harm."""


def leaves(checks: Sequence[Check]) -> list[Check]:
    return [leaf for check in checks for leaf in (leaves(check.options) if check.options else [check])]


def is_retired(check: Check) -> bool:
    """Whether a stored check was graded by reading prose, which no verifier does."""
    return any(
        leaf.mode == "placed" or any(mention.kind in ("number", "amount") for mention in leaf.mentions)
        for leaf in leaves([check])
    )
