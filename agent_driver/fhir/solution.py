"""A task's reference solution as `fhir` actions. It reads the replies that any agent would get, page by page."""

from collections.abc import Generator
from contextlib import closing, suppress
from typing import Any

from portalsim.portals.site import Site
from portalsim.tasks.catalog import Task
from portalsim.tasks.instance import BuiltInstance, build
from portalsim.tasks.playbooks.fhir_calls import FhirCall

from ..actions import Fhir
from ..attempt import Attempt
from ..contract import Action
from ..executors import Stuck, api_solution
from .client import FhirClient, Reply, action_of


def send(client: FhirClient, action: Action) -> Reply:
    """Send a `fhir` action that is known to be well formed."""
    return client.send(Fhir(**{key: value for key, value in action.items() if key != "type"}))


def resource_of(reply: Reply, call: FhirCall) -> Any:
    """Return the resource in the reply to a solution's call, or raise `Stuck` if the call failed."""
    if reply.status >= 400:
        raise Stuck(f"{call.method} {call.path} gave {' '.join(reply.text.split()):.400}")
    return reply.resource


def solve(built: BuiltInstance | None) -> Generator[Action, Reply, None]:
    """Yield the solution's actions. The reply to each must be sent back in."""
    calls = api_solution(built)
    with suppress(StopIteration):
        call = next(calls)
        while True:
            reply = yield action_of(call)
            call = calls.send(resource_of(reply, call))


def solution_actions(task: Task, seed: int) -> list[Action]:
    """Play the solution in a world of its own, and list its actions."""
    site, played = Site(), []
    with closing(Attempt.of(build(task, seed), site)) as attempt, suppress(StopIteration):
        client, actions = FhirClient(site, attempt.fhir_path), solve(attempt.built)
        played.append(next(actions))
        while True:
            played.append(actions.send(send(client, played[-1])))
    return played
