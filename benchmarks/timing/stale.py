"""The section that counts screenshots taken too early, with a slow server and busy cores. It needs no quiet machine.

A calm recording gives the right picture for each step, confirmed by a second capture after a pause. Several episodes
then replay it at once, while every response is held back for up to 250 ms and a process spins on each core. A
screenshot is stale if one pixel differs. The first of each episode counts too, and stale ones are saved beside the
right ones.

To show that the check can fail, a few steps are played with the desktop's `settled` made to return at once. That must
give stale screenshots, or the section fails.
"""

import asyncio
import random
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from werkzeug.wrappers import Request, Response

from portalsim import PortalsimError

from .figures import Raw, Report, Target, table
from .machine import busy_cores, in_new_process, print_progress
from .plan import Plan
from .recording import Recording, open_driver, record, require_pass, same_picture
from .sides import Chromium, Portalsim

_LONGEST_DELAY = 0.25
_AT_ONCE = 6
_CONTROL_STEPS = 10
_SETTLED = b"async settled() {"


class _SlowServer:
    """A filter that delays each response. Without `settles`, it also turns the desktop's waiting off."""

    def __init__(self, settles: bool) -> None:
        self._random, self._settles = random.Random(0), settles
        self.delays: list[float] = []

    def __call__(self, request: Request, response: Response) -> None:
        if not self._settles and request.path.endswith("/desktop/"):
            response.set_data(response.get_data().replace(_SETTLED, _SETTLED + b" return;"))
        self.delays.append(delay := self._random.uniform(0, _LONGEST_DELAY))
        time.sleep(delay)


@dataclass
class _Tally:
    """The counts of steps and screenshots, and where stale ones are saved."""

    saved_in: Path | None = None
    steps: int = 0
    screenshots: int = 0
    stale: int = 0

    def check(self, player: Portalsim, right: bytes) -> bool:
        """Count the player's current screenshot, and return whether it is the right one."""
        observation = player.episode.observe()
        self.screenshots += 1
        if fresh := same_picture(observation.screenshot, right):
            return fresh
        self.stale += 1
        if self.saved_in:
            self.saved_in.mkdir(exist_ok=True)
            name = f"{self.stale}-{player.attempt.instance.task.replace('/', '-')}-step-{observation.step}"
            (self.saved_in / f"{name}-seen.png").write_bytes(observation.screenshot)
            (self.saved_in / f"{name}-right.png").write_bytes(right)
        return fresh

    def raw(self, server: _SlowServer) -> Raw:
        counts = {"steps": self.steps, "screenshots": self.screenshots, "stale": self.stale}
        return counts | {"responses": len(server.delays)}


def measure(plan: Plan, browser: Chromium) -> Raw:
    return in_new_process(_measure, plan)


async def _measure(plan: Plan) -> Raw:
    recordings = await record(dict.fromkeys([plan.long_task, *plan.mix]), second_look=0.15)
    shutil.rmtree(plan.out / "stale", ignore_errors=True)
    with busy_cores() as spinners:
        control = await _control(recordings[0])
        if not control["stale"]:
            raise PortalsimError("no screenshot was stale with settling switched off, so the check proves nothing")
        server, tally = _SlowServer(settles=True), _Tally(plan.out / "stale")
        queue = _repeat_for(recordings, plan.stale_steps)
        async with open_driver(server) as (driver, folder):
            await asyncio.gather(*(_replay(Portalsim(driver, folder), queue, tally) for _ in range(_AT_ONCE)))
    return {"spinners": spinners, "settled": tally.raw(server), "control": control}


def _repeat_for(recordings: list[Recording], steps: int) -> Iterator[Recording]:
    """Yield the recordings over and over, until they hold this many steps."""
    for recording in cycle(recordings):
        if steps <= 0:
            return
        steps -= len(recording.steps)
        yield recording


async def _replay(player: Portalsim, queue: Iterator[Recording], tally: _Tally) -> None:
    for recording in queue:
        await player.reset(recording.task)
        fresh = [tally.check(player, recording.first)]
        for step in recording.steps:
            await player.step(step.action)
            tally.steps += 1
            fresh.append(tally.check(player, step.screenshot))
        if all(fresh):  # After a stale one, the next action may well have missed. That shows in the count.
            require_pass("portalsim, with a slow server,", await player.finish())
        await player.close()
        print_progress(f"  {tally.stale} stale in {tally.steps} steps")


async def _control(recording: Recording) -> Raw:
    """Play a few steps with settling turned off, and count the stale screenshots."""
    server, tally = _SlowServer(settles=False), _Tally()
    async with open_driver(server) as (driver, folder):
        player = Portalsim(driver, folder)
        await player.reset(recording.task)
        for step in recording.steps[:_CONTROL_STEPS]:
            await asyncio.sleep(4 * _LONGEST_DELAY)  # The page catches up, so that each action still lands.
            await player.step(step.action)
            tally.steps += 1
            tally.check(player, step.screenshot)
        await player.close()
    return tally.raw(server)


def report(raw: Raw) -> Report:
    target = Target(f"Stale screenshots in {raw['settled']['steps']:,} steps", raw["settled"]["stale"], 0, "")
    rows = [
        [name, *(f"{raw[key][count]:,}" for count in ("steps", "responses", "screenshots", "stale"))]
        for name, key in (("As portalsim runs", "settled"), ("With settling switched off", "control"))
    ]
    about = f"Each response is delayed by 0 to {_LONGEST_DELAY * 1000:.0f} ms, and {raw['spinners']} processes spin."
    heads = ("Run", "Steps", "Delayed responses", "Screenshots", "Stale")
    return Report("Stale screenshots", [target], [about, table(heads, rows)])
