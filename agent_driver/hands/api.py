"""A playbook's FHIR calls, made with no network."""

import json
from typing import Any

from werkzeug.test import Client

from portalsim.portals.kit.app import Mount
from portalsim.portals.site import Site
from portalsim.tasks.playbooks.moves import Calls, Fhir

from . import Stuck


class Api:
    def __init__(self, site: Site, mount: Mount) -> None:
        self._client, self.root = Client(site), f"/w/{mount.token}/fhir/"

    def play(self, calls: Calls) -> None:
        try:
            call = next(calls)
            while True:
                call = calls.send(self.do(call))
        except StopIteration:
            return

    def do(self, call: Fhir) -> Any:
        body = None if call.body is None else json.dumps(call.body)
        path = self.root + call.path
        response = self._client.open(path, method=call.method, data=body, content_type="application/fhir+json")
        if response.status_code >= 400:
            raise Stuck(f"{call.method} {call.path} gave {response.status_code}: {response.text[:400]}")
        return json.loads(response.text)
