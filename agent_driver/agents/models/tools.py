"""Function tools that a model gets beside, or in place of, its provider's computer-use tool."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ...contract import Action


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON Schema."""
    action: Callable[[Mapping[str, Any]], Action]
    """The action for a call's arguments. It may raise `ValueError`, which `vocabularies.translate` takes in."""


def _page_action(given: Mapping[str, Any]) -> Action:
    """The episode checks the arguments, as the fields of an action."""
    if "type" in given:
        raise ValueError("unknown argument 'type'; name the action in `action`")
    fields = {key: value for key, value in given.items() if key != "action"}
    return {**({"clear": True} if given.get("action") == "type" else {}), **fields, "type": given.get("action")}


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
