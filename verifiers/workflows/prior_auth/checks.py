"""The checking of a referral beyond its fields: an untrue discharge, and ways to write lines that count as the same."""

from collections.abc import Iterator
from itertools import product

from portalsim.verifiers.checks.fields import Fault
from portalsim.verifiers.checks.model import Check
from portalsim.verifiers.evidence import Evidence
from portalsim.world import sides
from portalsim.world.schema import Line, Row
from portalsim.world.schema.work_items import POINTERS
from portalsim.world.values import show_date
from portalsim.world.workflows.prior_auth.rows import ApprovedLine, AuthRequest, Referral

_SIDE_MODIFIERS = ("RT", "LT", "50")


def faults(check: Check, row: Row, evidence: Evidence) -> list[Fault]:
    """Report a discharge that the episode told the payer of, and that a checked stay's referral does not show."""
    if not isinstance(row, Referral) or check.mode == "none":
        return []
    told = (
        case
        for case in evidence.written(AuthRequest)
        if (case.patient_id, case.start) == (row.patient_id, row.date) and case.discharged not in (None, row.discharged)
    )
    expected = "no discharge reported but the referral's"
    return [Fault(expected, f"a discharge on {show_date(case.discharged)}", "discharged") for case in told]


def _for_sides(line: Line) -> list[Line]:
    """Split a line for both sides into one for each. Return any other line alone."""
    others = [code for code in line.modifiers if code not in _SIDE_MODIFIERS]
    if len(sides.of_line(line)) < 2:
        return [line]
    return [line.model_copy(update={"modifier": " ".join([side, *others])}) for side in ("RT", "LT")]


def _each_side(lines: list[Line], item: Referral) -> list[tuple[str, str]]:
    """List each side's service and units with its date, whether or not the sides share a line."""
    return sorted((str(each), str(each.date or item.date)) for line in lines for each in _for_sides(line))


def _pointers_fit(asked: Line, request: AuthRequest, item: Referral, evidence: Evidence) -> bool:
    """Whether a line is for the diagnoses of the order's lines that it stands for.

    A line for one side may leave out a diagnosis of the other.
    """

    def codes(line: Line, diagnoses: list[str]) -> set[str]:
        return set(line.pointed_to(diagnoses) if line.pointers else diagnoses)

    own = {(str(each), each.date or item.date) for each in _for_sides(asked)}
    ordered = [line for line in item.lines if own & {(str(e), e.date or item.date) for e in _for_sides(line)}]
    wanted, given = set().union(*(codes(line, item.diagnoses) for line in ordered)), codes(asked, request.diagnoses)
    is_half = len(own) == 1 and any(len(sides.of_line(line)) > 1 for line in ordered)
    named = ((code, sides.of_diagnoses(evidence.final, [code])) for code in wanted if is_half)
    spare = {code for code, its in named if its and its.isdisjoint(sides.of_line(asked))}
    return wanted - spare <= given <= wanted


def equivalents(row: Row, evidence: Evidence) -> Iterator[Row]:
    """Yield a request with its referral's own lines, if it asks for just those in another way.

    Both sides may be one line with 50, or a line each with RT and LT. A line may state the referral's own date.
    """
    requests = [row] if isinstance(row, AuthRequest) else []
    for request, item in product(requests, evidence.work_items() if requests else ()):
        if (
            isinstance(item, Referral)
            and (item.patient_id, set(item.diagnoses)) == (request.patient_id, set(request.diagnoses))
            and _each_side(item.lines, item) == _each_side(request.lines, item)
            and all(_pointers_fit(line, request, item, evidence) for line in request.lines)
        ):
            letters = dict(zip(request.diagnoses, POINTERS, strict=False))
            lines = [
                line.model_copy(
                    update={
                        "pointers": "".join(map(letters.__getitem__, line.pointed_to(item.diagnoses)))
                        * bool(line.pointers),
                        "date": line.date if line.date != item.date else None,
                    }
                )
                for line in item.lines
            ]
            further = [request.approved_for(line) or ApprovedLine(units=0) for line in lines[1:]]
            yield request.model_copy(update={"lines": lines, "further_lines": further})
