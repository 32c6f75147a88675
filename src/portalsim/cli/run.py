"""`portalsim run`, which checks its flags, starts a run, and prints its progress and a table of results."""

import math
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, get_args

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from portalsim.agent_driver.agents import BUILT_IN_NAMES
from portalsim.agent_driver.agents.models import CONNECTION_OPTIONS, PROVIDERS, cautions
from portalsim.agent_driver.conditions import Conditions, Observe, Prompt
from portalsim.agent_driver.contract import Result
from portalsim.agent_driver.judge import NO_BACKLOGS, Judge
from portalsim.arguments import parse_screen, parse_seeds
from portalsim.report.backlog_table import BacklogTally
from portalsim.report.prose import ProseCounts, judge_label
from portalsim.runs import estimate
from portalsim.runs.agent_bundle import pack
from portalsim.runs.folder import EpisodeKey, RunFolder, is_disk_full
from portalsim.runs.judging import JudgePass, JudgeSettings
from portalsim.runs.runner import WORKERS, Run
from portalsim.runs.settings import TIMEOUT, Settings
from portalsim.runs.worker_pool import Launcher
from portalsim.tasks import catalog, suites
from portalsim.verifiers.backlog.model import ItemStatus
from portalsim.world.errors import PortalsimError
from portalsim.world.looks import LookName

from .judge import read_prose
from .values import LOOK_HELP, OBSERVE_HELP, POSITIVE, parse_keep, parse_options, parse_prices

_AGENT_HELP = f"{', '.join(BUILT_IN_NAMES)}, PROVIDER/MODEL or FILE.py:CLASS."
_MOST_LISTED = 10
"""The most episodes that are named as resuming."""
_MOST_JUDGE_WORKERS = 64
_COLOURS = {"passed": "green", "failed": "red", "error": "yellow"}


def _failure_reason(result: Result) -> str:
    """Return in short why an episode did not pass: its error, or else its first harm or failed check."""
    failed = (f"{c['name']}: expected {c['expected']}; found {c['found']}" for c in result.checks if not c["passed"])
    reason = result.error or next((harm["detail"] for harm in result.harms), None) or next(failed, "")
    return reason if len(reason) <= 200 else f"{reason[:110]} ... {reason[-85:]}"


def _result_line(result: Result) -> Text:
    line = Text.assemble((f"{result.status:<6}", _COLOURS[result.status]), f" {result.task}  seed {result.seed}")
    line.append(f"  {result.steps} steps  {result.seconds:.1f} s", "dim")
    if result.net is not None:
        statuses = Counter(item["status"] for item in result.items)
        line.append(f"  net {result.net:.2f}: " + ", ".join(f"{statuses[s]} {s}" for s in get_args(ItemStatus)))
    if result.status != "passed":
        line.append(f"\n       {f'{result.cause}. ' * bool(result.cause)}{_failure_reason(result)}", "dim")
    return line


class _Tally:
    """Running totals for each task and for the whole run, so that no result need be kept in memory."""

    def __init__(self, tasks: list[catalog.Task]) -> None:
        self.all = Counter[str]()
        self._rows = {task.id: Counter[str]() for task in tasks}
        self._backlogs = BacklogTally([task.id for task in tasks if task.is_backlog])
        self.prose = ProseCounts()

    def add(self, result: Result) -> None:
        totals: dict[str, Any] = {"done": 1, result.status: 1, "harmed": bool(result.harms)}
        if result.status != "error":
            totals |= {"graded": 1, "score": result.score, "steps": result.steps}
        self.prose.add(result)
        self.all.update(totals)
        self._rows[result.task].update(totals)
        if result.task in self._backlogs.rows:
            self._backlogs.add(result)

    def done(self, task: str) -> int:
        return self._rows[task]["done"]

    def tables(self, judge: str | None) -> list[Table]:
        """Return the tables that end a run: one for its single tasks and one for its backlogs, if it has each."""
        singles = [task for task in self._rows if task not in self._backlogs.rows]
        tables = [self._table(singles, judge)] if singles else []
        return tables + ([self._backlogs.table()] if self._backlogs.rows else [])

    def _table(self, tasks: list[str], judge: str | None) -> Table:
        """Return the table of some single tasks. Its prose column counts what `judge` has read."""
        rows, total = {task: self._rows[task] for task in tasks}, Counter[str]()
        for row in rows.values():
            total.update(row)
        table = Table(box=None, pad_edge=False)
        table.add_column("Task", overflow="fold")
        for heading in ("Passed", "Sound\nprose", "Errors", "Harms", "Score", "Steps"):
            table.add_column(heading, justify="right")
        for name, row in (rows | {"All": total}).items():
            graded = row["graded"]
            means = (f"{row['score'] / graded:.2f}", f"{row['steps'] / graded:.0f}") if graded else ("-", "-")
            prose = self.prose.summary(judge, tasks if row is total else name, row["done"])
            counts = f"{row['passed']}/{row['done']}", prose, f"{row['error']:d}", f"{row['harmed']:d}"
            table.add_row(Text(name), *counts, *means, style="bold" if row is total else "")
        return table


