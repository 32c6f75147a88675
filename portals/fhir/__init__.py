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
from .outcome import Fault, Json, quoted, unsupported
from .resources import KINDS, Found, Kind
from .search import Query, open_chart, search, single
from .terms import WARNING
from .views.base import Chart
from .views.paper import with_text

MAX_BYTES = 2**20
_MAX_QUERY = 16_000
_JSON = ("application/fhir+json", "application/json", "application/json+fhir")
_FORM = "application/x-www-form-urlencoded"


def _reply(resource: Json, status: int = 200, pretty: bool = False) -> Response:
    text = json.dumps(resource, indent=2) if pretty else json.dumps(resource, separators=(",", ":"))
    return Response(text, status, content_type="application/fhir+json; charset=utf-8")


def refusal(fault: Fault) -> Response:
    response = _reply(fault.outcome, fault.status)
    if fault.status == 405:
        response.headers["Allow"] = fault.allow
    return response


def _pairs(raw: bytes) -> Query:
    if len(raw) > _MAX_QUERY:
        raise Fault(414, "too-long", f"A query can have up to {_MAX_QUERY:,} characters.")
    return parse_qsl(raw.decode(errors="replace"), keep_blank_values=True)


class _Call:
    def __init__(self, request: Request) -> None:
        self.request, self.method = request, "GET" if request.method == "HEAD" else request.method
        self.chart = Chart(request.environ[MOUNT_KEY].world, request.host_url.rstrip("/") + request.script_root)
        if not self.chart.clinic.fhir:
            raise Fault(403, "forbidden", "This task does not grant the FHIR API.")
        self.path = request.path.strip("/").split("/")
        query = _pairs(request.query_string)
        if self.method == "POST" and self.path[-1] == "_search" and (body := request.get_data()):
            self.require_type(_FORM)
            query += _pairs(body)
        self.format = single(query, "_format").partition(";")[0].replace(" ", "+")
        self.pretty = single(query, "_pretty", "false", ("true", "false")) == "true"
        self.query = [pair for pair in query if pair[0] not in ("_format", "_pretty")]

    def require_type(self, *types: str) -> None:
        if self.request.mimetype not in ("", *types):
            raise Fault(415, "not-supported", f"Send this as {types[0]}, and not {quoted(self.request.mimetype)}.")

    def allow(self, *methods: str, advice: str = "") -> None:
        if self.method not in methods:
            takes = f" It takes {' and '.join(methods)}." if methods else ""
            why = f"{quoted(self.method)} is not supported at this address.{takes} {advice}".strip()
            raise Fault(405, "not-supported", why, ", ".join(methods))

    def no_query(self) -> None:
        known = ("_format", "_pretty", *["_summary"] * (self.method == "GET"))
        for key, _ in self.query:
            if key not in known:
                raise Fault(400, "not-supported", unsupported("parameter", key, known))

    def summarized(self, resource: Json) -> Json:
        return (
            summaries.of(resource) if single(self.query, "_summary", "false", summaries.KINDS) == "true" else resource
        )

    def best(self, *types: str) -> str | None:
        """Which of these the caller would rather have. Parameters, such as fhirVersion, are passed over."""
        accepted = self.request.accept_mimetypes
        bare = type(accepted)([(value.partition(";")[0], quality) for value, quality in accepted])
        return bare.best_match(types) if accepted else types[0]

    def answer(self) -> Response:
        raw = self.path[0] == "Binary" and not self.format and self.best("application/pdf", *_JSON) == "application/pdf"
        if not (raw or (self.format in ("json", *_JSON) if self.format else self.best(*_JSON))):
            raise Fault(406, "not-supported", "This server speaks only JSON. Accept application/fhir+json.")
        resource = self.route()
        if raw and "data" in resource:
            return Response(b64decode(resource["data"]), content_type=resource["contentType"])
        created = self.method == "POST" and len(self.path) == 1
        response = _reply(resource, 201 if created else 200, self.pretty)
        if created:
            response.headers["Location"] = f"{self.chart.base}/{resource['resourceType']}/{resource['id']}"
        return response

    def route(self) -> Json:
        match self.path:
            case [""]:
                self.allow(advice="Start at `metadata`. Batches, and searches of all types at once, are not offered.")
            case ["metadata"]:
                self.allow("GET")
                self.no_query()
                return self.summarized(capability.statement(self.chart))
            case ["ValueSet", *id, "$expand"] if len(id) < 2:
                self.allow("GET")
                return value_sets.expand(self.chart, self.query, *id)
            case ["ValueSet", *_]:
                names = ", ".join(value_sets.NAMES)
                raise Fault(404, "not-supported", f"Use ValueSet/$expand?url=NAME&filter=WORDS, with one of {names}.")
            case [name, *_] if name not in KINDS:
                raise Fault(404, "not-supported", unsupported("resource type", name, KINDS))
            case [name] | [name, "_search"]:
                return self.of_type(KINDS[name])
            case [name, id] if not id.startswith(("$", "_")):
                return self.of_instance(KINDS[name], id)
        raise Fault(404, "not-supported", "History, compartments and other operations are not offered. Use a search.")

    def of_type(self, kind: Kind) -> Json:
        if not kind.parameters:
            self.allow(advice="Read it at the address that its DocumentReference gives.")
        self.allow("GET", *["POST"] * (len(self.path) == 2 or kind.name in writes.CREATES))
        if self.method == "GET" or len(self.path) == 2:
            return search(self.chart, kind, self.query)
        self.no_query()
        id, warnings = writes.create(self.chart, kind.name, self.body())
        # The reply must be the resource, so what would be an OperationOutcome's warnings go in its `meta`.
        meta = {"extension": [{"url": WARNING, "valueString": each} for each in warnings]}
        return {"resourceType": kind.name, "id": id} | ({"meta": meta} if warnings else {}) | self.shown(kind, id)

    def of_instance(self, kind: Kind, id: str) -> Json:
        self.allow("GET", *["PUT"] * (kind.name in writes.UPDATES))
        self.no_query()
        if self.method == "PUT":
            found = self.find(kind, id)
            writes.update(self.chart, found._replace(resource=with_text(self.chart, found.resource)), self.body())
        return self.summarized(self.shown(kind, id))

    def body(self) -> bytes:
        self.require_type(*_JSON)
        for header in ("If-None-Exist", "If-Match"):
            if header in self.request.headers:
                raise Fault(400, "not-supported", f"Conditional writes are not offered. Leave out {header}.")
        return self.request.get_data()

    def find(self, kind: Kind, id: str) -> Found:
        if found := kind.find(self.chart, id):
            return found
        raise Fault(404, "not-found", f"There is no {kind.name} with the id {quoted(id)}.")

    def shown(self, kind: Kind, id: str) -> Json:
        found = self.find(kind, id)
        open_chart(self.chart, found.patient_id)
        return with_text(self.chart, found.resource)


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    request = Request(environ)
    request.max_content_length = MAX_BYTES
    try:
        response = _Call(request).answer()
    except Fault as fault:
        response = refusal(fault)
    except RequestEntityTooLarge:
        response = refusal(Fault(413, "too-long", f"A body can have up to {MAX_BYTES // 2**20} MB."))
    except HTTPException as error:
        response = refusal(Fault(error.code or 400, "invalid", error.description or error.name))
    except Exception:
        logging.getLogger(__name__).exception("The FHIR API failed")
        response = refusal(Fault(500, "exception", "The server failed. This is a fault in portalsim."))
    response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
    return response(environ, start_response)
