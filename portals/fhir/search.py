"""FHIR search: checks a query, and builds the Bundle with its page of results."""

import re
from collections.abc import Collection
from urllib.parse import urlencode

from portalsim.world.commands.notes import OpenChart
from portalsim.world.commands.registry import execute
from portalsim.world.schema import Event, Patient

from . import summaries
from .outcome import FhirError, Json, not_supported, quoted
from .parameters import Reference, split, unescaped
from .resources import LoadedResource, ResourceType
from .times import instant
from .views.base import RequestContext
from .views.documents import with_text

Query = list[tuple[str, str]]
DEFAULT_PAGE, MAX_PAGE_SIZE = 50, 1000
MAX_VALUES = 500
CONTROLS = ("_sort", "_count", "_offset", "_summary", "_total")
"""The parameters that shape the reply, and test no resource."""


def open_chart(context: RequestContext, patient_id: str | None) -> None:
    """Record that a patient's chart was opened, unless that is recorded already or there is no such patient."""
    world = context.world
    if (
        patient_id
        and world.get_or_none(Patient, patient_id)
        and not world.count(Event, command=OpenChart.verb, subject=patient_id)
    ):
        execute(world, OpenChart(patient_id=patient_id))


def single_value(query: Query, name: str, default: str = "", among: Collection[str] = ()) -> str:
    """Return the value of a parameter that may have only one. Raises if it is not `among` those given."""
    values = {value for key, value in query if key == name}
    if len(values) > 1:
        raise FhirError(400, "value", f"Give {name} once.")
    value = values.pop() if values else default
    if among and value not in among:
        raise FhirError(400, "not-supported", f"{name}: {not_supported('value', value, among)}")
    return value


def whole_number(query: Query, name: str, default: int) -> int:
    """Return the value of a parameter that must be a whole number."""
    if not re.fullmatch(r"[0-9]{1,12}", value := single_value(query, name, str(default))):
        raise FhirError(400, "value", f"{name}={quoted(value)}: Give a whole number, 0 or more.")
    return int(value)


def _sorted(resource_type: ResourceType, found: list[LoadedResource], query: Query) -> list[LoadedResource]:
    """Sort by the query's `_sort`. Ties go by id, which is drawn at random, and a resource with no key comes last."""
    found = sorted(found, key=lambda each: each.resource["id"])
    for key in reversed([key.strip() for name, keys in query if name == "_sort" for key in keys.split(",")]):
        name, descending = key.removeprefix("-"), key.startswith("-")
        if name not in resource_type.parameters:
            raise FhirError(400, "not-supported", f"_sort: {not_supported('key', name, resource_type.parameters)}")
        keyed = [(resource_type.parameters[name].sort_keys(each.resource), each) for each in found]
        with_key = sorted(
            ((max(k) if descending else min(k), each) for k, each in keyed if k), key=lambda p: p[0], reverse=descending
        )
        found = [each for _, each in with_key] + [each for keys, each in keyed if not keys]
    return found


def _scope(
    context: RequestContext, resource_type: ResourceType, query: Query
) -> tuple[list[str] | None, list[str] | None]:
    """Return the ids and the patients that a valid query is limited to, each None if there is no such limit."""
    ids = patients = None
    for key, query_value in query:
        name, _, modifier = key.partition(":")
        parameter, values = resource_type.parameters.get(name), split(query_value, ",")
        if key == "_id" and "|" not in query_value:
            ids = [unescaped(value.strip()) for value in values]
        elif isinstance(parameter, Reference) and parameter.targets == ("Patient",) and modifier != "missing":
            patients = [
                parameter.references_for(context, modifier, value)[0].removeprefix("Patient/") for value in values
            ]
    return ids, patients


def _warnings(context: RequestContext, resource_type: ResourceType, query: Query) -> list[Json]:
    """Return a Bundle entry that warns of each value which can never match, if there is any.

    R4 has such a search succeed, so without the warning a wrong code would pass for an empty chart.
    """
    issues = []
    for key, query_value in query:
        name, _, modifier = key.partition(":")
        parameter = resource_type.parameters.get(name)
        if parameter and parameter.can_never_match(context, modifier, query_value):
            why = f"{key}={quoted(query_value)} can match no {resource_type.name} on this server."
            why += f" {parameter.documentation}."
            issues.append({"severity": "warning", "code": "code-invalid", "diagnostics": why})
    outcome = {"resourceType": "OperationOutcome", "issue": issues}
    return [{"resource": outcome, "search": {"mode": "outcome"}}] if issues else []


def search(context: RequestContext, resource_type: ResourceType, query: Query) -> Json:
    """Run a search and return its Bundle. Raises FhirError for a query that is not supported or not valid."""
    if sum(len(split(query_value, ",")) for _, query_value in query) > MAX_VALUES:
        raise FhirError(400, "too-costly", f"A search can have up to {MAX_VALUES} values.")
    tests = []
    for key, query_value in query:
        if key not in CONTROLS:
            if (name := key.partition(":")[0]) not in resource_type.parameters:
                why = not_supported("search parameter", key, [*resource_type.parameters, *CONTROLS])
                raise FhirError(400, "not-supported", f"{resource_type.name}: {why}")
            tests.append(resource_type.parameters[name].matcher(context, key, query_value))
    count, offset = min(whole_number(query, "_count", DEFAULT_PAGE), MAX_PAGE_SIZE), whole_number(query, "_offset", 0)
    count *= (summary := single_value(query, "_summary", "false", ("count", *summaries.MODES))) != "count"
    single_value(query, "_total", "accurate", ("accurate", "estimate", "none"))
    _sorted(resource_type, [], query)  # A wrong key is refused before any row is read.
    ids, patients = _scope(context, resource_type, query)
    is_plain = not tests and "_sort" not in dict(query)
    if is_plain and (all_ids := resource_type.all_ids(context)) is not None:  # Only the page need be built.
        on_page = resource_type.load(context, all_ids[offset : offset + count])
        total, page = len(all_ids), _sorted(resource_type, list(on_page), query)
    else:
        loaded = resource_type.load(context, ids, patients)
        matches = [each for each in loaded if all(test(each.resource) for test in tests)]
        total, page = len(matches), _sorted(resource_type, matches, query)[offset : offset + count]
    for patient_id in dict.fromkeys(
        [*(patients or ()), *(each.patient_id for each in page if not resource_type.is_listing)]
    ):
        open_chart(context, patient_id)

    def page_url(start: int) -> str:
        kept = [pair for pair in query if pair[0] not in ("_count", "_offset")]
        paging = [("_count", str(count)), *[("_offset", str(start))] * (start > 0)]
        return f"{context.base}/{resource_type.name}?{urlencode(kept + paging, safe=':/,')}"

    starts = {"self": offset}
    starts |= {"next": offset + count} if count and offset + count < total else {}
    starts |= {"previous": max(offset - count, 0)} if count and offset else {}
    bundle = {
        "resourceType": "Bundle",
        "type": "searchset",
        "timestamp": instant(context.world.now),
        "total": total,
        "link": [{"relation": relation, "url": page_url(start)} for relation, start in starts.items()],
    }
    entries = [
        {
            "fullUrl": f"{context.base}/{resource_type.name}/{each.resource['id']}",
            "resource": summaries.summarize(each.resource) if summary == "true" else with_text(context, each.resource),
            "search": {"mode": "match"},
        }
        for each in page
    ]
    entries += [] if total else _warnings(context, resource_type, query)
    return bundle | ({"entry": entries} if entries else {})
