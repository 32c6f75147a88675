"""The loop of the adapters that work by tool calls: run a reply's calls, answer them, and keep the history in bounds.

The history is only ever appended to, so caches hit and signed thinking stays valid. When it is full, a new conversation
begins, with a recap of the latest turns as plain text. Nothing that was signed is sent after a different beginning.
"""

import asyncio
import json
import math
from abc import abstractmethod
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, TypeVar

from pydantic import Field

from ...actions import INVALID
from ...conditions import Conditions
from ...contract import Action, Observation, Turn
from . import fhir_tools
from .base import Footprint, GaveUp, ModelAgent, Options, Unusable, raised_max_tokens
from .failures import Outage, ProviderFault, blocked, http_failure, no_answer, one_line
from .tools import PAGE_TOOLS, Tool
from .view import View, patches

Part = str | bytes
"""One part of a message: text, or a PNG."""

SKIPPED = "Not executed: an earlier action in this turn failed."
_AFTER_EMPTY_REPLY = "Your reply was empty. Go on with the task, or, if it is finished, say what you did."
_MAX_BYTES = 16_000_000
"""The most bytes of pictures and text in a request. The lowest limit on a whole request is Gemini's, 20 MB."""
RECAP_TURNS = 20
"""How many of the latest turns a new conversation's recap has."""
_COMPUTER_TOOL_TOKENS = 1500
"""A guess at the tokens that a provider adds for its own tool."""
_PROBLEMS = {
    "empty": "the reply was empty",
    "cut-off": "the reply was cut off",
    "cut-short": "the server cut the reply off below max_tokens, so its context may be too small",
    "malformed": "the reply was malformed",
    "paused": "the reply was paused",
    "full": "the context window was full",
    "failed": "the provider failed",
}


class NativeOptions(Options):
    """The limits of a history, and how often to ask again after an unusable reply."""

    history_images: int = Field(default=40, ge=4, le=100)
    history_tokens: int = Field(default=100_000, ge=4000)
    reasks: int = Field(default=3, ge=0)


@dataclass
class Call:
    """One tool call, with its actions and, once they have run, their outcome."""

    raw: Any
    """The call as the provider sent it."""
    summary: object
    """The call's name and arguments, for the recap once its turn is dropped."""
    actions: list[Action]
    shows_screen: bool = False
    """Whether the call is answered with the screen as it left it."""
    ran: bool = False
    error: str | None = None
    output: str | None = None
    picture: bytes | None = None

    @property
    def recap(self) -> str:
        """The summary as short text."""
        return f"{json.dumps(self.summary, ensure_ascii=False, default=str):.400}"


@dataclass
class ModelReply:
    """One reply of the model, in a form that is the same for every provider."""

    items: list[Any] = field(default_factory=list)
    """What the reply adds to the history."""
    calls: list[Call] = field(default_factory=list)
    text: str = ""
    log_lines: list[str] = field(default_factory=list)
    """Text for the log alone: summaries of thinking, and safety prompts."""
    problem: Literal["empty", "cut-off", "cut-short", "malformed", "paused", "full", "failed"] | None = None
    """Why the reply cannot be used, if it cannot."""
    detail: str = ""


def write_recap(turns: Iterable[str]) -> str:
    """Write the recap of the latest turns, with which a new conversation begins."""
    return "Your latest turns, oldest first:\n" + "\n".join(f"- {turn}" for turn in turns)


