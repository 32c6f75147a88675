"""The adapter for `compatible/MODEL`: any server with OpenAI's chat completions, such as vLLM, Ollama or llama.cpp."""

import json
from typing import Any

from ...actions import INVALID
from ...conditions import Conditions
from ...contract import Observation, Turn
from . import chat
from .base import Footprint, GaveUp, ModelAgent, Unusable, raised_max_tokens
from .chat_client import ChatClient, Options, Overflow, check_key, content_and_reasoning, sendable
from .chat_tools import ToolAdapter, native_options
from .conventions.base import Unreadable, resized
from .conventions.qwen import tool_call
from .failures import Outage


class Adapter(chat.Chat[Options]):
    """A chat in which the model writes its actions as text, in one of the conventions."""

    options_model = Options

    def __init__(self, model: str, options: Options, conditions: Conditions) -> None:
        super().__init__(model, options, conditions)
        self._client = ChatClient(model, options)
        self._unusable_in_a_row, self._max_tokens = 0, options.max_tokens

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
            max_views=options.images,
            kept_views=max(1, options.images // 2),
            max_turns=options.turns,
            keeps_replies=True,
        )

    async def close(self) -> None:
        await self._client.close()

    async def answer(self, instructions: str, question: str, max_tokens: int) -> str:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": question}]
        try:
            message, finish_reason = await self._client.ask(messages, self.used, max_tokens=max_tokens)
        except Overflow as overflow:
            raise Outage(str(overflow.failure)) from None
        if finish_reason in ("length", "room"):
            raise Unusable("the reply was cut off", cut_off=True)
        return chat.without_reasoning(content_and_reasoning(message)[0])

    async def reply(self, observation: Observation) -> Turn:
        self.show(observation)
        text = _original_text(await self._whole_reply(observation))
        try:
            if not chat.without_reasoning(text):
                raise Unreadable("the reply was empty")
            _, actions = self.options.on(observation.screen).read(chat.without_reasoning(text))
        except Unreadable as fault:
            self._unusable_in_a_row += 1
            if self._unusable_in_a_row >= self.options.patience:
                raise GaveUp(f"{self._unusable_in_a_row} replies in a row were unusable; the last: {fault}") from None
            self.add_reply(text, str(fault))
            return Turn([{"type": INVALID, "why": str(fault)}], text)
        self._unusable_in_a_row = 0
        self.add_reply(text)
        return Turn(actions, text)

    async def _whole_reply(self, observation: Observation) -> dict[str, Any]:
        """Get a reply. If it is cut off, ask again with a higher limit, which later turns keep. That costs no step."""
        cut_offs = 0
        while cut_offs < self.options.patience:
            try:
                message, finish_reason = await self._client.ask(self.messages(), self.used, max_tokens=self._max_tokens)
            except Overflow as overflow:
                if not cut_offs and self._max_tokens > self.options.max_tokens:
                    self._max_tokens = self.options.max_tokens  # Room for the history comes first.
                elif not self.shrink(observation):
                    raise overflow.failure from None
                continue
            if finish_reason not in ("length", "room"):
                return message
            cut_offs, limit, self._max_tokens = cut_offs + 1, self._max_tokens, raised_max_tokens(self._max_tokens)
        if finish_reason == "room":
            raise Outage(
                f"{self._client.name}: the server cut {cut_offs} replies in a row off below max_tokens",
                "Give the server a larger context, or lower --option images",
            )
        raise GaveUp(f"{cut_offs} replies in a row were cut off, the last at {limit:,} tokens")


def _original_text(message: dict[str, Any]) -> str:
    """Rebuild a reply as the model wrote it, before the server took out its reasoning and its calls."""
    content, reasoning = content_and_reasoning(message)
    parts = [f"<think>{reasoning}</think>" if reasoning else "", content]
    functions = [call.get("function") or {} for call in message.get("tool_calls") or []]
    for function in functions if "<tool_call>" not in parts[1] else []:
        arguments = function.get("arguments")
        parts.append(
            tool_call(function.get("name"), arguments if isinstance(arguments, str) else json.dumps(arguments))
        )
    return sendable("\n".join(filter(None, parts)))
