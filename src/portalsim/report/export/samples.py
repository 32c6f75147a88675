"""Turning a stored episode into samples, by playing it back through a `Chat`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import dropwhile
from pathlib import Path
from typing import Any, cast

from portalsim.agent_driver.actions import BadAction
from portalsim.agent_driver.agents.models import fhir_tools
from portalsim.agent_driver.agents.models.chat import Chat, data_url
from portalsim.agent_driver.agents.models.chat_format import Format, Message
from portalsim.agent_driver.agents.models.conventions.base import Unreadable, Unwritable
from portalsim.agent_driver.agents.models.replies import without_reasoning
from portalsim.agent_driver.contract import ActionResult, Result
from portalsim.agent_driver.values import Value
from portalsim.runs.folder import RunFolder
from portalsim.world.errors import PortalsimError

from .grounding import Need, Passages, needs_of, passages_of, ungrounded
from .notes import Notes, Sighting
from .screen_texts import ScreenTexts, replayed_texts, stored_texts
from .stored_turns import Picture, Skipped, StoredTurn, first_observation, folder_of, stored_turns

Sample = dict[str, Any]
_PLAYINGS = 4
"""The most times that a chat is played to find its notes. One note can push another out of the scratchpad."""
_LOST_REPLIES = Need(Value("the replies that history_tokens cut off", "word"), "")
"""What the reference's FHIR writes rest on. It gives no reasons for them, so their requests must have every reply."""


@dataclass(frozen=True)
class _Played:
    """One turn as the chat has it."""

    number: int
    messages: list[Message]
    """The request, and then the reply. Each picture's address is the `Picture` itself."""
    context: list[Passages]
    needs: list[Need]

    @property
    def missing(self) -> list[str]:
        return ungrounded(self.needs, self.context)


class _Playback:
    """An episode's turns, which can be played through a chat as often as it takes to find their notes."""

    def __init__(self, turns: list[StoredTurn], texts: ScreenTexts, options: Format, is_reference: bool) -> None:
        self._turns, self._options, self._is_reference = turns, options, is_reference
        self._screens = {step: Passages(passages) for step, passages in texts.items()}
        self._passages_of, self._prose_of = cache(passages_of), cache(self._without_actions)
        shown = [(number, each) for number, each in enumerate(turns) if each.is_example]
        self.notes = Notes(
            [Sighting(n, each.seen.day, text) for n, each in shown for text in self._shown(each)], is_reference
        )

    def _shown(self, stored: StoredTurn) -> Iterator[Passages]:
        """Yield the text that came just before a turn."""
        seen = stored.seen
        yield from self._in_picture(seen.screenshot)
        yield from (self._passages_of(text) for text in (seen.tree, *(each.output for each in seen.results)) if text)

    def _in_picture(self, picture: bytes) -> list[Passages]:
        return [self._screens[picture.step]] if isinstance(picture, Picture) and picture.step in self._screens else []

    def _without_actions(self, reply: str) -> str:
        """Return a reply's words. The points that it clicked ground nothing, and nor does what it typed."""
        with suppress(Unreadable):
            return self._options.on(self._turns[0].seen.screen).read(reply)[0]
        return reply if self._turns[0].seen.observe == "fhir" else ""

    def _context(self, request: list[Message]) -> Iterator[Passages]:
        """Yield what a request shows. Its system prompt has only examples."""
        for message in request[1:]:
            content = message["content"]
            if message["role"] == "assistant":
                yield self._passages_of(self._prose_of(content))
                continue
            parts: list[Message] = [{"text": content}] if isinstance(content, str) else content
            for part in parts:
                yield from (
                    [self._passages_of(part["text"])] if "text" in part else self._in_picture(part["image_url"]["url"])
                )

    def _play(self, memory: bool) -> Iterator[_Played]:
        """Yield each turn that is an example."""
        chat, unrun = Chat(memory=memory, **self._options.model_dump()), 0
        for number, stored in enumerate(self._turns):
            chat.show(replace(stored.seen, results=stored.seen.results + (ActionResult(ran=False),) * unrun))
            turn = stored.turn
            if notes := self.notes.at(number):
                words = without_reasoning(turn.text)
                turn = replace(turn, text="\n".join([*notes, words]))
            played = chat.add_turn(turn)
            unrun = len(played.actions) - len(stored.steps)
            if stored.is_example:
                messages = chat.messages(lambda picture: cast(str, picture))
                needs = needs_of(self._prose_of(messages[-1]["content"]), cast(list[Any], played.actions))
                is_write = stored.steps[0]["action"].get("method", "GET") != "GET"
                is_cut = sum(each["role"] == "assistant" for each in messages) <= number
                needs = iter([_LOST_REPLIES]) if self._is_reference and is_write and is_cut else needs
                yield _Played(number, messages, list(self._context(messages[:-1])), list(needs))

    def settle(self, memory: bool) -> tuple[list[_Played], bool]:
        """Add the notes that the turns need. Return the turns, and whether the chat then has a scratchpad."""
        played = list(self._play(memory))
        for _ in range(_PLAYINGS):
            for each in played:
                for need in each.needs:
                    self.notes.provide(need, each.number, self._turns[each.number].seen.day, each.context)
            if not self.notes.take_changes():
                break
            played, memory = list(self._play(True)), True
        return played, memory


