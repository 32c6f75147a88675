"""The adapter for `openai/MODEL`: the Responses API, with the computer tool."""

import base64
import hashlib
import json
import math
import os
from contextlib import suppress
from typing import Any, Literal

import openai

from ...conditions import Conditions
from ...contract import Observation
from . import vocabularies
from .base import GaveUp
from .conversation import SKIPPED, Call, ModelReply, NativeAgent, NativeOptions, Part
from .failures import blocked, cause_of, one_line, skip_futile_retries

_HINTS = dict.fromkeys(["summar", "encrypted"], "summary=off")


class OpenAIOptions(NativeOptions):
    """What `--option` sets for OpenAI's models. docs/models.md describes each."""

    tool: Literal["computer"] = "computer"
    effort: str | None = None
    summary: Literal["auto", "concise", "detailed", "off"] = "auto"
    acknowledge_safety: bool = False


def _url(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


class Adapter(NativeAgent[OpenAIOptions]):
    """A conversation over the Responses API. The whole history is sent each time, and the provider stores nothing."""

    provider = "openai"
    options_model = OpenAIOptions
    judge_defaults = {"summary": "off"}
    recap_pictures = 1  # Further pictures go only in the outputs of calls, where the computer tool expects them.

    def __init__(self, model: str, options: OpenAIOptions, conditions: Conditions) -> None:
        super().__init__(model, options, conditions)
        self._compression: str | None = None
        self._client = openai.AsyncOpenAI(
            api_key=os.environ.get("OPENAI_API_KEY", "").strip(),
            base_url=options.base_url,
            max_retries=options.retries,
            timeout=options.request_timeout,
            http_client=openai.DefaultAsyncHttpxClient(event_hooks={"response": [skip_futile_retries]}),
        )

    async def close(self) -> None:
        await self._client.close()

    @classmethod
    def picture_tokens(cls, size: tuple[int, int]) -> int:
        return round(math.ceil(size[0] / 32) * math.ceil(size[1] / 32) * 1.2)

    def user_message(self, parts: list[Part]) -> list[Any]:
        return [{"role": "user", "content": [self._part(part) for part in parts]}] if parts else []

    def _part(self, part: Part) -> dict[str, str]:
        if isinstance(part, str):
            return {"type": "input_text", "text": part}
        return {"type": "input_image", "image_url": _url(part), "detail": "original"}

    def tool_results(self, calls: list[Call], after: list[Part]) -> list[Any]:
        items: list[dict[str, Any]] = []
        notes: list[Part] = []
        for call in calls:
            error, name = call.error if call.ran else SKIPPED, call.raw["call_id"]
            if call.raw["type"] == "function_call":
                output = [self._part(f"Error: {error}" if error else call.output or "Done.")]
                if call is calls[-1]:
                    output, after = [*output, *map(self._part, after)], []
                items.append({"type": "function_call_output", "call_id": name, "output": output})
                continue
            assert call.picture
            shown = {"type": "computer_screenshot", "image_url": _url(call.picture), "detail": "original"}
            items.append({"type": "computer_call_output", "call_id": name, "output": shown})
            if checks := call.raw.get("pending_safety_checks"):
                items[-1]["acknowledged_safety_checks"] = checks
            if error:  # The output has no field for one.
                notes.append(f"Error in computer call {name}: {error}")
            elif call.output:
                notes.append(f"Computer call {name}: {call.output}")
        return items + self.user_message(notes + after)

    def _request(self, observation: Observation, max_tokens: int) -> dict[str, Any]:
        tools: list[dict[str, Any]] = [
            {
                "type": "function",
                "name": name,
                "description": tool.description,
                "parameters": tool.parameters,
                "strict": False,
            }
            for name, tool in self.tools.items()
        ]
        if self.has_pictures:
            tools.insert(0, {"type": self.options.tool})
        summary = self.options.summary
        reasoning = {"effort": self.options.effort, "summary": None if summary == "off" else summary}
        request = {
            "model": self.model,
            "instructions": self.system(observation),
            "input": self.history,
            "tools": tools or None,
            "max_output_tokens": max_tokens,
            "store": False,
            "reasoning": {key: value for key, value in reasoning.items() if value},
            "include": None if summary == "off" else ["reasoning.encrypted_content"],
            "prompt_cache_key": hashlib.sha256(observation.goal.encode()).hexdigest()[:32],
            "image": self._compression and {"context_compression": self._compression},
        }
        return {key: value for key, value in request.items() if value not in (None, {})}

    async def ask(self, observation: Observation, max_tokens: int) -> ModelReply:
        try:
            response = await self._client.responses.create(**self._request(observation, max_tokens))
        except openai.APIStatusError as error:
            text = error.body.get("message", error.message) if isinstance(error.body, dict) else error.message
            if observation.has_begun and (error.status_code == 413 or error.code == "context_length_exceeded"):
                return ModelReply(problem="full", detail=text)
            raise self.failure(error.status_code, error.body, text, _HINTS) from None
        except (openai.APIError, ValueError) as error:
            raise self.outage(error) from None
        if not isinstance(getattr(response, "output", None), list):
            raise self.outage("what came back is not a response")
        return self._read_reply(response.to_dict(mode="json", warnings=False))

    def _read_reply(self, response: dict[str, Any]) -> ModelReply:
        usage = response.get("usage") or {}
        details = usage.get("input_tokens_details") or {}
        cached, written = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
        uncached = (usage.get("input_tokens") or 0) - cached - written
        self.count_tokens(input=uncached, cached=cached, cache_write=written, output=usage.get("output_tokens"))
        self._compression = (response.get("image") or {}).get("context_compression") or self._compression

        items = [{key: item[key] for key in item if key != "created_by"} for item in response["output"]]
        messages = [item for item in items if item["type"] == "message"]
        parts = [part for message in messages for part in message["content"]]
        model_reply = ModelReply(items, text="\n".join(part["text"] for part in parts if part["type"] == "output_text"))
        model_reply.log_lines = [
            part["text"] for item in items if item["type"] == "reasoning" for part in item["summary"]
        ]
        error, reason = response.get("error") or {}, (response.get("incomplete_details") or {}).get("reason")
        if reason == "content_filter":
            raise blocked(self.name, reason)
        if error and cause_of(400, error) != "request":  # It has no status of its own.
            raise self.failure(400, error, error.get("message") or error.get("code"), {})
        if refusals := [part["refusal"] for part in parts if part["type"] == "refusal"]:
            raise GaveUp(f"the model refused: {one_line(refusals[0])}")
        if response.get("status") == "incomplete" and reason in ("max_output_tokens", None):
            model_reply.problem = "cut-off"
        elif error or response.get("status") not in ("completed", None):
            model_reply.problem, model_reply.detail = "failed", error.get("message") or reason or response["status"]
        elif not self.has_pictures and any(item["type"] == "computer_call" for item in items):
            model_reply.problem = "malformed"
        else:
            model_reply.calls = [
                self._read_call(item, model_reply)
                for item in items
                if item["type"] in ("computer_call", "function_call")
            ]
            if not model_reply.calls and messages and all(message.get("phase") == "commentary" for message in messages):
                model_reply.problem = "paused"
        return model_reply

    def _read_call(self, item: dict[str, Any], model_reply: ModelReply) -> Call:
        if item["type"] == "function_call":
            arguments = item["arguments"]
            with suppress(ValueError, RecursionError):
                arguments = json.loads(arguments)
            actions = vocabularies.translate(vocabularies.functions(self.tools), item["name"], arguments, self.view)
            return Call(item, {item["name"]: arguments}, actions)
        for check in item.get("pending_safety_checks") or []:
            prompt = ": ".join(filter(None, [check.get("code"), check.get("message")])) or check["id"]
            model_reply.log_lines.append(self.confirm(prompt, self.options.acknowledge_safety))
        batch, actions = item.get("actions") or [item.get("action") or {}], []
        for arguments in batch:
            name = arguments.get("type", "action") if isinstance(arguments, dict) else "action"
            actions += vocabularies.translate(vocabularies.openai, name, arguments, self.view)
        # The call is answered with the screen in any case, so asking for it beside other actions costs no step.
        return Call(
            item, batch, [each for each in actions if each["type"] != "screenshot"] or actions[:1], shows_screen=True
        )
