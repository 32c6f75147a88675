"""The chat with an open model. `compatible/`, `portalsim export` and the trainers all get their text from it."""

import base64
import copy
import io
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Self

from PIL import Image
from pydantic import ValidationError

from portalsim.world.errors import PortalsimError, unknown_name_message

from ...actions import INVALID, MAX_BATCH
from ...contract import Action, Observation, Turn
from . import fhir_tools
from .call_history import CallHistory
from .chat_format import Format, Message
from .conventions.base import Unreadable
from .history import History, ImagePart
from .replies import original_text, sendable, without_reasoning
from .screen_history import ScreenHistory

Images = Literal["url", "pil", "bytes"] | Callable[[bytes], str]


def data_url(picture: bytes) -> str:
    """Return a screenshot as a `data:` URL."""
    kind = "jpeg" if picture.startswith(b"\xff\xd8") else "webp" if picture.startswith(b"RIFF") else "png"
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


_IMAGE_PARTS: dict[str, ImagePart] = {
    "url": lambda picture: {"type": "image_url", "image_url": {"url": data_url(picture)}},
    "pil": lambda picture: {"type": "image", "image": Image.open(io.BytesIO(picture)).convert("RGB")},
    "bytes": lambda picture: {"type": "image", "image": picture},
}


def check_images(images: Images) -> Images:
    """Return a way to give pictures, or raise if there is no such way."""
    if not callable(images) and str(images) not in _IMAGE_PARTS:
        raise PortalsimError(unknown_name_message("form of images", str(images), _IMAGE_PARTS))
    return images


def _as_batch(actions: Action | Sequence[Action]) -> list[Any]:
    return list(actions) if isinstance(actions, list | tuple) and actions else [actions]


def _actions_of(history: History, said: str) -> list[Action]:
    """Read a reply's actions in the form in which an episode logs them, or raise `Unreadable`."""
    if not said:
        raise Unreadable("the reply was empty")
    if len(batch := history.read(said)) > MAX_BATCH:
        raise Unreadable(f"a reply can have {MAX_BATCH:,} actions, and this has {len(batch):,}")
    try:
        return list(json.loads(json.dumps(batch, allow_nan=False)))
    except (TypeError, ValueError, RecursionError) as error:
        raise Unreadable(f"the action is not valid JSON: {error}") from None