@click.command()
@click.argument("patterns", nargs=-1)
@click.option("--agent", default="reference", show_default=True, help=_AGENT_HELP)
@click.option("--option", "options", multiple=True, metavar="NAME=VALUE", help="For a model, or `slips`. It repeats.")
@click.option("--seeds", default="0", show_default=True, help="Such as 3, 0-4 or 1,5,9.")
@click.option("--split", type=click.Choice(get_args(suites.Split)), help="Only that side's scenarios and seeds.")
@click.option("--trials", default=1, type=click.IntRange(1), show_default=True, help="Episodes for each task and seed.")
@click.option("--workers", type=click.IntRange(1), help=f"Episodes at once.  [default: {WORKERS}, or a cluster's CPUs]")
@click.option("--ray", metavar="ADDRESS", help="Run on this Ray cluster: HOST:PORT of its head, or auto.")
@click.option("--ray-env", multiple=True, metavar="NAME", help="A variable that your agent needs there. It repeats.")
@click.option("--ray-file", multiple=True, metavar="PATH", help="A file that your agent needs there. It repeats.")
@click.option("--prompt", default="goal", type=click.Choice(get_args(Prompt)), help="What is told beside the goal.")
@click.option("--observe", type=click.Choice(get_args(Observe)), help=OBSERVE_HELP)
@click.option("--look", type=click.Choice(get_args(LookName)), help=LOOK_HELP)
@click.option("--screen", default="1280x800", show_default=True, help="The screen's width and height.")
@click.option("--max-steps", type=click.IntRange(1), help="One step budget, in place of each task's own.")
@click.option("--memory/--no-memory", help="Let a model keep a scratchpad.")
@click.option("--price", help="Dollars for a million tokens, such as input=3,output=15,cached=0.3,cache_write=3.75.")
@click.option("--max-cost", type=POSITIVE, help="Stop once the run folder has spent this many dollars.")
@click.option("--judge", metavar="PROVIDER/MODEL", help="Have this model read the free text, after the episodes.")
@click.option("--judge-option", multiple=True, metavar="NAME=VALUE", help="For the judge's adapter. It repeats.")
@click.option("--judge-price", help="As --price, for the judge's model.")
@click.option("--timeout", default=TIMEOUT, type=POSITIVE, show_default=True, help="Seconds for an agent's reply.")
@click.option("--keep", default="all", show_default=True, help="Screenshots: all, failed, none, or the last N of each.")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="The run folder.  [default: runs/AGENT-N]"
)
def run(patterns: tuple[str, ...], workers: int | None, max_cost: float | None, out: Path | None, **flags: Any) -> int:
    """Run episodes headlessly and grade them.

    A pattern is a task, a scenario, a workflow, a suite (smoke, core, all, backlog), a glob or a scenario file. The
    default is smoke. The same command resumes a stopped run, and a backlog at the end of its last finished day. It
    exits with 0 when every episode got a grade, passed or failed.

    \b
    Example: portalsim run prior-auth --agent anthropic/MODEL --seeds 0-4
    """
    settings = Settings(
        agent=flags["agent"],
        options=parse_options(flags["options"]),
        screen=parse_screen(flags["screen"]),
        conditions=Conditions(flags["prompt"], flags["observe"], flags["max_steps"], flags["memory"], flags["look"]),
        prices=parse_prices(flags["price"]),
        keep=parse_keep(flags["keep"]),
        timeout=flags["timeout"],
    )
    judging = _parse_judge_flags(settings, flags, workers)
    if max_cost is not None and not settings.prices and not (judging and settings.agent in BUILT_IN_NAMES):
        raise PortalsimError("--max-cost needs --price, such as --price input=3,output=15")
    if max_cost is not None and judging and not judging.prices:
        raise PortalsimError("--max-cost with --judge needs --judge-price, such as --judge-price input=3,output=15")
    if math.isnan(settings.timeout + (max_cost or 0)):
        raise PortalsimError("--timeout and --max-cost take a number, and nan is none")
    if flags["ray"] is None and (flags["ray_env"] or flags["ray_file"]):
        raise PortalsimError("--ray-env and --ray-file need --ray")
    split = flags["split"]
    tasks = catalog.select(patterns or ("all" if split else "smoke",), split)
    if judging and all(task.is_backlog for task in tasks):
        raise PortalsimError(f"--judge: {NO_BACKLOGS}")
    plan = Run(tasks, suites.seeds_in(split, parse_seeds(flags["seeds"])), flags["trials"], settings)
    out = out or plan.default_folder(Path("runs"))
    try:
        with ExitStack() as stack:
            cluster = None
            if flags["ray"] is not None:
                from portalsim.runs.cluster import join_cluster  # Imported here, since it needs the `ray` extra.

                bundle = pack(plan.settings, flags["ray_env"], flags["ray_file"])
                cluster = stack.enter_context(join_cluster(flags["ray"], workers, bundle, out))
                workers = cluster.size
            stack.enter_context(RunFolder(out).exclusive())
            return _run_and_print(plan, out, workers or WORKERS, max_cost, cluster, judging)
    except OSError as error:
        if not is_disk_full(error):
            raise
        raise PortalsimError(f"the disk that holds {out} is full. Free some; the same command resumes") from None


