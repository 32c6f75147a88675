"""`portalsim replay`, which plays stored episodes again to see that they come out the same."""

import asyncio
from pathlib import Path
from typing import Any

import click

from portalsim.agent_driver.contract import Result
from portalsim.agent_driver.replay import Recording, differences
from portalsim.async_simulator import AsyncSimulator
from portalsim.runs import recordings
from portalsim.runs.folder import RunFolder
from portalsim.world.errors import PortalsimError


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--steps", type=click.IntRange(0), help="Play only the first steps.  [default: all]")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Keep the replays in this run folder.")
def replay(paths: tuple[Path, ...], steps: int | None, out: Path | None) -> int:
    """Play stored episodes again, and compare their screenshots and grades. PATH is an episode or a run folder.

    It exits with 0 only when all agree.
    """
    stored = [(run, result) for run, results in map(recordings.find, paths) for result in results]
    if out and RunFolder(out.resolve()).root in {run.root for run, _ in stored}:
        raise PortalsimError(f"{out} is being replayed; name another --out")
    agreed = asyncio.run(_replay_all(stored, steps, out))
    click.echo(f"{agreed} of {len(stored)} episodes agree.")
    return int(agreed < len(stored))


async def _replay_all(stored: list[tuple[RunFolder, Result]], steps: int | None, out: Path | None) -> int:
    """Replay each episode, print a line for it, and return how many agree with what was stored."""
    agreed = 0
    async with AsyncSimulator() as sim:
        for run, result in stored:
            try:
                if result.status == "error":
                    raise PortalsimError(f"it has no grade: {result.error}")
                verdict, detail = await _compare(sim, recordings.read(run, result), result, steps, out)
            except PortalsimError as error:
                verdict, detail = "not replayed", str(error)
            agreed += verdict == "agrees"
            click.echo(f"{verdict}  {result.path}: {detail}")
    return agreed


def _grade_parts(result: Result) -> dict[str, Any]:
    """Return the parts of a grade that are compared, by the words that name each in the output."""
    return {
        "status": result.status,
        "score": result.score,
        "net": result.net,
        "list of items that are not right": [(i["id"], i["status"]) for i in result.items if i["status"] != "right"],
        "ending": result.ended,
        "list of failed checks": [check["name"] for check in result.checks if not check["passed"]],
        "list of harms": sorted(harm["kind"] for harm in result.harms),
    }


async def _compare(
    sim: AsyncSimulator, recording: Recording, result: Result, steps: int | None, out: Path | None
) -> tuple[str, str]:
    """Replay one episode. Return `agrees` or `differs`, and the detail to print beside that."""
    count = result.steps if steps is None else min(steps, result.steps)
    async with await sim._play_again(recording, count) as episode:
        difference = next(differences(recording, episode._episode, count), None)
        before, now = (
            _grade_parts(result),
            _grade_parts(await (episode.save(out, result.agent) if out else episode.finish())),
        )
    changed = [f"the {name} was {old}, and is now {now[name]}" for name, old in before.items() if old != now[name]]
    grade = "the grade is not compared" if count < result.steps else changed[0] if changed else "the grade is the same"
    if difference or (changed and count == result.steps):
        return "differs", f"{difference}; {grade}" if difference else grade
    if recording.conditions.observe == "fhir":
        return "agrees", f"{count} steps and their replies; {grade}"
    kept = sum((recording.folder / f"{step:04}.png").is_file() for step in range(count + 1))
    return "agrees", f"{count} steps and {kept} screenshots; {grade}"
