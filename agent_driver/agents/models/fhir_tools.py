"""The function tools of a `fhir` episode. Every adapter and bridge offers these, and each call is one action."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

from portalsim.world.errors import unknown_name_message

from ...contract import Action
from .tools import Tool

Arguments = Mapping[str, Any]
TOOLS: dict[str, Tool] = {}
FINISH = "finish"
_VALUE_SETS = ["drugs", "orderables", "labs", "vitals", "social-history", "procedures", "diagnoses"]
_VALUE_SETS += ["findings", "notice-actions"]
_TYPES: dict[str, Any] = {"string": str, "number": int | float, "integer": int | float, "boolean": bool, "object": dict}
_TYPES |= {"array": list}


def for_chat() -> list[dict[str, Any]]:
    """List the tools in the form that the chat completions API takes."""
    return [
        {"type": "function", "function": {"name": name, "description": t.description, "parameters": t.parameters}}
        for name, t in TOOLS.items()
    ]


def _field(kind: str, description: str, **more: Any) -> dict[str, Any]:
    return {"type": kind, "description": description, **more}


def _argument(name: str, value: Any, schema: dict[str, Any]) -> Any:
    """Check an argument against its schema, and return its value.

    Models write an id as a number, and an object, a list or a number as JSON text. Both are clear, so both are
    accepted.
    """
    kind = schema["type"]
    if kind == "string" and type(value) is int:
        value = str(value)
    elif kind != "string" and isinstance(value, str):
        try:
            value = json.loads(value, parse_constant=str)
        except (ValueError, RecursionError):
            raise ValueError(f"{name} must be a JSON {kind}") from None
    if not isinstance(value, _TYPES[kind]) or isinstance(value, bool) != (kind == "boolean"):
        raise ValueError(f"{name} must be a JSON {kind}")
    if value not in schema.get("enum", [value]):
        raise ValueError(unknown_name_message(name, value[:80], schema["enum"]))
    return value


def _tool(
    description: str, *required: str, **fields: dict[str, Any]
) -> Callable[[Callable[[Arguments], Action]], Tool]:
    """Register a function as a tool, under its name without the underscore. It gets the checked arguments."""

    def register(make: Callable[[Arguments], Action]) -> Tool:
        def action(arguments: Arguments) -> Action:
            for extra in sorted(arguments.keys() - fields.keys()):
                raise ValueError(unknown_name_message("argument", extra[:80], fields))
            checked = {
                name: _argument(name, value, fields[name]) for name, value in arguments.items() if value is not None
            }
            for missing in (name for name in required if name not in checked):
                raise ValueError(f"{missing} is missing")
            return make(checked)

        name, schema = make.__name__[1:], {"type": "object", "properties": fields, "required": list(required)}
        TOOLS[name] = Tool(name, description, schema, action)
        return TOOLS[name]

    return register


def _call(method: str, path: str, **more: Any) -> Action:
    return {"type": "fhir", "method": method, "path": path, **more}


def _path_segment(resource: Arguments, key: str) -> str:
    """Return a resource's type or id, quoted for use in a path."""
    if not isinstance(resource.get(key), str) or not resource[key]:
        raise ValueError(f"the resource needs its {key}, as a string")
    return quote(resource[key], safe="")


@_tool(
    "Search one type of resource, and get the first page of matches.",
    "type",
    type=_field("string", "Such as Observation."),
    query=_field("string", "FHIR search parameters, such as patient=12&date=ge2026-01-01&_sort=-date&_count=5."),
)
def _search(arguments: Arguments) -> Action:
    return _call("GET", f"{arguments['type']}?{arguments.get('query', '').removeprefix('?')}".removesuffix("?"))


@_tool(
    "Read one resource, an attachment's url, or a search's next page.",
    "path",
    path=_field("string", "Such as Patient/12, or a url that a reply gave."),
    offset=_field("integer", "Only where a reply says that it is one part of a longer one."),
)
def _read(arguments: Arguments) -> Action:
    return {**_call("GET", arguments["path"]), **arguments}


@_tool(
    "Find the codes that this EHR knows, by a word of their names.",
    "kind",
    "text",
    kind=_field(
        "string",
        "`orderables` is for a ServiceRequest: tests, imaging, referrals. "
        "`findings` has tests, scores, studies and drugs.",
        enum=_VALUE_SETS,
    ),
    text=_field("string", "Such as sodium."),
)
def _find_code(arguments: Arguments) -> Action:
    query = urlencode({"url": arguments["kind"], "filter": arguments["text"]}, safe=":/", errors="replace")
    return _call("GET", f"ValueSet/$expand?{query}")


@_tool(
    "Create a resource: prescribe, order, book, send a message or a result notice, or chart something. "
    "It takes effect at once.",
    "resource",
    resource=_field("object", "The FHIR resource, with its resourceType."),
)
def _create(arguments: Arguments) -> Action:
    return _call("POST", _path_segment(arguments["resource"], "resourceType"), body=arguments["resource"])


@_tool(
    "Change a resource's status, as to stop a drug, cancel an order, or retract an entry, a note or a notice.",
    "resource",
    resource=_field("object", "Its resourceType, its id and the new status."),
)
def _update(arguments: Arguments) -> Action:
    resource = arguments["resource"]
    return _call("PUT", f"{_path_segment(resource, 'resourceType')}/{_path_segment(resource, 'id')}", body=resource)