def _parse_judge_flags(settings: Settings, flags: dict[str, Any], workers: int | None) -> JudgeSettings | None:
    """Check the judge's flags, and return how to judge, or None if no judge is named.

    The judge inherits the agent's options and prices only where they cannot be meant otherwise.
    """
    if (spec := flags["judge"]) is None:
        if flags["judge_option"] or flags["judge_price"]:
            raise PortalsimError("--judge-option and --judge-price need --judge")
        return None
    provider = settings.agent.partition("/")[0]
    if settings.options and provider not in PROVIDERS:
        raise PortalsimError(f"--option is for the agent, and {settings.agent} takes none; use --judge-option")
    # A judge at the agent's provider uses the agent's key, so it must also use the address that was given for that key.
    shared = {name: value for name, value in settings.options.items() if name in CONNECTION_OPTIONS}
    options = (shared if spec.partition("/")[0] == provider else {}) | parse_options(flags["judge_option"])
    try:
        judge, prices = Judge(spec, options), parse_prices(flags["judge_price"])
    except PortalsimError as error:
        cause = str(error).replace("--option", "--judge-option").replace("--price", "--judge-price")
        raise PortalsimError(cause if cause.startswith("--") else f"--judge: {cause}") from None
    prices = prices or (settings.prices if settings.agent in (spec, *BUILT_IN_NAMES) else {})
    return JudgeSettings(judge, prices, min(workers or JudgeSettings.workers, _MOST_JUDGE_WORKERS))


def _resuming_lines(plan: Run, saved: Mapping[EpisodeKey, int], on_cluster: bool) -> list[str]:
    """Return lines that say where the run's backlogs go on from, given the days that each has saved."""
    if on_cluster and any(task.is_backlog for task in plan.tasks):
        return ["Under --ray, a backlog that was stopped starts over at day 1."]
    lines = [
        f"{task} seed {seed}{f' trial {trial}' * (plan.trials > 1)} resumes at the end of day {days}."
        for (task, seed, trial), days in saved.items()
    ]
    return lines[:_MOST_LISTED] + [f"So do {len(lines) - _MOST_LISTED:,} more."] * (len(lines) > _MOST_LISTED)


