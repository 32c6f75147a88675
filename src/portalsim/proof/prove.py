"""The five proofs, for one scenario on one draw of its values. Each has a name, by which its faults are reported.

1. `solution`: the reference solution passes, and agrees with the handbook.
2. `seen`: it uses only what the screens have shown it.
3. `idle`: doing nothing fails.
4. `twins`: the twins, which are the scenario's variants, need different work and differ in nothing else.
5. `mutants`: wrong work fails, and every check is failed by some wrong work.

A backlog has proofs of its own, in `backlog/`.
"""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

from portalsim.agent_driver.browser import BrowserError
from portalsim.fixtures.expressions import RangeEnd
from portalsim.tasks.catalog import Task, tasks_of
from portalsim.tasks.instance import build
from portalsim.verifiers.verdict import Verdict
from portalsim.world.errors import PortalsimError
from portalsim.world.looks import LookName

from . import over_fhir, twins
from .agreement import agreement, refusals
from .backlog.prove import prove_backlog, shortfalls
from .by_rules import failed_alternatives
from .final_state import describe_failure
from .leaks import leaks
from .mutant_proof import grade_mutants
from .reference_run import ReferenceRun
from .visibility import VisibilityLog


class Draw(NamedTuple):
    """One choice of a scenario's values: a seed, and optionally the end of every range to use."""

    seed: int
    ends: RangeEnd = None
    look: LookName | None = None
    """The look of the screens. None is the scenario's own."""

    def __str__(self) -> str:
        ends = f" with every range at its {self.ends} end" if self.ends else ""
        return f"seed {self.seed}{ends}" + (f", look {self.look}" if self.look else "")


@dataclass
class ProofResult:
    """What the proofs found for one task on one draw."""

    task: str
    draw: Draw
    faults: list[tuple[str, str]] = field(default_factory=list)
    """The name of each proof that broke, with a sentence on how."""
    warnings: list[tuple[str, str]] = field(default_factory=list)
    """Faults that are excused because the scenario file has an older format."""
    remarks: list[str] = field(default_factory=list)
    """What the author should know, and is no fault: such as that no rule of the handbook applies."""
    killed: int = 0
    """How many mutants failed, as they should."""
    harmless: int = 0
    """How many mutants changed the records and passed, as they may."""
    screenshot: bytes = b""
    """The browser's last screen, if the solution went wrong there."""


def prove(tasks: list[Task], draw: Draw, browser: bool) -> list[ProofResult]:
    """Prove these variants of one scenario. Its other variants still serve as their twins."""
    runs: dict[str, ReferenceRun] = {}
    try:
        scenario = tasks[0].scenario
        if tasks[0].is_backlog:
            return [_prove_backlog(task, draw, browser) for task in tasks]
        for task in tasks if scenario.generated else tasks_of(scenario):
            runs[task.variant] = ReferenceRun(build(task, draw.seed, draw.ends, draw.look))
        found = {name: _prove_solution(run, draw) for name, run in runs.items()}
        sound = {name: run for name, run in runs.items() if not found[name].faults}
        for task in tasks:
            others = [run for name, run in sound.items() if name != task.variant and not scenario.generated]
            _prove_task(
                runs[task.variant], others, scenario.generated or len(sound) == len(runs), browser, found[task.variant]
            )
        return [found[task.variant] for task in tasks]
    except BrowserError:
        raise
    except PortalsimError as error:
        return [ProofResult(task.id, draw, [("file", line) for line in str(error).splitlines()]) for task in tasks]
    finally:
        for run in runs.values():
            run.built.world.close()


def _prove_backlog(task: Task, draw: Draw, browser: bool) -> ProofResult:
    """Prove a backlog, and then have the reference work it in the browser."""
    built = build(task, draw.seed, look=draw.look)
    with closing(built.world):
        proven = prove_backlog(built)
        found = ProofResult(task.id, draw, proven.faults, killed=proven.killed.total())
        if not browser:
            return found
        from .in_browser import play  # The quick proofs need no Playwright.

        played = play(built)
    result = played.result
    if result.status == "error":
        raise BrowserError(result.error or "the browser failed")
    faults = [f"it stuck at step {result.steps}: {played.stuck}"] if played.stuck else []
    faults = faults or list(shortfalls(result.items or [], [each["detail"] for each in result.harms]))
    if faults and "solution" not in dict(found.faults):
        found.faults += [("solution", f"In the browser, {words}") for words in faults]
        found.screenshot = played.screenshot
    return found


def _prove_solution(run: ReferenceRun, draw: Draw) -> ProofResult:
    """Play the solution with no browser, and return what the proofs `idle` and `solution` find."""
    found = ProofResult(run.built.task.id, draw)
    try:
        run.grade(run.built.world)
    except PortalsimError:
        idle = "Every check holds before any work is done, so doing nothing would pass. Add one that needs work."
        found.faults.append(("idle", idle))
        return found
    with closing(run.play()) as world:
        verdict, evidence = run.grade(world), run.evidence(world)
        if run.stuck:
            found.faults.append(("solution", f"It stuck: {run.stuck}"))
        elif not verdict.passed:
            found.faults.append(("solution", f"It does not pass. {describe_failure(verdict.checks, verdict.harms)}"))
        else:
            found.faults += [("solution", words) for words in refusals(run.built.instance.checks, evidence)]
            found.faults += [("solution", words) for words in failed_alternatives(run.built, evidence)]
            contradictions, found.remarks = agreement(run.built, evidence)
            reported = found.warnings if run.built.spec.format_1 else found.faults
            reported += [("solution", words) for words in contradictions]
    return found


