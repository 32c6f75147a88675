"""The section that checks whether memory stays flat over many episodes in one worker. It needs no quiet machine.

The jobs go through the worker's own `run_job`: the `core` tasks in turn, each on a new seed, with the reference agent
stopped after two steps. Each is graded and its evidence is stored. The first tenth is the warm-up. Both figures are the
median of the last few readings, since the PSS of a browser swings from one episode to the next.

Another Chromium on the machine shares the program's pages and so lowers the PSS. It does not affect the last column.
"""

from dataclasses import replace
from statistics import median
from time import perf_counter

from portalsim import PortalsimError
from portalsim.agent_driver.episode_loop import AgentHooks
from portalsim.runs.folder import RunFolder
from portalsim.runs.settings import Settings
from portalsim.runs.worker import Job, run_job
from portalsim.tasks import catalog

from .figures import Raw, Report, Target, table
from .machine import heap_megabytes, in_new_process, megabytes, print_progress
from .plan import Plan
from .recording import LARGE_BUDGET, open_driver
from .sides import Chromium

_STEPS = 2
_READINGS = 5


def measure(plan: Plan, browser: Chromium) -> Raw:
    return in_new_process(_measure, plan)


async def _measure(plan: Plan) -> Raw:
    settings, tasks = Settings(conditions=replace(LARGE_BUDGET, max_steps=_STEPS), keep=0), catalog.select(["core"])
    kind, tenth, began = settings.load_agent(), plan.episodes // 10, perf_counter()
    readings: list[float] = []
    checkpoints: list[tuple[int, float, float]] = []
    async with open_driver() as (driver, folder):
        run = RunFolder(folder)
        for number in range(1, plan.episodes + 1):
            result = await run_job(
                driver, kind, run, settings, Job(tasks[number % len(tasks)], number, 0), AgentHooks()
            )
            if result.status == "error" or result.steps != _STEPS:
                raise PortalsimError(f"episode {number}, of {result.task}, broke: {result.error}")
            if -number % tenth < _READINGS:
                readings.append(megabytes())
            if number % tenth == 0:
                checkpoints.append((number, median(readings), heap_megabytes()))
                readings.clear()
                print_progress(f"  {number} episodes: {checkpoints[-1][1]:.0f} MB")
    return {"megabytes": checkpoints, "seconds": perf_counter() - began}


def report(raw: Raw) -> Report:
    (_, warm, _), *_, (episodes, last, _) = raw["megabytes"]
    target = Target(f"{episodes:,} episodes in one worker: growth in memory", (last / warm - 1) * 100, 10, "%")
    about = f"Episodes of {_STEPS} steps, in {raw['seconds']:,.0f} s. Growth is from the first row to the last."
    rows = [[f"{number:,}", f"{size:,.0f}", f"{heap:,.0f}"] for number, size, heap in raw["megabytes"]]
    return Report(
        "One worker, many episodes", [target], [about, table(("Episodes", "PSS (MB)", "Backed by no file (MB)"), rows)]
    )
