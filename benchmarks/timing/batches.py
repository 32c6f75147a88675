"""The section that times a batch of five form actions, beside the same actions as single steps.

Three episodes play the long task in turns. Wherever it has five actions in a row that click or type and load no page,
one takes them singly, one as a batch with `keep="turns"`, and one as a batch with the default. Every episode must pass,
and each batch must end on the recording's picture.
"""

from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from portalsim import PortalsimError

from .figures import SPREAD, Raw, Report, Target, spread, table
from .machine import in_new_process
from .plan import Plan
from .recording import SAME_PAGE, Step, open_driver, record, require_pass, same_picture
from .sides import Chromium, Portalsim

_SIZE = 5
ONE, TURNS, ALL = "One step", 'Batch, with `keep="turns"`', "Batch, with every screenshot"


def group(steps: list[Step]) -> Iterator[list[Step]]:
    """Yield the steps in order: each run of five form actions together, and any other alone."""
    at = 0
    while at < len(steps):
        run = steps[at : at + _SIZE]
        size = _SIZE if [each.kind in (SAME_PAGE, "type") for each in run] == [True] * _SIZE else 1
        yield steps[at : at + size]
        at += size


def measure(plan: Plan, browser: Chromium) -> Raw:
    return in_new_process(_measure, plan)


async def _measure(plan: Plan) -> Raw:
    [recording] = await record([plan.long_task])
    times: dict[str, list[float]] = defaultdict(list)
    async with open_driver() as (driver, folder):
        players = {name: Portalsim(driver, folder) for name in (ONE, TURNS, ALL)}
        for _ in range(plan.rounds):
            for name, player in players.items():
                await player.reset(recording.task)
                player.episode.keep = "turns" if name == TURNS else "all"
            for steps in group(recording.steps):
                for name, player in players.items():
                    actions = [step.action for step in steps]
                    seconds = [await player.step(each) for each in (actions if name == ONE else [actions])]
                    times[name] += seconds if len(steps) == _SIZE else []
                    if not same_picture(player.episode.observe().screenshot, steps[-1].screenshot):
                        raise PortalsimError(f"{name}: the screen is not the recording's after {actions}")
            for name, player in players.items():
                require_pass(name, await player.finish())
                await player.close()
    return {"task": recording.task, "seconds": dict(times)}


def report(raw: Raw) -> Report:
    times = raw["seconds"]
    ratio = median(times[TURNS]) / median(times[ONE]) if times[ONE] else None
    rows = [[name, *spread(seconds)] for name, seconds in times.items()]
    about = f"The actions are from `{raw['task']}`. The ratio is of medians."
    target = Target('A batch of five form actions with `keep="turns"`, over one step', ratio, 2)
    return Report("Batches", [target], [about, table(("Work", *SPREAD), rows)])
