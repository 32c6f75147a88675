"""Strict reading of a resource that was sent. Every element must be read, or ignored by name, or all is refused."""

import json
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from portalsim.world.errors import nearest

from .. import times
from ..outcome import FhirError, Json, drop_empty, quoted
from ..parameters import relative_reference
from ..resources import RESOURCE_TYPES, LoadedResource
from ..views.base import RequestContext

_MAX_DEPTH, _MAX_ELEMENTS = 24, 2500
_SHAPES: dict[type, str] = {dict: "an object", list: "a list", str: "a string", bool: "true or false"}
_STORABLE_PATHS = (
    *(f"{kind}.contained" for kind in ("DocumentReference", "Communication", "ServiceRequest", "MedicationRequest")),
    "MedicationRequest.medicationReference",
)
DECIMALS = 6
"""The decimal places that are kept. Later ones are the noise of a program's arithmetic, as in 66.89999999999999."""
# Elements of R4 that would change what is ordered, and what to send in their place.
_CANNOT_STORE = {
    "modifierExtension": "Leave it out.",
    "implicitRules": "Leave it out.",
    "contained": "Give codes in place. Only a note, a notice or a ServiceRequest contains findings.",
    "medicationReference": "Give medicationCodeableConcept, with a code from ValueSet/$expand?url=drugs.",
    "priorPrescription": "Stop the old prescription with a PUT, and leave this out.",
    "replaces": "Revoke the old order with a PUT, and leave this out.",
    "relatesTo": "Mark the old note as entered-in-error with a PUT, and leave this out.",
    "doseRange": "Give one doseQuantity.",
    "boundsRange": "Give boundsDuration or boundsPeriod.",
    "occurrenceTiming": "Send one order for each time, with occurrenceDateTime.",
    "requestedPeriod": "Give start.",
    "dataAbsentReason": "Chart only what was measured.",
    **dict.fromkeys(("frequencyMax", "periodMax", "countMax", "durationMax", "comparator"), "Give one exact number."),
    **dict.fromkeys(("quantityQuantity", "quantityRatio", "quantityRange"), "Send one order for each, or use `note`."),
    **dict.fromkeys(("maxDosePerPeriod", "maxDosePerAdministration", "maxDosePerLifetime"), "Say it in `note`."),
    **dict.fromkeys(("abatementDateTime", "abatementString"), "Only an active problem can be added."),
}


class LocalTime(NamedTuple):
    """A day, and perhaps a time as HH:MM, on the clinic's clock."""

    day: date
    time_of_day: str = ""

    @property
    def at(self) -> datetime:
        return datetime.combine(self.day, time.fromisoformat(self.time_of_day or "00:00"))


_FIRST_REAL_DAY = date(2026, 12, 30)


def _is_real_now(moment: times.ParsedTime) -> bool:
    """Whether a sender's real clock, in any zone, can have shown this time.

    Once true it stays true, so a stored call replays on any later day.
    """
    return _FIRST_REAL_DAY <= moment.local.date() <= date.today() + timedelta(days=1)


