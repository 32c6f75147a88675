"""`compatible/MODEL`: any server that speaks OpenAI's chat completions, such as vLLM, Ollama or llama.cpp."""

import json
from typing import Any

from ...actions import INVALID
from ...conditions import Conditions
from ...contract import Observation, Turn
from . import chat
from .base import GaveUp, ModelAgent, Outage, Unusable
from .chat_client import ChatClient, Options, Overflow, check_key, sendable, words_of
from .chat_tools import ToolAdapter
from .conventions.base import Unreadable
from .conventions.qwen import tool_call


class Adapter(chat.Chat[Options]):
    takes = Options

    def __init__(self, model: str, options: Options, conditions: Conditions) -> None:
        super().__init__(model, options, conditions)
        self._client = ChatClient(model, options)
        self._wasted = 0

    @classmethod
    def make(cls, model: str, options: Any, conditions: Conditions) -> ModelAgent[Any]:
        return (ToolAdapter if conditions.observe == "fhir" else cls)(model, options, conditions)

    @classmethod
    def check(cls, options: Any, conditions: Conditions) -> None:
        super().check(options, conditions)
        check_key()

    async def close(self) -> None:
        await self._client.close()

    async def answer(self, instructions: str, question: str, max_tokens: int) -> str:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": question}]
        try:
            message, ending = await self._client.ask(messages, self.used, max_tokens=max_tokens)
        except Overflow as overflow:
            raise Outage(str(overflow.failure)) from None
        if ending == "length":
            raise Unusable("the reply was cut off", cut_off=True)
        return chat.spoken(words_of(message)[0])

    async def reply(self, seen: Observation) -> Turn:
        self.show(seen)
        message, ending = await self._ask(seen)
        text = _text(message)
        try:
            if ending == "length":
                raise Unreadable("the reply was cut off; be briefer")
            if not chat.spoken(text):
                raise Unreadable("the reply was empty")
            _, actions = self.options.on(seen.screen).read(chat.spoken(text))
        except Unreadable as fault:
            self._wasted += 1
            if self._wasted >= self.options.patience:
                raise GaveUp(f"{self._wasted} replies in a row were unusable; the last: {fault}") from None
            self.said(text, str(fault))
            return Turn([{"type": INVALID, "why": str(fault)}], text)
        self._wasted = 0
        self.said(text)
        return Turn(actions, text)

    async def _ask(self, seen: Observation) -> tuple[dict[str, Any], str]:
        while True:
            try:
                return await self._client.ask(self.messages(), self.used)
            except Overflow as overflow:
                if not self.shrink(seen):
                    raise overflow.failure from None


def _text(message: dict[str, Any]) -> str:
    """The reply as the model wrote it, before the server took out its reasoning and its calls."""
    content, reasoning = words_of(message)
    parts = [f"<think>{reasoning}</think>" if reasoning else "", content]
    functions = [call.get("function") or {} for call in message.get("tool_calls") or []]
    for function in functions if "<tool_call>" not in parts[1] else []:
        given = function.get("arguments")
        parts.append(tool_call(function.get("name"), given if isinstance(given, str) else json.dumps(given)))
    return sendable("\n".join(filter(None, parts)))
