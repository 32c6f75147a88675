"""The section that times steps on a backlog's last day, beside its first.

`careful` plays all days but the last with no browser. One page of each kind that it opened on day 1 is then opened on
the first morning and on the last in turn, each by a whole step. `benchmarks/backlog.py` gives the same page by page,
with the server's share.
"""

import tempfile
from pathlib import Path
from statistics import fmean

import backlog

from portalsim.tasks import catalog
from portalsim.tasks.instance import Instance

from .figures import Raw, Report, Target, table
from .machine import in_new_process
from .plan import Plan
from .recording import SEED
from .sides import Chromium


def measure(plan: Plan, browser: Chromium) -> Raw:
    return in_new_process(_measure, plan)


async def _measure(plan: Plan) -> Raw:
    with tempfile.TemporaryDirectory() as scratch:
        backlog.play(catalog.pick(plan.backlog, SEED), SEED, Path(scratch))
        instance = Instance.model_validate_json(Path(scratch, "instance.json").read_bytes())
        worlds = backlog.load(Path(scratch))
    times = await backlog.time_steps(instance, worlds, backlog.pages(worlds), plan.rounds)
    return {"task": plan.backlog, "milliseconds": times}


def report(raw: Raw) -> Report:
    times = raw["milliseconds"]
    first, last = map(fmean, zip(*times.values(), strict=True))
    slowed = sorted(times.items(), key=lambda row: row[1][0] - row[1][1])[:5]
    rows = [
        [kind, f"{a:,.1f}", f"{b:,.1f}"] for kind, (a, b) in [*slowed, (f"Mean of all {len(times)}", (first, last))]
    ]
    about = f"Each time is a page's median in `{raw['task']}`. The five that slowed most are listed."
    target = Target("A step on a backlog's last day, over its first", last / first, 1.1)
    return Report("A backlog's last day", [target], [about, table(("Page", "First day (ms)", "Last day (ms)"), rows)])