class Element:
    """A JSON object in a body, which remembers the names that were read from it. An absent one is empty and false.

    Its methods read one child by name, and raise FhirError, with the child's path, if it has the wrong shape.
    """

    def __init__(self, context: RequestContext, data: Json, path: str, warnings: list[str]) -> None:
        self.context, self.data, self.path = context, data, path
        self.warnings = warnings
        """What the sender may not expect of a body that is accepted. All of a body's elements share the list."""
        self._known = {"id", "extension"}
        self._children: dict[str, Element] = {}

    def __bool__(self) -> bool:
        return bool(self.data)

    def malformed(self, name: str, why: str, code: str = "structure") -> FhirError:
        """Return the 400 error for a child, or for this element if `name` is empty."""
        return FhirError(400, code, {f"{self.path}.{name}".rstrip("."): why})

    def refused(self, name: str, why: str, code: str = "business-rule") -> FhirError:
        """Return the 422 error for a child that is well formed but cannot be taken, or for this element."""
        return FhirError(422, code, {f"{self.path}.{name}".rstrip("."): why})

    def warn(self, name: str, why: str) -> None:
        """Add a warning about a child, or about this element, to the reply."""
        if (warning := f"{f'{self.path}.{name}'.rstrip('.')}: {why}") not in self.warnings:
            self.warnings.append(warning)

    def require(self, name: str, advice: str = "") -> None:
        """Raise if a child is absent, and point out any name that looks like a misspelling of it."""
        if name not in self.data:
            stray = nearest(name, self.data.keys() - self._known)
            typo = f" {quoted(stray)} is not its name." if stray and stray[:4].lower() == name[:4].lower() else ""
            raise self.malformed(name, f"Required.{typo} {advice}".strip(), "required")

    def _take(self, name: str, what: str, *types: type) -> Any:
        """Mark a child as read, and return it or None. Raises if it is not of one of `types`."""
        self._known.add(name)
        value = self.data.get(name)
        if value is not None and type(value) not in types:
            raise self.malformed(name, f"This must be {what}.")
        return value

    def text(self, name: str) -> str:
        return str(self._take(name, "a string", str) or "").strip()

    def texts(self, name: str) -> list[str]:
        found = self._take(name, "a list of strings", list) or []
        if not all(isinstance(each, str) for each in found):
            raise self.malformed(name, "This must be a list of strings.")
        return found

    def flag(self, name: str) -> bool | None:
        found: bool | None = self._take(name, "true or false", bool)
        return found

    def number(self, name: str) -> Decimal | None:
        value = self._take(name, "a number, with no quotes", int, float)
        if value is not None and not (abs(value) < 1e-12 or 1e-6 <= abs(value) < 1e9):
            raise self.malformed(name, "This number is out of range.", "value")
        return None if value is None else Decimal(repr(round(value, DECIMALS) + 0))

    def positive(self, name: str) -> Decimal | None:
        if (value := self.number(name)) is not None and value <= 0:
            raise self.malformed(name, "This must be more than 0.", "value")
        return value

    def choice(self, name: str, *options: str, default: str = "", advice: str = "") -> str:
        """Read a string that must be one of `options`. It is required, unless there is a `default`."""
        if not default:
            self.require(name, f"Give {options[0]!r}.")
        if (value := self.text(name) or default) not in options:
            raise self.refused(name, f"Give {' or '.join(map(repr, options))}, not {quoted(value)}. {advice}".strip())
        return value

    def _element_for(self, data: Json, name: str) -> "Element":
        """Wrap a child. The wrapper is the same each time, so that what any reader took counts as read."""
        if name not in self._children or self._children[name].data is not data:
            self._children[name] = Element(self.context, data, f"{self.path}.{name}", self.warnings)
        return self._children[name]

    def child(self, name: str) -> "Element":
        return self._element_for(self._take(name, "an object", dict) or {}, name)

    def children(self, name: str) -> list["Element"]:
        found = self._take(name, "a list of objects", list) or []
        if not all(isinstance(each, dict) for each in found):
            raise self.malformed(name, "This must be a list of objects.")
        return [self._element_for(each, f"{name}[{index}]") for index, each in enumerate(found)]

    def only_child(self, name: str, advice: str) -> "Element":
        """Read a list that must have exactly one object, and return that object."""
        self.require(name, advice)
        if len(found := self.children(name)) > 1:
            raise self.refused(name, f"Give only one. {advice}")
        return found[0]

    def ignore(self, **shapes: type) -> None:
        """Accept children that change nothing about what is stored, if each has the given JSON type."""
        for name, shape in shapes.items():
            found = self._take(name, _SHAPES.get(shape, "a number"), shape)
            if shape is list and not all(isinstance(each, dict) for each in found or ()):
                raise self.malformed(name, "This must be a list of objects.")

    def parse_time(self, name: str, text: str) -> times.ParsedTime:
        """Parse `text`, the value of the child `name`, as a day or a time from 1900 to 2100."""
        try:
            found = times.parse(text)
        except ValueError:
            found = None
        if not found or not 1900 <= found.written.year <= 2100 or found.precision not in ("day", "time"):
            raise self.malformed(name, "Give a day as 2026-09-15, or a time as 2026-09-15T08:30:00-04:00.", "value")
        return found

    def local_time(self, name: str, text: str = "", past: bool = False) -> LocalTime | None:
        """Read a day or a time, and convert it to the clinic's clock.

        Two valid times are refused as most likely not meant: midnight in UTC, and the clinic's offset for the other
        season. A `past` time cannot be after today, so there the sender's real present means now, and gives None.
        """
        if not (text := text or self.text(name)):
            return None
        found = self.parse_time(name, text)
        if past and found.local.date() > self.context.world.today and _is_real_now(found):
            self.warn(
                name, f"This is your clock's time, so the clinic's stands in. Today is {self.context.world.today}."
            )
            return None
        local, clinic_offset = found.local, times.offset_at(found.written)
        if found.offset == 0 and found.written.time() == time():
            why = f"Midnight in UTC is the evening before at the clinic. Give the day alone, or {times.instant(local)}."
            raise self.refused(name, why)
        if found.offset in (-240, -300) and found.offset != clinic_offset:
            why = f"On that day the clinic's offset is -0{-clinic_offset // 60}:00. Use that, or give no offset."
            raise self.refused(name, why)
        return LocalTime(local.date(), f"{local:%H:%M}" if found.precision == "time" else "")

    def check_timestamp(self, name: str, advice: str = "") -> None:
        """Check a time of writing, which is not stored: the clinic's clock stands in for the sender's.

        Give `advice` for an order with no day of its own. A round time in the coming week is then refused, since it is
        no clock's reading but the time that the order was meant for.
        """
        if not (text := self.text(name)):
            return
        at, today = self.parse_time(name, text), self.context.world.today
        ahead = (at.local.date() - today).days
        if advice and 0 < ahead <= 7 and not (at.written.second or at.written.microsecond):
            raise self.refused(name, f"Today is {today}, and this is when it was written. {advice}")
        if ahead > 0:
            self.warn(name, f"The clinic's clock stands in for this. Today is {today}.")

    def target(self, *types: str) -> LoadedResource:
        """Return the resource that this Reference points to, which must be of one of `types`."""
        self.ignore(display=str, type=str)
        identifier = self.child("identifier")
        identifier.ignore(use=str, type=dict)
        written = [each for each in (self.text("reference"), identifier.text("value")) if each]
        if not written:
            raise self.malformed("reference", f"Required, as {types[0]}/id.", "required")
        found = [resolve(self.context, each, self.path, types) for each in written]
        if found[0].row != found[-1].row:
            raise self.refused("", "Its reference and its identifier disagree.")
        systems = [each.get("system") for each in found[0].resource.get("identifier", ())]
        if identifier.text("system") not in ("", *systems):
            advice = f"Give {systems[0]}, or leave it out." if any(systems) else "Leave it out."
            raise identifier.refused("system", f"This server knows no such identifier. {advice}", "not-found")
        return found[0]

    def refuse_unread(self) -> None:
        """Raise if this element, or one within it, has a child that was neither read nor ignored."""
        for name, value in self.data.items():
            if name not in self._known and not (name.startswith("_") and isinstance(value, dict)):
                best = nearest(name, self._known)
                why = f"This server does not take this element here. The nearest is {best!r}. Or leave it out."
                raise self.malformed(name[:80], why)
        for child in self._children.values():
            child.refuse_unread()


