"""The parts of an authorization request's form that both styles of portal fill in alike."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from portalsim.world.backlog import desk_of
from portalsim.world.fields import declared_fields
from portalsim.world.looks import Verbatim
from portalsim.world.schema import PortalStyle, Question
from portalsim.world.store import Store
from portalsim.world.workflows.prior_auth.grants import latest_review
from portalsim.world.workflows.prior_auth.rows import AuthRequest, RequestDetails

from ..intents import Fill, IntentGenerator, Intents, Read, Source, Tick

Answers = list[tuple[Question, bool | float, Source | None]]
"""Each of a policy's questions, with the answer to give and any document that the answer is worked out from."""


class Entries(NamedTuple):
    """What goes on a request beside its member and its order."""

    details: RequestDetails
    answers: Answers
    indication: str
    files: list[str]
    """The names of files in Downloads."""


def awaits_decision(world: Store, case_id: str) -> bool:
    """Whether a case, or a request for more on it, is in review and will be decided within the minute."""
    case = world.get(AuthRequest, case_id)
    return (latest_review(world, case) or case).status == "in-review" and not desk_of(world)


def read_further_lines(case: AuthRequest) -> IntentGenerator[dict[str, str]]:
    """Read the decision on each line of an approval after its first, as `line_2` and so on."""
    seen = {}
    for number in range(2, len(case.lines) + 1):
        seen[f"line_{number}"] = yield Read(Verbatim(f"Line {number}"))
    return seen


def fill_details(details: RequestDetails, style: PortalStyle, fill_date: Callable[[str, date], Fill]) -> Intents:
    """Enter each detail that has a value, in the control that its declaration gives it. Forms start as outpatient."""
    for name, spec in declared_fields(RequestDetails).items():
        wording, value = spec.wording(style), getattr(details, name)
        if value in (None, "") or (name, value) == ("setting", "outpatient"):
            continue
        if spec.kind == "option":
            yield Tick(wording.options[value], wording.label)
        elif spec.kind == "flag":
            yield Tick("Yes" if value else "No", wording.label)
        elif spec.kind == "date":
            yield fill_date(wording.label, value)
        else:
            yield Fill(wording.label, str(value))
