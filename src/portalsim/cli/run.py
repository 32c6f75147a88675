"""`portalsim run`."""

import os
import re
from collections import Counter
from pathlib import Path
from statistics import mean

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from portalsim.agent_driver.contract import Result
from portalsim.agent_driver.driver import check_screen
from portalsim.runs.folder import RunFolder
from portalsim.runs.runner import Run
from portalsim.tasks import catalog
from portalsim.world.errors import PortalsimError

_COLOURS = {"passed": "green", "failed": "red", "error": "yellow"}
_MOST_SEEDS = 1_000_000


def parse_seeds(text: str) -> list[int]:
    seeds: dict[int, None] = {}
    for part in text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,18})\s*(?:-\s*([0-9]{1,18})\s*)?", part)
        if match is None:
            raise PortalsimError(f"unknown seed {part.strip()!r}; write whole numbers, such as 3, 0-4 or 1,5,9")
        first, last = int(match[1]), int(match[2] or match[1])
        if last < first:
            raise PortalsimError(f"the seeds {part.strip()!r} run backward; did you mean '{last}-{first}'?")
        if len(seeds) + last - first >= _MOST_SEEDS:
            raise PortalsimError(f"a run takes at most {_MOST_SEEDS:,} seeds")
        seeds |= dict.fromkeys(range(first, last + 1))
    return list(seeds)


def parse_screen(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,5})[xX\u00d7]([0-9]{1,5})", text.strip())
    if match is None:
        raise PortalsimError(f"a screen is written as 1280x800, and {text!r} is not")
    return check_screen((int(match[1]), int(match[2])))


def _why(result: Result) -> str:
    failed = (f"{c['name']}: expected {c['expected']}; found {c['found']}" for c in result.checks if not c["passed"])
    why = result.error or next((harm["detail"] for harm in result.harms), None) or next(failed, "")
    return why if len(why) <= 200 else f"{why[:110]} ... {why[-85:]}"


def _line(result: Result) -> Text:
    line = Text.assemble((f"{result.status:<6}", _COLOURS[result.status]), f" {result.task}  seed {result.seed}")
    line.append(f"  {result.steps} steps  {result.seconds:.1f} s", "dim")
    return (
        line.append(f"\n       {f'{result.cause}. ' * bool(result.cause)}{_why(result)}", "dim")
        if result.status != "passed"
        else line
    )


def _table(results: list[Result], order: list[str]) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("Task", overflow="fold")
    for head in ("Passed", "Errors", "Harms", "Score", "Steps"):
        table.add_column(head, justify="right")
    groups = {task: [result for result in results if result.task == task] for task in order} | {"All": results}
    for name, group in groups.items():
        statuses = Counter(result.status for result in group)
        graded = [result for result in group if result.status != "error"]
        means = (
            (f"{mean(r.score for r in graded):.2f}", f"{mean(r.steps for r in graded):.0f}") if graded else ("-", "-")
        )
        counts = (
            f"{statuses['passed']}/{len(group)}",
            str(statuses["error"]),
            str(sum(bool(r.harms) for r in group)),
        )
        table.add_row(Text(name), *counts, *means, style="bold" if group is results else "")
    return table


@click.command()
@click.argument("patterns", nargs=-1)
@click.option("--agent", default="reference", show_default=True, help="reference, noop, random or FILE.py:CLASS.")
@click.option("--seeds", default="0", show_default=True, help="Such as 3, 0-4 or 1,5,9.")
@click.option("--trials", default=1, type=click.IntRange(1), show_default=True, help="Episodes for each task and seed.")
@click.option("--workers", type=click.IntRange(1), help="Episodes at once.  [default: one a core, up to 8]")
@click.option("--screen", default="1280x800", show_default=True, help="The screen's width and height.")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="The run folder.  [default: runs/AGENT-N]"
)
def run(
    patterns: tuple[str, ...],
    agent: str,
    seeds: str,
    trials: int,
    workers: int | None,
    screen: str,
    out: Path | None,
) -> int:
    """Run episodes headlessly and grade them.

    A pattern is a task, a scenario, a workflow, a suite (smoke, all), a glob or a scenario file. The default is
    smoke. The same command resumes a stopped run. It exits with 0 when every episode got a grade, passed or failed.

    \b
    Example: portalsim run prior-auth --agent my_agent.py:MyAgent --seeds 0-4
    """
    plan = Run(catalog.select(patterns or ("smoke",)), agent, parse_seeds(seeds), trials, parse_screen(screen))
    out = out or plan.default_folder(Path("runs"))
    click.get_current_context().with_resource(RunFolder(out).held())
    results = plan.open(out)
    console = Console(highlight=False, markup=False, soft_wrap=True)
    resumed = f", {len(results)} already done" if results else ""
    console.print(f"Running {len(plan.jobs)} episodes of {plan.kind.name} into {out}{resumed}")
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    try:
        with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
            bar = progress.add_task("", total=len(plan.jobs), completed=len(results))

            def report(result: Result) -> None:
                results.append(result)
                console.print(f"[{len(results)}/{len(plan.jobs)}]", _line(result))
                progress.advance(bar)

            plan.execute(workers or min(os.cpu_count() or 1, 8), report)
    except KeyboardInterrupt:
        console.print(f"Stopped with {len(results)} of {len(plan.jobs)} done. The same command resumes.")
        return 130
    console.print()
    console.print(_table(results, [task.id for task in plan.tasks]), soft_wrap=False)
    if plan.kind.privileged:
        console.print(
            "\nThe reference agent is privileged: it knows each solution. Its results are not a model's score."
        )
    console.print(f"Results and screenshots are in {out}")
    return int(any(result.status == "error" for result in results))
