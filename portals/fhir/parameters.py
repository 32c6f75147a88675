"""The types of search parameter. They test resources as they are sent, so a search reveals no more than a read."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from math import inf
from typing import Any, ClassVar

from portalsim.world.values import normalize_id
from portalsim.world.workflows.clinical.rows import Concept
from portalsim.world.workflows.clinical.terminology import MEASURED

from . import times
from .outcome import FhirError, Json, not_supported, quoted
from .terms import ICD10, LOCAL, SNOMED_DIAGNOSES, diagnosis_codes, system_and_code, words_of
from .times import Span
from .views.base import RequestContext

Predicate = Callable[[Any], bool]
PossibleValues = Callable[[RequestContext], Collection[Any]]


def split(text: str, separator: str) -> list[str]:
    """Split at each separator that has no backslash before it. Escapes are kept."""
    parts = [""]
    for piece in re.findall(r"\\.|.", text, re.S):
        if piece == separator:
            parts.append("")
        else:
            parts[-1] += piece
    return parts


def unescaped(text: str) -> str:
    return re.sub(r"\\([\\,|$])", r"\1", text)


def relative_reference(context: RequestContext, reference: str) -> str:
    """Shorten an address on this server to `Type/id`, whichever of the machine's names it uses."""
    own = re.escape(context.base.split("/", 3)[3])
    return re.sub(rf"^https?://[^/]+/{own}/", "", reference)


def _folded(text: str) -> str:
    """Return text in lower case, with single spaces and no accents."""
    return "".join(
        c for c in unicodedata.normalize("NFKD", " ".join(text.split())) if not unicodedata.combining(c)
    ).casefold()


class Parameter:
    """A search parameter, which tests the elements that lie at some dotted paths in a resource."""

    type: ClassVar[str]
    modifiers: tuple[str, ...] = ()

    def __init__(self, *paths: str, documentation: str = "", possible: PossibleValues | None = None) -> None:
        """Take the paths to search. `possible` lists every element that a resource here could have at them."""
        self.paths, self.documentation, self.possible = [path.split(".") for path in paths], documentation, possible

    def elements(self, resource: Json) -> Iterator[Any]:
        """Yield the elements of a resource that lie at this parameter's paths."""
        for path in self.paths:
            found = [resource]
            for name in path:
                held = (each[name] for each in found if name in each)
                found = [one for each in held for one in (each if isinstance(each, list) else [each])]
            yield from found

    def sort_keys(self, resource: Json) -> list[Any]:
        """List the values by which `_sort` orders a resource."""
        raise NotImplementedError

    def test(self, context: RequestContext, modifier: str, value: str) -> Predicate:
        """Return a test of one element against one value of a query. Raises ValueError for a malformed value."""
        raise NotImplementedError

    def matcher(self, context: RequestContext, key: str, query_value: str) -> Predicate:
        """Return a test of a whole resource against one `key=query_value` of a query."""
        name, colon, modifier = key.partition(":")
        if colon and modifier not in (known := (*self.modifiers, "missing")):
            raise FhirError(400, "not-supported", f"{name}: {not_supported('modifier', modifier, known)}")
        try:
            if modifier == "missing":
                if query_value not in ("true", "false"):
                    raise ValueError("Give true or false.")
                return lambda resource: any(True for _ in self.elements(resource)) != (query_value == "true")
            values = [value.strip() for value in split(query_value, ",")]
            if not all(values):
                raise ValueError("A value is empty. Give one, or leave the parameter out.")
            tests = [self.test(context, modifier, value) for value in values]
        except ValueError as error:
            raise FhirError(400, "value", f"{key}={quoted(query_value)}: {error}") from None
        return lambda resource: any(t(each) for each in self.elements(resource) for t in tests) != (modifier == "not")

    def can_never_match(self, context: RequestContext, modifier: str, query_value: str) -> bool:
        """Whether a valid value would match nothing, whatever the charts held."""
        if not self.possible or modifier in ("not", "missing", "text"):  # An uncoded row may have any text.
            return False
        tests = [self.test(context, modifier, value.strip()) for value in split(query_value, ",")]
        return not any(test(each) for each in self.possible(context) for test in tests)


