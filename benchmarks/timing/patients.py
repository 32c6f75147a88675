"""The section that times steps and resets in a clinic with many more patients, beside the usual one.

The two take turns, episode by episode. Queues are in another order there, so the reference agent plays live, and only
its steps are timed. Every episode must pass. The large background is built once and cached.
"""

import zlib
from collections import defaultdict
from statistics import fmean, median
from unittest.mock import patch

from portalsim import PortalsimError
from portalsim.agent_driver.agents.reference import Reference
from portalsim.fixtures import background
from portalsim.runs.folder import write_atomically

from .figures import SPREAD, Raw, Report, Target, spread, table
from .machine import in_new_process, print_progress
from .plan import CACHE, Plan
from .recording import open_driver, require_pass
from .sides import Chromium, Portalsim


def _image(patients: int) -> bytes:
    """Return the background with this many patients, building it if it is not cached."""
    path = CACHE / f"patients-{patients}-{background.digest_of('portalsim.fixtures', 'portalsim.world')}.z"
    if not path.exists():
        print_progress(f"  building a clinic of {patients:,} patients")
        for old in CACHE.glob(f"patients-{patients}-*.z"):
            old.unlink()
        write_atomically(path, zlib.compress(background.build(patients), 1))
    return zlib.decompress(path.read_bytes())


def measure(plan: Plan, browser: Chromium) -> Raw:
    return in_new_process(_measure, plan)


async def _measure(plan: Plan) -> Raw:
    images = {background.PATIENTS: background.background(), plan.patients: _image(plan.patients)}
    steps: dict[int, list[float]] = defaultdict(list)
    resets: dict[int, list[float]] = defaultdict(list)
    async with open_driver() as (driver, folder):
        player = Portalsim(driver, folder)
        for round in range(plan.rounds + 1):
            for task in plan.mix:
                for size in sorted(images, reverse=round % 2 == 1):
                    with patch.object(background, "_cached", lambda image=images[size]: image):
                        resets[size].append(await player.reset(task))
                        steps[size] += await _play(player, size)
            if round == 0:  # The warm-up.
                steps.clear()
                resets.clear()
    return {"sizes": [{"patients": size, "step": steps[size], "reset": resets[size]} for size in images]}


async def _play(player: Portalsim, patients: int) -> list[float]:
    """Let the reference agent work the open episode, and list the seconds of each step."""
    [counted] = player.attempt.world.sql("SELECT count(*) AS n FROM patients")
    if not patients <= counted["n"] < patients * 1.35:
        raise PortalsimError(f"the world was to have {patients} patients and its case's, and has {counted['n']}")
    agent, times = Reference(player.episode), []
    while (action := await agent.act(player.episode.observe()))["type"] != "done":
        times.append(await player.step(action))
    require_pass(f"the reference, among {patients} patients,", await player.finish())
    await player.close()
    return times


def report(raw: Raw) -> Report:
    usual, large = raw["sizes"]
    name = f"{large['patients'] / usual['patients']:g} times the patients"
    targets = [
        Target(f"{name}: step", fmean(large["step"]) / fmean(usual["step"]), 1.2),
        Target(f"{name}: reset", median(large["reset"]) / median(usual["reset"]), 2),
    ]
    rows = [[kind, f"{each['patients']:,}", *spread(each[kind])] for kind in ("step", "reset") for each in raw["sizes"]]
    about = "The step is a ratio of means, and the reset of medians."
    return Report("A larger clinic", targets, [about, table(("Work", "Patients", *SPREAD), rows)])
