"""Finding the notes that an episode lacks: passages that a later turn needs, from screens that its request has lost."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from portalsim.agent_driver.remarks import note
from portalsim.agent_driver.values import Value

from .grounding import Need, Passages


class Sighting(NamedTuple):
    """What one turn was shown, and so could have made a note of."""

    turn: int
    day: int | None
    text: Passages


class Notes:
    """The notes that are added to an episode's turns.

    If `thorough`, a date or a number is noted from its likeliest source even when the request has it by chance.
    """

    def __init__(self, sightings: Sequence[Sighting], thorough: bool) -> None:
        self._sightings, self._thorough = sightings, thorough
        self._added: defaultdict[int, dict[str, int]] = defaultdict(dict)
        """The passages that each turn gains, with their places on its screen."""
        self._unplayed: list[Sighting] = []
        """The notes that the latest playing of the chat did not have yet."""

    def at(self, turn: int) -> list[str]:
        """List the notes that a turn gains, with their tags."""
        return [note(each) for each in sorted(self._added[turn], key=self._added[turn].__getitem__)]

    def take_changes(self) -> bool:
        """Return whether a note was added since the last call."""
        changed, self._unplayed = bool(self._unplayed), []
        return changed

    def provide(self, need: Need, turn: int, day: int | None, context: Sequence[Passages]) -> None:
        """Have an earlier turn of the day note a value's source, unless this turn's request has as good a one."""
        shown_now = any(each.text.shows(need.value) for each in self._sightings if each.turn == turn)
        if (shown_now and need.value.kind != "number") or (not need.is_required and (shown_now or not self._thorough)):
            return
        context = [*context, *(each.text for each in self._unplayed if each.turn < turn and each.day == day)]
        known = [found for each in context if (found := each.source_of(need))]
        may_be_chance = need.value.kind == "number" or (need.is_required and need.value.can_be_worked_out)
        if known and not (self._thorough and may_be_chance):
            return
        earlier = (each for each in self._sightings if each.turn < turn and each.day == day)
        sources = [(found[0], each.turn, found[1], each) for each in earlier if (found := each.text.source_of(need))]
        if not sources:
            return
        likeness, at, passage, sighting = max(sources, key=lambda each: each[:2])
        is_short = len(need.value.text) < 3  # Any screen may have such a number, so its words must say more.
        if known and (likeness < max(known)[0] + is_short or (likeness < 2 and not need.is_required)):
            return
        if not any(each.shows(Value(passage, "word")) for each in context) and passage not in self._added[at]:
            self._added[at][passage] = sighting.text.passages.index(passage)
            self._unplayed.append(Sighting(at, day, Passages([passage])))
