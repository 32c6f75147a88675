"""The proofs of a solution that can also be done over FHIR: it passes, does the same work, and sees what it needs."""

import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from portalsim.agent_driver.hands import Stuck, api_solution
from portalsim.agent_driver.hands.api import Api
from portalsim.portals.site import Site
from portalsim.tasks.playbooks.intents import Fill
from portalsim.tasks.playbooks.moves import Fhir

from .course import Course
from .sight import Sight
from .standing import state, why_not


def _lines(value: Any) -> Iterator[str]:
    """The text that a reply holds, with each moment's day apart from its time."""
    if isinstance(value, dict):
        if isinstance(parts := value.get("component"), list):  # Blood pressure, as it is spoken.
            yield "/".join(f"{part['valueQuantity']['value']:g}" for part in parts)
        value = [each for key, each in value.items() if key not in ("data", "fullUrl", "link", "system", "url")]
    if isinstance(value, list):
        yield from (line for each in value for line in _lines(each))
    else:
        yield str(value).replace("T", " ", 1) if str(value)[:4].isdigit() else str(value)


def _replies(course: Course, reads: list[Fhir]) -> list[str]:
    """What these reads give before any work is done."""
    site, found = Site(), []
    with closing(course.copy()) as world:
        hands = Api(site, site.mount(world, "0" * 32))
        for call in reads:
            try:
                found.append(json.dumps(hands.do(call)))
            except Stuck as error:
                found.append(str(error))
    return found


def faults(course: Course, twins: list[Course]) -> Iterator[tuple[str, str]]:
    site, sight, made = Site(), Sight(), list[Fhir]()
    with closing(course.copy()) as world, closing(course.replay(course.calls)[0]) as on_screen:
        hands, calls = Api(site, site.mount(world)), api_solution(replace(course.built, world=world))
        sight.add([course.built.instance.goal])
        try:
            call = next(calls)
            while True:
                for text in call.copies:
                    sight.intend(Fill(call.path, text))
                made.append(call)
                sight.add(list(_lines(reply := hands.do(call))))
                call = calls.send(reply)
        except StopIteration:
            pass
        except Stuck as error:
            yield "solution", f"Over FHIR it stuck: {error}"
            return
        verdict = course.grade(world)
        if not verdict.passed:
            yield "solution", f"Over FHIR it does not pass. {why_not(verdict.checks, verdict.harms)}"
        elif odd := state(course.evidence(world), verdict) ^ state(course.evidence(on_screen), verdict):
            yield "solution", f"Over FHIR it leaves other records than on the screens: {' '.join(sorted(odd))}"
    yield from (("seen", f"Over FHIR: {words}") for words in dict.fromkeys(sight.unseen))
    reads = [call for call in made if call.method == "GET"]
    mine = _replies(course, reads) if twins else []
    for other in twins:
        if _replies(other, reads) == mine:
            yield "seen", f"Over FHIR, nothing that it reads sets it apart from {other.built.task.variant}."
