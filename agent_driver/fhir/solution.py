"""A task's solution as `fhir` actions. It reads the replies that any agent would get, so it pages as one must."""

from collections.abc import Generator
from contextlib import closing, suppress
from typing import Any

from portalsim.portals.site import Site
from portalsim.tasks.catalog import Task
from portalsim.tasks.instance import Built, build
from portalsim.tasks.playbooks.fhir_calls import FhirCall

from ..actions import Fhir
from ..attempt import Attempt
from ..contract import Action
from ..executors import Stuck, api_solution
from .wire import Reply, Wire, action_of


def send(wire: Wire, action: Action) -> Reply:
    return wire.send(Fhir(**{key: value for key, value in action.items() if key != "type"}))


def resource_in(reply: Reply, call: FhirCall) -> Any:
    if reply.status >= 400:
        raise Stuck(f"{call.method} {call.path} gave {' '.join(reply.text.split()):.400}")
    return reply.resource


def solve(built: Built | None) -> Generator[Action, Reply, None]:
    calls = api_solution(built)
    with suppress(StopIteration):
        call = next(calls)
        while True:
            reply = yield action_of(call)
            call = calls.send(resource_in(reply, call))


def rehearse(task: Task, seed: int) -> list[Action]:
    """The actions, as played in a world of their own."""
    site, played = Site(), []
    with closing(Attempt.of(build(task, seed), site)) as attempt, suppress(StopIteration):
        wire, actions = Wire(site, attempt.fhir_path), solve(attempt.built)
        played.append(next(actions))
        while True:
            played.append(actions.send(send(wire, played[-1])))
    return played
