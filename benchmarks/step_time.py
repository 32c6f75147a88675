"""Step and reset times beside the floor, in one run: python benchmarks/step_time.py [TASK] [ROUNDS]

A step is one action of the reference solution, settled, captured and saved. The floor is a bare click on the
desktop's clock and a bare capture, taken on the same pages between steps.
"""

import asyncio
import os
import platform
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter

from portalsim.agent_driver.agents.reference import Reference
from portalsim.agent_driver.driver import Driver
from portalsim.tasks import catalog


async def measure(task: str, rounds: int, folder: Path) -> dict[str, list[float]]:
    driver = Driver()
    times: dict[str, list[float]] = defaultdict(list)
    for seed in range(rounds + 1):
        if seed == 1:
            times.clear()  # The first round launches the browser and compiles the templates.
        began = perf_counter()
        episode = await driver.episode(catalog.pick(task, seed), seed, folder / str(seed))
        times["reset to first screenshot"].append(perf_counter() - began)
        agent, seen, screen = Reference(episode), episode.observe(), episode.screen
        while not seen.done:
            action = await agent.act(seen)
            began = perf_counter()
            seen = await episode.step(action)
            if action["type"] != "done":
                times["step"].append(perf_counter() - began)
                times[f"step: {action['type']}"].append(times["step"][-1])
            if action["type"] == "scroll" or action.get("enter"):  # No field or list is waiting for the next action.
                began = perf_counter()
                await screen.page.mouse.click(1200, 17)
                await screen.capture()
                times["floor: bare click and capture"].append(perf_counter() - began)
                began = perf_counter()
                await screen.page.mouse.click(1200, 17)
                await screen.page.screenshot()
                times["bare click and page.screenshot"].append(perf_counter() - began)
        assert (await episode.finish()).status == "passed"
        await episode.close()
    browser = await driver.pool.take()
    print(f"{task}; Chromium {browser.version}; {platform.system()}, {os.cpu_count()} cores")
    await driver.pool.give_back(browser, healthy=True)
    await driver.close()
    return times


if __name__ == "__main__":
    task, rounds = [*sys.argv[1:], None, None][:2]
    with tempfile.TemporaryDirectory() as folder:
        measured = asyncio.run(measure(task or "lumbar-mri/criteria-met", int(rounds or 10), Path(folder)))
    print(f"{'':32}{'count':>6}{'median ms':>11}{'p95 ms':>8}")
    for name, seconds in sorted(measured.items()):
        high = quantiles(seconds, n=20, method="inclusive")[-1] if len(seconds) > 1 else seconds[0]
        print(f"{name:32}{len(seconds):6}{median(seconds) * 1000:11.0f}{high * 1000:8.0f}")
