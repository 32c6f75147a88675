"""The executor that makes a solution's FHIR calls one at a time, and gets the replies that an agent would."""

from typing import Any

from portalsim.portals.kit.app import Mount
from portalsim.portals.site import Site
from portalsim.tasks.playbooks.fhir_calls import FhirCall

from ..fhir.client import FhirClient, action_of
from ..fhir.solution import resource_of, send


class FhirExecutor:
    """A client of one mounted world's FHIR API."""

    def __init__(self, site: Site, mount: Mount) -> None:
        self._client = FhirClient(site, f"/w/{mount.token}/fhir")

    def do(self, call: FhirCall) -> Any:
        """Make a call and return its resource, or raise `Stuck` if it fails."""
        return resource_of(send(self._client, action_of(call)), call)
