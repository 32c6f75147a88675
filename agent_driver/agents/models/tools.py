"""Function tools that a model gets beside, or in place of, its provider's computer-use tool."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ...contract import Action


@dataclass(frozen=True)
class Tool:
    """A function that a model can call, each call of which is one action."""

    name: str
    description: str
    parameters: dict[str, Any]
    """The JSON Schema of the arguments."""
    action: Callable[[Mapping[str, Any]], Action]
    """Makes the action for a call's arguments. It may raise `ValueError`, which `vocabularies.translate` catches."""


def _page_action(arguments: Mapping[str, Any]) -> Action:
    """Make the action for a call of `page`. The episode checks its arguments, as the fields of an action."""
    if "type" in arguments:
        raise ValueError("unknown argument 'type'; name the action in `action`")
    fields = {key: value for key, value in arguments.items() if key != "action"}
    return {**({"clear": True} if arguments.get("action") == "type" else {}), **fields, "type": arguments.get("action")}


_PAGE = Tool(
    "page",
    "Act on the page through its accessibility tree. `click` takes an element. `type` takes an element and text, and "
    "replaces what the field holds. `select` takes a list's element and an option's text. `key` takes keys, such as "
    "Enter or ctrl+a. `scroll` takes dy, in pixels downward. `back` goes to the tab's last page.",
    {
        "type": "object",
        "properties": {
            "action": {"type": "string", "enum": ["click", "type", "select", "key", "scroll", "back"]},
            "element": {"type": "integer", "description": "The number in brackets in the latest tree."},
            "text": {"type": "string"},
            "enter": {"type": "boolean", "description": "Press Enter after typing."},
            "option": {"type": "string"},
            "keys": {"type": "string"},
            "dy": {"type": "integer"},
        },
        "required": ["action"],
    },
    _page_action,
)


PAGE_TOOLS = {_PAGE.name: _PAGE}
