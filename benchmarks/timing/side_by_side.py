"""The section that times the steps and resets of every side in one run.

What is the same for all:

- The Chromium binary, the screen, the pages and the recorded actions. Every episode must pass, or the run stops.
- Serving the pages counts in a step, and building the world counts in a reset.
- Each side is warmed up first. The sides then take turns of a few steps, in an order that rotates.
- A step is one click, insertion of text, key or scroll. The reference's "type and press Enter" is two steps.
- Closing the episode before is not part of a reset, although BrowserGym's own `reset` would include it. It has a row.
- The fast sides play each task more often, before and after the round that they share with BrowserGym. The mix is
  equal.

BrowserGym:

- Its defaults are a `slow_mo` of 1,000 ms and a `pre_observation_delay` of 0.5 s. Some of its benchmarks set a lower
  `slow_mo`; "no delays" sets both to zero, which is the least that any can have.
- It is timed in its own process, around `step` and `reset`, so the pipe is left out. It has no Gymnasium wrappers.
- It gets only the `coord` actions, and text goes in by `keyboard_insert_text`, its fastest way.
- Its task validates nothing, and it stores nothing. A step of portalsim's includes writing the screenshot and the log.
- With no delays it may observe a page that has not arrived. That is not held against it: the wait for the page comes
  after the timing.
- It always extracts the DOM and the accessibility tree, and decodes the screenshot. Its tree has more in it than
  portalsim's, which lists what an agent can read or use. The tree row compares each side's own tree.
- It keeps its own launch flags, with the few of `peer.py` added.

The floor is a click on the desktop's clock and a capture, with portalsim's launch flags, paced frames and one-pixel
window, sent through Playwright. The direct floor sends the same over portalsim's own pipe to the browser.
Unpaced, the browser draws by its own clock and the capture is `Page.captureScreenshot`. Their figures are
filed under the action that led to the page.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from statistics import fmean, median
from time import perf_counter

from .figures import SPREAD, Raw, Report, Target, spread, table
from .machine import in_new_process, print_progress
from .plan import BARE_PEER, FLOOR, OURS, PEER, TREE, UNPACED, Plan
from .recording import KINDS, NEW_PAGE, SAME_PAGE, Recording, record, require_pass
from .sides import Chromium, Player, side

_STEPS_PER_TURN = 5
"""How many steps a side takes before the next side's turn."""
_PAUSE_SECONDS = 1
_QUIET_SECONDS = 0.5
"""The seconds allowed for a side's background work after a reset, which must not land in another's time."""
ALL, RESET, PAUSED, CLOSE = "whole mix", "reset, back to back", "reset, after a second's pause", "close"
Times = dict[str, dict[str, list[float]]]
"""The seconds that were measured, by side and then by kind of work."""


def measure(plan: Plan, browser: Chromium) -> Raw:
    return in_new_process(_measure, plan, browser)


async def _measure(plan: Plan, browser: Chromium) -> Raw:
    recordings = await record(plan.mix)
    times: Times = {name: defaultdict(list) for name in plan.sides}
    async with AsyncExitStack() as stack:
        players = {name: await anext(await stack.enter_async_context(side(name, plan, browser))) for name in plan.sides}
        await _resets(players, recordings, plan.resets, times)
        fast = {name: player for name, player in players.items() if name not in (PEER, BARE_PEER)}
        for recording in recordings:
            print_progress(f"  {recording.task}: {len(recording.steps)} steps")
            for round in range(plan.rounds):
                await _steps(players if round == plan.rounds // 2 else fast, recording, times)
    return {"tasks": list(plan.mix), "seconds": {name: dict(each) for name, each in times.items()}}


def _rotated(players: dict[str, Player], by: int) -> list[tuple[str, Player]]:
    order = list(players.items())
    return [order[(index + by) % len(order)] for index in range(len(order))]


async def _resets(players: dict[str, Player], recordings: list[Recording], rounds: int, times: Times) -> None:
    for player in players.values():
        await player.reset(recordings[0].task)
        for step in recordings[0].steps[:2]:
            await player.step(step.action)
    for round in range(rounds):
        task = recordings[round % len(recordings)].task
        for name, player in _rotated(players, round):
            for kind, pause in ((RESET, 0), (PAUSED, _PAUSE_SECONDS)):
                began = perf_counter()
                await player.close()
                times[name][CLOSE].append(perf_counter() - began)
                await asyncio.sleep(pause)
                times[name][kind].append(await player.reset(task))
            await asyncio.sleep(_QUIET_SECONDS)
    for player in players.values():
        await player.close()


async def _steps(players: dict[str, Player], recording: Recording, times: Times) -> None:
    for player in players.values():
        await player.reset(recording.task)
    await asyncio.sleep(_QUIET_SECONDS)
    for turn, start in enumerate(range(0, len(recording.steps), _STEPS_PER_TURN)):
        for name, player in _rotated(players, turn):
            for step in recording.steps[start : start + _STEPS_PER_TURN]:
                seconds = await player.step(step.action)
                times[name][step.kind].append(seconds)
                times[name][ALL].append(seconds)
    for name, player in players.items():
        require_pass(name, await player.finish())
        await player.close()


def report(raw: Raw) -> Report:
    times: Times = raw["seconds"]

    def ratio(top: str, bottom: str, kind: str, average: Callable[[Sequence[float]], float]) -> float | None:
        above, below = (times.get(name, {}).get(kind) for name in (top, bottom))
        return average(above) / average(below) if above and below else None

    targets = [
        Target("Step, against BrowserGym's defaults", ratio(PEER, OURS, ALL, fmean), 20, at_least=True),
        Target("Step, against it with no delays", ratio(BARE_PEER, OURS, ALL, fmean), 7, at_least=True),
        Target("The same, with the tree on both sides", ratio(BARE_PEER, TREE, ALL, fmean), 4, at_least=True),
        Target("Step over the floor: same page", ratio(OURS, FLOOR, SAME_PAGE, median), 1.2),
        Target("Step over the floor: new page", ratio(OURS, FLOOR, NEW_PAGE, median), 1.7),
        Target("Step over the unpaced floor: same page", ratio(OURS, UNPACED, SAME_PAGE, median), 1.2),
        Target("Step over the unpaced floor: new page", ratio(OURS, UNPACED, NEW_PAGE, median), 1.7),
        Target("Reset to first screenshot, against its defaults", ratio(PEER, OURS, RESET, median), 15, at_least=True),
    ]
    rows = [
        [kind, name, *spread(each[kind]), f"{fmean(each[kind]) * 1000:,.1f}"]
        for kind in (*KINDS, ALL, RESET, PAUSED, CLOSE)
        for name, each in times.items()
        if each.get(kind)
    ]
    about = (
        f"Every side passed {', '.join(f'`{task}`' for task in raw['tasks'])}. Steps against BrowserGym are ratios of "
        "means over the whole mix. The other ratios are of medians, and the reset is back to back."
    )
    return Report("Side by side", targets, [about, table(("Action", "Side", *SPREAD, "Mean (ms)"), rows)])
