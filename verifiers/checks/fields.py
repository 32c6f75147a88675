"""Comparing a row's fields with what a check allows, and saying how they differ."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from portalsim.world.policy import same_answer
from portalsim.world.schema import Coverage, Document
from portalsim.world.values import parse_date, show_date, show_money

from ..evidence import Evidence
from ..subjects import SUBJECTS, Subject
from .model import Match, Source


def _same(found: Any, wanted: Any) -> bool:
    if isinstance(wanted, list):
        return sorted(found) == sorted(wanted)
    if isinstance(wanted, dict):
        return all(same_answer(found.get(key), true) for key, true in wanted.items())
    return bool(found == wanted or (found in (None, "") and wanted in (None, "")))


def values_of(source: Source, evidence: Evidence) -> list[Any]:
    """Blanks are left out, so that an empty field never matches a number that was never issued."""
    subject = SUBJECTS[source.subject]
    rows = [evidence.final.get(subject.row, source.id)] if source.id else subject.standing(subject.touched(evidence))
    fitting = (
        subject.values(row, evidence.final) for row in rows if not differences(subject, row, source.where, evidence)
    )
    return [values[source.field] for values in fitting if values[source.field] not in (None, "")]


def _allows(match: Match, found: Any, evidence: Evidence) -> bool:
    options = values_of(match.source, evidence) if match.source else match.any_of
    return (
        (options is None or any(_same(found, option) for option in options))
        and not any(_same(found, option) for option in match.none_of)
        and (match.at_least is None or (found not in (None, "") and found >= match.at_least))
        and (match.at_most is None or (found not in (None, "") and found <= match.at_most))
    )


def show(value: Any, evidence: Evidence) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return " and ".join(show(each, evidence) for each in value) or "blank"
    if isinstance(value, dict):
        return "(" + ", ".join(f"{key} {show(each, evidence)}" for key, each in value.items()) + ")"
    if not isinstance(value, str):
        return "blank" if value is None else f"{value:g}"
    if re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        return show_date(parse_date(value))
    if document := evidence.final.maybe(Document, value):
        return f'"{document.title}" of {show_date(document.date)}'
    return "the coverage" if evidence.final.maybe(Coverage, value) else value or "blank"


def _label(name: str) -> str:
    return "member ID" if name == "member_id" else name.removesuffix("_id").replace("_", " ")


def _shower(subject: Subject, name: str) -> Callable[[Any, Evidence], str]:
    return (lambda cents, _: show_money(int(cents))) if subject.fields.get(name) == "money" else show


def describe(subject: Subject, name: str, match: Match, evidence: Evidence) -> str:
    parts, show = [], _shower(subject, name)
    if match.source:
        known = " or ".join(show(value, evidence) for value in values_of(match.source, evidence))
        noun = SUBJECTS[match.source.subject].noun
        parts.append(known or f"as on the {noun} (there is none)")
    elif match.any_of is not None:
        parts.append(" or ".join(show(value, evidence) for value in match.any_of))
    parts += [f"not {show(value, evidence)}" for value in match.none_of]
    for limit, words, in_time in (
        (match.at_least, "at least", "on or after"),
        (match.at_most, "at most", "on or before"),
    ):
        if limit is not None:
            parts.append(f"{in_time if isinstance(limit, str) else words} {show(limit, evidence)}")
    return f"{_label(name)} {' and '.join(parts)}"


class Fault(NamedTuple):
    expected: str
    found: str
    field: str
    cause: str = ""
    """Why it came about, where that does not follow from the field."""


def differences(subject: Subject, row: Any, where: Mapping[str, Match], evidence: Evidence) -> list[Fault]:
    """What was expected and what was found, for each field that does not fit."""
    values = subject.values(row, evidence.final)
    return [
        Fault(
            describe(subject, name, match, evidence),
            f"{_label(name)} {_shower(subject, name)(values[name], evidence)}",
            name,
        )
        for name, match in where.items()
        if not _allows(match, values[name], evidence)
    ]
