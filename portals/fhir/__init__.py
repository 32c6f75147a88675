"""The EHR's FHIR R4 API. It reads the same rows as the screens, and writes through the same commands."""

import json
import logging
from base64 import b64decode
from collections.abc import Iterable
from urllib.parse import parse_qsl
from wsgiref.types import StartResponse, WSGIEnvironment

from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.wrappers import Request, Response

from ..kit.app import MOUNT_KEY
from . import capability, summaries, value_sets, writes
from .outcome import FhirError, Json, not_supported, quoted
from .resources import RESOURCE_TYPES, LoadedResource, ResourceType
from .search import Query, open_chart, search, single_value
from .terms import WARNING
from .views.base import RequestContext
from .views.documents import with_text

MAX_BYTES = 2**20
_MAX_QUERY = 16_000
_JSON = ("application/fhir+json", "application/json", "application/json+fhir")
_FORM = "application/x-www-form-urlencoded"


def _json_response(resource: Json, status: int = 200, pretty: bool = False) -> Response:
    text = json.dumps(resource, indent=2) if pretty else json.dumps(resource, separators=(",", ":"))
    return Response(text, status, content_type="application/fhir+json; charset=utf-8")


def error_response(error: FhirError) -> Response:
    """Return an error as an HTTP response whose body is an OperationOutcome."""
    response = _json_response(error.outcome, error.status)
    if error.status == 405:
        response.headers["Allow"] = error.allow
    return response


def _parse_query(raw: bytes) -> Query:
    if len(raw) > _MAX_QUERY:
        raise FhirError(414, "too-long", f"A query can have up to {_MAX_QUERY:,} characters.")
    return parse_qsl(raw.decode(errors="replace"), keep_blank_values=True)


