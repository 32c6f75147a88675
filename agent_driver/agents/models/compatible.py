"""The adapter for `compatible/MODEL`: any server with OpenAI's chat completions, such as vLLM, Ollama or llama.cpp."""

import json
import math
from dataclasses import replace
from typing import Any

from ...conditions import Conditions
from ...contract import Observation, Turn
from . import fhir_tools
from .base import Footprint, GaveUp, ModelAgent, Unusable, raised_max_tokens
from .chat import Chat
from .chat_client import ChatClient, Options, Overflow, check_key
from .chat_format import Format
from .conventions.base import resized
from .failures import Outage
from .replies import content_and_reasoning, without_reasoning


class Adapter(ModelAgent[Options]):
    """An agent that sends a `Chat`'s messages to a server, and gives it the replies."""

    options_model = Options

    def __init__(self, model: str, options: Options, conditions: Conditions) -> None:
        super().__init__(model, options, conditions)
        self._chat = Chat(memory=conditions.memory, **options.model_dump(include=set(Format.model_fields)))
        self._client, self._max_tokens = ChatClient(model, options), options.max_tokens

    @classmethod
    def check(cls, options: Any, conditions: Conditions) -> None:
        options.check(conditions.observe)
        check_key()

    @classmethod
    def footprint(cls, options: Any, conditions: Conditions, screen: tuple[int, int]) -> Footprint:
        if conditions.observe == "fhir":
            tools = len(json.dumps(fhir_tools.for_chat())) // 3
            return Footprint(0, tools, max_views=math.inf, kept_views=1, most_tokens=options.history_tokens)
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
        return without_reasoning(content_and_reasoning(message)[0])

    async def reply(self, observation: Observation) -> Turn:
        self._chat.show(replace(observation, observe=self.conditions.observe or observation.observe))
        turn = self._chat.read(await self._whole_reply())
        if (count := self._chat.unreadable) >= self.options.patience:
            raise GaveUp(f"{count} replies in a row were unusable; the last: {self._chat.fault}")
        return turn

    async def _whole_reply(self) -> dict[str, Any]:
        """Get a reply. If it is cut off, ask again with a higher limit, which later turns keep. That costs no step."""
        cut_offs = 0
        while cut_offs < self.options.patience:
            try:
                message, finish_reason = await self._client.ask(
                    self._chat.messages(), self.used, self._chat.tools, self._max_tokens
                )
            except Overflow as overflow:
                if not cut_offs and self._max_tokens > self.options.max_tokens:
                    self._max_tokens = self.options.max_tokens  # Room for the history comes first.
                elif not self._chat.shrink():
                    raise overflow.failure from None
                continue
            if finish_reason not in ("length", "room"):
                return message
            cut_offs, limit, self._max_tokens = cut_offs + 1, self._max_tokens, raised_max_tokens(self._max_tokens)
        if finish_reason == "room":
            raise Outage(
                f"{self._client.name}: the server cut {cut_offs} replies in a row off below max_tokens",
                "Give the server a larger context, or lower --option images or history_tokens",
            )
        raise GaveUp(f"{cut_offs} replies in a row were cut off, the last at {limit:,} tokens")