def recap_of_turn(text: str, calls: Iterable[Call], history_tokens: int, by_api: bool) -> str:
    """Write one turn's line of the recap. Only a call on the FHIR API has an output that is worth keeping."""
    lines = [one_line(text)]
    for call in calls:
        outcome = (call.error or (by_api and call.output) or "done") if call.ran else "not run"
        lines.append(f"{call.recap} -> {one_line(outcome):.200}")
    return " ".join(filter(None, lines))[: history_tokens // RECAP_TURNS // 2]


def fhir_replies(calls: Iterable[Call], room: int) -> list[str]:
    """List the FHIR API's replies to calls, in about `room` characters. A new conversation needs the latest."""
    parts = []
    for call in calls:
        if reply := call.output:
            limit = max(room, 200)
            cut = "\n(The rest is cut off. Ask for less at a time.)" * (len(reply) > limit)
            parts.append(f"The reply to {call.recap}:\n{reply[:limit]}{cut}")
            room -= len(reply)
    return parts


def _tools_for(conditions: Conditions) -> dict[str, Tool]:
    return fhir_tools.TOOLS if conditions.observe == "fhir" else PAGE_TOOLS if conditions.has_tree else {}


NativeT = TypeVar("NativeT", bound=NativeOptions)


class NativeAgent(ModelAgent[NativeT]):
    """An agent that works by tool calls. A subclass writes and reads one provider's messages."""

    provider: ClassVar[str]
    recap_pictures: ClassVar[int] = 3
    """How many of the latest pictures a new conversation is shown."""
    view: View

    def __init__(self, model: str, options: NativeT, conditions: Conditions) -> None:
        super().__init__(model, options, conditions)
        self.name, self.tools = f"{self.provider}/{model}", _tools_for(conditions)
        self.has_pictures = conditions.has_pictures
        self.history: list[Any] = []
        self._history_size = Counter[str]()
        """The `images`, `tokens` and `bytes` that the history holds."""
        self._last_reply = ModelReply()
        self._running: list[Call] = []
        self._waiting: list[Call] = []
        self._recaps = deque[str](maxlen=RECAP_TURNS)
        self._pictures = deque[tuple[str, bytes]](maxlen=self.recap_pictures)
        self._answered, self._max_tokens = False, options.max_tokens
        self.instructions: str | None = None
        """The system prompt of a single question to `answer`, which replaces an episode's."""

    @classmethod
    def view_of(cls, options: Any, screen: tuple[int, int]) -> View:
        """Return the size at which the model is shown a screen."""
        return View(screen, screen)

    @classmethod
    def picture_tokens(cls, size: tuple[int, int]) -> int:
        return patches(size)

    @classmethod
    def footprint(cls, options: Any, conditions: Conditions, screen: tuple[int, int]) -> Footprint:
        functions = json.dumps([[tool.description, tool.parameters] for tool in _tools_for(conditions).values()])
        return Footprint(
            picture=cls.picture_tokens(cls.view_of(options, screen).size),
            preamble=len(functions) // 3 + _COMPUTER_TOOL_TOKENS * conditions.has_pictures,
            max_views=options.history_images if conditions.has_pictures else math.inf,
            kept_views=cls.recap_pictures if conditions.has_pictures else 1,
            most_tokens=options.history_tokens,
        )

    @abstractmethod
    def user_message(self, parts: list[Part]) -> list[Any]:
        """Return a user's message as items of the history."""

    @abstractmethod
    def tool_results(self, calls: list[Call], after: list[Part]) -> list[Any]:
        """Return the items of the history that answer these calls, and then show `after`."""

    @abstractmethod
    async def ask(self, observation: Observation, max_tokens: int) -> ModelReply:
        """Send the history and return the reply. Pass the reply's usage to `count_tokens`."""

    def count_tokens(self, **tokens: int | None) -> None:
        """Count a reply's tokens, which are also the provider's own measure of the history."""
        counts = {kind: max(0, count or 0) for kind, count in tokens.items()}
        self.used.update(counts)
        self._history_size["tokens"] = sum(counts.values()) or self._history_size["tokens"]
        self._answered = True

    def failure(self, status: int, body: object, message: object, hints: dict[str, str]) -> ProviderFault:
        """Return the fault for an HTTP error. `hints` maps a word of the message to the option that may mend it."""
        words = (word for word in hints if status == 400 and word in str(message).lower())
        hint = next((f" (try --option {hints[word]})" for word in words), "")
        return http_failure(self.name, status, body, message, self._answered, hint)

    def outage(self, cause: object) -> Outage:
        return no_answer(self.name, cause)

    def confirm(self, prompt: object, allowed: bool) -> str:
        """Return the log's line for a safety prompt. Unless the user accepts such prompts, raise an outage."""
        if not allowed:
            raise blocked(self.name, f"a person must confirm (--option acknowledge_safety=true goes on): {prompt}")
        return f"[safety prompt, acknowledged automatically: {one_line(prompt)}]"

    def system(self, observation: Observation) -> str:
        return self.instructions or super().system(observation)

    async def answer(self, instructions: str, question: str, max_tokens: int) -> str:
        self.instructions, self.tools, self.has_pictures = instructions, {}, False
        self.history = self.user_message([question])
        self.view = self.view_of(self.options, (1, 1))
        # Past the first step, a request that is too large fails this question alone, and not the whole run.
        model_reply = await self.ask(Observation(instructions, b"", 1, 1, False), max_tokens)
        if problem := model_reply.problem or (None if model_reply.text.strip() else "empty"):
            cause = _PROBLEMS[problem] + f": {one_line(model_reply.detail)}" * bool(model_reply.detail)
            raise self.outage(cause) if problem == "full" else Unusable(cause, cut_off=problem == "cut-off")
        return model_reply.text

    async def reply(self, observation: Observation) -> Turn:
        if not self.history:
            self.view = self.view_of(self.options, observation.screen)
        screen = await self._record_results(observation)
        if self._waiting:
            for call in self._waiting:  # The model has not seen the tree that now gives the numbers.
                if any("element" in action for action in call.actions):
                    call.actions = [{"type": INVALID, "why": "the elements were numbered anew at your screenshot"}]
            return Turn(self._next_actions())
        self._answer_calls(observation, screen)
        log: list[str] = []
        self._last_reply = await self._usable_reply(observation, log)
        self._waiting = list(self._last_reply.calls)
        actions = self._next_actions() or [{"type": "done", "message": self._last_reply.text}]
        return Turn(actions, "\n".join(filter(None, log)))

    def _next_actions(self) -> list[Action]:
        """Start the next batch of calls. It ends at one that shows the screen: an observation has one screenshot."""
        end = next((n for n, call in enumerate(self._waiting, 1) if call.shows_screen), len(self._waiting))
        self._running, self._waiting = self._waiting[:end], self._waiting[end:]
        return [action for call in self._running for action in call.actions]

    async def _record_results(self, observation: Observation) -> bytes | None:
        """Give each running call its results. Return the screen, unless the screenshot is a magnified region."""
        results, failed, zoomed = iter(observation.results), False, False
        for call in self._running:
            call.ran = not failed
            for n, (action, result) in enumerate(zip(call.actions, results, strict=False), 1):
                zoomed = bool(result.image) if result.ran else zoomed
                call.output = result.output or call.output
                if result.image and self.has_pictures:
                    call.picture = await self._picture("A region that you magnified:", result.image)
                if result.error:
                    failed, call.error = True, action["why"] if action["type"] == INVALID else result.error
                    call.error += " (the rest of this call was not run)" * (n < len(call.actions))
        screen = (
            await self._picture("The screen:", observation.screenshot) if self.has_pictures and not zoomed else None
        )
        if failed:
            self._running, self._waiting = self._running + self._waiting, []
        for call in self._running:
            call.picture = screen if call.shows_screen else call.picture
        return screen

    async def _picture(self, label: str, png: bytes) -> bytes:
        """Fit a picture to the view, and remember it for a new conversation."""
        png = await asyncio.to_thread(self.view.fit, png)
        self._pictures.append((label, png))
        return png

    def _tree(self, observation: Observation) -> list[Part]:
        if observation.tree is None:
            return []
        limit = self.options.history_tokens  # As characters, so about a third of the history.
        return [
            f"The accessibility tree:\n{observation.tree[:limit]}"
            + "\n(The rest is cut off.)" * (len(observation.tree) > limit)
        ]

    def _answer_calls(self, observation: Observation, screen: bytes | None) -> None:
        """Add the outcome of the last reply's calls to the history, or begin a new conversation if it is full."""
        calls = self._last_reply.calls
        if not calls:
            return self._new_conversation(observation)
        by_api = self.conditions.observe == "fhir"
        self._recaps.append(recap_of_turn(self._last_reply.text, calls, self.options.history_tokens, by_api))
        after: list[Part] = [screen] if screen and not any(call.picture is screen for call in calls) else []
        after += self._tree(observation)
        self._add_to_size([*after, *(call.picture or call.error or call.output or "done" for call in calls)])
        limits = {"images": self.options.history_images, "tokens": self.options.history_tokens, "bytes": _MAX_BYTES}
        if any(self._history_size[kind] > limit for kind, limit in limits.items()):
            return self._new_conversation(observation)
        self.history += self.tool_results(calls, after)
        return None

    def _new_conversation(self, observation: Observation) -> None:
        """Replace the history with one message: the goal, the recap, and what the model last saw."""
        parts: list[Part] = [self.opening(observation)]
        if self._recaps:
            parts.append(write_recap(self._recaps))
        if len(self._pictures) > 1:
            parts.append("What you saw last, oldest first.")
        parts += [part for labelled in self._pictures for part in labelled]
        parts += self._tree(observation)
        if self.conditions.observe == "fhir":
            parts += fhir_replies(self._last_reply.calls, self.options.history_tokens)  # As characters, like the tree.
        self._history_size = Counter()
        self._add_to_size([self.system(observation), *parts])
        self.history = self.user_message(parts)

    def _add_to_size(self, parts: list[Part]) -> None:
        """Add parts to the history's size. Tokens are a high guess, which the provider's next count replaces."""
        for part in parts:
            if isinstance(part, bytes):
                self._history_size.update(images=1, tokens=patches(self.view.size), bytes=len(part) * 4 // 3)
            else:
                self._history_size.update(tokens=len(part) // 2, bytes=len(json.dumps(part)))

    async def _usable_reply(self, observation: Observation, log: list[str]) -> ModelReply:
        """Ask until a reply can be used, adding each one's text to `log`. Raise once the tries run out."""
        earlier = ""
        for _ in range(self.options.reasks + 1):
            model_reply = await self.ask(observation, self._max_tokens)
            log += [*model_reply.log_lines, model_reply.text]
            problem = model_reply.problem or (None if model_reply.calls or model_reply.text.strip() else "empty")
            if problem is None:
                self.history += model_reply.items
                model_reply.text = (earlier + model_reply.text).strip()
                return model_reply
            cause = _PROBLEMS[problem] + f": {one_line(model_reply.detail)}" * bool(model_reply.detail)
            log.append(f"[{cause}]")
            if problem == "paused":
                self.history += model_reply.items
                earlier += f"{model_reply.text}\n"
            elif problem == "empty":
                self.history += self.user_message([_AFTER_EMPTY_REPLY])
            elif problem in ("cut-off", "cut-short"):
                self._max_tokens = raised_max_tokens(self._max_tokens)
            elif problem == "full":
                self._max_tokens = self.options.max_tokens
                self._new_conversation(observation)
        if problem in ("failed", "full", "cut-short"):
            raise self.outage(cause)
        raise GaveUp(f"no usable reply in {self.options.reasks + 1} tries: {cause}")
