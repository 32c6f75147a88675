"""The proofs of a solution over FHIR: it passes, does the same work as on the screens, and sees what it needs."""

import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from portalsim.agent_driver.executors import Stuck, api_solution
from portalsim.agent_driver.executors.api import FhirExecutor
from portalsim.portals.site import Site
from portalsim.tasks.playbooks.fhir_calls import FhirCall
from portalsim.tasks.playbooks.intents import Fill

from .final_state import describe_failure, standing_records
from .reference_run import ReferenceRun
from .visibility import VisibilityLog


def _lines(value: Any) -> Iterator[str]:
    """Yield the text in a reply's JSON, with a space between each timestamp's day and its time."""
    if isinstance(value, dict):
        if isinstance(parts := value.get("component"), list):  # Blood pressure, as it is spoken.
            yield "/".join(f"{part['valueQuantity']['value']:g}" for part in parts)
        value = [each for key, each in value.items() if key not in ("data", "fullUrl", "link", "system", "url")]
    if isinstance(value, list):
        yield from (line for each in value for line in _lines(each))
    else:
        yield str(value).replace("T", " ", 1) if str(value)[:4].isdigit() else str(value)


def _replies(run: ReferenceRun, reads: list[FhirCall]) -> list[str]:
    """Return the replies to these reads before any work is done."""
    site, found = Site(), []
    with closing(run.copy()) as world:
        executor = FhirExecutor(site, site.mount(world, "0" * 32))
        for call in reads:
            try:
                found.append(json.dumps(executor.do(call)))
            except Stuck as error:
                found.append(str(error))
    return found


def faults(run: ReferenceRun, twins: list[ReferenceRun]) -> Iterator[tuple[str, str]]:
    """Carry out the solution over FHIR, and yield the name of each proof that breaks, with a sentence."""
    site, visible, calls_made = Site(), VisibilityLog(), list[FhirCall]()
    with closing(run.copy()) as world, closing(run.replay(run.calls)[0]) as on_screen:
        executor, calls = FhirExecutor(site, site.mount(world)), api_solution(replace(run.built, world=world))
        visible.add([run.built.instance.goal])
        try:
            call = next(calls)
            while True:
                for text in call.copies:
                    visible.intend(Fill(call.path, text))
                calls_made.append(call)
                visible.add(list(_lines(reply := executor.do(call))))
                call = calls.send(reply)
        except StopIteration:
            pass
        except Stuck as error:
            yield "solution", f"Over FHIR it stuck: {error}"
            return
        verdict = run.grade(world)
        if not verdict.passed:
            yield "solution", f"Over FHIR it does not pass. {describe_failure(verdict.checks, verdict.harms)}"
        else:
            by_api, by_forms = (standing_records(run.evidence(each), verdict.harms) for each in (world, on_screen))
            if different := " ".join(sorted(by_api ^ by_forms)):
                yield "solution", f"Over FHIR it leaves other records than on the screens: {different}"
    yield from (("seen", f"Over FHIR: {words}") for words in dict.fromkeys(visible.unseen))
    reads = [call for call in calls_made if call.method == "GET"]
    mine = _replies(run, reads) if twins else []
    for other in twins:
        if _replies(other, reads) == mine:
            yield "seen", f"Over FHIR, nothing that it reads sets it apart from {other.built.task.variant}."
