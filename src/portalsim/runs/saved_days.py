"""The finished days of a backlog's episode, from which a stopped run resumes.

When a day ends, its checkpoint and its events are written to `day-N.json` in the episode's folder. These files are
deleted once the episode's grade is in the results.
"""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

from pydantic import BaseModel

from portalsim.agent_driver.checkpoint import Checkpoint
from portalsim.world.errors import PortalsimError
from portalsim.world.schema import Event
from portalsim.world.store import Store

from .folder import EpisodeKey, RunFolder, episode_path, write_atomically
from .lines import DAMAGE_ERRORS, as_line, numbered_lines


class _SavedDay(BaseModel):
    owner: str
    checkpoint: Checkpoint
    events: list[Event]
    """The events since the checkpoint before."""


@dataclass(frozen=True)
class Resumption:
    """Where an episode goes on from: its last checkpoint, and all events up to that."""

    checkpoint: Checkpoint
    events: list[Event]


def _day_file(folder: Path, day: int) -> Path:
    return folder / f"day-{day}.json"


def count_saved_days(run: RunFolder, key: EpisodeKey) -> int:
    """Count the days that an episode has saved, without reading them."""
    return next(day for day in count() if not _day_file(run.root / episode_path(key), day + 1).exists())


def episodes_with_saved_days(run: RunFolder, task: str = "*/*") -> Iterator[EpisodeKey]:
    """Yield the unfinished episodes, of one task or of any, that have saved a day."""
    return run.episodes_with(_day_file(Path(), 1).name, task)


def delete_saved_days(run: RunFolder, key: EpisodeKey) -> None:
    """Delete an episode's saved days, once it has a grade."""
    for day in range(count_saved_days(run, key), 0, -1):
        _day_file(run.root / episode_path(key), day).unlink()


class SavedDays:
    """The saved days of one episode. `owner` names the agent, task and settings that may go on from them."""

    def __init__(self, run: RunFolder, key: EpisodeKey, owner: str) -> None:
        self._run, self._path, self._owner = run, episode_path(key), owner
        self._folder = run.root / self._path
        self._events = 0
        """How many events are saved."""

    def save(self, checkpoint: Checkpoint, world: Store) -> None:
        """Save the day that has just ended. Its steps must be on disk already."""
        events = world.events(self._events)[: checkpoint.events - self._events]
        saved = _SavedDay(owner=self._owner, checkpoint=checkpoint, events=events)
        write_atomically(_day_file(self._folder, checkpoint.day), as_line(saved.model_dump(mode="json")))
        self._events = checkpoint.events

    def rewind(self) -> Resumption | None:
        """Take the episode's folder back to the end of its last saved day. With no such day, leave it empty."""
        found = self._read()
        if found is None:
            self._run.clear_episode(self._path)
            return None
        last, steps = found.checkpoint, self._folder / "steps.jsonl"
        write_atomically(steps, [line for _, line in islice(numbered_lines(steps), last.step)])
        kept = {steps.name, "guide.txt", *(_day_file(self._folder, day + 1).name for day in range(last.day))}
        kept |= {f"{step:04}.{suffix}" for step in range(last.step + 1) for suffix in ("png", "txt", "json")}
        for path in [each for each in self._folder.iterdir() if each.name not in kept]:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        self._events = last.events
        return found

    def _read(self) -> Resumption | None:
        """Read the saved days in order, up to the first that is missing or cannot be used."""
        found, events = None, list[Event]()
        for day in count(1):
            if not (path := _day_file(self._folder, day)).exists():
                break
            try:
                saved = _SavedDay.model_validate(json.loads(path.read_bytes()))
                self._check(saved, day, len(events))
            except DAMAGE_ERRORS as error:
                why = error if isinstance(error, PortalsimError) else "it is damaged"
                self._run.warn(f"{path} cannot be used, as {why}. The episode goes on from the morning of day {day}.")
                break
            events += saved.events
            found = Resumption(saved.checkpoint, events)
        return found

    def _check(self, saved: _SavedDay, day: int, earlier_events: int) -> None:
        """Raise unless a saved day is this owner's, follows the days before it, and still has its steps."""
        if saved.owner != self._owner:
            raise PortalsimError("it was worked by another agent, or under other settings")
        if (saved.checkpoint.day, saved.checkpoint.events) != (day, earlier_events + len(saved.events)):
            raise PortalsimError("it does not follow from the day before")
        if (self._folder / "steps.jsonl").read_bytes().count(b"\n") < saved.checkpoint.step:
            raise PortalsimError("some of its steps are missing from steps.jsonl")
