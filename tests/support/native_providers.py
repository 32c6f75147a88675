"""Mock servers of three providers. Each holds every request to the documented rules, and answers in its SDK's types.

A reply is scripted as a list of calls, as final text, as an `Odd` or as a `Raw`. A call is a name and its arguments.
The SDKs are slow to import, so each is imported when its mock is made.
"""

import base64
import hashlib
import json
import math
import struct
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module

KEY = "made-up-key"
CONTEXT = 128_000
FUNCTIONS = {"page", "search", "read", "find_code", "create", "update", "write_note", "answer_request", "finish"}


@dataclass
class Odd:
    """A reply with `changes` made to its body."""

    reply: object = ()
    changes: dict = field(default_factory=dict)


@dataclass
class Raw:
    """A reply with this HTTP status and body."""

    status: int
    body: object


def walk(value):
    """Yield every object in a JSON value."""
    waiting = [value]
    while waiting:
        if type(each := waiting.pop()) is dict:
            yield each
            waiting += reversed(each.values())
        elif type(each) is list:
            waiting += reversed(each)


def size_of(data):
    """Return the width and height of a PNG in base64."""
    head = base64.urlsafe_b64decode(data[:32])
    assert head.startswith(b"\x89PNG"), "a picture is a PNG"
    return struct.unpack(">II", head[16:24])


def patches(size):
    return math.ceil(size[0] / 28) * math.ceil(size[1] / 28)


@cache
def _required(kind):
    return {key for key, hint in kind.__annotations__.items() if "Required[" in str(hint)}


def fits(given, kind, extra=()):
    """Assert that an object's keys are those of one of an SDK's TypedDicts."""
    assert set(given) <= {*kind.__annotations__, *extra}, f"unknown field for {kind.__name__}"
    assert _required(kind) <= set(given), f"missing field for {kind.__name__}"


class Model:
    """A mock that checks each request, and answers with the next scripted reply."""

    TYPES: str
    """The module of the SDK's types."""

    def __init__(self, replies):
        self.types = import_module(self.TYPES)
        self.replies, self.count, self.issued, self.inputs = iter(replies), 0, {}, []

    def __call__(self, request):
        self.check(request)
        pictures = self.pictures(request.body)
        self.tokens = (request.size - sum(map(len, pictures))) // 3 + sum(patches(size_of(p)) for p in pictures)
        assert self.tokens <= CONTEXT, "the context window is exceeded"
        reply = next(self.replies)
        if isinstance(reply, Raw):
            return reply.status, reply.body
        self.count += 1
        self.inputs.append(self.tokens)
        odd = reply if isinstance(reply, Odd) else Odd(reply)
        words, calls = (odd.reply, []) if isinstance(odd.reply, str) else ("", odd.reply)
        words = words or " ".join(each for each in calls if isinstance(each, str))
        return self.answer(request.body, words, [each for each in calls if not isinstance(each, str)], odd.changes)


