"""The CapabilityStatement, from the tables that drive the server."""

from . import value_sets
from .outcome import Json, tidy
from .resources import KINDS, Kind
from .search import CONTROLS, LARGEST_PAGE, PAGE
from .times import instant
from .views.base import Chart
from .writes import CREATES, UPDATES


def _resource(kind: Kind) -> Json:
    interactions: list[Json] = [{"code": "read"}, {"code": "search-type"} if kind.parameters else {}]
    if kind.name in CREATES:
        interactions.append({"code": "create", "documentation": CREATES[kind.name].needs})
    if kind.name in UPDATES:
        interactions.append({"code": "update", "documentation": UPDATES[kind.name].does})
    return {
        "type": kind.name,
        "interaction": interactions,
        "searchParam": [
            {"name": name, "type": each.type, "documentation": each.about} for name, each in kind.parameters.items()
        ],
    }


def statement(chart: Chart) -> Json:
    expand = {
        "name": "expand",
        "definition": "http://hl7.org/fhir/OperationDefinition/ValueSet-expand",
        "documentation": f"GET ValueSet/$expand?url=NAME&filter=WORDS. NAME is one of {', '.join(value_sets.NAMES)}.",
    }
    about = (
        f"Searches take {', '.join(CONTROLS)}. A page holds {PAGE} by default and {LARGEST_PAGE} at most, in order of "
        "id unless it is sorted. A time with no offset is in America/New_York. `date` above is the time now. "
        "The reply to a create has any warnings in meta.extension."
    )
    found: Json = tidy(
        {
            "resourceType": "CapabilityStatement",
            "status": "active",
            "date": instant(chart.world.now),
            "kind": "instance",
            "implementation": {
                "description": f"The EHR of {chart.clinic.name}. All of it is synthetic.",
                "url": chart.base,
            },
            "fhirVersion": "4.0.1",
            "format": ["json", "application/fhir+json"],
            "rest": [
                {
                    "mode": "server",
                    "documentation": about,
                    "resource": [*map(_resource, KINDS.values()), {"type": "ValueSet", "operation": [expand]}],
                }
            ],
        }
    )
    return found
