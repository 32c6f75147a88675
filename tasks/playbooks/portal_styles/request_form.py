"""The parts of an authorization request's form that both styles of portal fill in alike."""

from collections.abc import Callable
from datetime import date

from portalsim.world.fields import declared_fields
from portalsim.world.schema import PortalStyle, Question
from portalsim.world.workflows.prior_auth.rows import RequestDetails

from ..intents import Fill, Intents, Source, Tick

Answers = list[tuple[Question, bool | float, Source | None]]
"""Each of a policy's questions, with the answer to give and any document that the answer is worked out from."""


def fill_details(details: RequestDetails, style: PortalStyle, fill_date: Callable[[str, date], Fill]) -> Intents:
    """Enter each of a request's details that has a value, in the control that its declaration gives it."""
    for name, spec in declared_fields(RequestDetails).items():
        wording, value = spec.wording(style), getattr(details, name)
        if value in (None, ""):
            continue
        if spec.kind == "option":
            yield Tick(wording.options[value], wording.label)
        elif spec.kind == "flag":
            yield Tick("Yes" if value else "No", wording.label)
        elif spec.kind == "date":
            yield fill_date(wording.label, value)
        else:
            yield Fill(wording.label, str(value))
