"""Starting an episode part-way through, by first playing the steps of a recording or of the reference solution."""

import asyncio
import json
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from itertools import takewhile, zip_longest
from operator import eq
from pathlib import Path
from typing import TYPE_CHECKING, Any

from portalsim.tasks.instance import Instance
from portalsim.world.errors import PortalsimError
from portalsim.world.schema import Event

from .agents.reference import Reference
from .attempt import Attempt
from .browser import BrowserError
from .checkpoint import Checkpoint
from .conditions import MEMORY_ACROSS_DAYS, Conditions, HeadStart
from .contract import Action, Result, Turn
from .driver import Driver
from .executors import Stuck
from .fhir.episode import FhirEpisode

if TYPE_CHECKING:
    from .episode import Episode

Line = dict[str, Any]
"""One line of `steps.jsonl`."""
_IDLE_CALL = {"type": "fhir", "method": "GET", "path": "Task?_summary=count"}


@dataclass(frozen=True)
class Recording:
    """All that is needed to play an episode again. `folder` has whichever screenshots and trees were kept."""

    folder: Path
    instance: Instance
    image: bytes
    screen: tuple[int, int]
    conditions: Conditions
    guide: str
    lines: list[Line]
    events: list[Event]
    result: Result | None = None


@dataclass(frozen=True)
class Difference:
    """One way in which a replay differs from its recording."""

    step: int
    what: str
    observation_only: bool = False
    """Whether only a screenshot, a tree or a reply differs, as it may with another browser or release."""

    def __str__(self) -> str:
        return f"at step {self.step}, {self.what}"


def check_count(name: str, count: object) -> int:
    """Return a number of steps, or raise if it is not a whole number of 0 or more. `name` names the argument."""
    if isinstance(count, bool) or not hasattr(count, "__index__") or count.__index__() < 0:
        raise PortalsimError(f"{name} is a whole number of steps, 0 or more, and {count!r} is not")
    return int(count.__index__())


def check_after(after: object) -> int:
    """Return `after` as a number of steps, which counts from the end if it is negative. Raise if it is not whole."""
    if isinstance(after, bool) or not hasattr(after, "__index__"):
        raise PortalsimError(f"after is a whole number of steps, such as 40 or -5, and {after!r} is not")
    return int(after.__index__())


def read_lines(folder: Path) -> list[Line]:
    """Read an episode's `steps.jsonl`."""
    return [json.loads(line) for line in (folder / "steps.jsonl").read_bytes().splitlines()]


@asynccontextmanager
async def closed_on_failure(episode: "Episode") -> AsyncIterator[None]:
    """Close the episode and raise, if the block raises or leaves the episode in an outage."""
    try:
        yield
        if episode.fault:
            raise BrowserError(episode.fault)
    except BaseException:
        await episode.close()
        raise


async def reference_actions(episode: "Episode") -> AsyncIterator[Action]:
    """Yield the reference solution's actions until the episode is over. Take a step before asking for the next."""
    reference, day = Reference(episode), episode.observe().day
    while not (observation := episode.observe()).done:
        if observation.day != day:
            reference, day = Reference(episode), observation.day
        try:
            yield await reference.act(observation)
        except Stuck:
            raise PortalsimError(
                "after cannot be played: the reference solution gets stuck, and `portalsim tasks check` says where"
            ) from None


async def follow_reference(episode: "Episode", after: int, length: Callable[[], Awaitable[int]]) -> None:
    """Play the solution's first `after` steps, or all but its last `-after`. If that fails, close the episode.

    `length` gives the solution's length. No refusal depends on that, since it would give away the variant. So a
    solution that is too short is padded with steps that do nothing. In a backlog, it ends each day but the last.
    """
    async with closed_on_failure(episode):
        given, own = episode.observe().max_steps, episode.attempt.instance.max_steps
        if after >= (budget := min(given, own)):
            raise PortalsimError(f"after {after} steps, none of the budget of {budget} would be left")
        if after < 0 and given < own:
            raise PortalsimError(
                f"a negative after may play nearly all of the task's own budget of {own} steps, so max_steps cannot "
                f"be {given}; leave it out, and stop when your agent has had its steps"
            )
        count = after if after >= 0 else max(0, await length() + after)
        idle = _IDLE_CALL if isinstance(episode, FhirEpisode) else {"type": "wait"}
        actions = reference_actions(episode)
        while (seen := episode.observe()).step < count and not seen.done:
            action = await anext(actions)
            await episode.step(idle if action["type"] == "done" and seen.day == seen.days else action)
    episode.head_start, episode.attempt.began = HeadStart(count, privileged=True), time.time()
    episode.attempt.conditions["after"] = after