class Body(Element):
    """The root element: the whole resource that was sent."""

    def __init__(self, context: RequestContext, data: Json, type_name: str) -> None:
        super().__init__(context, data, type_name, [])
        self.origins: dict[str, str] = {}
        """The path that each field of a finding or a plan row came from."""


def resolve(
    context: RequestContext, reference: str, path: str, types: tuple[str, ...] = tuple(RESOURCE_TYPES)
) -> LoadedResource:
    """Return the resource that a reference names. Raises, naming `path`, if none of these `types` has it."""
    name, _, id = relative_reference(context, reference).rpartition("/")
    if name in RESOURCE_TYPES and name not in types:
        raise FhirError(422, "business-rule", {path: f"This must refer to a {' or '.join(types)}."})
    for each in types:
        if name in ("", each) and (found := RESOURCE_TYPES[each].find(context, id)):
            return found
    raise FhirError(
        422, "not-found", {path: f"{quoted(reference)} is not on this server. Search for it, or leave it out."}
    )


def walk(value: Any, path: str, depth: int = 0) -> Iterator[tuple[str, str, Any]]:
    """Yield the path, the name and the value of every element within a JSON value."""
    if depth > _MAX_DEPTH:
        raise FhirError(400, "structure", "The body is nested too deeply.")
    if isinstance(value, dict):
        for name, each in value.items():
            yield f"{path}.{name[:80]}", name, each
            yield from walk(each, f"{path}.{name[:80]}", depth + 1)
    elif isinstance(value, list):
        for index, each in enumerate(value):
            yield from walk(each, f"{path}[{index}]", depth + 1)


def _without_duplicate_keys(pairs: list[tuple[str, Any]]) -> Json:
    found: Json = {}
    for name, value in pairs:
        if name in found:
            raise ValueError(f"the key {quoted(name)} is given twice")
        found[name] = value
    return found


def load(context: RequestContext, type_name: str, raw: bytes) -> Body:
    """Parse a request's body as a resource of one type. Nulls and empty values count as absent."""
    try:
        data = json.loads(raw.decode("utf-8-sig"), object_pairs_hook=_without_duplicate_keys)
        json.dumps(data, ensure_ascii=False, allow_nan=False).encode()  # Refuses NaN and lone surrogates.
    except (ValueError, RecursionError) as error:
        raise FhirError(400, "structure", f"The body is not valid JSON in UTF-8: {str(error)[:200]}.") from None
    if not isinstance(data, dict) or data.get("resourceType") != type_name:
        raise FhirError(400, "structure", f'The body must be an object with "resourceType": "{type_name}".')
    if len(elements := list(walk(data, type_name))) > _MAX_ELEMENTS:
        raise FhirError(413, "too-long", f"A resource can have up to {_MAX_ELEMENTS:,} elements.")
    for path, name, value in elements:
        if name in _CANNOT_STORE and drop_empty([value]) and path not in _STORABLE_PATHS:
            raise FhirError(422, "not-supported", {path: f"This EHR cannot store it. {_CANNOT_STORE[name]}"})
    body = Body(context, drop_empty(data), type_name)
    body.ignore(resourceType=str, meta=dict, text=dict, language=str)
    return body
