"""Time how long a report takes to build and to open.

The report has five rows of made-up grades, with 60 steps an episode and the evidence of a stored run.
"""

import argparse
import json
import os
import platform
import random
import shutil
import subprocess
import sys
import tempfile
from itertools import islice, product
from pathlib import Path
from statistics import median
from time import perf_counter

from playwright.sync_api import sync_playwright

from portalsim.cli.report import report
from portalsim.tasks import catalog

STORED = Path(__file__).parent.parent / "tests/data/run-1"
CAUSES = ["wrong-decision", "value-lost", "stopped-early", "file-never-transferred", "harm"]


def make_runs(parent: Path, count: int) -> list[Path]:
    """Write five run folders with `count` episodes in all, and return their paths."""
    tasks, draws = [task.id for task in catalog.select(["all"])], random.Random(0)
    stored_results = [json.loads(line) for line in (STORED / "results.jsonl").read_bytes().splitlines()]
    step = {"action": {"type": "click", "x": 300, "y": 200}, "text": "The referral is on the work list. " * 6}
    steps = "".join(json.dumps(step | {"step": n + 1, "tick": n // 4, "events": n // 4}) + "\n" for n in range(60))
    ease = {task: draws.random() for task in tasks}
    roots = [parent / f"made-up-{number}" for number in range(5)]
    for number, root in enumerate(roots):
        lines = []
        for seed, trial, task in islice(product(range(count), range(3), tasks), count // len(roots)):
            stored_result, path = (
                stored_results[tasks.index(task) % len(stored_results)],
                f"episodes/{task}/seed-{seed}-trial-{trial}",
            )
            (root / path).mkdir(parents=True)
            (root / path / "steps.jsonl").write_text(steps, "utf-8")
            shutil.copyfile(STORED / stored_result["path"] / "evidence.json", root / path / "evidence.json")
            line = stored_result | {
                "task": task,
                "seed": seed,
                "trial": trial,
                "path": path,
                "agent": root.name,
                "steps": 60,
            }
            line |= {"tokens": {"input": 400_000, "output": 6000}, "cost": draws.random()}
            line |= {"status": "passed", "score": 1.0, "cause": None, "harms": []}
            if draws.random() > ease[task] * (0.4 + number / 4):
                cause = draws.choice(CAUSES)
                harms = [{"kind": "duplicate", "detail": "Made up."}] * (cause == "harm")
                line |= {"status": "failed", "score": 0.0 if harms else 0.5, "cause": cause, "harms": harms}
            lines.append(json.dumps(line) + "\n")
        (root / "results.jsonl").write_text("".join(lines), "utf-8")
        shutil.copyfile(STORED / "run.json", root / "run.json")
    return roots


def measure(parent: Path, count: int) -> None:
    """Build the report, open each of its views five times, and print the times."""
    roots = make_runs(parent, count)
    began, page_file = perf_counter(), roots[0] / "report.html"
    report.main(list(map(str, roots)), standalone_mode=False)
    print(f"{platform.platform()}, {os.cpu_count()} cores")
    print(f"build: {perf_counter() - began:.1f} s; report.html is {page_file.stat().st_size / 1e6:.1f} MB")
    probe = [sys.executable, "-P", "-m", "portalsim.agent_driver.browser"]
    executable = subprocess.run(probe, capture_output=True, text=True, check=True).stdout.strip() or None
    views = {"open": ".board td", "plots": "figure", "tasks": ".grid td", "compare": ".measures", "episodes": "#count"}
    times: dict[str, list[float]] = {name: [] for name in [*views, "one episode"]}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)
        for _ in range(5):
            page = browser.new_page()
            for name in times:
                began = perf_counter()
                if name == "open":
                    page.goto(page_file.resolve().as_uri())
                else:
                    page.click(f"nav a[href='#{name}']" if name in views else ".list a")
                page.wait_for_selector(views.get(name, "#checks"))
                page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
                times[name].append(perf_counter() - began)
            page.close()
    for name, each in times.items():
        print(f"{name}: median {median(each):.2f} s, slowest {max(each):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("episodes", nargs="?", type=int, default=5000)
    parser.add_argument("folder", nargs="?", type=Path, help="where to keep them")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(arguments.folder or Path(scratch), arguments.episodes)
