"""The action and the observation that travel between OpenEnv's client and server."""

from typing import Any

from openenv.core.env_server import Action, Observation
from pydantic import Field


class PortalAction(Action):  # type: ignore[misc]
    """One turn. Give `actions` or `reply`, and not both."""

    # The episode checks the actions, so that a malformed one costs a step as it does everywhere.
    actions: Any = Field(default=None, description="One of portalsim's actions, or a list of them.")
    reply: str | dict[str, Any] | None = Field(
        default=None, description="A model's raw text, or its message. It needs an episode that was reset with `chat`."
    )


class PortalObservation(Observation):  # type: ignore[misc]
    """What the agent is given before each turn. Only `result`, at the end, names the task or its checks."""

    goal: str
    guide: str = Field(description="What the prompt condition adds to the goal.")
    screenshot: str | None = Field(description="The screen, as a PNG in base64. None if no picture is observed.")
    tree: str | None = Field(description="The accessibility tree, if it is observed.")
    output: str = Field(description="What the last actions gave, such as the FHIR API's replies.")
    error: str | None = Field(description="Why the last action was refused.")
    step: int
    max_steps: int
    day: int | None = Field(description="In a backlog, the working day, from 1.")
    days: int | None
    messages: list[dict[str, Any]] | None = Field(default=None, description="With `chat`, the model's next request.")
    tools: list[dict[str, Any]] | None = Field(default=None, description="With `chat`, the tools of a FHIR episode.")
    result: dict[str, Any] | None = Field(default=None, description="The episode's result, once it is over.")