def _prove_task(
    run: ReferenceRun, others: list[ReferenceRun], all_sound: bool, browser: bool, found: ProofResult
) -> None:
    """Add to `found` the faults of the remaining proofs. `others` are the twins whose own solutions pass."""
    viewport = _prove_in_browser(run, found) if browser else None
    if found.faults:
        return
    found.faults += [("seen", words) for words in dict.fromkeys((viewport or run.visible).unseen)]
    failed: set[int] = set()
    for other in others:
        found.faults += _twin_faults(run, other, viewport, failed)
        reported = found.warnings if run.built.spec.format_1 else found.faults
        reported += [("twins", words) for words in leaks(run.built, other.built, found.draw.ends)]
    if run.built.task.by_api:
        found.faults += over_fhir.faults(run, others)
    _prove_mutants(run, found, failed)
    # Among several items, the rules forbid each thing that could be sent, even one that its payer would refuse.
    by_rules = len(run.built.spec.expect) > 1 and not run.built.task.spec(found.draw.seed).checks
    for number, check in enumerate(run.built.spec.checks):
        if number not in failed and all_sound and not (by_rules and check.mode == "none"):
            found.faults.append(("mutants", f'The check "{check.name}" is vacuous: no mutant and no twin fails it.'))


def _prove_in_browser(run: ReferenceRun, found: ProofResult) -> VisibilityLog:
    """Play the solution in the browser, add any fault to `found`, and return what was in the viewport."""
    from .in_browser import play  # The quick proofs need no Playwright.

    played = play(build(run.built.task, found.draw.seed, found.draw.ends, found.draw.look))
    result, budget, faults = played.result, run.built.instance.max_steps, []
    if result.status == "error":
        raise BrowserError(result.error or "the browser failed")
    if played.stuck:
        faults = [f"In the browser it stuck at step {result.steps}: {played.stuck}"]
    elif result.status != "passed":
        faults = [f"In the browser it does not pass. {describe_failure(result.checks, result.harms)}"]
    elif 3 * result.steps > budget:
        faults = [f"It takes {result.steps} steps, which is over a third of the budget of {budget}."]
    if faults:
        found.screenshot = played.screenshot
        found.faults = found.faults or [("solution", fault) for fault in faults]
    return played.visible


def _failed_checks(verdict: Verdict) -> set[int]:
    return {number for number, check in enumerate(verdict.checks) if not check["passed"]}


def _twin_faults(
    mine: ReferenceRun, other: ReferenceRun, viewport: VisibilityLog | None, failed: set[int]
) -> Iterator[tuple[str, str]]:
    """Yield the faults of a task against one twin, and add to `failed` the checks that the twin's solution fails."""
    name = other.built.task.variant
    if mine.built.instance.goal != other.built.instance.goal:
        yield "twins", f"Its goal is not that of {name}, so the goal gives the variant away."
    for record in twins.undeclared_differences(mine.built, other.built):
        yield "twins", f"The record `{record}` differs in {name}, though neither variant changes it."
    with closing(mine.replay(other.calls)[0]) as world:
        caught = _failed_checks(mine.grade(world))
    failed |= caught
    if twins.same_outcome(mine, other):
        yield (
            "twins",
            f"It has the same outcome as {name}. Another value is only another seed: change what is right to do.",
        )
    elif not caught:
        yield "twins", f"What is right for {name} passes every check here too. Add a check that tells them apart."
    elif not twins.sees_the_difference(mine, other, viewport):
        advice = "Read the deciding record first."
        if not mine.built.task.spec().solution:  # The rules' own solution reads every record that decides.
            cases = mine.built.spec.case, other.built.spec.case
            differing = ", ".join(f"`{each}`" for each in cases[0] if cases[0][each] != cases[1].get(each))
            advice = f"See that the text of {differing or 'the deciding record'} states the facts in which they differ."
        yield "seen", f"It acts before it has seen what sets it apart from {name}. {advice}"


def _prove_mutants(run: ReferenceRun, found: ProofResult, failed: set[int]) -> None:
    """Grade every mutant, add to `found` each that wrongly passes, and add to `failed` the checks that they fail."""
    mutants = grade_mutants(run, failed)
    failed |= mutants.failed
    found.killed, found.harmless = mutants.killed, mutants.harmless
    found.faults += [("mutants", words) for words in mutants.faults]
    reported = found.warnings if run.built.spec.format_1 else found.faults
    reported += [("mutants", words) for words in dict.fromkeys(mutants.faults_in_format_2)]