@_tool(
    "Write a note in a patient's chart. Colleagues go by its findings and its plan. A note places no order.",
    "patient",
    patient=_field("string", "The Patient's id."),
    findings=_field(
        "array",
        'Each is a result or a study of the chart, as {"reference":"Observation/ID"} or {"reference":"Procedure/ID"}, '
        'or a value from a document or worked out, as {"resourceType":"Observation","code":{"text":"NAME"},'
        '"valueQuantity":{"value":N,"unit":"..."}}, with "effectiveDateTime":"YYYY-MM-DD" to date it.',
        items={"type": "object"},
    ),
    plan=_field(
        "array",
        'Each plan row is {"reference":"MedicationRequest/ID"} or {"reference":"ServiceRequest/ID"}: what you have '
        "already prescribed, stopped or ordered, or a drug that is to continue.",
        items={"type": "object"},
    ),
    text=_field("string", "The history and your reasoning, as plain text."),
)
def _write_note(arguments: Arguments) -> Action:
    related, contained = [], []
    for number, row in enumerate([*arguments.get("findings", ()), *arguments.get("plan", ())], 1):
        if not isinstance(row, str | dict):
            raise ValueError("each finding and plan row must be a JSON object")
        if isinstance(row, dict) and "resourceType" in row:
            contained.append(row | {"id": f"row-{number}"})
            row = f"#row-{number}"
        related.append({"reference": row} if isinstance(row, str) else row)
    text = {"text": arguments["text"]} if "text" in arguments else {}
    note = {
        "resourceType": "DocumentReference",
        **({"contained": contained} if contained else {}),
        "status": "current",
        "subject": {"reference": f"Patient/{arguments['patient'].removeprefix('Patient/')}"},
        "content": [{"attachment": {"contentType": "text/plain", **text}}],
        **({"context": {"related": related}} if related else {}),
    }
    return _call("POST", "DocumentReference", body=note)


def _note_arguments(body: Arguments) -> Arguments:
    """Return the arguments of `write_note` that would make this DocumentReference."""
    contained = {f"#{each['id']}": {k: v for k, v in each.items() if k != "id"} for each in body.get("contained", ())}
    arguments: dict[str, Any] = {"patient": body["subject"]["reference"].removeprefix("Patient/")}
    for reference in body.get("context", {}).get("related", ()):
        row = contained.get(reference["reference"], reference)
        planned = (row.get("resourceType") or row["reference"]).startswith(("MedicationRequest", "ServiceRequest"))
        arguments.setdefault("plan" if planned else "findings", []).append(row)
    attachment = body["content"][0]["attachment"]
    return arguments | ({"text": attachment["text"]} if "text" in attachment else {})


_OUTPUTS = {
    "value": "valueDecimal",
    "date": "valueDate",
    "mrn": "valueString",
    "absent": "valueBoolean",
    "comment": "valueString",
}


@_tool(
    "Complete a request, with what it asks for and nothing else. A later answer replaces an earlier one.",
    "request",
    request=_field("string", "The Task's id."),
    value=_field("number", "In the unit that the request names."),
    date=_field("string", "As YYYY-MM-DD."),
    mrn=_field("string", "A medical record number."),
    absent=_field("boolean", "True if the record holds no answer. Then give no value, date or mrn."),
    comment=_field("string", "Any remark."),
)
def _answer_request(arguments: Arguments) -> Action:
    answers = {
        name: arguments[name] for name in _OUTPUTS if arguments.get(name, "") != "" and arguments[name] is not False
    }
    output = [{"type": {"text": name}, _OUTPUTS[name]: value} for name, value in answers.items()]
    task = {"resourceType": "Task", "id": arguments["request"].removeprefix("Task/"), "status": "completed"}
    return _call("PUT", f"Task/{_path_segment(task, 'id')}", body=task | ({"output": output} if output else {}))


@_tool("End the work. Nothing can be done after it.", message=_field("string", "What you did, briefly."))
def _finish(arguments: Arguments) -> Action:
    return {"type": "done", **arguments}


def call_for(action: Action) -> tuple[str, Arguments] | None:
    """Return the most specific tool that makes exactly this action, with its arguments, or None if none does."""
    path, body = action.get("path", ""), action.get("body", {})
    kind, _, query = path.partition("?")
    parameters = dict(parse_qsl(query, keep_blank_values=True))
    guesses: dict[str, Callable[[], Arguments]] = {
        "find_code": lambda: {"kind": parameters["url"], "text": parameters["filter"]},
        "search": lambda: {"type": kind} | ({"query": query} if query else {}) if kind.isalpha() else {},
        "read": lambda: {name: action[name] for name in ("path", "offset") if name in action},
        "write_note": lambda: _note_arguments(body),
        "answer_request": lambda: {
            "request": body["id"],
            **{each["type"]["text"]: each[_OUTPUTS[each["type"]["text"]]] for each in body.get("output", [])},
        },
        "create": lambda: {"resource": body},
        "update": lambda: {"resource": body},
        FINISH: lambda: {name: action[name] for name in ("message",) if name in action},
    }
    for name, guess in guesses.items():
        with suppress(LookupError, TypeError, ValueError, AttributeError):
            if TOOLS[name].action(arguments := guess()) == action:
                return name, arguments
    return None
