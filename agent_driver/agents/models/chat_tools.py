"""The adapter for `compatible/MODEL` in a `fhir` episode, where the model gets the chat API's own function tools."""

import json
from collections import Counter
from contextlib import suppress
from typing import Any

from ...conditions import Conditions
from ...contract import Observation
from . import chat, fhir_tools, vocabularies
from .chat_client import ChatClient, Options, Overflow, content_and_reasoning, sendable
from .conversation import SKIPPED, Call, ModelReply, NativeAgent, NativeOptions, Part


def native_options(options: Options) -> NativeOptions:
    """Convert the options of `compatible/` to those of a conversation of tool calls."""
    return NativeOptions(**options.model_dump(include={"max_tokens", "history_tokens"}), reasks=options.patience - 1)


class ToolAdapter(NativeAgent[NativeOptions]):
    """A conversation of tool calls over the chat completions API."""

    provider = "compatible"

    def __init__(self, model: str, options: Options, conditions: Conditions) -> None:
        super().__init__(model, native_options(options), conditions)
        self._client, self._call_count = ChatClient(model, options), 0

    async def close(self) -> None:
        await self._client.close()

    def user_message(self, parts: list[Part]) -> list[Any]:
        return [{"role": "user", "content": sendable("\n\n".join(map(str, parts)))}]

    def tool_results(self, calls: list[Call], after: list[Part]) -> list[Any]:
        def outcome(call: Call) -> str:
            error = call.error if call.ran else SKIPPED
            return sendable(f"Error: {error}" if error else call.output or "Done.")

        return [{"role": "tool", "tool_call_id": call.raw["id"], "content": outcome(call)} for call in calls]

    async def ask(self, observation: Observation, max_tokens: int) -> ModelReply:
        messages, used = [{"role": "system", "content": self.system(observation)}, *self.history], Counter[str]()
        try:
            message, finish_reason = await self._client.ask(
                messages, used, tools=fhir_tools.for_chat(), max_tokens=max_tokens
            )
        except Overflow as overflow:
            if not observation.has_begun:
                raise overflow.failure from None
            return ModelReply(problem="full", detail=str(overflow.failure))
        finally:
            self.count_tokens(**used)
        content, reasoning = map(sendable, content_and_reasoning(message))
        model_reply = ModelReply(text=chat.without_reasoning(content), log_lines=[reasoning])
        model_reply.calls = [self._read_call(each) for each in message.get("tool_calls") or []]
        called = {"tool_calls": [call.raw for call in model_reply.calls]} if model_reply.calls else {}
        model_reply.items = [{"role": "assistant", "content": model_reply.text, **called}]
        if finish_reason in ("length", "room"):
            model_reply.problem = "cut-off" if finish_reason == "length" else "cut-short"
        elif not model_reply.calls and "<tool_call>" in model_reply.text:
            model_reply.problem, model_reply.detail = "malformed", "the server left a tool call in the text, unparsed"
        elif not model_reply.calls and not model_reply.text:  # Strict templates want the roles to alternate.
            self.history.append({"role": "assistant", "content": "(nothing)"})
        return model_reply

    def _read_call(self, sent: dict[str, Any]) -> Call:
        function = sent.get("function") or {}
        name, arguments = sendable(str(function.get("name"))), function.get("arguments") or {}
        if isinstance(arguments, str):
            with suppress(ValueError, RecursionError):
                arguments = json.loads(arguments)
        self._call_count += 1
        # A server parses the arguments that it is sent back, so they must be an object.
        function = {
            "name": name,
            "arguments": sendable(json.dumps(arguments if isinstance(arguments, dict) else {}, ensure_ascii=False)),
        }
        raw = {"id": sent.get("id") or f"call{self._call_count:05}", "type": "function", "function": function}
        return Call(raw, {name: arguments}, [vocabularies.fhir_action(name, arguments)])
