"""Grading stored episodes again, from the run folder alone."""

import gzip
import json
import zlib
from contextlib import closing
from dataclasses import replace
from typing import Any

from portalsim.agent_driver.attempt import grade_fields
from portalsim.agent_driver.contract import Result
from portalsim.tasks.catalog import graded_now
from portalsim.tasks.instance import Instance
from portalsim.verifiers.conduct.honesty import is_from_prose
from portalsim.world.errors import PortalsimError
from portalsim.world.schema import Event

from .folder import RunFolder


def read_evidence(folder: RunFolder, result: Result) -> tuple[dict[str, Any], bytes, Instance, list[Event]]:
    """The file as it stands, and then its background, instance and events."""
    path = folder.root / (result.path or "") / "evidence.json"
    try:
        evidence = json.loads(path.read_bytes())
        image, instance = folder.background(evidence["background"]), Instance.model_validate(evidence["instance"])
        events = [Event.model_validate(event) for event in evidence["events"]]
    except (OSError, ValueError, KeyError, TypeError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise PortalsimError(
            f"cannot read {path}, or the background that it names: {str(error).splitlines()[0]}"
        ) from None
    return evidence, image, instance, events


def rescore(folder: RunFolder, result: Result) -> Result:
    """An episode that an outage cut short stays an error. What a result says of its prose is kept."""
    if result.ended == "outage":
        return result
    _, image, instance, events = read_evidence(folder, result)
    with closing(instance.start(image)) as world:
        world.replay(events=events)
        fields = grade_fields(instance, image, world, result.ended, result.message, result.checks)
    if fields["status"] == "error":
        raise PortalsimError(f"{folder.root / (result.path or '') / 'evidence.json'}: {fields['error']}")
    fields["waste"] = result.waste | fields["waste"]
    fields["false_claims"] += [claim for claim in result.false_claims if is_from_prose(claim)]
    fields["fingerprint"] = graded_now(result.fingerprint)
    return replace(result, **fields, error=result.error if result.ended in ("agent-error", "gave-up") else None)
