"""A query, and the page of results that answers it."""

import re
from collections.abc import Collection
from urllib.parse import urlencode

from portalsim.world.commands.notes import OpenChart
from portalsim.world.commands.registry import execute
from portalsim.world.schema import Event, Patient

from . import summaries
from .outcome import Fault, Json, quoted, unsupported
from .parameters import Reference, split, unescaped
from .resources import Found, Kind
from .times import instant
from .views.base import Chart
from .views.paper import with_text

Query = list[tuple[str, str]]
PAGE, LARGEST_PAGE = 50, 1000
MOST_VALUES = 500
CONTROLS = ("_sort", "_count", "_offset", "_summary", "_total")


def open_chart(chart: Chart, patient_id: str | None) -> None:
    world = chart.world
    if (
        patient_id
        and world.maybe(Patient, patient_id)
        and not world.count(Event, command=OpenChart.verb, subject=patient_id)
    ):
        execute(world, OpenChart(patient_id=patient_id))


def single(query: Query, name: str, default: str = "", among: Collection[str] = ()) -> str:
    values = {value for key, value in query if key == name}
    if len(values) > 1:
        raise Fault(400, "value", f"Give {name} once.")
    value = values.pop() if values else default
    if among and value not in among:
        raise Fault(400, "not-supported", f"{name}: {unsupported('value', value, among)}")
    return value


def whole(query: Query, name: str, default: int) -> int:
    if not re.fullmatch(r"[0-9]{1,12}", value := single(query, name, str(default))):
        raise Fault(400, "value", f"{name}={quoted(value)}: Give a whole number, 0 or more.")
    return int(value)


def _sorted(kind: Kind, found: list[Found], query: Query) -> list[Found]:
    """Ties go by id, which is drawn at random. What lacks a key comes last."""
    found = sorted(found, key=lambda each: each.resource["id"])
    for key in reversed([key.strip() for name, keys in query if name == "_sort" for key in keys.split(",")]):
        name, down = key.removeprefix("-"), key.startswith("-")
        if name not in kind.parameters:
            raise Fault(400, "not-supported", f"_sort: {unsupported('key', name, kind.parameters)}")
        keyed = [(kind.parameters[name].keys(each.resource), each) for each in found]
        having = sorted(
            ((max(k) if down else min(k), each) for k, each in keyed if k), key=lambda p: p[0], reverse=down
        )
        found = [each for _, each in having] + [each for keys, each in keyed if not keys]
    return found


def _narrowed(chart: Chart, kind: Kind, query: Query) -> tuple[list[str] | None, list[str] | None]:
    """The ids and the patients that a valid query is limited to, if it is."""
    ids = patients = None
    for key, written in query:
        name, _, modifier = key.partition(":")
        parameter, values = kind.parameters.get(name), split(written, ",")
        if key == "_id" and "|" not in written:
            ids = [unescaped(value.strip()) for value in values]
        elif isinstance(parameter, Reference) and parameter.targets == ("Patient",) and modifier != "missing":
            patients = [parameter.meant(chart, modifier, value)[0].removeprefix("Patient/") for value in values]
    return ids, patients


def _warnings(chart: Chart, kind: Kind, query: Query) -> list[Json]:
    """The entry that keeps a wrong code from passing for an empty chart. R4 has such a search succeed."""
    issues = []
    for key, written in query:
        name, _, modifier = key.partition(":")
        if name in kind.parameters and kind.parameters[name].futile(chart, modifier, written):
            why = f"{key}={quoted(written)} can match no {kind.name} on this server. {kind.parameters[name].about}."
            issues.append({"severity": "warning", "code": "code-invalid", "diagnostics": why})
    outcome = {"resourceType": "OperationOutcome", "issue": issues}
    return [{"resource": outcome, "search": {"mode": "outcome"}}] if issues else []


def search(chart: Chart, kind: Kind, query: Query) -> Json:
    if sum(len(split(written, ",")) for _, written in query) > MOST_VALUES:
        raise Fault(400, "too-costly", f"A search can have up to {MOST_VALUES} values.")
    tests = []
    for key, written in query:
        if key not in CONTROLS:
            if (name := key.partition(":")[0]) not in kind.parameters:
                why = unsupported("search parameter", key, [*kind.parameters, *CONTROLS])
                raise Fault(400, "not-supported", f"{kind.name}: {why}")
            tests.append(kind.parameters[name].matcher(chart, key, written))
    count, offset = min(whole(query, "_count", PAGE), LARGEST_PAGE), whole(query, "_offset", 0)
    count *= (summary := single(query, "_summary", "false", ("count", *summaries.KINDS))) != "count"
    single(query, "_total", "accurate", ("accurate", "estimate", "none"))
    _sorted(kind, [], query)  # A wrong key is refused before any row is read.
    ids, patients = _narrowed(chart, kind, query)
    fitting = [each for each in kind.load(chart, ids, patients) if all(test(each.resource) for test in tests)]
    page = _sorted(kind, fitting, query)[offset : offset + count]
    for patient_id in dict.fromkeys([*(patients or ()), *(each.patient_id for each in page if not kind.listed)]):
        open_chart(chart, patient_id)

    def address(start: int) -> str:
        kept = [pair for pair in query if pair[0] not in ("_count", "_offset")]
        paging = [("_count", str(count)), *[("_offset", str(start))] * (start > 0)]
        return f"{chart.base}/{kind.name}?{urlencode(kept + paging, safe=':/,')}"

    starts = {"self": offset}
    starts |= {"next": offset + count} if count and offset + count < len(fitting) else {}
    starts |= {"previous": max(offset - count, 0)} if count and offset else {}
    bundle = {
        "resourceType": "Bundle",
        "type": "searchset",
        "timestamp": instant(chart.world.now),
        "total": len(fitting),
        "link": [{"relation": relation, "url": address(start)} for relation, start in starts.items()],
    }
    entries = [
        {
            "fullUrl": f"{chart.base}/{kind.name}/{each.resource['id']}",
            "resource": summaries.of(each.resource) if summary == "true" else with_text(chart, each.resource),
            "search": {"mode": "match"},
        }
        for each in page
    ]
    entries += [] if fitting else _warnings(chart, kind, query)
    return bundle | ({"entry": entries} if entries else {})
