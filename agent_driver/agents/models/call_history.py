"""The history of a chat about a `fhir` episode, in which actions are calls of the chat API's function tools."""

import copy
import json
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

from ... import actions
from ...contract import Action, Observation
from ...fhir.client import BASE
from . import fhir_tools, vocabularies
from .chat_format import Format, Message
from .conventions.base import Unreadable, Unwritable
from .conventions.qwen import read_calls, tool_call
from .conversation import RECAP_TURNS, SKIPPED, Call, fhir_replies, recap_of_turn, write_recap
from .history import History, ImagePart
from .replies import sendable

_CHARACTERS_IN_A_TOKEN = 3
_LEAST_TOKENS = 1000
"""A limit under which `shrink` has nothing left to drop."""


def _write_call(action: Action) -> str:
    """Write the call of the most specific tool that gives an action."""
    try:
        parsed = actions.parse(action, None)
    except actions.BadAction:
        raise Unwritable("the FHIR tools cannot say a malformed action") from None
    match parsed:
        case actions.Done(message=message):
            found = fhir_tools.call_for({"type": "done", "message": message})
        case actions.Fhir(method=method, path=path, body=body, offset=offset):
            more = {name: value for name, value in (("body", body), ("offset", offset)) if value}
            if method != "GET":
                path = path.removeprefix(f"{BASE}/").strip("/")
            found = fhir_tools.call_for({"type": "fhir", "method": method, "path": path, **more})
        case _:
            found = None
    if not found:
        raise Unwritable("the FHIR tools cannot say one of its calls")
    return tool_call(found[0], json.dumps(found[1], ensure_ascii=False))


def _is_well_formed(action: Action) -> bool:
    with suppress(actions.BadAction):
        actions.parse(action, None)
        return True
    return False


class CallHistory(History):
    """Calls and their replies. Past `history_tokens` it begins anew, with a recap and the latest replies."""

    def __init__(self, options: Format, memory: bool, first: Observation) -> None:
        super().__init__(options, memory, first)
        self._max_tokens, self._call_count = options.history_tokens, 0
        self._history: list[Message] = []
        self._recaps = deque[str](maxlen=RECAP_TURNS)
        self._prose, self._calls = "", list[Call]()
        self._fault: str | None = None

    def show(self, observation: Observation) -> None:
        if not self._history:
            return self._begin(observation)
        if self._history[-1]["role"] != "assistant":  # The last turn was left out.
            return None
        for call, result in zip(self._calls, observation.results, strict=False):
            call.ran, call.error, call.output = result.ran, result.error, result.output
        for call in self._calls:
            error = call.error if call.ran else SKIPPED
            outcome = sendable(f"Error: {error}" if error else call.output or "Done.")
            self._history.append({"role": "tool", "tool_call_id": call.raw, "content": outcome})
        if self._fault:
            self._history.append({"role": "user", "content": f"Error: {self._fault}. Nothing was done."})
        elif self._calls:
            self._recaps.append(recap_of_turn(self._prose, self._calls, self._max_tokens, by_api=True))
        return self._begin(observation) if self._tokens() > self._max_tokens else None

    def add_reply(self, reply: str, fault: str | None = None) -> None:
        self._fault, (self._prose, found) = fault, (reply, []) if fault else read_calls(reply)
        self._calls, written = [], []
        for name, arguments in found:
            self._call_count += 1
            # The chat numbers the calls itself, since a stored episode does not have the ids that a server gave.
            self._calls.append(call := Call(f"call{self._call_count:05}", {str(name): arguments}, []))
            # A server parses the arguments that it is sent back, so they must be an object.
            text = json.dumps(arguments if isinstance(arguments, dict) else {}, ensure_ascii=False, default=str)
            function = {"name": sendable(str(name)), "arguments": sendable(text)}
            written.append({"id": call.raw, "type": "function", "function": function})
        said = {"content": self._prose, "tool_calls": written} if written else {"content": reply or "(nothing)"}
        self._history.append({"role": "assistant", **said})

    def messages(self, image_part: ImagePart) -> list[Message]:
        return [{"role": "system", "content": self.system}, *copy.deepcopy(self._history)]

    def read(self, reply: str) -> list[Action]:
        prose, calls = read_calls(reply)
        batch = [vocabularies.fhir_action(str(name), {} if given is None else given) for name, given in calls]
        return batch or [{"type": "done", "message": prose}]

    def write(self, prose: str, batch: Sequence[Action]) -> str:
        return "\n".join([prose, *map(_write_call, batch)]).lstrip()

    def add_rewritten(self, text: str, batch: Sequence[Action]) -> str:
        """Add and return a reply for another agent's turn, up to any malformed action, after which nothing was run."""
        if not (batch := batch[: next((n for n, each in enumerate(batch) if not _is_well_formed(each)), None)]):
            return ""
        try:
            prose, _ = read_calls(text)
        except Unreadable:
            prose = ""
        self.add_reply(reply := self.write(prose, batch))
        return reply

    def shrink(self, observation: Observation) -> bool:
        before = self._tokens()
        self._max_tokens = max(_LEAST_TOKENS, min(self._max_tokens, before) // 2)
        self._begin(observation)
        return self._tokens() < before

    def _begin(self, observation: Observation) -> None:
        """Replace the history with one message: the goal, the recap, and the replies to the latest calls."""
        parts = [self.opening(observation), *[write_recap(self._recaps)] * bool(self._recaps)]
        parts += fhir_replies(self._calls, self._max_tokens)  # As characters, so a third of the history.
        parts += [f"Error: {self._fault}. Nothing was done."] * bool(self._fault)
        self._history = [{"role": "user", "content": sendable("\n\n".join(parts))}]

    def _tokens(self) -> int:
        """Estimate the request's tokens. A server's own count is not used, since a stored episode does not have it."""
        calls = [call for message in self._history for call in message.get("tool_calls", ())]
        texts = [self.system, json.dumps([fhir_tools.for_chat(), calls]), *(each["content"] for each in self._history)]
        return sum(map(len, texts)) // _CHARACTERS_IN_A_TOKEN
