"""The section that measures steps a second and memory in a crowd: many episodes open at once.

Each side has a new process, whose whole tree is measured: the portal server, any Playwright and the browsers.
BrowserGym has a process for each episode, as in a Gymnasium vector, since its API blocks.
portalsim has one for all.

Episodes are added up to each size, and then all play a long task with no pause for a fixed time. A step that crosses
the end counts for its part inside. An episode that ends must pass, and its reset takes time from the window; one that
does not must have logged as many events as the recording had. The floor clicks and captures on the first page. Memory
is read after the window, with every episode still open.

A machine's speed drifts, so for their ratio portalsim and the floor are then measured in turns, at the second size.
"""

import asyncio
from dataclasses import replace
from statistics import median
from time import perf_counter

import psutil

from portalsim import PortalsimError

from .figures import NONE, SPREAD, Raw, Report, Target, spread, table
from .machine import in_new_process, megabytes, print_progress
from .plan import FLOOR, OURS, PEER, Plan
from .recording import Recording, record, require_pass
from .sides import Chromium, DirectFloor, Floor, Player, side

_OPENED_AT_ONCE = 3
"""How many episodes are opened at a time."""
_SPARE_MB = 1000
"""The memory that must be left free, or a size is skipped."""


class _LoopingEpisode:
    """One of the open episodes, which plays its recording over and over."""

    def __init__(self, name: str, player: Player, recording: Recording) -> None:
        self._name, self.player, self._recording, self._next_step = name, player, recording, 0

    async def play(self, until: float, times: list[float]) -> float:
        """Play until a deadline, adding each step's seconds to `times`. Return how many steps fell before it."""
        steps, taken = self._recording.steps, 0.0
        while (began := perf_counter()) < until:
            if isinstance(self.player, Floor | DirectFloor):
                times.append(await self.player.time_bare_step())
            elif self._next_step == len(steps):
                require_pass(self._name, await self.player.finish())
                await self.player.close()
                await self.player.reset(self._recording.task)
                self._next_step = 0
                continue
            else:
                times.append(await self.player.step(steps[self._next_step].action))
                self._next_step += 1
            taken += min(1, (until - began) / (perf_counter() - began))
        if self._next_step and len(self.player.attempt.world.events()) != steps[self._next_step - 1].events:
            raise PortalsimError(f"{self._name} had left the recording by step {self._next_step}")
        return taken


def measure(plan: Plan, browser: Chromium) -> Raw:
    [recording] = in_new_process(record, [plan.long_task])
    sides = {name: in_new_process(_measure_side, name, plan, browser, recording) for name in plan.sides}
    full, compared = replace(plan, crowds=plan.crowds[1:2]), (OURS, FLOOR)
    pairs = [
        [best_rate(in_new_process(_measure_side, name, full, browser, recording)) for name in compared]
        for _ in range(plan.rounds if set(compared) <= set(plan.sides) else 0)
    ]
    return {"task": plan.long_task, "sides": sides, "pairs": pairs}


async def _measure_side(name: str, plan: Plan, browser: Chromium, recording: Recording) -> list[Raw]:
    """Measure one side at each number of open episodes in turn."""
    episodes: list[_LoopingEpisode] = []
    levels: list[Raw] = []
    per_episode = 0.0
    async with side(name, plan, browser) as players:
        for size in plan.crowds:
            needed, free = per_episode * (size - len(episodes)) + _SPARE_MB, psutil.virtual_memory().available / 2**20
            if needed > free:
                levels.append({"size": size, "skipped": f"it needs about {needed:,.0f} MB, and {free:,.0f} MB is free"})
                continue
            print_progress(f"  {name}: {size} at once")
            while len(episodes) < size:
                new = [await anext(players) for _ in range(min(_OPENED_AT_ONCE, size - len(episodes)))]
                await asyncio.gather(*(player.reset(recording.task) for player in new))
                episodes += [_LoopingEpisode(name, player, recording) for player in new]
            times: list[float] = []
            window = plan.window * (2 if name == PEER else 1)  # Its few steps need longer to average out.
            until = perf_counter() + window
            taken = await asyncio.gather(*(episode.play(until, times) for episode in episodes))
            levels.append({"size": size, "rate": sum(taken) / window, "seconds": times, "megabytes": megabytes()})
            per_episode = megabytes_per_episode(levels) or levels[0]["megabytes"] / size
        await asyncio.gather(*(episode.player.close() for episode in episodes))
    return levels


def megabytes_per_episode(levels: list[Raw]) -> float | None:
    """Return the megabytes for each episode beyond the smallest crowd, at the largest that was measured."""
    measured = [level for level in levels if "megabytes" in level]
    if len(measured) < 2:
        return None
    first, last = measured[0], measured[-1]
    return float(last["megabytes"] - first["megabytes"]) / int(last["size"] - first["size"])


def best_rate(levels: list[Raw]) -> float | None:
    """Return the most steps a second at any size, which is the rate with the cores full."""
    return max((level["rate"] for level in levels if "rate" in level), default=None)


def report(raw: Raw) -> Report:
    rows, notes = [], [f"Each episode plays `{raw['task']}`. Memory is the PSS of the whole process tree."]
    for name, levels in raw["sides"].items():
        for count, level in enumerate(levels, 1):
            if "skipped" in level:
                notes.append(f"{name} was skipped at {level['size']} episodes: {level['skipped']}.")
                continue
            per_episode = megabytes_per_episode(levels[:count])
            memory = [f"{level['megabytes']:,.0f}", NONE if per_episode is None else f"{per_episode:,.0f}"]
            rows.append([name, level["size"], f"{level['rate']:.1f}", *spread(level["seconds"]), *memory])
    heads = ("Side", "At once", "Steps a second", *SPREAD, "Memory (MB)", "Each further episode (MB)")
    ratios = [ours / floor for ours, floor in raw["pairs"] if ours and floor]
    notes += [f"portalsim over the floor, in turns: {', '.join(f'{each:.2f}' for each in ratios)}."] * bool(ratios)
    targets = [
        Target(
            "Steps a second on full cores, over the floor's", median(ratios) if ratios else None, 0.6, at_least=True
        ),
        Target("Memory for each further open episode", megabytes_per_episode(raw["sides"].get(OURS, [])), 90, " MB"),
    ]
    return Report("Many episodes at once", targets, [*notes, table(heads, rows)])
