"""A chat model's reply as text: its reasoning, its words and its calls."""

import json
from collections.abc import Mapping
from typing import Any

from .conventions.qwen import tool_call


def without_reasoning(reply: str) -> str:
    """Return a reply without its `<think>` reasoning, in which an action or a note is only an idea.

    The opening tag may be missing, since a chat template may have written it.
    """
    _, closed, rest = reply.partition("</think>")
    return (rest if closed else reply.partition("<think>")[0]).strip()


def content_and_reasoning(message: Mapping[str, Any]) -> tuple[str, str]:
    """Return what the model wrote, and the reasoning that the server took out of it."""
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    reasoning = message.get("reasoning_content") or message.get("reasoning") or ""
    return str(content).strip(), str(reasoning)


def original_text(message: Mapping[str, Any]) -> str:
    """Rebuild a reply as the model wrote it, before the server took out its reasoning and its calls."""
    content, reasoning = content_and_reasoning(message)
    parts = [f"<think>{reasoning}</think>" if reasoning else "", content]
    functions = [call.get("function") or {} for call in message.get("tool_calls") or []]
    for function in functions if "<tool_call>" not in content else []:
        arguments = function.get("arguments") or {}
        written = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
        parts.append(tool_call(function.get("name"), written))
    return "\n".join(filter(None, parts))


def sendable(text: str) -> str:
    """Replace any half of a surrogate pair, which could not be sent back to a server."""
    return text.encode(errors="replace").decode()
