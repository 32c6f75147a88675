"""The section that times building a world and grading, with no browser, on tasks spread evenly over the catalogue.

Each task is first built once untimed, which reads its scenario file. It is then built on other seeds. Grading is
`Attempt.finish` after the reference solution's work, and must give a pass.
"""

from contextlib import closing
from statistics import median
from time import perf_counter

from portalsim.agent_driver.executors import solution
from portalsim.agent_driver.executors.forms import FormExecutor
from portalsim.tasks import catalog

from .figures import SPREAD, Raw, Report, Target, spread, table
from .machine import in_new_process
from .plan import Plan
from .recording import open_driver, require_pass
from .sides import Chromium

_SEEDS = (1, 2, 3)


def measure(plan: Plan, browser: Chromium) -> Raw:
    return in_new_process(_measure, plan)


async def _measure(plan: Plan) -> Raw:
    every = catalog.built_in_tasks()
    tasks = [every[n * len(every) // plan.worlds] for n in range(plan.worlds)]
    builds, grades = [], []
    async with open_driver() as (driver, _):
        for task in tasks:
            driver.attempt(task, 0).close()
            for seed in _SEEDS:
                began = perf_counter()
                with closing(driver.attempt(task, seed)) as attempt:
                    builds.append(perf_counter() - began)
                    if seed == _SEEDS[-1]:
                        FormExecutor(driver.site, attempt.mount).play(solution(attempt.built))
                        began = perf_counter()
                        result = attempt.finish()
                        grades.append(perf_counter() - began)
                        require_pass("the reference", result)
    return {"tasks": [task.id for task in tasks], "build": builds, "grade": grades}


def report(raw: Raw) -> Report:
    parts = {"Building a world": raw["build"], "Grading an episode": raw["grade"]}
    targets = [Target(name, median(seconds) * 1000, 20, " ms") for name, seconds in parts.items()]
    rows = [[name, *spread(seconds)] for name, seconds in parts.items()]
    about = f"On {len(raw['tasks'])} tasks. The targets are for the medians."
    return Report("Building and grading", targets, [about, table(("Work", *SPREAD), rows)])
