"""The `use_computer` tool, by which a model works the desktop in MCP and in Inspect."""

from typing import Any

from portalsim.agent_driver.actions import KINDS
from portalsim.agent_driver.agents.models.conventions.base import Grid
from portalsim.agent_driver.agents.models.conventions.json_actions import JsonActions
from portalsim.agent_driver.conditions import Observe
from portalsim.agent_driver.contract import Observation

NAME = "use_computer"
"""The tool's name. Inspect's providers would take `computer` for their own tool."""
BEFORE_TREE = "\nThe page:\n"
"""What separates the accessibility tree from the rest of a tool's result."""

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


def description(screen: tuple[int, int], observe: Observe | None) -> str:
    """Return the tool's description, which lists the actions."""
    _how_to_reply, _, actions = JsonActions(Grid(screen, screen)).instructions(observe or "screenshot").partition("\n")
    return f"Do one action on the clinic's computer, and see what follows. Each call costs a step.\n{actions}"


def schema(observe: Observe | None) -> dict[str, Any]:
    """Return the JSON Schema of the tool's arguments, which are one action that the episode checks.

    The schema is one flat object, since some providers refuse a union.
    """
    tree = observe in ("tree", "both")
    kinds = [kind for kind in KINDS if tree or kind != "select"]
    fields = {"type": {"type": "string", "enum": kinds, "description": "The action."}, **_FIELDS}
    return {"type": "object", "properties": fields | (_TREE_FIELDS if tree else {}), "required": ["type"]}


def observation_text(observation: Observation) -> str:
    """Return the text that goes with a screenshot: the steps used, any refusal or output, and any tree."""
    parts = [
        f"{observation.step} of {observation.max_steps} steps used.",
        observation.error and f"Refused: {observation.error}",
    ]
    text = "\n".join(filter(None, [*parts, *(result.output for result in observation.results)]))
    return f"{text}{BEFORE_TREE}{observation.tree}" if observation.tree else text