def _estimate_lines(
    plan: Run, tally: _Tally, judging: JudgeSettings | None, saved: Mapping[EpisodeKey, int]
) -> list[str]:
    """Return lines that say what the remaining episodes should cost, and what may stop them."""
    settings, per_task = plan.settings, len(plan.seeds) * plan.trials
    remaining = [(task, per_task - tally.done(task.id)) for task in plan.tasks if tally.done(task.id) < per_task]
    lines = []
    if remaining and plan.kind.is_model:
        days_done = Counter[str]()
        for (task_id, _, _), days in saved.items():
            days_done[task_id] += days
        lines += estimate.model_lines(estimate.for_model(settings, remaining, days_done), settings.prices)
        conditions = settings.conditions.for_tasks(task for task, _ in remaining)
        lines += cautions(settings.agent, settings.options, conditions)
    elif remaining and settings.prices and settings.agent not in BUILT_IN_NAMES:
        lines.append("There is no estimate for your own agent, whose requests are not known. --max-cost sets a cap.")
    unread = sum(count for task, count in remaining if not task.is_backlog)
    if judging and (
        unread := unread + tally.prose.under(judge_label(judging.judge.name, judging.judge.version))["unread"]
    ):
        lines.append(estimate.judge_line(estimate.for_judge(unread), judging.prices))
    return lines


def _run_and_print(
    plan: Run,
    out: Path,
    workers: int,
    max_cost: float | None,
    cluster: Launcher[Any] | None,
    judging: JudgeSettings | None,
) -> int:
    """Run the remaining episodes and then any judge, print the progress and the table, and return the exit code."""
    total, tally, judged = len(plan.jobs), _Tally(list(plan.tasks)), None
    plan.open(out, max_cost, tally.add)
    totals = tally.all
    console = Console(highlight=False, markup=False, soft_wrap=True)
    if not console.is_terminal:
        console.width = 200  # In a log, a task's name stays on one line.
    resumed = f", {totals['done']} already done" if totals["done"] else ""
    where = f" on up to {workers} Ray workers" if cluster else ""
    console.print(f"Running {total} episodes of {plan.kind.name}{where} into {out}{resumed}")
    saved = {} if cluster else plan.saved_days()
    for line in _resuming_lines(plan, saved, bool(cluster)) + _estimate_lines(plan, tally, judging, saved):
        console.print(line)
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    try:
        with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
            bar = progress.add_task("", total=total, completed=totals["done"])

            def report(result: Result) -> None:
                tally.add(result)
                console.print(f"[{totals['done']}/{total}]", _result_line(result))
                progress.advance(bar)

            plan.execute(workers, report, cluster)
        if judging:
            judged = read_prose(console, JudgePass(judging, plan.folder, plan.spending, plan.holds))
    except KeyboardInterrupt:
        console.print(f"Stopped with {totals['done']} of {total} done. The same command resumes.")
        return 130
    if judging:
        tally.prose = ProseCounts(result for _, result in plan.folder.numbered_results() if plan.holds(result))
    if totals["graded"] == total and not (judged and judged.unfinished):
        plan.finish()
    judge = judge_label(judging.judge.name, judging.judge.version) if judging else tally.prose.commonest_judge()
    for table in tally.tables(judge):
        console.print()
        console.print(table, soft_wrap=False)
    if judge:
        console.print(f"\nThe prose was read by {judge}.")
    if tally.prose.under(judge)["unread"] and not all(task.is_backlog for task in plan.tasks):
        console.print("\n" * (not judge) + f"To read what is unread: portalsim judge {out} --model PROVIDER/MODEL")
    if plan.kind.privileged:
        console.print(
            f"\nThe {plan.kind.name} agent is privileged: it knows each solution. Its results are not a model's score."
        )
    if plan.settings.prices or (judging and judging.prices):
        console.print(f"This folder has spent ${plan.spending.total:,.2f}.")
    if totals["done"] < total:
        console.print(f"The cap is reached, with {totals['done']} of {total} done. A higher --max-cost resumes.")
    console.print(f"Results are in {out}. To read them: portalsim report {out}")
    return int(totals["graded"] < total or bool(judged and judged.capped))
