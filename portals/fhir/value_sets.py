"""`ValueSet/$expand`: lists and filters the codes that this clinic knows."""

from collections.abc import Mapping
from typing import Any

from portalsim.world.schema import Diagnosis
from portalsim.world.schema.messages import NOTICE_ACTIONS
from portalsim.world.workflows.clinical import findings, terminology

from . import terms
from .outcome import FhirError, Json, drop_empty, not_supported
from .search import DEFAULT_PAGE, MAX_PAGE_SIZE, Query, single_value, whole_number
from .times import instant
from .views.base import RequestContext

CONCEPTS = {
    "labs": ("lab",),
    "vitals": ("vital",),
    "social-history": ("social",),
    "drugs": ("drug",),
    "orderables": terminology.ORDERABLE,
    "procedures": ("procedure", "imaging"),
    "findings": findings.CITABLE,
}
_ACTIONS: dict[str, tuple[str, Mapping[Any, str]]] = {
    "notice-actions": (terms.NOTICE_ACTION, NOTICE_ACTIONS),
    "plan-actions": (terms.PLAN_ACTION, findings.PLAN_ACTIONS),
}
NAMES = (*CONCEPTS, "diagnoses", "routes", *_ACTIONS)
_PARAMETERS = ("url", "filter", "count", "offset", "_count")


def _entry(system: str, code: str, display: str, aliases: list[str], units: list[str]) -> Json:
    return {
        "extension": [{"url": f"{terms.HOME}/unit", "valueString": unit} for unit in units if unit],
        "system": system,
        "code": code,
        "display": display,
        "designation": [{"value": alias} for alias in aliases],
    }


def _entries(context: RequestContext, name: str) -> list[Json]:
    if name == "diagnoses":
        return [_entry(terms.ICD10, each.id, each.name, [], []) for each in context.world.find(Diagnosis)]
    if name in _ACTIONS:
        system, actions = _ACTIONS[name]
        return [_entry(system, code, words, [], []) for code, words in actions.items()]
    if name == "routes":
        return [_entry(terms.SNOMED, codes[0], route, [], []) for route, codes in terms.ROUTES.items()]
    return [
        _entry(terms.SYSTEMS[each.system], each.code, each.name, each.aliases, [each.unit, *each.units])
        for each in sorted(context.concepts.by_id.values(), key=lambda each: each.name)
        if each.kind in CONCEPTS[name] and not (each.panel and name == "findings")
    ]


def _rank(entry: Json, wanted: list[str]) -> int:
    """Score an entry against a filter: 2 if that is one of its names, 1 if each word starts a word of them, or 0."""
    names = [entry["code"], entry["display"], *(each["value"] for each in entry["designation"])]
    spelled = [terms.words_of(name) for name in names]
    return (wanted in spelled) + all(any(w.startswith(word) for each in spelled for w in each) for word in wanted)


def expand(context: RequestContext, query: Query, id: str = "") -> Json:
    """Return a page of a value set's entries that fit the query's filter, best first."""
    for key, _ in query:
        if key not in _PARAMETERS or (id and key == "url"):
            raise FhirError(400, "not-supported", not_supported("parameter", key, _PARAMETERS[bool(id) :]))
    url = id or single_value(query, "url")
    if not url:
        raise FhirError(400, "required", f"Give `url`, as one of {', '.join(NAMES)}.")
    if (name := url.removeprefix(f"{terms.HOME}/ValueSet/")) not in NAMES:
        raise FhirError(404, "not-found", not_supported("value set", url, NAMES))
    wanted, offset = terms.words_of(single_value(query, "filter")), whole_number(query, "offset", 0)
    count = min(whole_number(query, "count", whole_number(query, "_count", DEFAULT_PAGE)), MAX_PAGE_SIZE)
    ranked = [(rank, entry) for entry in _entries(context, name) if (rank := _rank(entry, wanted))]
    found = [entry for _, entry in sorted(ranked, key=lambda pair: -pair[0])]
    expansion = {"timestamp": instant(context.world.now), "total": len(found), "offset": offset}
    return {
        "resourceType": "ValueSet",
        "id": name,
        "url": f"{terms.HOME}/ValueSet/{name}",
        "status": "active",
        "expansion": drop_empty(expansion | {"contains": found[offset : offset + count]}),
    }
