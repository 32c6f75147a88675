"""The section that times steps on a drawn look, beside the fixed one.

Each task of the mix is played on both looks at once, in turns of one step, on a new seed in each round. Controls are in
other places there, so the reference agent plays live, and only its steps are timed. Scrolling is left out, since one
look may need more of it. Every episode must pass.
"""

from dataclasses import replace
from statistics import fmean

from portalsim.agent_driver.agents.reference import Reference

from .figures import SPREAD, Raw, Report, Target, spread, table
from .machine import in_new_process
from .plan import Plan
from .recording import LARGE_BUDGET, open_driver, require_pass
from .sides import Chromium, Portalsim


def measure(plan: Plan, browser: Chromium) -> Raw:
    return in_new_process(_measure, plan)


async def _measure(plan: Plan) -> Raw:
    times: dict[str, list[float]] = {"fixed": [], "drawn": []}
    async with open_driver() as (driver, folder):
        players = {look: Portalsim(driver, folder, replace(LARGE_BUDGET, look=look)) for look in times}
        for seed in range(plan.rounds + 1):
            for task in plan.mix:
                for player in players.values():
                    await player.reset(task, seed)
                agents, turn = {look: Reference(player.episode) for look, player in players.items()}, 0
                while agents:
                    turn += 1  # Whichever opens a document first draws it for both, so the order changes.
                    for look in sorted(agents, reverse=(turn + seed) % 2 == 1):
                        action = await agents[look].act(players[look].episode.observe())
                        if action["type"] == "done":
                            del agents[look]
                            continue
                        seconds = await players[look].step(action)
                        times[look] += [seconds] if seed and action["type"] != "scroll" else []  # Seed 0 warms up.
                for look, player in players.items():
                    require_pass(f"the reference, on the {look} look,", await player.finish())
                    await player.close()
    return {"seconds": times}


def report(raw: Raw) -> Report:
    times = raw["seconds"]
    target = Target("A step on a drawn look, over the fixed one", fmean(times["drawn"]) / fmean(times["fixed"]), 1.1)
    rows = [[look, *spread(seconds), f"{fmean(seconds) * 1000:,.1f}"] for look, seconds in times.items()]
    return Report("Looks", [target], ["The ratio is of means.", table(("Look", *SPREAD, "Mean (ms)"), rows)])
