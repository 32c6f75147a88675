"""What an Inspect model is sent. As for the native adapters, it only grows, until a new conversation begins."""

import json
import math
from base64 import b64encode

from inspect_ai.model import ChatMessage, ChatMessageUser, Content, ContentImage, ContentText, ModelOutput
from inspect_ai.solver import Generate, TaskState

from portalsim.agent_driver.agents.models import prompts
from portalsim.agent_driver.agents.models.conversation import RETOLD, retelling
from portalsim.agent_driver.contract import Observation

from . import computer

_SCREENS_KEPT = 3


def content(text: str, seen: Observation) -> list[Content]:
    image = [ContentImage(image=f"data:image/png;base64,{b64encode(seen.screenshot).decode()}")]
    return [ContentText(text=text), *(image if seen.screenshot else [])]


def _kept(most: int) -> int:
    return max(1, min(_SCREENS_KEPT, most // 2))


def without_old_screens(index: int, total: int, given: str | list[Content], most: int) -> str | list[Content]:
    """A tool's result, for a solver that keeps one conversation. Screens go in batches, so most requests only grow."""
    batch = most - _kept(most) + 1
    if isinstance(given, str) or index >= math.ceil((total - most) / batch) * batch:
        return given
    text = "".join(part.text for part in given if isinstance(part, ContentText))
    return f"{text.partition(computer.BEFORE_TREE)[0]}\nThis screen is no longer shown."


def _retold(messages: list[ChatMessage]) -> list[str]:
    outcomes = {
        each.tool_call_id: each.error.message if each.error else each.text for each in messages if each.role == "tool"
    }
    turns = []
    for message in (each for each in messages if each.role == "assistant" and each.tool_calls):
        parts = [f"{message.text:.500}"]
        for call in message.tool_calls or ():
            outcome = outcomes.get(call.id, "not run").partition(computer.BEFORE_TREE)[0]
            parts.append(f"{json.dumps({call.function: call.arguments}, ensure_ascii=False):.400} -> {outcome:.200}")
        turns.append(" ".join(" ".join(parts).split()))
    return turns[-RETOLD:]


class History:
    """`state.messages` keeps every turn, for the log. The model gets the system prompt and the latest conversation."""

    def __init__(self, state: TaskState, most_screens: int, most_tokens: int) -> None:
        self._state, self._most_screens, self._most_tokens = state, most_screens, most_tokens
        self._start = self._prompt = next(n for n, each in enumerate(state.messages) if each.role != "system")
        self._carried = self._counted = 0

    @property
    def _conversation(self) -> list[ChatMessage]:
        return self._state.messages[self._start :]

    @property
    def can_shrink(self) -> bool:
        return sum(each.role == "assistant" for each in self._conversation) > 1

    async def ask(self, generate: Generate, seen: Observation, max_tokens: int | None) -> ModelOutput:
        """One turn: a request, and the calls of its reply."""
        state = self._state
        if self._is_full():
            self.begin(seen)
        whole = list(state.messages)
        state.messages = [*whole[: self._prompt], *self._conversation]
        sent = len(state.messages)
        try:
            await (generate(state, "single", max_tokens=max_tokens) if max_tokens else generate(state, "single"))
        finally:
            state.messages = [*whole, *state.messages[sent:]]
        usage = state.output.usage
        counts = usage and (
            usage.input_tokens,
            usage.input_tokens_cache_read,
            usage.input_tokens_cache_write,
            usage.output_tokens,
        )
        self._counted = sum(filter(None, counts or ()))
        return state.output

    def take_back(self) -> None:
        """Drop the last reply, which made no call. The log's events still hold it."""
        self._state.messages = self._state.messages[:-1]

    def _latest_results(self) -> list[ChatMessage]:
        conversation = self._conversation
        last = max((n for n, each in enumerate(conversation) if each.role != "tool"), default=0)
        return conversation[last + 1 :]

    def _is_full(self) -> bool:
        results = [each for each in self._conversation if each.role == "tool"]
        screens = self._carried + sum(each.function == computer.NAME for each in results)
        tokens = self._counted + sum(len(each.text) // 2 for each in self._latest_results())
        return bool(results) and (screens > self._most_screens or tokens > self._most_tokens)

    def begin(self, seen: Observation) -> None:
        """Start a conversation with the task, the latest turns in short, and the latest screens or FHIR replies."""
        messages = list(self._state.messages)
        words = [prompts.opening(seen, []), retelling(_retold(messages))]
        if seen.observe == "fhir":
            words += [f"A reply to your last turn:\n{each.text}" for each in self._latest_results()]
        elif seen.tree:
            words.append(f"{computer.BEFORE_TREE.strip()}\n{seen.tree}")
        shown = (part for each in messages if each.role == "tool" for part in each.content_list)
        pictures = [part for part in shown if isinstance(part, ContentImage)][-_kept(self._most_screens) :]
        words += ["What you saw last, oldest first."] * (len(pictures) > 1)
        text = "\n\n".join(words)
        opening: list[Content] = [ContentText(text=text), *pictures] if pictures else content(text, seen)
        self._start, self._carried, self._counted = len(messages), max(0, len(pictures) - 1), 0
        self._state.messages.append(ChatMessageUser(content=opening))