class Anthropic(Model):
    TYPES = "anthropic.types"
    BETAS = {"computer_20251124": "computer-use-2025-11-24", "computer_20250124": "computer-use-2025-01-24"}

    @staticmethod
    def history(body):
        def plain(block):
            return {key: value for key, value in block.items() if key != "cache_control"}

        return [{**message, "content": [plain(block) for block in message["content"]]} for message in body["messages"]]

    @staticmethod
    def pictures(body):
        return [each["data"] for each in walk(body["messages"]) if each.get("type") == "base64"]

    def check(self, request):
        body = request.body
        assert request.path.split("?")[0] == "/v1/messages"
        assert request.headers["authorization"] == f"Bearer {KEY}"
        assert request.size <= 32e6, "the request is too large"
        fits(body, import_module(f"{self.TYPES}.message_create_params").MessageCreateParamsNonStreaming)
        assert body.get("thinking", {}).get("budget_tokens", 0) < body["max_tokens"], "thinking leaves no room"
        assert body.get("tools") != [], "a list of tools is not empty"
        tool, pictures = body.get("tools", [{}])[0], self.pictures(body)
        edge, tokens = (2576, 4784) if tool.get("type") == "computer_toolset_20260801" else (1568, 1568)
        if tool.get("type") in self.BETAS:
            assert request.headers.get("anthropic-beta") == self.BETAS[tool["type"]], "the tool needs its beta"
            assert "enable_zoom" not in tool or tool["type"] == "computer_20251124", "this tool has no zoom"
            declared = tool["display_width_px"], tool["display_height_px"]
            assert tool["name"] == "computer", "the display is as declared"
            assert size_of(pictures[-1]) <= declared, "the display is as declared"
        elif tool:
            fits(tool, self.types.ComputerToolset20260801Param if "type" in tool else self.types.ToolParam)
        assert len(pictures) <= 100, "too many pictures"
        for data in pictures:
            size = size_of(data)
            assert max(size) <= min(edge, 2000 if len(pictures) > 20 else edge), "a picture is too large"
            assert patches(size) <= tokens, "a picture is too large"
            assert len(data) <= 5e6, "a picture is too large"
        assert sum("cache_control" in each for each in walk(body)) <= 4, "too many cache breakpoints"
        assert body["messages"][0]["role"] == "user", "the user speaks first"
        self.prefix, calls = hashlib.sha256(json.dumps([body["system"], body.get("tools")]).encode()), []
        for message in self.history(body):
            blocks = message["content"]
            assert blocks, "content is empty"
            assert all(each.get("text", "x").strip() for each in walk(blocks)), "content is empty"
            results = [block for block in blocks if block["type"] == "tool_result"]
            assert results == blocks[: len(results)], "results come first"
            asked = [(call["id"], call.get("toolset_name")) for call in calls]
            assert [(r["tool_use_id"], r.get("toolset_name")) for r in results] == asked, "each call has its result"
            for result in results:
                fits(result, self.types.ToolResultBlockParam)
                kinds = {block["type"] for block in result["content"]}
                assert not result.get("is_error") or kinds == {"text"}, "an error is text"
                assert not {"status", "is_error"} <= set(result), "status excludes is_error"
            for block in blocks:
                assert block["type"] != "thinking" or block["signature"] == self.prefix.hexdigest(), "bad signature"
            calls = [block for block in blocks if block["type"] == "tool_use"]
            self.prefix.update(json.dumps(message, sort_keys=True).encode())
        assert not calls, "each call has its result"

    def answer(self, body, words, calls, changes):
        content = [{"type": "thinking", "thinking": "Thinking.", "signature": self.prefix.hexdigest()}]
        content += [{"type": "text", "text": words}] * bool(words)
        for n, (name, given) in enumerate(calls):
            block = {"type": "tool_use", "id": f"toolu_{self.count}_{n}", "name": name, "input": given}
            if name not in FUNCTIONS and body["tools"][0].get("type") in self.BETAS:
                block |= {"name": "computer", "input": {"action": name, **given}}
            elif name not in FUNCTIONS:
                block["toolset_name"] = "computer"
            content.append(block)
        usage = {"input_tokens": self.tokens - 25, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 5}
        message = {"id": "msg", "type": "message", "role": "assistant", "model": body["model"], "content": content}
        message |= {"stop_reason": "tool_use" if calls else "end_turn", "usage": usage | {"output_tokens": 30}}
        return self.types.Message.model_validate(message | changes).to_dict(mode="json")


class OpenAI(Model):
    """A mock of the Responses API. A call named `actions` is a batch. With `unchecked`, it skips the SDK's types."""

    TYPES = "openai.types.responses"

    @staticmethod
    def history(body):
        return body["input"]

    @staticmethod
    def pictures(body):
        urls = [each["image_url"] for each in walk(body["input"]) if "image_url" in each]
        assert all(url.startswith("data:image/png;base64,") for url in urls), "a picture is a data URL"
        return [url.partition(",")[2] for url in urls]

    def check(self, request):
        body = request.body
        assert request.path == "/responses"
        assert request.headers["authorization"] == f"Bearer {KEY}"
        assert request.size <= 50e6, "the request is too large"
        fits(body, import_module(f"{self.TYPES}.response_create_params").ResponseCreateParamsNonStreaming)
        assert body.get("instructions"), "instructions are sent every time"
        assert body["store"] is False, "nothing is stored"
        assert "previous_response_id" not in body, "nothing is stored"
        kinds = {"computer": self.types.ComputerToolParam, "function": self.types.FunctionToolParam}
        for tool in body.get("tools", []):
            fits(tool, kinds[tool["type"]])
        items, calls = body["input"], {}
        for n, item in enumerate(items):
            kind = item.get("type", "message")
            if "id" in item:
                output = self.issued[item["id"]]
                start = n - [each["id"] for each in output].index(item["id"])
                assert items[start : start + len(output)] == output, "output is replayed whole and unchanged"
            if kind.endswith("_call"):
                calls[item["call_id"]] = item
            elif kind.endswith("_call_output"):
                call = calls.pop(item["call_id"], {})
                assert kind == f"{call.get('type')}_output", "an output has its call"
                pending = call.get("pending_safety_checks", [])
                assert item.get("acknowledged_safety_checks", []) == pending, "safety checks are acknowledged"
            elif item.get("role") == "user":
                assert not calls, "each call has its output"
                assert item["content"], "each call has its output"
            if kind == "computer_call_output":
                fits(item, import_module(f"{self.TYPES}.response_input_param").ComputerCallOutput)
                fits(item["output"], self.types.ResponseComputerToolCallOutputScreenshotParam, ["detail"])
        assert not calls, "each call has its output"

    def answer(self, body, words, calls, changes):
        summary = [{"type": "summary_text", "text": "Thinking."}]
        output = [{"type": "reasoning", "summary": summary, "encrypted_content": f"secret{self.count}"}]
        if words:
            content = [{"type": "output_text", "text": words, "annotations": []}]
            output.append({"type": "message", "role": "assistant", "status": "completed", "content": content})
            output[-1]["phase"] = changes.get("phase")
        unchecked = {}
        for n, (name, given) in enumerate(calls):
            item, given = {"call_id": f"call_{self.count}_{n}", "status": "completed"}, dict(given)
            if name in FUNCTIONS:
                item |= {"type": "function_call", "name": name, "arguments": given.get("raw") or json.dumps(given)}
            else:
                item |= {"type": "computer_call", "pending_safety_checks": given.pop("checks", [])}
                batch = given["actions"] if name == "actions" else [{"type": name, **given}]
                acts = {"actions": batch}
                unchecked[len(output)] = acts
                item |= {} if given.get("unchecked") else acts
            output.append(item)
        usage = {"input_tokens": self.tokens, "input_tokens_details": {"cached_tokens": 20, "cache_write_tokens": 5}}
        usage |= {
            "output_tokens": 30,
            "output_tokens_details": {"reasoning_tokens": 9},
            "total_tokens": self.tokens + 30,
        }
        response = {"id": "resp", "object": "response", "created_at": 1, "model": body["model"], "status": "completed"}
        response |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": [], "usage": usage}
        response["output"] = [{"id": f"item_{self.count}_{n}", **item} for n, item in enumerate(output)]
        response = self.types.Response.model_validate(response | changes).to_dict(mode="json")
        for n, acts in unchecked.items():
            response["output"][n] |= acts
        self.issued |= {item["id"]: response["output"] for item in response["output"]}
        return response