class String(Parameter):
    """A parameter that matches the start of a text, ignoring case and accents."""

    type, modifiers = "string", ("exact", "contains")

    def sort_keys(self, resource: Json) -> list[Any]:
        return [_folded(each) for each in self.elements(resource)]

    def test(self, context: RequestContext, modifier: str, value: str) -> Predicate:
        exact, folded = unescaped(value), _folded(unescaped(value))
        if not folded:
            raise ValueError("It has no letter or digit.")
        if modifier == "exact":
            return lambda text: bool(text == exact)
        return lambda text: folded in _folded(text) if modifier else _folded(text).startswith(folded)


class Token(Parameter):
    """A parameter that matches a code, given as `code`, `system|code`, `|code` or `system|`."""

    type = "token"
    modifiers: tuple[str, ...] = ("not", "text")

    def __init__(
        self, *paths: str, documentation: str = "", system: str = "", possible: PossibleValues | None = None
    ) -> None:
        """Take the paths to search. `system` is that of an element which is a bare code, under http://hl7.org/fhir/."""
        super().__init__(*paths, documentation=documentation, possible=possible)
        self.system = system and f"http://hl7.org/fhir/{system}"

    def codes(self, element: Any) -> list[tuple[str, str]]:
        """List the system and code of each coding or identifier in an element."""
        if not isinstance(element, dict):
            return [(self.system, str(element))]
        codings = element.get("coding", [element])
        return [(each.get("system", ""), code) for each in codings if (code := each.get("code", each.get("value")))]

    def fold(self, code: str) -> str:
        """Return a code in the form in which codes are compared."""
        return code.casefold()

    def sort_keys(self, resource: Json) -> list[Any]:
        return [code for each in self.elements(resource) for _, code in self.codes(each)[:1]]

    def test(self, context: RequestContext, modifier: str, value: str) -> Predicate:
        if modifier == "text":
            wanted = " " + " ".join(words_of(_folded(unescaped(value))))
            if wanted == " ":
                raise ValueError("It has no letter or digit.")
            return lambda element: any(wanted in " " + " ".join(words_of(_folded(t))) for t in _texts(element))
        *systems, code = map(unescaped, split(value, "|"))
        if len(systems) > 1 or value == "|":
            raise ValueError("Give code, system|code, |code or system|.")
        folded = self.fold(code)
        return lambda element: any(
            systems in ([], [system]) and (not code or self.fold(found) == folded)
            for system, found in self.codes(element)
        )


def _texts(element: Any) -> list[str]:
    """List the words of a coded element, which `:text` searches."""
    if not isinstance(element, dict):
        return [str(element)]
    return [element.get("text", ""), *(each.get("display", "") for each in element.get("coding", [element]))]


class ConceptToken(Token):
    """A token that finds a concept by any name or code by which it can be ordered.

    A panel has no result of its own, so it is not among the codes that an Observation could have.
    """

    def __init__(
        self, *paths: str, kinds: Collection[str], documentation: str, others: PossibleValues = lambda _: ()
    ) -> None:
        def possible(context: RequestContext) -> list[Any]:
            held = (each for each in self.concepts(context) if not (each.panel and kinds == MEASURED))
            return [*(context.concepts.codeable[each.id] for each in held), *others(context)]

        super().__init__(*paths, documentation=documentation, possible=possible)
        self.kinds = kinds

    def concepts(self, context: RequestContext) -> list[Concept]:
        return [each for each in context.concepts.by_id.values() if each.kind in self.kinds]

    def test(self, context: RequestContext, modifier: str, value: str) -> Predicate:
        has_code, name = super().test(context, modifier, value), unescaped(value).removeprefix(f"{LOCAL}|")
        wanted = "" if "|" in name else normalize_id(name)
        if value.endswith("|"):  # `system|` matches only the codings that a resource shows.
            return has_code
        # A scenario's own concept may have a code that is also another's translation. Then only the former matches.
        is_own_code = any(has_code(context.concepts.codeable[each.id]) for each in self.concepts(context))
        named = {
            each.name
            for each in self.concepts(context)
            if wanted in context.concepts.spellings[each.id]
            or (not is_own_code and _matches_any(has_code, map(system_and_code, each.translations)))
        }
        return lambda element: element.get("text") in named or has_code(element)


def _matches_any(test: Predicate, codes: Iterable[tuple[str, str]]) -> bool:
    return any(test({"system": system, "code": code}) for system, code in codes)


