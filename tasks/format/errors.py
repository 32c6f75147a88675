"""The errors that every kind of scenario file shares, and giving each its line."""

import re
from collections.abc import Iterable, Iterator

from portalsim.fixtures.expressions import CaseError, KeyPath

from ..spec import ScenarioError


def error_with_lines(origin: str, lines: dict[KeyPath, int], problems: Iterable[CaseError]) -> ScenarioError:
    """Make one error of some problems, with a line `FILE:LINE: cause` for each."""

    def line(where: KeyPath) -> int:
        return next(lines[where[:n]] for n in range(len(where), -1, -1) if where[:n] in lines)

    found = sorted({(line(problem.where), problem.cause) for problem in problems})
    return ScenarioError("\n".join(f"{origin}:{number}: {cause}" for number, cause in found))


def variant_name_problems(names: Iterable[str]) -> Iterator[CaseError]:
    """List the variants whose names are not allowed."""
    for name in names:
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", name):
            yield CaseError(f"the variant name {name!r} may hold only a-z, 0-9, _ and -", "variants", name)