class Google(Model):
    TYPES = "google.genai.types"

    @staticmethod
    def history(body):
        return body["contents"]

    @staticmethod
    def pictures(body):
        return [each["data"] for each in walk(body["contents"]) if "data" in each]

    def check(self, request):
        body = request.body
        assert request.path.endswith(":generateContent")
        assert request.headers["x-goog-api-key"] == KEY
        assert request.size <= 20e6, "the request is too large"
        tools = [self.types.Tool.model_validate(tool) for tool in body.get("tools", [])]
        computer = [tool.computer_use.environment for tool in tools if tool.computer_use]
        assert computer in ([], ["ENVIRONMENT_BROWSER"]), "the environment is the browser"
        contents, calls = body["contents"], []
        assert contents[0]["role"] == contents[-1]["role"] == "user", "the user speaks first and last"
        self.types.Content.model_validate_json(json.dumps(contents[-1]))
        for content in contents:
            parts = content["parts"]
            assert parts, "content is empty"
            answers = [part["functionResponse"] for part in parts if "functionResponse" in part]
            asked = [(call["id"], call["name"]) for call in calls]
            assert [(each.get("id"), each["name"]) for each in answers] == asked, "each call has its response"
            for call, answer in zip(calls, answers, strict=True):
                assert answer["response"], "a response has a url"
                assert not computer or "url" in answer["response"], "a response has a url"
                assert call["name"] in FUNCTIONS or answer.get("parts"), "a response has a screenshot"
                acknowledged = answer["response"].get("safety_acknowledgement") == "true"
                assert acknowledged == ("safety_decision" in call["args"]), "a safety decision is acknowledged"
            calls = [part["functionCall"] for part in parts if "functionCall" in part]
            assert not calls or content == self.issued[calls[0]["id"]], "content and signature are unchanged"

    def answer(self, body, words, calls, changes):
        parts = [{"text": "Thinking.", "thought": True}] + [{"text": words}] * bool(words)
        for n, (name, given) in enumerate(calls):
            parts.append({"function_call": {"id": f"call_{self.count}_{n}", "name": name, "args": given}})
            parts[-1] |= {} if n else {"thought_signature": b"\xfb\xff%d" % self.count}
        candidate = {"content": {"role": "model", "parts": parts}, "finish_reason": "STOP"}
        usage = {"prompt_token_count": self.tokens, "cached_content_token_count": 20}
        usage |= {"candidates_token_count": 21, "thoughts_token_count": 9}
        whole = changes if "candidates" in changes else {"candidates": [candidate | changes]}
        response = self.types.GenerateContentResponse.model_validate(whole | {"usage_metadata": usage})
        response = response.model_dump(mode="json", by_alias=True, exclude_none=True)
        if calls:
            self.issued[f"call_{self.count}_0"] = response["candidates"][0].get("content")
        return response


MODELS = {"anthropic": Anthropic, "openai": OpenAI, "google": Google}
