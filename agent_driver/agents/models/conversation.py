"""The loop that the native adapters share: run a reply's calls, answer them, and keep the history within bounds.

History is only ever appended to, so caches hit and signed thinking stays valid. When it is full, a new conversation
begins, with the latest turns retold as plain text. Nothing that was signed is sent after a different beginning.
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
from .base import Footprint, GaveUp, ModelAgent, Options, Unusable, longer
from .failures import Outage, ProviderFault, blocked, http_failure, no_answer, one_line
from .tools import PAGE_TOOLS, Tool
from .view import View, patches

Part = str | bytes
"""Text, or a PNG."""

SKIPPED = "Not executed: an earlier action in this turn failed."
_NUDGE = "Your reply was empty. Go on with the task, or, if it is finished, say what you did."
_MOST_BYTES = 16_000_000
"""Of a request's pictures and text. The lowest limit on a whole request is Gemini's, 20 MB."""
RETOLD = 20
"""Turns that a new conversation is told of."""
_COMPUTER_TOOL = 1500
"""A guess at the tokens that a provider adds for its own tool."""
_TROUBLES = {
    "empty": "the reply was empty",
    "cut-off": "the reply was cut off",
    "cut-short": "the server cut the reply off below max_tokens, so its context may be too small",
    "malformed": "the reply was malformed",
    "paused": "the reply was paused",
    "full": "the context window was full",
    "failed": "the provider failed",
}


class NativeOptions(Options):
    history_images: int = Field(default=40, ge=4, le=100)
    history_tokens: int = Field(default=100_000, ge=4000)
    reasks: int = Field(default=3, ge=0)


@dataclass
class Call:
    """One tool call, and in time what came of it."""

    raw: Any
    """As the provider sent it."""
    told: object
    """How it is retold once its turn is dropped."""
    actions: list[Action]
    shows: bool = False
    """Whether its answer is the screen as the call left it."""
    ran: bool = False
    error: str | None = None
    output: str | None = None
    picture: bytes | None = None

    @property
    def retold(self) -> str:
        return f"{json.dumps(self.told, ensure_ascii=False, default=str):.400}"


@dataclass
class Said:
    """One reply."""

    items: list[Any] = field(default_factory=list)
    """What joins the history."""
    calls: list[Call] = field(default_factory=list)
    words: str = ""
    asides: list[str] = field(default_factory=list)
    """For the log alone: summaries of thinking, and safety prompts."""
    trouble: Literal["empty", "cut-off", "cut-short", "malformed", "paused", "full", "failed"] | None = None
    detail: str = ""


def retelling(turns: Iterable[str]) -> str:
    return "Your latest turns, oldest first:\n" + "\n".join(f"- {turn}" for turn in turns)


def _tools_for(conditions: Conditions) -> dict[str, Tool]:
    return fhir_tools.TOOLS if conditions.observe == "fhir" else PAGE_TOOLS if conditions.has_tree else {}


NativeT = TypeVar("NativeT", bound=NativeOptions)


class NativeAgent(ModelAgent[NativeT]):
    provider: ClassVar[str]
    pictures_retold: ClassVar[int] = 3
    view: View

    def __init__(self, model: str, options: NativeT, conditions: Conditions) -> None:
        super().__init__(model, options, conditions)
        self.name, self.tools = f"{self.provider}/{model}", _tools_for(conditions)
        self.sees = conditions.has_pictures
        self.history: list[Any] = []
        self._held = Counter[str]()
        self._said = Said()
        self._running: list[Call] = []
        self._waiting: list[Call] = []
        self._turns = deque[str](maxlen=RETOLD)
        self._pictures = deque[tuple[str, bytes]](maxlen=self.pictures_retold)
        self._answered, self._max_tokens = False, options.max_tokens
        self.instructions: str | None = None
        """Those of `answer`, which stand in for an episode's."""

    @classmethod
    def view_of(cls, options: Any, screen: tuple[int, int]) -> View:
        return View(screen, screen)

    @classmethod
    def picture_tokens(cls, size: tuple[int, int]) -> int:
        return patches(size)

    @classmethod
    def footprint(cls, options: Any, conditions: Conditions, screen: tuple[int, int]) -> Footprint:
        functions = json.dumps([[tool.description, tool.parameters] for tool in _tools_for(conditions).values()])
        return Footprint(
            picture=cls.picture_tokens(cls.view_of(options, screen).size),
            preamble=len(functions) // 3 + _COMPUTER_TOOL * conditions.has_pictures,
            most_views=options.history_images if conditions.has_pictures else math.inf,
            kept_views=cls.pictures_retold if conditions.has_pictures else 1,
            most_tokens=options.history_tokens,
        )

    @abstractmethod
    def user(self, parts: list[Part]) -> list[Any]:
        """A user's message, as items of the history."""

    @abstractmethod
    def answers(self, calls: list[Call], after: list[Part]) -> list[Any]:
        """The items that answer these calls, and then show `after`."""

    @abstractmethod
    async def ask(self, seen: Observation, max_tokens: int) -> Said:
        """Send the history. Pass the reply's usage to `spent`."""

    def spent(self, **tokens: int | None) -> None:
        counts = {kind: max(0, count or 0) for kind, count in tokens.items()}
        self.used.update(counts)
        self._held["tokens"] = sum(counts.values()) or self._held["tokens"]
        self._answered = True

    def failure(self, status: int, body: object, message: object, hints: dict[str, str]) -> ProviderFault:
        """What an HTTP error means. `hints` maps a word of the message to the option that may mend it."""
        words = (word for word in hints if status == 400 and word in str(message).lower())
        hint = next((f" (try --option {hints[word]})" for word in words), "")
        return http_failure(self.name, status, body, message, self._answered, hint)

    def outage(self, cause: object) -> Outage:
        return no_answer(self.name, cause)

    def confirm(self, prompt: object, allowed: bool) -> str:
        """The log's line for a safety prompt. Unless the user has chosen to accept them, the episode has no grade."""
        if not allowed:
            raise blocked(self.name, f"a person must confirm (--option acknowledge_safety=true goes on): {prompt}")
        return f"[safety prompt, acknowledged automatically: {one_line(prompt)}]"

    def system(self, seen: Observation) -> str:
        return self.instructions or super().system(seen)

    async def answer(self, instructions: str, question: str, max_tokens: int) -> str:
        self.instructions, self.tools, self.sees, self.history = instructions, {}, False, self.user([question])
        self.view = self.view_of(self.options, (1, 1))
        # Past the first step, a request that is too large is this question's trouble, and not a rejection of all.
        said = await self.ask(Observation(instructions, b"", 1, 1, False), max_tokens)
        if trouble := said.trouble or (None if said.words.strip() else "empty"):
            cause = _TROUBLES[trouble] + f": {one_line(said.detail)}" * bool(said.detail)
            raise self.outage(cause) if trouble == "full" else Unusable(cause, cut_off=trouble == "cut-off")
        return said.words

    async def reply(self, seen: Observation) -> Turn:
        if not self.history:
            self.view = self.view_of(self.options, seen.screen)
        screen = await self._take_in(seen)
        if self._waiting:
            for call in self._waiting:  # The model has not seen the tree that now gives the numbers.
                if any("element" in action for action in call.actions):
                    call.actions = [{"type": INVALID, "why": "the elements were numbered anew at your screenshot"}]
            return Turn(self._next_actions())
        self._answer(seen, screen)
        log: list[str] = []
        self._said = await self._usable_reply(seen, log)
        self._waiting = list(self._said.calls)
        actions = self._next_actions() or [{"type": "done", "message": self._said.words}]
        return Turn(actions, "\n".join(filter(None, log)))

    def _next_actions(self) -> list[Action]:
        """A batch stops at a call that shows the screen, since an observation has only one screenshot."""
        end = next((n for n, call in enumerate(self._waiting, 1) if call.shows), len(self._waiting))
        self._running, self._waiting = self._waiting[:end], self._waiting[end:]
        return [action for call in self._running for action in call.actions]

    async def _take_in(self, seen: Observation) -> bytes | None:
        """Give each call its results. Return the screen, unless the screenshot is a magnified region."""
        results, failed, zoomed = iter(seen.results), False, False
        for call in self._running:
            call.ran = not failed
            for n, (action, result) in enumerate(zip(call.actions, results, strict=False), 1):
                zoomed = bool(result.image) if result.ran else zoomed
                call.output = result.output or call.output
                if result.image and self.sees:
                    call.picture = await self._picture("A region that you magnified:", result.image)
                if result.error:
                    failed, call.error = True, action["why"] if action["type"] == INVALID else result.error
                    call.error += " (the rest of this call was not run)" * (n < len(call.actions))
        screen = await self._picture("The screen:", seen.screenshot) if self.sees and not zoomed else None
        if failed:
            self._running, self._waiting = self._running + self._waiting, []
        for call in self._running:
            call.picture = screen if call.shows else call.picture
        return screen

    async def _picture(self, label: str, png: bytes) -> bytes:
        png = await asyncio.to_thread(self.view.fit, png)
        self._pictures.append((label, png))
        return png

    def _tree(self, seen: Observation) -> list[Part]:
        if seen.tree is None:
            return []
        most = self.options.history_tokens  # As characters, so about a third of the history.
        return [f"The accessibility tree:\n{seen.tree[:most]}" + "\n(The rest is cut off.)" * (len(seen.tree) > most)]

    def _reply_to(self, call: Call) -> str | None:
        return call.output if self.conditions.observe == "fhir" else None

    def _replies(self) -> list[Part]:
        """To the latest calls, which a new conversation must carry as it does the latest screen."""
        parts: list[Part] = []
        room = self.options.history_tokens  # As characters, like the tree.
        replies = [(call.retold, reply) for call in self._said.calls if (reply := self._reply_to(call))]
        for told, reply in replies:
            most = max(room, 200)
            cut = "\n(The rest is cut off. Ask for less at a time.)" * (len(reply) > most)
            parts.append(f"The reply to {told}:\n{reply[:most]}{cut}")
            room -= len(reply)
        return parts

    def _answer(self, seen: Observation, screen: bytes | None) -> None:
        calls = self._said.calls
        if not calls:
            return self._begin(seen)
        lines = [one_line(self._said.words)]
        for call in calls:
            outcome = (call.error or self._reply_to(call) or "done") if call.ran else "not run"
            lines.append(f"{call.retold} -> {one_line(outcome):.200}")
        self._turns.append(" ".join(filter(None, lines))[: self.options.history_tokens // RETOLD // 2])
        after: list[Part] = [screen] if screen and not any(call.picture is screen for call in calls) else []
        after += self._tree(seen)
        self._weigh([*after, *(call.picture or call.error or call.output or "done" for call in calls)])
        limits = {"images": self.options.history_images, "tokens": self.options.history_tokens, "bytes": _MOST_BYTES}
        if any(self._held[kind] > most for kind, most in limits.items()):
            return self._begin(seen)
        self.history += self.answers(calls, after)
        return None

    def _begin(self, seen: Observation) -> None:
        parts: list[Part] = [self.opening(seen)]
        if self._turns:
            parts.append(retelling(self._turns))
        if len(self._pictures) > 1:
            parts.append("What you saw last, oldest first.")
        parts += [part for labelled in self._pictures for part in labelled] + self._tree(seen) + self._replies()
        self._held = Counter()
        self._weigh([self.system(seen), *parts])
        self.history = self.user(parts)

    def _weigh(self, parts: list[Part]) -> None:
        """Tokens are a high guess, which the provider's own count replaces at the next reply."""
        for part in parts:
            if isinstance(part, bytes):
                self._held.update(images=1, tokens=patches(self.view.size), bytes=len(part) * 4 // 3)
            else:
                self._held.update(tokens=len(part) // 2, bytes=len(json.dumps(part)))

    async def _usable_reply(self, seen: Observation, log: list[str]) -> Said:
        earlier = ""
        for _ in range(self.options.reasks + 1):
            said = await self.ask(seen, self._max_tokens)
            log += [*said.asides, said.words]
            trouble = said.trouble or (None if said.calls or said.words.strip() else "empty")
            if trouble is None:
                self.history += said.items
                said.words = (earlier + said.words).strip()
                return said
            cause = _TROUBLES[trouble] + f": {one_line(said.detail)}" * bool(said.detail)
            log.append(f"[{cause}]")
            if trouble == "paused":
                self.history += said.items
                earlier += f"{said.words}\n"
            elif trouble == "empty":
                self.history += self.user([_NUDGE])
            elif trouble in ("cut-off", "cut-short"):
                self._max_tokens = longer(self._max_tokens)
            elif trouble == "full":
                self._max_tokens = self.options.max_tokens
                self._begin(seen)
        if trouble in ("failed", "full", "cut-short"):
            raise self.outage(cause)
        raise GaveUp(f"no usable reply in {self.options.reasks + 1} tries: {cause}")
