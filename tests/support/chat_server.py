"""A mock chat completions server, and mock models that write each convention without portalsim's help."""

import base64
import json
from functools import cache
from itertools import pairwise

from pydantic import TypeAdapter
from werkzeug.local import LocalProxy

from portalsim.agent_driver.agents.models import agent_factory
from portalsim.agent_driver.conditions import Conditions


@cache
def _request_type():
    """Load the SDK's type of a request. The SDK is slow to import, so only the tests that use it do so."""
    from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming

    return TypeAdapter(CompletionCreateParamsNonStreaming)


_REQUEST = LocalProxy(_request_type)


def adapter(server, conditions=None, **options):
    """Make a `compatible/` agent that talks to the server."""
    given = {"base_url": f"{server.url}/v1"} | {name: str(value) for name, value in options.items()}
    return agent_factory("compatible", "small", given, conditions or Conditions())()


def completion(content, finish="stop", **message):
    """Return the body of a reply with this content."""
    from openai.types.chat import ChatCompletion

    usage = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
    usage["prompt_tokens_details"] = {"cached_tokens": 60}
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    body = {"id": "c", "object": "chat.completion", "created": 1, "model": "small", "choices": [choice], "usage": usage}
    return ChatCompletion.model_validate(body).to_dict()


def images(messages):
    """List the URLs of the pictures in the messages."""
    parts = [part for message in messages if message["role"] == "user" for part in message["content"]]
    return [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]


def words(message):
    """Return the text of a user message."""
    return "".join(part.get("text", "") for part in message["content"])


def check(request, most_images=5):
    """Assert that a request fits the SDK's type and strict chat templates: roles alternate, and no message is empty."""
    assert (request.path, request.body["model"]) == ("/v1/chat/completions", "small")
    for message in _REQUEST.validate_python(request.body)["messages"]:
        assert list(message["content"])  # Pydantic validates an iterable only as it is read.
    messages = request.body["messages"]
    assert [each["role"] for each in messages] == ["system", *["user", "assistant"] * (len(messages) // 2 - 1), "user"]
    assert words(messages[1]).startswith("Task: ")
    assert len(images(messages)) <= most_images
    for url in images(messages):
        assert base64.b64decode(url.removeprefix("data:image/png;base64,"), validate=True).startswith(b"\x89PNG")


def answering(replies, **limits):
    """Return a server function that gives each reply in turn: text, a whole body, or a status and a body."""
    replies = iter(replies)
    _request_type()  # So that the first request does not wait for the import.

    def answer(request):
        check(request, **limits)
        reply = next(replies)
        return completion(reply) if isinstance(reply, str) else reply

    return answer


class Calling:
    """A server with a tool parser. A reply is final text, a list of names and arguments, or a status and a body."""

    def __init__(self, replies):
        self.replies, self.count = iter(replies), 0

    def __call__(self, request):
        checked, waiting = _REQUEST.validate_python(request.body), []
        assert list(checked["tools"])
        assert list(checked["messages"])
        messages = request.body["messages"]
        assert [each["role"] for each in messages[:2]] == ["system", "user"]
        assert messages[-1]["role"] != "assistant"
        for before, message in pairwise(messages):
            if message["role"] == "tool":
                assert message["tool_call_id"] == waiting.pop(0)
                assert message["content"]
                continue
            assert not waiting
            assert message["role"] != before["role"]
            waiting = [call["id"] for call in message.get("tool_calls", [])]
            assert all(
                type(json.loads(call["function"]["arguments"])) is dict for call in message.get("tool_calls", [])
            )
        assert not waiting
        reply, self.count = next(self.replies), self.count + 1
        if not isinstance(reply, list):
            return completion(reply) if isinstance(reply, str) else reply
        functions = [{"name": name, "arguments": given.get("raw") or json.dumps(given)} for name, given in reply]
        calls = [{"id": f"c{self.count}-{n}", "type": "function", "function": each} for n, each in enumerate(functions)]
        return completion(None, "tool_calls", tool_calls=calls)


def own(batch):
    """Write actions in portalsim's own convention."""
    return f"Next.\nAction: {json.dumps(batch)}"


def _qwen(action):
    point = {"coordinate": [round(action["x"] / 1.28), round(action["y"] / 0.8)]} if "x" in action else {}
    match action["type"]:
        case "click":
            return [{"action": "left_click", **point}]
        case "scroll":
            return [{"action": "scroll", **point, "pixels": -action["dy"]}]
        case "type":
            clear = [{"action": "key", "keys": ["ctrl", "a"]}] * action["clear"]
            enter = [{"action": "key", "keys": ["Return"]}] * action["enter"]
            return [*clear, {"action": "type", "text": action["text"]}, *enter]
    return [{"action": "answer", "text": action["message"]}]


def qwen(batch):
    """Write actions as Qwen's calls: as text if their number is odd, and in `tool_calls` if it is even."""
    calls = [call for action in batch for call in _qwen(action)]
    if len(calls) % 2:
        texts = [json.dumps({"name": "computer_use", "arguments": call}) for call in calls]
        return "Next.\n" + "\n".join(f"<tool_call>\n{text}\n</tool_call>" for text in texts)
    functions = [{"name": "computer_use", "arguments": json.dumps(call)} for call in calls]
    parsed = [{"id": f"call-{n}", "type": "function", "function": each} for n, each in enumerate(functions)]
    return completion(None, "tool_calls", tool_calls=parsed)


def qwen_xml(batch):
    calls = [call for action in batch for call in _qwen(action)]
    bodies = [
        "".join(
            f"<parameter={k}>\n{v if isinstance(v, str) else json.dumps(v)}\n</parameter>\n" for k, v in call.items()
        )
        for call in calls
    ]
    return "\n".join(f"<tool_call>\n<function=computer_use>\n{body}</function>\n</tool_call>" for body in bodies)


def ui_tars(batch):
    def call(action):
        point = "x" in action and f"<point>{round(action['x'] * 1288 / 1280)} {round(action['y'] * 812 / 800)}</point>"
        match action["type"]:
            case "click":
                return f"click(point='{point}')"
            case "scroll":
                return f"scroll(point='{point}', direction='{'down' if action['dy'] > 0 else 'up'}')"
            case "type":
                text = action["text"] + "\n" * action["enter"]
                return "hotkey(key='ctrl a')\n\n" * action["clear"] + f"type(content={text!r})"
        return f"finished(content={action['message']!r})"

    return "Thought: Next.\nAction: " + "\n\n".join(map(call, batch))


MODELS = {"portalsim": own, "qwen": qwen, "qwen-xml": qwen_xml, "ui-tars": ui_tars}