class _Call:
    """One HTTP request to the API. Its methods raise FhirError to refuse it."""

    def __init__(self, request: Request) -> None:
        self.request, self.method = request, "GET" if request.method == "HEAD" else request.method
        self.context = RequestContext(
            request.environ[MOUNT_KEY].world, request.host_url.rstrip("/") + request.script_root
        )
        if not self.context.clinic.fhir:
            raise FhirError(403, "forbidden", "This task does not grant the FHIR API.")
        self.path = request.path.strip("/").split("/")
        query = _parse_query(request.query_string)
        if self.method == "POST" and self.path[-1] == "_search" and (body := request.get_data()):
            self.require_media_type(_FORM)
            query += _parse_query(body)
        self.format = single_value(query, "_format").partition(";")[0].replace(" ", "+")
        self.pretty = single_value(query, "_pretty", "false", ("true", "false")) == "true"
        self.query = [pair for pair in query if pair[0] not in ("_format", "_pretty")]

    def require_media_type(self, *types: str) -> None:
        if self.request.mimetype not in ("", *types):
            raise FhirError(415, "not-supported", f"Send this as {types[0]}, and not {quoted(self.request.mimetype)}.")

    def require_method(self, *methods: str, advice: str = "") -> None:
        if self.method not in methods:
            takes = f" It takes {' and '.join(methods)}." if methods else ""
            why = f"{quoted(self.method)} is not supported at this address.{takes} {advice}".strip()
            raise FhirError(405, "not-supported", why, ", ".join(methods))

    def refuse_query(self) -> None:
        """Raise if the query has a parameter that only a search takes."""
        known = ("_format", "_pretty", *["_summary"] * (self.method == "GET"))
        for key, _ in self.query:
            if key not in known:
                raise FhirError(400, "not-supported", not_supported("parameter", key, known))

    def summarized(self, resource: Json) -> Json:
        """Return a resource's summary if the query asks for that, or else the whole resource."""
        return (
            summaries.summarize(resource)
            if single_value(self.query, "_summary", "false", summaries.MODES) == "true"
            else resource
        )

    def preferred_type(self, *types: str) -> str | None:
        """Return the one of `types` that the caller prefers, ignoring parameters such as fhirVersion."""
        accepted = self.request.accept_mimetypes
        bare = type(accepted)([(value.partition(";")[0], quality) for value, quality in accepted])
        return bare.best_match(types) if accepted else types[0]

    def respond(self) -> Response:
        """Handle the request, and encode the resource as JSON, or a Binary as its PDF."""
        raw = (
            self.path[0] == "Binary"
            and not self.format
            and self.preferred_type("application/pdf", *_JSON) == "application/pdf"
        )
        if not (raw or (self.format in ("json", *_JSON) if self.format else self.preferred_type(*_JSON))):
            raise FhirError(406, "not-supported", "This server speaks only JSON. Accept application/fhir+json.")
        resource = self.route()
        if raw and "data" in resource:
            return Response(b64decode(resource["data"]), content_type=resource["contentType"])
        created = self.method == "POST" and len(self.path) == 1
        response = _json_response(resource, 201 if created else 200, self.pretty)
        if created:
            response.headers["Location"] = f"{self.context.base}/{resource['resourceType']}/{resource['id']}"
        return response

    def route(self) -> Json:
        """Carry out what the path and method ask for, and return the resource to send back."""
        match self.path:
            case [""]:
                self.require_method(
                    advice="Start at `metadata`. Batches, and searches of all types at once, are not offered."
                )
            case ["metadata"]:
                self.require_method("GET")
                self.refuse_query()
                return self.summarized(capability.statement(self.context))
            case ["ValueSet", *id, "$expand"] if len(id) < 2:
                self.require_method("GET")
                return value_sets.expand(self.context, self.query, *id)
            case ["ValueSet", *_]:
                names = ", ".join(value_sets.NAMES)
                raise FhirError(
                    404, "not-supported", f"Use ValueSet/$expand?url=NAME&filter=WORDS, with one of {names}."
                )
            case [name, *_] if name not in RESOURCE_TYPES:
                raise FhirError(404, "not-supported", not_supported("resource type", name, RESOURCE_TYPES))
            case [name] | [name, "_search"]:
                return self.handle_type(RESOURCE_TYPES[name])
            case [name, id] if not id.startswith(("$", "_")):
                return self.handle_instance(RESOURCE_TYPES[name], id)
        raise FhirError(
            404, "not-supported", "History, compartments and other operations are not offered. Use a search."
        )

    def handle_type(self, resource_type: ResourceType) -> Json:
        """Search a type of resource, or create one."""
        if not resource_type.parameters:
            self.require_method(advice="Read it at the address that its DocumentReference gives.")
        self.require_method("GET", *["POST"] * (len(self.path) == 2 or resource_type.name in writes.CREATES))
        if self.method == "GET" or len(self.path) == 2:
            return search(self.context, resource_type, self.query)
        self.refuse_query()
        id, warnings = writes.create(self.context, resource_type.name, self.body())
        # The reply must be the resource, so what would be an OperationOutcome's warnings go in its `meta`.
        meta = {"extension": [{"url": WARNING, "valueString": each} for each in warnings]}
        return (
            {"resourceType": resource_type.name, "id": id}
            | ({"meta": meta} if warnings else {})
            | self.read_resource(resource_type, id)
        )

    def handle_instance(self, resource_type: ResourceType, id: str) -> Json:
        """Read one resource, or update it."""
        self.require_method("GET", *["PUT"] * (resource_type.name in writes.UPDATES))
        self.refuse_query()
        if self.method == "PUT":
            found = self.find(resource_type, id)
            writes.update(self.context, found._replace(resource=with_text(self.context, found.resource)), self.body())
        return self.summarized(self.read_resource(resource_type, id))

    def body(self) -> bytes:
        """Return the body of a create or an update, which must be JSON and not conditional."""
        self.require_media_type(*_JSON)
        for header in ("If-None-Exist", "If-Match"):
            if header in self.request.headers:
                raise FhirError(400, "not-supported", f"Conditional writes are not offered. Leave out {header}.")
        return self.request.get_data()

    def find(self, resource_type: ResourceType, id: str) -> LoadedResource:
        if found := resource_type.find(self.context, id):
            return found
        raise FhirError(404, "not-found", f"There is no {resource_type.name} with the id {quoted(id)}.")

    def read_resource(self, resource_type: ResourceType, id: str) -> Json:
        """Return a resource with its text, and record that its patient's chart was opened."""
        found = self.find(resource_type, id)
        open_chart(self.context, found.patient_id)
        return with_text(self.context, found.resource)


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    """Serve one request, as a WSGI application. Every failure is answered with an OperationOutcome."""
    request = Request(environ)
    request.max_content_length = MAX_BYTES
    try:
        response = _Call(request).respond()
    except FhirError as error:
        response = error_response(error)
    except RequestEntityTooLarge:
        response = error_response(FhirError(413, "too-long", f"A body can have up to {MAX_BYTES // 2**20} MB."))
    except HTTPException as error:
        response = error_response(FhirError(error.code or 400, "invalid", error.description or error.name))
    except Exception:
        logging.getLogger(__name__).exception("The FHIR API failed")
        response = error_response(FhirError(500, "exception", "The server failed. This is a fault in portalsim."))
    response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
    return response(environ, start_response)