def _with_addresses(message: Message, inline: bool) -> Message:
    """Return a message whose pictures are given by their paths, or as `data:` URLs."""
    if isinstance(message["content"], str):
        return message
    parts = []
    for part in message["content"]:
        if picture := part.get("image_url", {}).get("url"):
            part = part | {"image_url": {"url": data_url(picture) if inline else str(picture.path)}}
        parts.append(part)
    return message | {"content": parts}


def _played(
    run: RunFolder, result: Result, options: Format, memory: bool
) -> tuple[list[StoredTurn], list[_Played], bool]:
    settings, folder = run.header.get("settings") or result.conditions, folder_of(run, result)
    first = first_observation(folder, result, settings)
    try:
        options.check(first.observe)
    except PortalsimError:
        raise Skipped(f"{options.convention} cannot observe the accessibility tree") from None
    turns, is_reference = list(stored_turns(folder, first)), result.agent == "reference"
    if result.conditions.get("after"):  # The reference solution's steps have no words, and the agent never saw them.
        turns = list(dropwhile(lambda each: not each.turn.text, turns)) or turns
    memory = memory or is_reference or bool(settings.get("memory") or result.conditions.get("memory"))
    texts = stored_texts(folder, turns)
    played, with_memory = _Playback(turns, texts, options, is_reference).settle(memory)
    if turns[0].seen.screenshot and len(texts) < len(turns) and any(each.missing for each in played):
        texts = replayed_texts(run, result, turns) | texts
        played, with_memory = _Playback(turns, texts, options, is_reference).settle(memory)
    return turns, played, with_memory


def samples(
    run: RunFolder, result: Result, options: Format, inline: bool = False, memory: bool = False
) -> Iterator[Sample]:
    """Return a sample for each turn: the request that `compatible/` would send, and then the reply.

    Its `ungrounded` lists the values of the reply that the request does not hold. With `memory`, the chat has a
    scratchpad even if the episode had none. If it cannot be exported, raise `Skipped` before giving any sample.
    """
    try:
        turns, played, memory = _played(run, result, options, memory)
    except Unwritable as error:
        raise Skipped(str(error)) from None
    except FileNotFoundError as error:
        lost = {".png": "screenshots", ".txt": "trees"}.get(Path(error.filename).suffix, "steps")
        raise Skipped(f"its {lost} were not kept") from None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, BadAction):
        raise Skipped("its files are damaged") from None
    if not played:
        raise Skipped("every turn was refused")
    metadata = {name: getattr(result, name) for name in ("task", "seed", "trial", "agent", "status", "prose", "judge")}
    metadata |= {"privileged": result.privileged or result.agent == "reference", "convention": options.convention}
    if turns[0].seen.observe == "fhir":
        metadata |= {"convention": "tools", "tools": fhir_tools.for_chat()}
    metadata |= {"memory": memory, "run": run.root.resolve().name}
    return (
        metadata
        | {"step": turns[each.number].seen.step + 1, "ungrounded": each.missing}
        | {"messages": [_with_addresses(message, inline) for message in each.messages]}
        for each in played
    )
