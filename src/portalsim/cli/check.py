"""`portalsim tasks check`, which runs the proofs in worker processes and prints what they find."""

import gc
import multiprocessing
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import get_args

import click

from portalsim.arguments import parse_seeds
from portalsim.proof.prove import Draw, ProofResult, prove
from portalsim.runs.processes import defer_interrupt, follow_parent
from portalsim.runs.runner import WORKERS
from portalsim.tasks import catalog
from portalsim.tasks.catalog import Task
from portalsim.tasks.format.schema import FORMAT
from portalsim.tasks.instance import validate_scenario
from portalsim.world.errors import PortalsimError
from portalsim.world.looks import LookName

from .values import LOOK_HELP

_PROOF_TITLES = {
    "file": "The file",
    "solution": "1, the solution passes",
    "seen": "2, it needs only what it saw",
    "idle": "3, doing nothing fails",
    "twins": "4, twins differ",
    "mutants": "5, wrong work fails",
    "days": "6, right work passes on other days",
}


def _start_worker() -> None:
    follow_parent()
    gc.freeze()
    gc.set_threshold(50_000)  # Parsed pages are many small objects, which the default would scan again and again.


def _draws_of(task: Task, draws: list[Draw]) -> list[Draw]:
    """List the draws on which to prove a task. A backlog has no ranges, and so no ends."""
    return [draw for draw in draws if not (draw.ends and task.is_backlog)]


def _prove_in_workers(
    groups: list[list[Task]], draws: list[Draw], browser: bool, workers: int
) -> Iterator[list[ProofResult]]:
    """Prove each group of twins on each draw. Yield for each task, in order, its findings on all the draws."""
    plans = [(group, _draws_of(group[0], draws)) for group in groups]
    size = min(workers, sum(len(own) for _, own in plans))
    pool = ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _start_worker)
    try:
        with defer_interrupt():
            jobs = [[pool.submit(prove, group, draw, browser) for draw in own] for group, own in plans]
        for futures in jobs:
            yield from map(list, zip(*(future.result() for future in futures), strict=True))
    except BaseException:
        for process in multiprocessing.active_children():
            process.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _print_findings(found: list[ProofResult], out: Path) -> bool:
    """Print one task's findings, save any screenshot of where it stopped in `out`, and return whether it is proven."""
    faults: dict[tuple[str, str], Draw] = {}
    for each in found:
        faults |= {fault: each.draw for fault in each.faults if fault not in faults}
    verdict = click.style("BROKEN", "red") if faults else click.style("proven", "green")
    click.echo(f"{verdict}  {found[0].task}  {sum(each.killed for each in found)} mutants killed")
    for (proof, message), draw in faults.items():
        click.echo(f"    {'Proof ' * (proof != 'file')}{_PROOF_TITLES[proof]} ({draw}): {message}")
    if warned := next((each for each in found if each.warnings), None):
        for proof, message in warned.warnings:
            click.echo(
                f"    Warning, and a fault in format {FORMAT}. Proof {_PROOF_TITLES[proof]} ({warned.draw}): {message}"
            )
    for remark in next((each.remarks for each in found if each.remarks), ()):
        click.echo(f"    Note: {remark}")
    if screenshot := next((each.screenshot for each in found if each.screenshot), None):
        path = out / f"{found[0].task.replace('/', '--')}.png"
        out.mkdir(parents=True, exist_ok=True)
        path.write_bytes(screenshot)
        click.echo(f"    Where it stopped: {path}")
    return not faults


def _loads(pattern: str) -> bool:
    """Load and build the scenarios of a pattern. If one has mistakes, print them and return False."""
    try:
        for scenario in {task.scenario.id: task.scenario for task in catalog.select([pattern])}.values():
            validate_scenario(scenario)
    except PortalsimError as error:
        click.echo(f"portalsim: {error}", err=True)
        return False
    return True


@click.command()
@click.argument("patterns", nargs=-1)
@click.option("--quick", is_flag=True, help="Use no browser. It cannot tell what is in view or can be clicked.")
@click.option(
    "--seeds", default="0", show_default=True, help="Beside these, it tries the low and the high ends of every range."
)
@click.option("--no-ends", is_flag=True, help="Try only the seeds.")
@click.option("--look", type=click.Choice(get_args(LookName)), help=LOOK_HELP)
@click.option("--workers", default=WORKERS, type=click.IntRange(1), show_default=True, help="Processes.")
@click.option(
    "--out",
    default="runs/check",
    type=click.Path(file_okay=False, path_type=Path),
    show_default=True,
    help="Where screenshots go.",
)
def check(
    patterns: tuple[str, ...], quick: bool, seeds: str, no_ends: bool, look: LookName | None, workers: int, out: Path
) -> int:
    """Prove tasks: that each can be solved from the screens, and that wrong work fails.

    The default is smoke. It exits with 0 only when every proof holds. A file with mistakes is reported, and the
    others are still proven.

    \b
    Example: portalsim tasks check mine.yaml
    """
    began, seed_numbers, groups = time.monotonic(), parse_seeds(seeds), dict[str, list[Task]]()
    loaded = [each for each in patterns or ("smoke",) if _loads(each)]
    if not loaded:
        return 2
    for task in catalog.select(loaded):
        groups.setdefault(task.id if task.is_backlog else task.scenario.id, []).append(task)
    draws = [Draw(seed) for seed in seed_numbers]
    draws += [] if no_ends else [Draw(seed_numbers[-1] + 1, "low"), Draw(seed_numbers[-1] + 2, "high")]
    draws = [draw._replace(look=look) for draw in draws]
    proven, killed, harmless = [], 0, 0
    for found in _prove_in_workers(list(groups.values()), draws, not quick, workers):
        proven.append(_print_findings(found, out))
        killed, harmless = killed + sum(each.killed for each in found), harmless + sum(each.harmless for each in found)
    most = max(len(_draws_of(group[0], draws)) for group in groups.values())
    click.echo(
        f"\n{sum(proven)} of {len(proven)} tasks proven{' with no browser' * quick}, "
        f"on {most} draw{'s' * (most > 1)} each, in "
        f"{time.monotonic() - began:.0f} s. {killed} mutants killed, and {harmless} harmless ones passed."
    )
    if failed := len(patterns or loaded) - len(loaded):
        click.echo(f"{failed} of the {len(patterns)} given could not be loaded.")
    return 2 if failed else int(not all(proven))
