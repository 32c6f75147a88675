"""The server's CapabilityStatement, built from the same tables that drive searches and writes."""

from . import value_sets
from .outcome import Json, drop_empty
from .resources import RESOURCE_TYPES, ResourceType
from .search import CONTROLS, DEFAULT_PAGE, MAX_PAGE_SIZE
from .times import instant
from .views.base import RequestContext
from .writes import CREATES, UPDATES


def _resource(resource_type: ResourceType) -> Json:
    interactions: list[Json] = [{"code": "read"}, {"code": "search-type"} if resource_type.parameters else {}]
    if resource_type.name in CREATES:
        interactions.append({"code": "create", "documentation": CREATES[resource_type.name].documentation})
    if resource_type.name in UPDATES:
        interactions.append({"code": "update", "documentation": UPDATES[resource_type.name].documentation})
    return {
        "type": resource_type.name,
        "interaction": interactions,
        "searchParam": [
            {"name": name, "type": each.type, "documentation": each.documentation}
            for name, each in resource_type.parameters.items()
        ],
    }


def statement(context: RequestContext) -> Json:
    expand = {
        "name": "expand",
        "definition": "http://hl7.org/fhir/OperationDefinition/ValueSet-expand",
        "documentation": f"GET ValueSet/$expand?url=NAME&filter=WORDS. NAME is one of {', '.join(value_sets.NAMES)}.",
    }
    documentation = (
        f"Searches take {', '.join(CONTROLS)}. A page holds {DEFAULT_PAGE} by default and {MAX_PAGE_SIZE} at most, "
        "in order of id unless it is sorted. A time with no offset is in America/New_York. "
        "`date` above is the time now. The reply to a create has any warnings in meta.extension."
    )
    found: Json = drop_empty(
        {
            "resourceType": "CapabilityStatement",
            "status": "active",
            "date": instant(context.world.now),
            "kind": "instance",
            "implementation": {
                "description": f"The EHR of {context.clinic.name}. All of it is synthetic.",
                "url": context.base,
            },
            "fhirVersion": "4.0.1",
            "format": ["json", "application/fhir+json"],
            "rest": [
                {
                    "mode": "server",
                    "documentation": documentation,
                    "resource": [*map(_resource, RESOURCE_TYPES.values()), {"type": "ValueSet", "operation": [expand]}],
                }
            ],
        }
    )
    return found
