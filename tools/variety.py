"""Measure how much generated cases vary, and what an agent that replays one script would score.

`sequences` counts the different sequences of commands that the reference solution runs. `replay` records the
reference's clicks and keys on some seeds, and plays them on others with only the work item's number changed.
"""

import argparse
import asyncio
import json
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from portalsim.agent_driver.agents.reference import Reference
from portalsim.agent_driver.attempt import Attempt
from portalsim.agent_driver.contract import Action
from portalsim.agent_driver.driver import Driver
from portalsim.fixtures.background import background
from portalsim.proof.reference_run import ReferenceRun
from portalsim.runs.runner import WORKERS
from portalsim.tasks import catalog
from portalsim.tasks.instance import build
from portalsim.world.fields import Decision


def commands(id: str, seed: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the verbs of the reference's commands, and the same with the options that each chooses.

    An option is a decision among a fixed list, such as a hold's reason. No id, date, amount or name is counted.
    """
    built = build(catalog.pick(id, seed), seed)
    run = ReferenceRun(built)
    with closing(built.world), closing(run.play(log_screens=False)):
        if run.stuck:
            raise RuntimeError(f"{id} on seed {seed}: {run.stuck}")
    chosen = [
        [
            str(call.arguments[key])
            for key, spec in call.fields.items()
            if isinstance(spec, Decision) and spec.kind in ("option", "row")
        ]
        for call in run.calls
    ]
    verbs = tuple(call.verb for call in run.calls)
    return verbs, tuple(" ".join([verb, *options]) for verb, options in zip(verbs, chosen, strict=True))


def count_sequences(pool: ProcessPoolExecutor, ids: list[str], seeds: int) -> None:
    found = list(pool.map(commands, (ids[seed % len(ids)] for seed in range(seeds)), range(seeds), chunksize=10))
    for title, some in [
        ("All", found),
        *((id, found[number :: len(ids)]) for number, id in enumerate(ids) if len(ids) > 1),
    ]:
        verbs, options = (len(set(each)) for each in zip(*some, strict=True))
        print(f"{title}: {verbs} sequences of verbs in {len(some)} seeds, and {options} with their options")


async def _play(driver: Driver, id: str, seed: int, script: list[Action] | None) -> tuple[bool, list[Action]]:
    """Play a script in the fixed look, or with none the reference. Return whether it passed, and its script.

    A script has `ITEM` where it types the work item's number.
    """
    built, played = build(catalog.pick(id, seed), seed, look="fixed"), []
    item = built.records["item"].id
    with TemporaryDirectory() as folder:
        episode = await driver.open(Attempt.of(built, driver.site), Path(folder))
        episode.captures, reference, seen = False, Reference(episode), episode.observe()
        actions = iter(json.loads(json.dumps(script).replace("ITEM", item)) or ())
        while not seen.done:
            played.append(next(actions) if script else await reference.act(seen))
            if played[-1]["type"] == "done":
                episode.attempt.built = None  # Otherwise finishing would play the solution again, to count its steps.
            seen = await episode.step(played[-1])
        result = await episode.finish()
        await episode.close()
    if result.status == "error":
        raise RuntimeError(result.error)
    return result.status == "passed", json.loads(json.dumps(played).replace(item, "ITEM"))


def replay(id: str, source: int, targets: list[int]) -> list[bool]:
    """Record the reference on one seed. List whether its script passes on that seed again, and on each target."""

    async def play_all() -> list[bool]:
        driver = Driver()
        try:
            _, script = await _play(driver, id, source, None)
            return [(await _play(driver, id, seed, script))[0] for seed in (source, *targets)]
        finally:
            await driver.close()

    return asyncio.run(play_all())


def replay_scripts(pool: ProcessPoolExecutor, ids: list[str], seeds: int, scripts: int) -> None:
    sources = range(seeds, seeds + scripts)
    targets = (list(range(number, seeds, scripts)) for number in range(scripts))
    found = list(pool.map(replay, (ids[number % len(ids)] for number in range(scripts)), sources, targets))
    print(f"{sum(each[0] for each in found)} of {scripts} scripts pass on their own seed.")
    print(f"They pass {sum(sum(each[1:]) for each in found)} of {seeds} other seeds.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["sequences", "replay"])
    parser.add_argument("patterns", nargs="*", default=["generated-*/level-3"])
    parser.add_argument(
        "--seeds", type=int, help="Seeds, which the tasks take in turn. By default 1000, or 200 to replay."
    )
    parser.add_argument("--scripts", type=int, default=12, help="How many scripts to record, and to replay in turn.")
    parser.add_argument("--workers", type=int, default=WORKERS)
    given = parser.parse_args()
    ids = [task.id for task in catalog.select(given.patterns)]
    background()
    with ProcessPoolExecutor(given.workers) as pool:
        if given.measure == "sequences":
            count_sequences(pool, ids, given.seeds or 1000)
        else:
            replay_scripts(pool, ids, given.seeds or 200, given.scripts)
    return 0


if __name__ == "__main__":
    sys.exit(main())
