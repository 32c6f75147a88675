"""`compatible/MODEL` in a `fhir` episode, where it is given the chat API's own function tools."""

import json
from collections import Counter
from contextlib import suppress
from typing import Any

from ...conditions import Conditions
from ...contract import Observation
from . import chat, fhir_tools, vocabularies
from .chat_client import ChatClient, Options, Overflow, sendable, words_of
from .conversation import SKIPPED, Call, NativeAgent, NativeOptions, Part, Said


def native_options(options: Options) -> NativeOptions:
    return NativeOptions(**options.model_dump(include={"max_tokens", "history_tokens"}), reasks=options.patience - 1)


class ToolAdapter(NativeAgent[NativeOptions]):
    provider = "compatible"

    def __init__(self, model: str, options: Options, conditions: Conditions) -> None:
        super().__init__(model, native_options(options), conditions)
        self._client, self._calls = ChatClient(model, options), 0

    async def close(self) -> None:
        await self._client.close()

    def user(self, parts: list[Part]) -> list[Any]:
        return [{"role": "user", "content": sendable("\n\n".join(map(str, parts)))}]

    def answers(self, calls: list[Call], after: list[Part]) -> list[Any]:
        def outcome(call: Call) -> str:
            error = call.error if call.ran else SKIPPED
            return sendable(f"Error: {error}" if error else call.output or "Done.")

        return [{"role": "tool", "tool_call_id": call.raw["id"], "content": outcome(call)} for call in calls]

    async def ask(self, seen: Observation, max_tokens: int) -> Said:
        messages, used = [{"role": "system", "content": self.system(seen)}, *self.history], Counter[str]()
        try:
            message, ending = await self._client.ask(messages, used, tools=fhir_tools.for_chat(), max_tokens=max_tokens)
        except Overflow as overflow:
            if not seen.step:
                raise overflow.failure from None
            return Said(trouble="full", detail=str(overflow.failure))
        finally:
            self.spent(**used)
        content, reasoning = map(sendable, words_of(message))
        said = Said(words=chat.spoken(content), asides=[reasoning])
        said.calls = [self._call(each) for each in message.get("tool_calls") or []]
        called = {"tool_calls": [call.raw for call in said.calls]} if said.calls else {}
        said.items = [{"role": "assistant", "content": said.words, **called}]
        if ending in ("length", "room"):
            said.trouble = "cut-off" if ending == "length" else "cut-short"
        elif not said.calls and "<tool_call>" in said.words:
            said.trouble, said.detail = "malformed", "the server left a tool call in the text, unparsed"
        elif not said.calls and not said.words:  # Strict templates want the roles to alternate.
            self.history.append({"role": "assistant", "content": "(nothing)"})
        return said

    def _call(self, sent: dict[str, Any]) -> Call:
        function = sent.get("function") or {}
        name, given = sendable(str(function.get("name"))), function.get("arguments") or {}
        if isinstance(given, str):
            with suppress(ValueError, RecursionError):
                given = json.loads(given)
        self._calls += 1
        # A server parses the arguments that it is sent back, so they must be an object.
        function = {
            "name": name,
            "arguments": sendable(json.dumps(given if isinstance(given, dict) else {}, ensure_ascii=False)),
        }
        raw = {"id": sent.get("id") or f"call{self._calls:05}", "type": "function", "function": function}
        return Call(raw, {name: given}, [vocabularies.fhir_action(name, given)])
