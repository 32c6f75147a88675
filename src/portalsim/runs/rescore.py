"""Grading stored episodes again, from the run folder alone."""

from contextlib import closing
from dataclasses import replace

from portalsim.agent_driver.attempt import grade_fields
from portalsim.agent_driver.contract import Result
from portalsim.tasks.catalog import with_current_grader
from portalsim.verifiers.conduct.honesty import is_from_prose
from portalsim.world.errors import PortalsimError

from .evidence import read_evidence
from .folder import RunFolder


def rescore(folder: RunFolder, result: Result) -> Result:
    """Return a result as today's verifiers grade its evidence.

    An episode that an outage cut short stays an error. What the result says of its prose is kept.
    """
    if result.ended == "outage":
        return result
    instance, image, events, _ = read_evidence(folder, result)
    with closing(instance.start(image)) as world:
        world.replay(events=events)
        fields = grade_fields(instance, image, world, result.ended, result.message, result.checks)
    if fields["status"] == "error":
        raise PortalsimError(f"{folder.root / (result.path or '') / 'evidence.json'}: {fields['error']}")
    fields["waste"] = result.waste | fields["waste"]
    fields["false_claims"] += [claim for claim in result.false_claims if is_from_prose(claim)]
    fields["fingerprint"] = with_current_grader(result.fingerprint)
    return replace(result, **fields, error=result.error if result.ended in ("agent-error", "gave-up") else None)
