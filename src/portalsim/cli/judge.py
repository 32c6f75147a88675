"""`portalsim judge`, which has a model read the prose (the free text) of stored episodes."""

import math
from pathlib import Path

import click
from rich.console import Console
from rich.text import Text

from portalsim.agent_driver.contract import Result
from portalsim.agent_driver.judge import Judge
from portalsim.report.prose import ProseCounts, judge_label
from portalsim.report.rows import counted
from portalsim.runs import estimate
from portalsim.runs.judging import JudgePass, JudgeProgress, JudgeSettings
from portalsim.runs.spending import Spending
from portalsim.world.errors import PortalsimError

from .values import POSITIVE, existing_run_folder, parse_options, parse_prices

_COLOURS = {"none": "dim", "sound": "green", "faulty": "red", "unread": "yellow"}


def _result_line(result: Result) -> Text:
    """Format what the judge found in one episode, for the terminal."""
    line = Text.assemble((f"{result.prose:<6}", _COLOURS[result.prose]), f" {result.task}  seed {result.seed}")
    findings = [f"{each['question']}: {each['quote'] or each['where']}" for each in result.findings]
    for reason in filter(None, [*findings, result.judge_error]):
        # An agent's text must not steer the terminal.
        printable = "".join(c if c.isprintable() else " " for c in reason)
        line.append(f"\n       {printable:.300}", "dim")
    return line


def read_prose(console: Console, judge_pass: JudgePass) -> JudgeProgress:
    """Carry out a judge's pass. Print a line for each episode, and the reason if any was left unread."""
    progress, total = judge_pass.progress, judge_pass.progress.waiting
    console.print(f"Judging the prose of {counted(total, 'episode')} with {judge_pass.settings.judge.name}")
    judge_pass.run_pass(lambda result: console.print(f"[{total - progress.waiting}/{total}]", _result_line(result)))
    if progress.failures:
        console.print(f"The judge could not read {counted(progress.failures.total(), 'episode')}.")
    if progress.capped:
        left = counted(progress.waiting, "episode")
        console.print(f"The cap is reached, with {left} left for the judge. A higher --max-cost resumes.")
    if progress.rejection:
        click.echo(f"portalsim: the judge stopped: {progress.rejection}", err=True)
    return progress


@click.command()
@click.argument("directory", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--model", required=True, metavar="PROVIDER/MODEL", help="The judge.")
@click.option("--option", "options", multiple=True, metavar="NAME=VALUE", help="For its adapter. It repeats.")
@click.option("--price", help="Dollars for a million of its tokens, such as input=3,output=15.")
@click.option("--max-cost", type=POSITIVE, help="Stop once the run folder has spent this many dollars in all.")
@click.option(
    "--workers", default=JudgeSettings.workers, type=click.IntRange(1), show_default=True, help="Requests at once."
)
def judge(
    directory: Path, model: str, options: tuple[str, ...], price: str | None, max_cost: float | None, workers: int
) -> int:
    """Have a model read the free text of a run folder's episodes. No status or score changes.

    The same command resumes, and skips what this judge has read. It exits with 0 when no graded episode is left unread.

    \b
    Example: portalsim judge runs/mine --model anthropic/MODEL
    """
    folder = existing_run_folder(directory)
    judging = JudgeSettings(Judge(model, parse_options(options)), parse_prices(price), workers)
    if max_cost is not None and not judging.prices:
        raise PortalsimError("--max-cost needs --price, such as --price input=3,output=15")
    if math.isnan(max_cost or 0):
        raise PortalsimError("--max-cost takes a number, and nan is none")
    console = Console(highlight=False, markup=False, soft_wrap=True)
    with folder.exclusive():
        spending = Spending(folder, max_cost)
        judge_pass = JudgePass(judging, folder, spending, lambda result: True)
        if unread := judge_pass.progress.waiting:
            console.print(estimate.judge_line(estimate.for_judge(unread), judging.prices, "--price"))
        try:
            progress = read_prose(console, judge_pass)
        except KeyboardInterrupt:
            console.print("Stopped. The same command resumes.")
            return 130
        name = judge_label(judging.judge.name, judging.judge.version)
        counts = ProseCounts(result for _, result in folder.numbered_results()).under(name)
    graded, passed = (sum(counts[kind + suffix] for kind in _COLOURS) for suffix in ("", " passes"))
    console.print(f"Prose under {name}: {', '.join(f'{counts[kind]} {kind}' for kind in _COLOURS)}.")
    sound_passes = "at least " * bool(counts["unread passes"]) + str(counts["sound passes"] + counts["none passes"])
    console.print(f"Of {counted(graded, 'graded episode')}, {passed} passed, and {sound_passes} with sound prose.")
    if judging.prices:
        console.print(f"This folder has spent ${spending.total:,.2f}.")
    return 2 if progress.rejection else int(bool(counts["unread"]))
