"""OpenEnv's WebSocket client, with portalsim's types."""

from typing import Any

from openenv.core import EnvClient
from openenv.core.client_types import StepResult
from openenv.core.env_server import State

from .models import PortalAction, PortalObservation


class PortalClient(EnvClient[PortalAction, PortalObservation, State]):  # type: ignore[misc]
    """One session with a server, in which episodes are played one after another."""

    def _step_payload(self, action: PortalAction) -> dict[str, Any]:
        return dict(action.model_dump())

    def _parse_result(self, payload: dict[str, Any]) -> StepResult[PortalObservation]:
        outcome = {"reward": payload["reward"], "done": payload["done"]}
        return StepResult(observation=PortalObservation(**payload["observation"], **outcome), **outcome)

    def _parse_state(self, payload: dict[str, Any]) -> State:
        return State(**payload)