def _turns(lines: list[Line]) -> Iterator[Turn]:
    """Group logged steps into their batches, within which an element keeps its number. Tokens are left out."""
    starts = [index for index, line in enumerate(lines) if not index or not line.get("batched")]
    for start, end in zip_longest(starts, starts[1:]):
        first = lines[start]
        yield Turn([line["action"] for line in lines[start:end]], first.get("text", ""), slip=bool(first.get("slip")))


async def play_again(
    driver: Driver, recording: Recording, count: int, folder: Path, since: Checkpoint | None = None
) -> "Episode":
    """Open a new episode and play a recording's first `count` steps. `differences` says if they went as before.

    With `since`, the steps up to that checkpoint are not played: the world takes their events from the recording.
    """
    world = await asyncio.to_thread(recording.instance.start, recording.image)
    if since:
        await asyncio.to_thread(world.replay, events=recording.events[: since.events])
    attempt = Attempt(recording.instance, world, driver.site, recording.image)
    episode: Episode
    if recording.conditions.observe == "fhir":
        episode = await driver.open_over_fhir(attempt, folder, recording.conditions, recording.guide)
    else:
        episode = await driver.open(attempt, folder, recording.conditions, recording.screen, recording.guide)
    async with closed_on_failure(episode):
        skipped = since.step if since else 0
        if since:
            (folder / "steps.jsonl").write_text("".join(json.dumps(line) + "\n" for line in recording.lines[:skipped]))
            episode.resume(since, folder)
        for turn in _turns(recording.lines[skipped:count]):
            await episode.step(turn)
    if result := recording.result:
        privileged = count > 0 and (result.privileged or result.agent == "reference")
        head_start = HeadStart(count, privileged, result.waste.get("reference_steps"))
        if count == len(recording.lines) and result.ended in ("gave-up", "agent-error", "outage"):
            head_start = replace(head_start, ended=result.ended, error=result.error)
        elif count == len(recording.lines) and episode.observe().done:
            attempt.memory_across_days = bool(result.conditions.get(MEMORY_ACROSS_DAYS))
        episode.head_start, attempt.began = head_start, time.time()
    return episode


def _commands(events: list[Event]) -> list[dict[str, Any]]:
    return [event.model_dump(mode="json", include={"command", "arguments", "tick"}) for event in events]


def differences(recording: Recording, episode: "Episode", count: int, first: int = 0) -> Iterator[Difference]:
    """Yield, in order, how a replay differs from its recording, from step `first` to step `count`."""
    lines, (before, now) = (
        read_lines(episode.folder),
        map(_commands, (recording.events, episode.attempt.world.events())),
    )
    alike = sum(1 for _ in takewhile(bool, map(eq, before, now)))  # How many commands the two logs begin with.
    if recording.result and recording.result.ended == "outage":
        count = min(count, len(recording.lines) - 1)  # The last step may have been cut short.
    for step in range(first, count + 1):
        if step > len(lines):
            yield Difference(step, "the episode is already over")
            return
        if step:
            old, new = recording.lines[step - 1], lines[step - 1]
            if bool(old.get("error")) != bool(new["error"]):
                change = "was refused, and now is not" if old.get("error") else f"is now refused: {new['error']}"
                yield Difference(step, f"the action {change}")
            elif not min(old["events"], len(before)) == new["events"] <= alike:
                yield Difference(step, "the portals were given other commands")
            elif recording.conditions.observe == "fhir" and old.get("output") != new["output"]:
                yield Difference(step, "the reply differs", observation_only=True)
        for what, name in (("screenshot", f"{step:04}.png"), ("tree", f"{step:04}.txt")):
            recorded, replayed = recording.folder / name, episode.folder / name
            if recorded.is_file() and not (replayed.is_file() and recorded.read_bytes() == replayed.read_bytes()):
                yield Difference(step, f"the {what} {name} differs", observation_only=True)


async def restore(driver: Driver, old: "Episode") -> "Episode":
    """Give a resting episode a browser again by replaying it. If its state does not come back, end it in an outage.

    Of a backlog, only today's steps are played.
    """
    if isinstance(old, FhirEpisode):
        return old.wake()
    observation, attempt = old.observe(), old.attempt
    lines, events = await asyncio.to_thread(lambda: (read_lines(old.folder), attempt.world.events()))
    recording = Recording(
        old.folder,
        attempt.instance,
        attempt.image,
        observation.screen,
        old.conditions,
        observation.guide,
        lines,
        events,
    )
    with tempfile.TemporaryDirectory(prefix="portalsim-") as scratch:
        new = await play_again(driver, recording, observation.step, Path(scratch), old.checkpoint)
        async with closed_on_failure(new):
            found = await asyncio.to_thread(list, differences(recording, new, observation.step, observation.day_start))
    if blocking := [each for each in found if not each.observation_only or each.step == observation.step]:
        await new.close()
        old.fail(f"the episode could not be restored by a replay of its steps: {blocking[0]}")
        return old
    new.take_over(old)
    new.attempt.conditions = attempt.conditions
    await old.close()
    return new