class Chat:
    """One episode's conversation with a model: observations go in as messages, and replies come out as turns.

    `options` are those of `compatible/` that shape the messages, such as `convention`. `memory` gives the model a
    scratchpad. docs/chat.md describes them.
    """

    def __init__(self, *, memory: bool = False, **options: Any) -> None:
        for name in options.keys() - Format.model_fields.keys():
            raise PortalsimError(unknown_name_message("option", name, [*Format.model_fields, "memory"]))
        if not isinstance(memory, bool):
            raise PortalsimError(f"memory is True or False, and {memory!r:.80} is neither")
        try:
            self._options, self.memory = Format(**options), memory
        except ValidationError as error:
            first = error.errors()[0]
            raise PortalsimError(f"{first['loc'][0]}: {first['msg'].removeprefix('Value error, ')}") from None
        self.unreadable = 0
        """How many replies in a row, up to the latest, could not be read."""
        self.fault: str | None = None
        """Why the latest reply could not be read, or None if it could."""
        self._today: tuple[History, Observation] | None = None
        self._has_replied = False

    @property
    def notes(self) -> list[str]:
        """The notes in the scratchpad, oldest first."""
        return list(self._today[0].scratchpad.notes) if self._today else []

    @property
    def tools(self) -> list[dict[str, Any]] | None:
        """The function tools to send with the messages of a `fhir` episode. On the screen there are none."""
        return copy.deepcopy(fhir_tools.for_chat()) if isinstance(self._shown()[0], CallHistory) else None

    def show(self, observation: Observation) -> None:
        """Add the episode's latest observation. On a backlog's next morning, drop all that came before it."""
        if not isinstance(observation, Observation):
            raise PortalsimError(f"a chat is shown an episode's Observation, and not a {type(observation).__name__}")
        history, last = self._today or (None, None)
        if last and self._is_shown(observation, last):
            return
        if history is None or last is None or observation.day != last.day:
            kind = CallHistory if observation.observe == "fhir" else ScreenHistory
            history, self.unreadable, self.fault = kind(self._options, self.memory, observation), 0, None
            history.show(replace(observation, error=None, results=()))  # They came of no reply in this history.
        else:
            history.show(observation)
        self._today, self._has_replied = (history, observation), False

    def messages(self, images: Images = "url") -> list[Message]:
        """List the messages so far: the next request after `show`, and a training sample after a reply.

        Pictures are `data:` URLs, or with `pil` or `bytes` what a model's processor takes. A function is given each
        picture, and returns its URL.
        """
        history = self._shown()[0]
        if callable(address := check_images(images)):
            return history.messages(lambda picture: {"type": "image_url", "image_url": {"url": address(picture)}})
        messages = history.messages(_IMAGE_PARTS[address])
        for message in messages if images != "url" and isinstance(history, ScreenHistory) else ():
            if isinstance(message["content"], str):  # A processor looks for pictures among every message's parts.
                message["content"] = [{"type": "text", "text": message["content"]}]
        return messages

    def read(self, reply: str | Mapping[str, Any]) -> Turn:
        """Add the model's reply, as raw text or as an assistant's message, and return the turn to step with.

        The turn of an unreadable reply is refused by the episode. That costs a step, and the model is told why.
        """
        history = self._awaiting_reply()
        if not isinstance(reply, str | Mapping):
            raise PortalsimError(f"a reply is text, or a message as a dict, and not a {type(reply).__name__}")
        if isinstance(reply, Mapping) and "type" in reply and not reply.keys() & {"role", "content"}:
            raise PortalsimError("a reply is what a model wrote, and this is an action; `write` makes a reply of one")
        text = sendable(reply if isinstance(reply, str) else original_text(reply))
        said, fault = without_reasoning(text), None
        try:
            batch = _actions_of(history, said)
        except Unreadable as error:
            fault = sendable(str(error))
            batch = [{"type": INVALID, "why": fault}]
        history.add_reply(said, fault)
        self._note_reply(said, fault)
        return Turn(batch, text)

    def write(self, actions: Action | Sequence[Action], text: str = "") -> str:
        """Write the reply that says `text` and asks for these actions. The chat is left as it is."""
        return self._shown()[0].write(text, _as_batch(actions))

    def add_turn(self, turn: Turn) -> Turn:
        """Add a turn that some other agent took, in place of a reply, and return the turn to step with.

        Its text is kept word for word if it reads as its actions. Otherwise the actions are written after its words.
        """
        history, batch, text = self._awaiting_reply(), _as_batch(turn.actions), sendable(turn.text)
        said = without_reasoning(text)
        try:
            # A log does not have the actions after one that failed.
            if _actions_of(history, said)[: len(batch)] == batch:
                return replace(turn, actions=self.read(text).actions)
        except Unreadable:
            match batch:
                case [{"type": kind, "why": why}, *_] if kind == INVALID:
                    history.add_reply(said, str(why))
                    self._note_reply(said, str(why))
                    return replace(turn, actions=batch)
        self._note_reply(history.add_rewritten(said, batch), None)
        return replace(turn, actions=batch)

    def shrink(self) -> bool:
        """Halve the history's limits, for a request that is too large. Return False if nothing was left to drop."""
        return self._awaiting_reply().shrink(self._shown()[1])

    def copy(self) -> Self:
        """Return an independent chat with the same history, as for a fork of the episode."""
        return copy.deepcopy(self)

    def __copy__(self) -> Self:
        return self.copy()

    def _shown(self) -> tuple[History, Observation]:
        if not self._today:
            raise PortalsimError("the chat has seen nothing yet; call show(observation) first")
        return self._today

    def _awaiting_reply(self) -> History:
        history = self._shown()[0]
        if self._has_replied:
            raise PortalsimError(
                "this observation already has a reply; show the next one, or give another reply to a copy() of the chat"
            )
        return history

    def _is_shown(self, observation: Observation, last: Observation) -> bool:
        """Whether the chat ends with this observation already. Raise if it is neither that one nor a later one."""
        if not self._has_replied and observation == last:
            return True
        if observation.goal != last.goal or observation.step < last.step + (not observation.done):
            raise PortalsimError(
                f"the chat was shown step {last.step}, and this observation does not follow that; "
                "step the episode with each turn, and make a new chat for each episode"
            )
        if not self._has_replied:
            raise PortalsimError(f"step {last.step} has no reply; call read(reply) or add_turn(turn) first")
        return False

    def _note_reply(self, said: str, fault: str | None) -> None:
        if self.memory:
            self._shown()[0].scratchpad.add(said)
        self._has_replied, self.fault, self.unreadable = True, fault, self.unreadable + 1 if fault else 0
