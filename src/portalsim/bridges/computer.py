"""The `use_computer` tool, by which a model works the desktop in MCP and in Inspect."""

from typing import Any

from portalsim.agent_driver.actions import KINDS
from portalsim.agent_driver.agents.models import prompts
from portalsim.agent_driver.agents.models.conventions.base import Grid
from portalsim.agent_driver.agents.models.conventions.json_actions import JsonActions
from portalsim.agent_driver.conditions import Conditions, Observe
from portalsim.agent_driver.contract import Observation

NAME = "use_computer"
"""The tool's name. Inspect's providers would take `computer` for their own tool."""
BEFORE_TREE = "\nThe page:\n"
"""What separates the accessibility tree from the rest of a tool's result."""
HOW_TO_END_A_DAY = f"""To end a day, call {NAME} with the type end_day. Go on working each day that you are shown, \
until you are told that the episode is over."""
"""What a backlog adds to the prompt. A client may take a reply with no call for the end of the whole episode."""
_DAY_ACTIONS = '{"type": "end_day"} ends the day, in a task of several days. There, done too ends only the day'

_NUMBERS = {"type": "array", "items": {"type": "number"}}
_FIELDS: dict[str, dict[str, Any]] = {
    "x": {"type": "number", "description": "Pixels from the left."},
    "y": {"type": "number", "description": "Pixels from the top."},
    "button": {"type": "string", "enum": ["left", "right"], "description": "The mouse button."},
    "count": {"type": "integer", "description": "2 for a double click, 3 for a triple one."},
    "modifiers": {"type": "array", "items": {"type": "string"}, "description": "Keys to hold: ctrl, shift or alt."},
    "path": {"type": "array", "items": _NUMBERS, "description": "The [x, y] points of a drag."},
    "dx": {"type": "number", "description": "Pixels to scroll to the right."},
    "dy": {"type": "number", "description": "Pixels to scroll down."},
    "text": {"type": "string", "description": "What to type."},
    "clear": {"type": "boolean", "description": "Empty the field before typing."},
    "enter": {"type": "boolean", "description": "Press Enter after typing."},
    "keys": {"type": "string", "description": "Such as Enter or ctrl+a."},
    "repeat": {"type": "integer", "description": "How many times to press the keys."},
    "region": {**_NUMBERS, "description": "The left, top, right and bottom of what to magnify."},
    "url": {"type": "string", "description": "The tab to open."},
    "seconds": {"type": "number", "description": "How long to wait."},
    "message": {"type": "string", "description": "With done, what you did."},
}
_TREE_FIELDS = {
    "element": {"type": "integer", "description": "The number in brackets in the latest tree."},
    "option": {"type": "string", "description": "The text of the option to select."},
}


def description(screen: tuple[int, int], observe: Observe | None, has_days: bool = False) -> str:
    """Return the tool's description, which lists the actions. `has_days` says that a task may be a backlog."""
    _how_to_reply, _, actions = JsonActions(Grid(screen, screen)).instructions(observe or "screenshot").partition("\n")
    actions += f"\n{_DAY_ACTIONS}" * has_days
    return f"Do one action on the clinic's computer, and see what follows. Each call costs a step.\n{actions}"


def schema(observe: Observe | None, has_days: bool = False) -> dict[str, Any]:
    """Return the JSON Schema of the tool's arguments, which are one action that the episode checks.

    The schema is one flat object, since some providers refuse a union.
    """
    tree = observe in ("tree", "both")
    kinds = [kind for kind in KINDS if (tree or kind != "select") and (has_days or kind != "end_day")]
    fields = {"type": {"type": "string", "enum": kinds, "description": "The action."}, **_FIELDS}
    return {"type": "object", "properties": fields | (_TREE_FIELDS if tree else {}), "required": ["type"]}


def system_prompt(observation: Observation, conditions: Conditions) -> str:
    """Return the system prompt of a model that works by this tool, or by the FHIR tools."""
    return prompts.system(observation, conditions) + f"\n{HOW_TO_END_A_DAY}" * bool(observation.day)


def observation_text(observation: Observation) -> str:
    """Return the text that goes with a screenshot: the steps used, any refusal or output, day and tree."""
    parts = [
        f"{observation.step} of {observation.max_steps} steps used.",
        observation.error and f"Refused: {observation.error}",
    ]
    parts += [*(result.output for result in observation.results), prompts.today(observation)]
    text = "\n".join(filter(None, parts))
    return f"{text}{BEFORE_TREE}{observation.tree}" if observation.tree else text
