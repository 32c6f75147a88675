"""Sending a `fhir` action to the API, and turning the response into text that a model can read. No network is used."""

import json
import re
from base64 import b64decode, b64encode
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode

from werkzeug.test import Client

from portalsim.portals.site import Site
from portalsim.tasks.playbooks.fhir_calls import FhirCall
from portalsim.world.errors import PortalsimError

from ..actions import BadAction, Fhir
from ..contract import Action

_ORIGIN = "http://ehr.example"
BASE = f"{_ORIGIN}/fhir"
"""The base URL that an agent sees in place of the real one, whose token is secret and differs in each replay."""
MAX_REPLY = 24_000
"""The most characters of JSON in one reply."""
_MAX_BODY = 200_000
_SEGMENT = re.compile(r"(?!\.+$)[\w$.-]+", re.A)
Json = dict[str, Any]


@dataclass(frozen=True)
class Reply:
    """The API's answer to one call."""

    status: int
    text: str
    """The status line and the JSON, as the agent is given them."""
    resource: Any
    """The same JSON, parsed, and whole even if `text` is one part of it."""


class FhirClient:
    """An in-process client of one world's FHIR API, whose base path is `root`."""

    def __init__(self, site: Site, root: str | None) -> None:
        if root is None:
            raise PortalsimError("this task does not grant the FHIR API")
        self._client, self._root = Client(site, use_cookies=False), root

    def send(self, call: Fhir) -> Reply:
        """Make a call. Raise `BadAction` if it is malformed, and `PortalsimError` if the API itself fails."""
        (path, query), body = _split_path(call.path), _request_body(call)
        response = self._client.open(
            f"{self._root}/{path}",
            base_url=_ORIGIN,
            method=call.method,
            query_string=query,
            data=body,
            content_type=body and "application/fhir+json",
            headers={"Accept": "application/fhir+json"},
        )
        status = f"{response.status_code} {HTTPStatus(response.status_code).phrase}"
        if response.status_code >= 500:
            raise PortalsimError(f"{call.method} {path} gave {status}")
        resource = json.loads(response.text.replace(self._root, "/fhir"))
        shown = _shorten_page(_map_objects(resource, _decoded), path, query)
        return Reply(response.status_code, _reply_text(status, _compact_json(shown), call), shown)


def action_of(call: FhirCall) -> Action:
    """Write a solution's call as an agent would."""
    body = {} if call.body is None else {"body": _map_objects(call.body, _decoded)}
    return {"type": "fhir", "method": call.method, "path": call.path, **body}


def _split_path(written: str) -> tuple[str, str]:
    """Split an agent's path into the path under the base and the query."""
    path, _, query = written.strip().removeprefix(f"{BASE}/").partition("?")
    segments = unquote(path).removeprefix("/").removesuffix("/").split("/")
    if not all(map(_SEGMENT.fullmatch, segments)):
        raise BadAction(
            f"fhir: a path lies under the API's base, as Patient/12 and Observation?patient=12 do, "
            f"or is a link that the API gave, and {written!r:.120} is neither"
        )
    return "/".join(segments), quote(query.replace(f"{BASE}/", ""), safe="%&=+,:/|$", errors="replace")


def _request_body(call: Fhir) -> bytes | None:
    if call.offset and call.method != "GET":
        raise BadAction("fhir: only a GET takes an offset")
    if call.body is None:
        return None
    if call.method == "GET":
        raise BadAction('fhir: a GET has no body; to write, add "method": "POST" or "PUT"')
    try:
        body = json.dumps(_map_objects(call.body, _encoded), ensure_ascii=False, allow_nan=False).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise BadAction(f"fhir: the body is not JSON: {error!s:.200}") from None
    if len(body) > _MAX_BODY:
        raise BadAction(f"fhir: a body is at most {_MAX_BODY:,} bytes")
    return body


def _map_objects(value: Any, change: Callable[[Json], Json]) -> Any:
    """Copy a JSON value, passing each object in it through `change`."""
    if isinstance(value, dict):
        return change({key: _map_objects(each, change) for key, each in value.items()})
    return [_map_objects(each, change) for each in value] if isinstance(value, list) else value


def _encoded(part: Json) -> Json:
    """Turn an object that an agent wrote into real FHIR: a relative reference, and an attachment in base64."""
    if isinstance(part.get("reference"), str):
        part["reference"] = part["reference"].removeprefix(f"{BASE}/")
    attachment = part.get("attachment")
    if isinstance(attachment, dict) and isinstance(attachment.get("text"), str) and "data" not in attachment:
        attachment["data"] = b64encode(attachment.pop("text").encode()).decode()
        attachment.setdefault("contentType", "text/plain")
    return part


def _decoded(part: Json) -> Json:
    """Replace the base64 of an attachment or a Binary with its text, or with a note that it is not text."""
    if "contentType" in part and "data" in part:
        content = b64decode(part.pop("data"))
        if part["contentType"].startswith("text/"):
            part["text"] = content.decode(errors="replace")
        else:
            part["omitted"] = f"{len(content):,} bytes that are not text"
    return part


def _compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _shorten_page(resource: Json, path: str, query: str) -> Json:
    """Shorten a page of search results that is too long. Its `next` link goes on from where it now ends."""
    entries = resource.get("entry", [])
    if len(entries) < 2 or len(_compact_json(resource)) <= MAX_REPLY:
        return resource
    parameters = parse_qsl(query)
    others, first = [pair for pair in parameters if pair[0] != "_offset"], int(dict(parameters).get("_offset", 0))
    links = [link for link in resource["link"] if link["relation"] == "self"]

    def page(count: int) -> Json:
        next_url = f"{BASE}/{path}?{urlencode([*others, ('_offset', first + count)])}"
        return resource | {"link": [*links, {"relation": "next", "url": next_url}], "entry": entries[:count]}

    return page(
        max(1, bisect_right(range(1, len(entries)), MAX_REPLY, key=lambda count: len(_compact_json(page(count)))))
    )


def _reply_text(status: str, text: str, call: Fhir) -> str:
    """Write the reply for the agent. What is still too long, such as one long note, is given in parts."""
    if not call.offset and len(text) <= MAX_REPLY:
        return f"{status}\n{text}"
    end = min(call.offset + MAX_REPLY, len(text))
    advice = f"; repeat the call with offset {end} for more" if call.method == "GET" and end < len(text) else ""
    return f"{status} (characters {min(call.offset, end)} to {end} of {len(text)}{advice})\n{text[call.offset : end]}"
