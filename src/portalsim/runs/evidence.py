"""Reading a stored episode's `evidence.json`, from which its final world can be rebuilt."""

import json
from typing import Any, NamedTuple

from portalsim.agent_driver.contract import Result
from portalsim.tasks.instance import Instance
from portalsim.world.errors import PortalsimError
from portalsim.world.schema import Event

from .folder import RunFolder
from .lines import DAMAGE_ERRORS


class StoredEvidence(NamedTuple):
    """An episode's instance, the background that it was built on, and the events that followed."""

    instance: Instance
    background: bytes
    events: list[Event]
    screen: Any
    """The screen's width and height as stored, unchecked. None if portalsim's browser was not used."""


def read_evidence(folder: RunFolder, result: Result) -> StoredEvidence:
    """Read a result's evidence and the background that it names, or raise an error that names the file."""
    path = folder.root / (result.path or "") / "evidence.json"
    try:
        stored = json.loads(path.read_bytes())
        background, instance = folder.background(stored["background"]), Instance.model_validate(stored["instance"])
        events = [Event.model_validate(event) for event in stored["events"]]
    except DAMAGE_ERRORS as error:
        raise PortalsimError(
            f"cannot read {path}, or the background that it names: {str(error).splitlines()[0]}"
        ) from None
    return StoredEvidence(instance, background, events, stored.get("screen"))
