"""The section that times `episode.fork()` late in the long task, beside a reset of that task.

The two take turns in one simulator. Each is timed up to its first screenshot, a second after the last one was closed,
so that both find a screen that was opened ahead. They are also timed eight in a row, as a trainer opens a group, which
uses those screens up. Each fork must show its parent's picture, and the last must go on to pass.
"""

import asyncio
from collections import defaultdict
from functools import partial
from statistics import median
from time import perf_counter

from portalsim import AsyncSimulator, PortalsimError

from .figures import SPREAD, Raw, Report, Target, spread, table
from .machine import in_new_process
from .plan import Plan
from .recording import LARGE_BUDGET, SEED, record, require_pass
from .sides import Chromium

_AT_STEP = 100
_GROUP = 8
_PAUSE_SECONDS = 1
FORK, RESET = "Fork", "Reset"


def measure(plan: Plan, browser: Chromium) -> Raw:
    return in_new_process(_measure, plan)


async def _measure(plan: Plan) -> Raw:
    [recording] = await record([plan.long_task])
    at, times = min(_AT_STEP, len(recording.steps) - 1), defaultdict[str, list[float]](list)
    async with AsyncSimulator() as sim:
        reset = partial(sim.episode, recording.task, SEED, max_steps=LARGE_BUDGET.max_steps)
        parent = await reset()
        for step in recording.steps[:at]:
            await parent.step(step.action)
        await (await reset()).close()
        for count in [1] * plan.resets + [_GROUP] * plan.rounds:
            for name, open_one in ((FORK, parent.fork), (RESET, reset)):
                await asyncio.sleep(_PAUSE_SECONDS * min(count, 2))
                began = perf_counter()
                opened = [await open_one() for _ in range(count)]
                each = (perf_counter() - began) / count
                times[name if count == 1 else f"{name}, each of {count} in a row"].append(each)
                for episode in opened:
                    if name == FORK and await episode._episode.screen.capture() != parent.observe().screenshot:
                        raise PortalsimError("a fork does not show what its parent does")
                    await episode.close()
        async with await parent.fork() as fork:
            await fork.step([step.action for step in recording.steps[at:]])
            require_pass("a fork", await fork.finish())
    return {"task": recording.task, "step": at, "seconds": dict(times)}


def report(raw: Raw) -> Report:
    times = raw["seconds"]
    target = Target(f"A fork at step {raw['step']}, over a reset", median(times[FORK]) / median(times[RESET]), 1.5)
    rows = [[name, *spread(seconds)] for name, seconds in times.items()]
    return Report("Forks", [target], [f"Of `{raw['task']}`. The ratio is of medians.", table(("Work", *SPREAD), rows)])
