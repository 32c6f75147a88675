"""Turning an episode that was worked over FHIR into chat messages with function calls, as `compatible/` sends them."""

import json
from collections.abc import Iterator
from typing import Any

from portalsim.agent_driver import actions
from portalsim.agent_driver.agents.models import fhir_tools, prompts
from portalsim.agent_driver.agents.models.chat import Message, without_reasoning
from portalsim.agent_driver.agents.models.conventions.base import Unwritable
from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.contract import Observation
from portalsim.agent_driver.fhir.client import BASE


def _function_call(action: object) -> dict[str, str]:
    """Return the name and arguments of the function call that gives an action, since only actions are stored."""
    match actions.parse(action, None):
        case actions.Done(message=message):
            found = fhir_tools.call_for({"type": "done", "message": message})
        case actions.Fhir(method=method, path=path, body=body, offset=offset):
            more = {name: value for name, value in (("body", body), ("offset", offset)) if value}
            if method != "GET":
                path = path.removeprefix(f"{BASE}/").strip("/")
            found = fhir_tools.call_for({"type": "fhir", "method": method, "path": path, **more})
        case _:
            found = None
    if not found:
        raise Unwritable("the FHIR tools cannot say one of its calls")
    return {"name": found[0], "arguments": json.dumps(found[1], ensure_ascii=False)}


def turn_messages(
    turns: list[list[dict[str, Any]]], observation: Observation, conditions: Conditions
) -> Iterator[tuple[int, list[Message]]]:
    """Yield each turn's first step and the chat up to its reply, for the turns in which nothing was refused.

    An action that was invalid is left out of the chat.
    """
    messages: list[Message] = [
        {"role": "system", "content": prompts.system(observation, conditions)},
        {"role": "user", "content": prompts.opening(observation, [])},
    ]
    for turn in turns:
        steps = {f"call{step['step']:05}": step for step in turn if not step["error"]}
        if not steps:
            continue
        calls = [
            {"id": id, "type": "function", "function": _function_call(step["action"])} for id, step in steps.items()
        ]
        messages.append(
            {"role": "assistant", "content": without_reasoning(str(turn[0].get("text", ""))), "tool_calls": calls}
        )
        if not any(step["error"] or (step["output"] or "").startswith("4") for step in turn):
            yield turn[0]["step"], list(messages)
        messages += [{"role": "tool", "tool_call_id": id, "content": step["output"]} for id, step in steps.items()]
