"""The history that an Inspect model is sent. As with the native adapters, it grows until a new conversation begins."""

import json
import math
from base64 import b64encode

from inspect_ai.model import ChatMessage, ChatMessageUser, Content, ContentImage, ContentText, ModelOutput
from inspect_ai.solver import Generate, TaskState

from portalsim.agent_driver.agents.models import prompts
from portalsim.agent_driver.agents.models.conversation import RECAP_TURNS, write_recap
from portalsim.agent_driver.contract import Observation

from . import computer

_SCREENS_KEPT = 3


def content(text: str, observation: Observation) -> list[Content]:
    """Return a message's content: the text, and the observation's screenshot if it has one."""
    image = [ContentImage(image=f"data:image/png;base64,{b64encode(observation.screenshot).decode()}")]
    return [ContentText(text=text), *(image if observation.screenshot else [])]


def first_message(observation: Observation) -> ChatMessageUser:
    """Return the message that opens an episode, or a day of a backlog: the task, and the screen."""
    text = "\n\n".join(filter(None, [prompts.opening(observation, []), observation.tree]))
    return ChatMessageUser(content=content(text, observation))


def _screens_to_keep(most_screens: int) -> int:
    """Return how many of the latest screens survive when the history is cut."""
    return max(1, min(_SCREENS_KEPT, most_screens // 2))


def without_old_screens(index: int, total: int, result: str | list[Content], most_screens: int) -> str | list[Content]:
    """Return tool result number `index` of `total`, without its screen if that is old.

    This is for a solver that keeps one conversation. Screens are dropped in batches, so that most requests only add to
    the one before.
    """
    batch = most_screens - _screens_to_keep(most_screens) + 1
    if isinstance(result, str) or index >= math.ceil((total - most_screens) / batch) * batch:
        return result
    text = "".join(part.text for part in result if isinstance(part, ContentText))
    return f"{text.partition(computer.BEFORE_TREE)[0]}\nThis screen is no longer shown."


def _turn_summaries(messages: list[ChatMessage]) -> list[str]:
    """Summarize each of the latest turns in one line: what the model wrote, its calls and their outcomes."""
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
    return turns[-RECAP_TURNS:]


class History:
    """One sample's history. The model is sent the system prompt and the latest conversation.

    `state.messages` keeps every turn of every conversation, for the log.
    """

    def __init__(self, state: TaskState, most_screens: int, most_tokens: int) -> None:
        self._state, self._most_screens, self._most_tokens = state, most_screens, most_tokens
        self._start = self._system_messages = next(n for n, each in enumerate(state.messages) if each.role != "system")
        self._carried_screens = self._tokens_used = 0
        self._day_start = self._start
        """Where today's messages begin. In a backlog, the model is sent nothing from before."""

    @property
    def _conversation(self) -> list[ChatMessage]:
        return self._state.messages[self._start :]

    @property
    def can_shrink(self) -> bool:
        """Whether a new conversation would be shorter than the present one."""
        return sum(each.role == "assistant" for each in self._conversation) > 1

    async def ask(self, generate: Generate, observation: Observation, max_tokens: int | None) -> ModelOutput:
        """Play one turn: send a request, and run the tool calls in its reply."""
        state = self._state
        if self._is_full():
            self.start_conversation(observation)
        all_messages = list(state.messages)
        state.messages = [*all_messages[: self._system_messages], *self._conversation]
        sent = len(state.messages)
        try:
            await (generate(state, "single", max_tokens=max_tokens) if max_tokens else generate(state, "single"))
        finally:
            state.messages = [*all_messages, *state.messages[sent:]]
        usage = state.output.usage
        counts = usage and (
            usage.input_tokens,
            usage.input_tokens_cache_read,
            usage.input_tokens_cache_write,
            usage.output_tokens,
        )
        self._tokens_used = sum(filter(None, counts or ()))
        return state.output

    def drop_last_reply(self) -> None:
        """Drop the last reply, which made no call. The log's events still hold it."""
        self._state.messages = self._state.messages[:-1]

    def _latest_results(self) -> list[ChatMessage]:
        conversation = self._conversation
        last = max((n for n, each in enumerate(conversation) if each.role != "tool"), default=0)
        return conversation[last + 1 :]

    def _is_full(self) -> bool:
        """Whether the conversation has passed its limit of screens or of tokens."""
        results = [each for each in self._conversation if each.role == "tool"]
        screens = self._carried_screens + sum(each.function == computer.NAME for each in results)
        tokens = self._tokens_used + sum(len(each.text) // 2 for each in self._latest_results())
        return bool(results) and (screens > self._most_screens or tokens > self._most_tokens)

    def start_day(self, observation: Observation) -> None:
        """Start a backlog's next day, with a conversation that has only the task and the morning's screen."""
        self._start = self._day_start = len(self._state.messages)
        self._carried_screens = self._tokens_used = 0
        self._state.messages.append(first_message(observation))

    def start_conversation(self, observation: Observation) -> None:
        """Start a conversation with the task, the latest turns in short, and the latest screens or FHIR replies."""
        messages = self._state.messages[self._day_start :]
        paragraphs = [prompts.opening(observation, []), write_recap(_turn_summaries(messages))]
        if observation.observe == "fhir":
            paragraphs += [f"A reply to your last turn:\n{each.text}" for each in self._latest_results()]
        elif observation.tree:
            paragraphs.append(f"{computer.BEFORE_TREE.strip()}\n{observation.tree}")
        shown = (part for each in messages if each.role == "tool" for part in each.content_list)
        pictures = [part for part in shown if isinstance(part, ContentImage)][-_screens_to_keep(self._most_screens) :]
        paragraphs += ["What you saw last, oldest first."] * (len(pictures) > 1)
        text = "\n\n".join(paragraphs)
        opening: list[Content] = [ContentText(text=text), *pictures] if pictures else content(text, observation)
        self._start = len(self._state.messages)
        self._carried_screens, self._tokens_used = max(0, len(pictures) - 1), 0
        self._state.messages.append(ChatMessageUser(content=opening))
