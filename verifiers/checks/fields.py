"""Comparing a row's fields with what a check allows, and describing how they differ."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from portalsim.world.policy import same_answer

from ..evidence import Evidence
from ..subjects.base import Subject
from ..subjects.registry import SUBJECTS
from .model import Match, Source
from .wording import label, show_field


def _same(found: Any, wanted: Any) -> bool:
    """Whether a field's value equals a wanted one. Lists may be in any order, and None equals the empty text."""
    if isinstance(wanted, list):
        return sorted(found) == sorted(wanted)
    if isinstance(wanted, dict):
        return all(same_answer(found.get(key), true) for key, true in wanted.items())
    return bool(found == wanted or (found in (None, "") and wanted in (None, "")))


def source_values(source: Source, evidence: Evidence) -> list[Any]:
    """List the values that a `Source` has at the end.

    Blanks are left out, so that an empty field never matches a number that was never issued.
    """
    subject = SUBJECTS[source.subject]
    rows = [evidence.final.get(subject.row, source.id)] if source.id else subject.standing_for_task(evidence)
    candidates = (subject.values(row, evidence.final) for row in rows if fits(subject, row, source.where, evidence))
    return [values[source.field] for values in candidates if values[source.field] not in (None, "")]


def _allows(match: Match, found: Any, evidence: Evidence) -> bool:
    options = source_values(match.source, evidence) if match.source else match.any_of
    return (
        (options is None or any(_same(found, option) for option in options))
        and not any(_same(found, option) for option in match.none_of)
        and (match.at_least is None or (found not in (None, "") and found >= match.at_least))
        and (match.at_most is None or (found not in (None, "") and found <= match.at_most))
    )


def describe_match(subject: Subject, name: str, match: Match, evidence: Evidence, codes: Iterable[str] = ()) -> str:
    """Describe what a field may hold, such as "start date: on or before 03/02/2026".

    `codes` are the concepts that a dose may be of, which give its unit.
    """

    def either(values: Iterable[Any]) -> str:
        return " or ".join(dict.fromkeys(show_field(subject, name, value, evidence, codes) for value in values))

    parts = []
    if match.source:
        noun = SUBJECTS[match.source.subject].noun
        parts.append(either(source_values(match.source, evidence)) or f"as on the {noun}, once there is one")
    elif match.any_of is not None:
        parts.append(either(match.any_of))
    if excluded := [value for value in match.none_of if value is None or value not in (match.at_least, match.at_most)]:
        parts.append(f"{'neither' if excluded[1:] else 'not'} {' nor '.join(either([value]) for value in excluded)}")
    for limit, of_number, of_day in (
        (match.at_least, ("at least", "over"), ("on or after", "after")),
        (match.at_most, ("at most", "under"), ("on or before", "before")),
    ):
        if limit is not None:
            words = (of_day if isinstance(limit, str) else of_number)[limit in match.none_of]
            parts.append(f"{words} {either([limit])}")
    return f"{label(subject, name)}: {' and '.join(parts)}"


class Fault(NamedTuple):
    """One way in which the work falls short of a check, in the screens' words."""

    expected: str
    found: str
    field: str
    """The name of the field at fault, or else one word for what is, such as `files`."""
    cause: str = ""
    """The cause of the failure, where it does not follow from the field."""


def fits(subject: Subject, row: Any, where: Mapping[str, Match], evidence: Evidence) -> bool:
    """Whether each of a row's fields holds what `where` allows."""
    values = subject.values(row, evidence.final) if where else {}
    return all(_allows(match, values[name], evidence) for name, match in where.items())


def differences(subject: Subject, row: Any, where: Mapping[str, Match], evidence: Evidence) -> list[Fault]:
    """List what was expected and what was found, for each of a row's fields that `where` does not allow."""
    values = subject.values(row, evidence.final)
    own = [values["code"]] if "code" in values else []
    codes, faults = ("code" in where and where["code"].any_of) or own, []
    for name, match in sorted(where.items(), key=lambda pair: pair[0] != "status"):
        if not _allows(match, values[name], evidence):
            wanted, found = _wrong_part(match, values[name])
            shown = f"{label(subject, name)}: {show_field(subject, name, found, evidence, own)}"
            faults.append(Fault(describe_match(subject, name, wanted, evidence, codes), shown, name))
    return faults


def _wrong_part(match: Match, found: Any) -> tuple[Match, Any]:
    """Narrow a mismatch in a request's answers to the answers that are wrong. Leave any other as it is."""
    if not isinstance(found, dict) or not match.any_of or match.any_of[1:] or match.none_of:
        return match, found
    wrong = {key: true for key, true in match.any_of[0].items() if not same_answer(found.get(key), true)}
    return Match(any_of=[wrong]), {key: found.get(key) for key in wrong}
