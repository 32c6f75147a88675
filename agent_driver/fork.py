"""Forking an episode: making an independent copy of its world, its counts and its screen, with no step played again.

A fork starts out resting. It gets a browser from a snapshot of its parent's screen or, where that would not be exact,
by the replay that any resting episode gets.
"""

import asyncio
import copy
import logging
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from portalsim.world.errors import PortalsimError

from . import actions
from .browser import DEADLINE, BrowserError
from .contract import Reply, Turn
from .driver import Driver
from .episode import Episode, _as_json
from .fhir.client import FhirClient
from .fhir.episode import FhirEpisode
from .replay import restore

if TYPE_CHECKING:
    from .browser.snapshot import Snapshot
    from .screen_episode import ScreenEpisode

FORKED_AT = "forked_at"
"""The condition of a fork's result: the step at which it was forked, if the agent had taken any step by then."""
_LOG = logging.getLogger(__name__)
_SCROLLING_KEYS = {"PageUp", "PageDown", "Home", "End", "Space", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"}


def mark_privileged(episode: Episode) -> None:
    """Have an episode's result say that its agent could have known the answer."""
    episode.head_start = replace(episode.head_start, privileged=True)


async def snapshot_of(episode: Episode) -> "Snapshot | None":
    """Return a snapshot of an episode's screen, or None if it has no screen or its browser does not answer."""
    if isinstance(episode, FhirEpisode) or episode.resting or episode.observe().done:
        return None
    try:
        return await asyncio.wait_for(cast("ScreenEpisode", episode).snapshot(), DEADLINE)
    except Exception as error:  # Its steps are still there to replay.
        _LOG.debug("a screen could not be read: %s", error)
        return None


def _copy_files(source: Path, target: Path) -> None:
    """Give a folder an episode's files. Only the log grows, so the others are linked where the disk allows it."""
    for file in source.iterdir():
        if file.name != "steps.jsonl":
            with suppress(OSError):
                (target / file.name).hardlink_to(file)
                continue
        shutil.copyfile(file, target / file.name)


def resting_copy(driver: Driver, parent: Episode, folder: Path) -> Episode:
    """Return a copy of an episode that has no browser yet, and logs into `folder`. No step may be under way."""
    if parent.fault:
        raise PortalsimError(f"this episode cannot be forked, since it ended in an outage: {parent.fault}")
    _copy_files(parent.folder, folder)
    attempt = parent.attempt.fork()
    if attempt.instance.backlog:  # Either can try out a day, or see tomorrow's work, for the other.
        mark_privileged(parent)
    fork = copy.copy(parent)
    vars(fork).update({name: each.copy() for name, each in vars(parent).items() if isinstance(each, dict | list | set)})
    fork.attempt, fork.folder, fork._lock, fork._released = attempt, folder, asyncio.Lock(), True
    if isinstance(fork, FhirEpisode):
        fork._client = FhirClient(driver.site, attempt.fhir_path)
    if (step := parent.observe().step) > parent.head_start.steps:
        attempt.conditions[FORKED_AT] = step
    return fork


async def wake(driver: Driver, fork: Episode, snapshot: "Snapshot | None") -> Episode:
    """Give a resting copy its parent's screen, and return the episode to go on with. If that fails, close the copy."""
    try:
        if not fork.resting:
            return fork
        if not isinstance(fork, FhirEpisode):
            why = await _show(cast("ScreenEpisode", fork), snapshot)
            if why is None:
                return fork
            _LOG.debug("a fork is replayed: %s", why)
        fork = await restore(driver, fork)
        if fork.fault:
            raise BrowserError(f"the fork failed: {fork.fault}")
        return fork
    except BaseException:
        await fork.close()
        raise


async def _show(fork: "ScreenEpisode", snapshot: "Snapshot | None") -> str | None:
    """Open a screen from a snapshot. If the copy would not be exact, leave the fork resting and return why."""
    if snapshot is None or snapshot.obstacle:
        return snapshot.obstacle if snapshot else "the screen could not be read"
    world = fork.attempt.world
    events = fork._count_events()
    try:
        why = None if await fork.wake(snapshot) else "the copy looks different"
    except Exception as error:  # If the browser itself is at fault, the replay says so.
        why = f"the copy failed: {error}"
    if world.events(skip=events):
        raise BrowserError("the fork failed: showing its pages changed its world")
    if why:
        await fork.rest()
    return why


def _keys_of(action: actions.ParsedAction) -> Iterator[str]:
    """Yield the keys that an action may press."""
    if isinstance(action, actions.Key | actions.KeyDown):
        yield from (key for chord in action.keys for key in chord)
    elif isinstance(action, actions.Type) and len(action.text) == 1:
        yield action.text.replace(" ", "Space")


async def prepare_step(episode: Episode, reply: Reply) -> Reply:
    """Put a fork to rest if a reply has a key that needs what no snapshot holds, so that a replay brings that back.

    Return the reply to step with, since reading this one may have used up an iterator in it.
    """
    if isinstance(episode, FhirEpisode) or not (kinds := cast("ScreenEpisode", episode).uncopied):
        return reply
    turn = reply if isinstance(reply, Turn) else Turn(reply)
    sent = turn.actions if isinstance(turn.actions, list | tuple) and turn.actions else [turn.actions]
    if len(sent) > actions.MAX_BATCH:
        return reply
    batch, keys = [_as_json(each) for each in sent], set(cast("ScreenEpisode", episode)._input.state.held)
    for raw in batch:
        with suppress(actions.BadAction):
            keys.update(_keys_of(episode._parse(raw)))
    undoes = "Control" in keys and keys & set("zZyY")
    if ("undo" in kinds and undoes) or ("scrolling" in kinds and keys & _SCROLLING_KEYS):
        _LOG.debug("a fork is replayed: a key needs what was not copied")
        await episode.rest()
    return replace(turn, actions=batch)
