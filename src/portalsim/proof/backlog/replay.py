"""Running each item's commands straight into a backlog's world, with no pages."""

from collections.abc import Mapping, Sequence
from typing import Any

from portalsim.world.commands.registry import COMMANDS, end_day, execute
from portalsim.world.errors import NotFound, Refused
from portalsim.world.schema import Desk, SentFax
from portalsim.world.store import World

from ..reference_run import Call
from .plays import Done


def without_resends(commands: Sequence[Done]) -> list[Done]:
    """Return commands in which a fax that had to be sent again is sent once, and has the id of its last try.

    Whether a line is busy depends on the other items' faxes of that day, so a replay resends by itself.
    """
    last = {each.call.arguments["fax_id"]: each.subject for each in commands if each.call.verb == "resend_fax"}
    kept = (each for each in commands if each.call.verb not in ("resend_fax", "check_status"))
    return [each._replace(subject=last.get(each.subject, each.subject)) for each in kept]


class ItemReplay:
    """The replay of one item's commands. An id that a command draws may differ from the one that was recorded."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.ids: dict[str, str] = {}
        """Each new id, by the recorded one."""
        self.refused: list[int] = []
        """The indexes of the commands that were refused."""

    def _renamed(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._renamed(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self._renamed(each) for each in value]
        return self.ids.get(value, value) if isinstance(value, str) else value

    def _execute(self, call: Call) -> str:
        return execute(self._world, COMMANDS[call.verb].parse(call.arguments)).subject

    def _deliver(self, fax_id: str) -> str:
        """Wait for a fax, send it again if its line was busy or dropped pages, and return the id of the last try."""
        self._execute(Call("check_status", {}))
        if self._world.get(SentFax, fax_id).result in ("busy", "partial"):
            fax_id = self._execute(Call("resend_fax", {"fax_id": fax_id}))
            self._execute(Call("check_status", {}))
        return fax_id

    def run(self, number: int, done: Done) -> None:
        """Run the item's command that has this index."""
        arguments = self._renamed(done.call.arguments) | ({"draft_id": ""} if "draft_id" in done.call.arguments else {})
        try:
            subject = self._execute(Call(done.call.verb, arguments))
        except (Refused, NotFound):
            self.refused.append(number)
            return
        subject = self._deliver(subject) if done.call.verb == "send_fax" else subject
        if done.subject and done.subject not in done.call.arguments.values():
            self.ids[done.subject] = subject


def replay(world: World, commands: Mapping[str, Sequence[Done]]) -> dict[str, ItemReplay]:
    """Run each item's commands on their days, to the end of the backlog. `commands` is by the item's id."""
    replays = {id: ItemReplay(world) for id in commands}
    while not (desk := world.get(Desk, "desk")).closed:
        for id, own in commands.items():
            for number, done in enumerate(own):
                if done.day == desk.today:
                    replays[id].run(number, done)
        end_day(world)
    return replays
