"""`compatible/MODEL`: any server that speaks OpenAI's chat completions, such as vLLM, Ollama or llama.cpp."""

import json
from typing import Any

from ...actions import INVALID
from ...conditions import Conditions
from ...contract import Observation, Turn
from . import chat
from .base import Footprint, GaveUp, ModelAgent, Unusable, longer
from .chat_client import ChatClient, Options, Overflow, check_key, sendable, words_of
from .chat_tools import ToolAdapter, native_options
from .conventions.base import Unreadable, resized
from .conventions.qwen import tool_call
from .failures import Outage


class Adapter(chat.Chat[Options]):
    takes = Options

    def __init__(self, model: str, options: Options, conditions: Conditions) -> None:
        super().__init__(model, options, conditions)
        self._client = ChatClient(model, options)
        self._wasted, self._max_tokens = 0, options.max_tokens

    @classmethod
    def make(cls, model: str, options: Any, conditions: Conditions) -> ModelAgent[Any]:
        return (ToolAdapter if conditions.observe == "fhir" else cls)(model, options, conditions)

    @classmethod
    def check(cls, options: Any, conditions: Conditions) -> None:
        super().check(options, conditions)
        check_key()

    @classmethod
    def footprint(cls, options: Any, conditions: Conditions, screen: tuple[int, int]) -> Footprint:
        if conditions.observe == "fhir":
            return ToolAdapter.footprint(native_options(options), conditions, screen)
        width, height = resized(screen, options.patch, options.min_pixels, options.max_pixels)
        return Footprint(
            picture=width * height // options.patch**2,
            preamble=len(options.on(screen).instructions(conditions.observe)) // 3,
            most_views=options.images,
            kept_views=max(1, options.images // 2),
            most_turns=options.turns,
            keeps_replies=True,
        )

    async def close(self) -> None:
        await self._client.close()

    async def answer(self, instructions: str, question: str, max_tokens: int) -> str:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": question}]
        try:
            message, ending = await self._client.ask(messages, self.used, max_tokens=max_tokens)
        except Overflow as overflow:
            raise Outage(str(overflow.failure)) from None
        if ending in ("length", "room"):
            raise Unusable("the reply was cut off", cut_off=True)
        return chat.spoken(words_of(message)[0])

    async def reply(self, seen: Observation) -> Turn:
        self.show(seen)
        text = _text(await self._whole_reply(seen))
        try:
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

    async def _whole_reply(self, seen: Observation) -> dict[str, Any]:
        """A reply that is cut off is asked for again with more room, which later turns keep. It costs no step."""
        cut_offs = 0
        while cut_offs < self.options.patience:
            try:
                message, ending = await self._client.ask(self.messages(), self.used, max_tokens=self._max_tokens)
            except Overflow as overflow:
                if not cut_offs and self._max_tokens > self.options.max_tokens:
                    self._max_tokens = self.options.max_tokens  # Room for the history comes first.
                elif not self.shrink(seen):
                    raise overflow.failure from None
                continue
            if ending not in ("length", "room"):
                return message
            cut_offs, limit, self._max_tokens = cut_offs + 1, self._max_tokens, longer(self._max_tokens)
        if ending == "room":
            raise Outage(
                f"{self._client.name}: the server cut {cut_offs} replies in a row off below max_tokens",
                "Give the server a larger context, or lower --option images",
            )
        raise GaveUp(f"{cut_offs} replies in a row were cut off, the last at {limit:,} tokens")


def _text(message: dict[str, Any]) -> str:
    """The reply as the model wrote it, before the server took out its reasoning and its calls."""
    content, reasoning = words_of(message)
    parts = [f"<think>{reasoning}</think>" if reasoning else "", content]
    functions = [call.get("function") or {} for call in message.get("tool_calls") or []]
    for function in functions if "<tool_call>" not in parts[1] else []:
        given = function.get("arguments")
        parts.append(tool_call(function.get("name"), given if isinstance(given, str) else json.dumps(given)))
    return sendable("\n".join(filter(None, parts)))
