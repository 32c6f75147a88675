"""A playbook's FHIR calls, one at a time, with the replies that an agent would get."""

from typing import Any

from portalsim.portals.kit.app import Mount
from portalsim.portals.site import Site
from portalsim.tasks.playbooks.fhir_calls import FhirCall

from ..fhir.solution import resource_in, send
from ..fhir.wire import Wire, action_of


class FhirExecutor:
    def __init__(self, site: Site, mount: Mount) -> None:
        self._wire = Wire(site, f"/w/{mount.token}/fhir")

    def do(self, call: FhirCall) -> Any:
        return resource_in(send(self._wire, action_of(call)), call)
