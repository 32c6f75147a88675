"""A clinician's answer to a colleague's request."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import model_validator

from portalsim.world import wrong_values as wrong
from portalsim.world.commands.base import Outcome
from portalsim.world.fields import Decision
from portalsim.world.shared_fields import FREE_TEXT, OPTIONAL
from portalsim.world.store import Store, Transaction
from portalsim.world.values import Amount, Day, Identifier, OptionalText

from .. import terminology
from ..rows import Concept, Request
from .orders import ByClinician


def is_unit_asked(store: Store, request: Request, written: str) -> bool:
    """Whether `written` is the request's unit, or equals it for each test named, as mEq/L does mmol/L for potassium.

    A number in another unit is not converted, since that is part of the work.
    """
    if not request.unit:
        return False
    if terminology.same_unit(request.unit, written):
        return True
    text, alike = f"{request.subject} {request.text}".lower(), []
    for concept in store.find(Concept):
        units = terminology.conversions(concept)
        if request.unit in units and any(
            re.search(rf"\b{re.escape(name.lower())}\b", text) for name in (concept.name, *concept.aliases)
        ):
            alike.append(any(terminology.same_unit(u, written) and units[u] == units[request.unit] for u in units))
    return bool(alike) and all(alike)


class AnswerRequest(ByClinician):
    """Answer a colleague's request, and so complete it. A later answer replaces an earlier one."""

    verb = "answer_request"
    writes = Request
    request_id: Annotated[str, Decision("other", wrong=wrong.other_patients("requests", "request_id", status="open"))]
    value: Amount | None = None
    unit: Annotated[OptionalText, OPTIONAL] = ""
    """The unit that was written after the value, if any. It must be the one that is asked for."""
    date: Day | None = None
    mrn: Identifier = ""
    absent: bool = False
    comment: Annotated[OptionalText, FREE_TEXT] = ""

    @model_validator(mode="before")
    @classmethod
    def _split_unit(cls, values: Mapping[str, Any]) -> Mapping[str, Any]:
        match = re.fullmatch(r"(-?[0-9.,]+) ?([^\d\s.,].{0,39})", str(values.get("value")).strip())
        typed = match and isinstance(values["value"], str)
        return {**values, "value": match[1], "unit": match[2]} if match and typed else values

    def problems(self, store: Store) -> dict[str, str]:
        request = store.get(Request, self.request_id)
        asks, problems = request.asks, {}
        if self.unit and not is_unit_asked(store, request, self.unit):
            problems["value"] = (
                f"Enter a number, in {request.unit}." if request.unit else "Enter a number, with no unit."
            )
        for name in ("value", "date", "mrn"):
            given = getattr(self, name) not in (None, "")
            if given and name not in asks:
                problems[name] = "This request does not ask for it."
            elif given and self.absent:
                problems[name] = "Leave this out if the record holds no answer."
            elif name in asks and not given and not self.absent:
                problems[name] = "Give this, or say that the record holds no answer."
        if self.absent and not asks:
            problems["absent"] = "This request asks no question."
        return problems

    def run(self, tx: Transaction) -> Outcome:
        request = tx.get(Request, self.request_id)
        tx.change(request, status="completed", **self.model_dump(exclude={"request_id", "unit"}))
        return Outcome(request.id, "Request completed.")