class DiagnosisToken(Token):
    """A token that also finds an ICD-10-CM diagnosis by a SNOMED CT code that means it."""

    def test(self, context: RequestContext, modifier: str, value: str) -> Predicate:
        has_code = super().test(context, modifier, value)
        if value.endswith("|"):
            return has_code
        diagnoses = {(ICD10, code) for code in SNOMED_DIAGNOSES if _matches_any(has_code, diagnosis_codes(code))}
        return lambda element: has_code(element) or not diagnoses.isdisjoint(self.codes(element))


class Id(Token):
    """A token for a resource's id, in which case matters."""

    modifiers = ("not",)

    def fold(self, code: str) -> str:
        return code


class ContactToken(Token):
    """A token for phone numbers and email addresses. A phone number matches however it is punctuated."""

    def __init__(self, only: str = "") -> None:
        super().__init__("telecom")
        self.only = only

    def elements(self, resource: Json) -> Iterator[Any]:
        return (each for each in super().elements(resource) if self.only in ("", each["system"]))

    def fold(self, code: str) -> str:
        return code.casefold() if "@" in code else re.sub(r"\W", "", code).removeprefix("1")


class Reference(Parameter):
    """A parameter that matches a reference to a resource of one of the `targets` types."""

    type = "reference"

    def __init__(
        self, path: str, *targets: str, documentation: str = "", possible: PossibleValues | None = None
    ) -> None:
        super().__init__(f"{path}.reference", documentation=documentation, possible=possible)
        self.modifiers = self.targets = targets

    def elements(self, resource: Json) -> Iterator[Any]:
        return (each for each in super().elements(resource) if each.partition("/")[0] in self.targets)

    def sort_keys(self, resource: Json) -> list[Any]:
        return list(self.elements(resource))

    def references_for(self, context: RequestContext, modifier: str, value: str) -> list[str]:
        """List the `Type/id` references that a value may stand for. Raises ValueError."""
        targets = (modifier,) if modifier else self.targets
        kind, _, id = relative_reference(context, unescaped(value.strip())).rpartition("/")
        if kind not in ("", *targets) or not re.fullmatch(r"[A-Za-z0-9.-]{1,64}", id):
            raise ValueError(f"Give an id, {targets[0]}/id, or its address on this server.")
        return [f"{target}/{id}" for target in targets if kind in ("", target)]

    def test(self, context: RequestContext, modifier: str, value: str) -> Predicate:
        return self.references_for(context, modifier, value).__contains__


def _within(found: Span, asked: Span) -> bool:
    return asked.start <= found.start and found.end <= asked.end


PREFIXES: dict[str, Callable[[Span, Span], bool]] = {
    "eq": _within,
    "ne": lambda found, asked: not _within(found, asked),
    "gt": lambda found, asked: found.end > asked.end,
    "lt": lambda found, asked: found.start < asked.start,
    "ge": lambda found, asked: found.end > asked.end or _within(found, asked),
    "le": lambda found, asked: found.start < asked.start or _within(found, asked),
    "sa": lambda found, asked: found.start >= asked.end,
    "eb": lambda found, asked: found.end <= asked.start,
    "ap": lambda found, asked: found.start < asked.end and asked.start < found.end,
}


def _span(element: str | Json) -> Span:
    """Return the range of time that a date, a time or a Period covers."""
    if isinstance(element, str):
        return times.span(element)
    return Span(times.span(element["start"]).start, times.span(element["end"]).end if "end" in element else inf)


class Date(Parameter):
    """A parameter that compares ranges of time, by one of `PREFIXES`."""

    type = "date"

    def sort_keys(self, resource: Json) -> list[Any]:
        return [_span(each).start for each in self.elements(resource)]

    def test(self, context: RequestContext, modifier: str, value: str) -> Predicate:
        prefix, text = (value[:2], value[2:]) if value[:2] in PREFIXES else ("eq", value)
        try:
            asked = times.span(text)
        except ValueError:
            forms = "2026, 2026-09, 2026-09-15 or 2026-09-15T08:30:00-04:00"
            raise ValueError(f"Give a date such as {forms}, after any of {', '.join(PREFIXES)}.") from None
        if prefix == "ap":  # The specification's advice: a tenth of the time between then and now.
            now = times.span(times.instant(context.world.now)).start
            slack = max(asked.start - now, now - asked.end, 0) / 10
            asked = Span(asked.start - slack, asked.end + slack)
        return lambda element: PREFIXES[prefix](_span(element), asked)
