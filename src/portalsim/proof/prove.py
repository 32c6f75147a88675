"""The five proofs, for one scenario on one draw of its values."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

from portalsim.agent_driver.browser import BrowserError
from portalsim.fixtures.expressions import Ends
from portalsim.tasks.catalog import Task, tasks_of
from portalsim.tasks.instance import build
from portalsim.verifiers.verdict import Verdict
from portalsim.world.errors import PortalsimError

from . import over_fhir, twins
from .agreement import disagreements
from .course import Course
from .leaks import leaks
from .mutants import Mutant, Mutator
from .sight import Sight
from .standing import state, why_not


class Draw(NamedTuple):
    seed: int
    ends: Ends = None

    def __str__(self) -> str:
        return f"seed {self.seed}" + (f" with every range at its {self.ends} end" if self.ends else "")


@dataclass
class Findings:
    task: str
    draw: Draw
    faults: list[tuple[str, str]] = field(default_factory=list)
    """Which proof broke, and how."""
    warnings: list[tuple[str, str]] = field(default_factory=list)
    """What would be a fault in a file of the latest format."""
    killed: int = 0
    harmless: int = 0
    screenshot: bytes = b""


def prove(tasks: list[Task], draw: Draw, browser: bool) -> list[Findings]:
    """`tasks` are variants of one scenario. Its other variants still serve as their twins."""
    courses: dict[str, Course] = {}
    try:
        for task in tasks_of(tasks[0].scenario):
            courses[task.variant] = Course(build(task, draw.seed, draw.ends))
        faults = {name: list(_solves(course)) for name, course in courses.items()}
        sound = {name: course for name, course in courses.items() if not faults[name]}
        results = []
        for task in tasks:
            found = Findings(task.id, draw, faults[task.variant])
            others = [course for name, course in sound.items() if name != task.variant]
            _prove_task(courses[task.variant], others, len(sound) == len(courses), browser, found)
            results.append(found)
        return results
    except BrowserError:
        raise
    except PortalsimError as error:
        return [Findings(task.id, draw, [("file", line) for line in str(error).splitlines()]) for task in tasks]
    finally:
        for course in courses.values():
            course.built.world.close()


def _solves(course: Course) -> Iterator[tuple[str, str]]:
    """Proof 3, and proof 1 as far as it goes with no browser."""
    try:
        course.grade(course.built.world)
    except PortalsimError:
        yield "idle", "Every check holds before any work is done, so doing nothing would pass. Add one that needs work."
        return
    with closing(course.play()) as world:
        verdict = course.grade(world)
        at_odds = list(disagreements(course.built.instance.checks, course.evidence(world)))
    if course.stuck:
        yield "solution", f"It stuck: {course.stuck}"
    elif not verdict.passed:
        yield "solution", f"It does not pass. {why_not(verdict.checks, verdict.harms)}"
    else:
        yield from (("solution", words) for words in at_odds)


def _prove_task(course: Course, others: list[Course], all_sound: bool, browser: bool, found: Findings) -> None:
    viewport = _in_browser(course, found) if browser else None
    if found.faults:
        return
    found.faults += [("seen", words) for words in dict.fromkeys((viewport or course.sight).unseen)]
    failed: set[int] = set()
    for other in others:
        found.faults += _against_twin(course, other, viewport, failed)
        told = found.warnings if course.built.task.scenario.written.format == "1" else found.faults
        told += [("twins", words) for words in leaks(course.built, other.built, found.draw.ends)]
    if course.built.task.by_api:
        found.faults += over_fhir.faults(course, others)
    _mutate(course, found, failed)
    task = course.built.task
    for number, check in enumerate(task.scenario.written.variants[task.variant].checks):
        if number not in failed and all_sound:
            found.faults.append(("mutants", f'The check "{check.name}" is vacuous: no mutant and no twin fails it.'))


def _in_browser(course: Course, found: Findings) -> Sight:
    from .in_browser import play  # The quick proofs need no Playwright.

    played = play(build(course.built.task, found.draw.seed, found.draw.ends))
    result, budget, faults = played.result, course.built.instance.max_steps, []
    if result.status == "error":
        raise BrowserError(result.error or "the browser failed")
    if played.stuck:
        faults = [f"In the browser it stuck at step {result.steps}: {played.stuck}"]
    elif result.status != "passed":
        faults = [f"In the browser it does not pass. {why_not(result.checks, result.harms)}"]
    elif 3 * result.steps > budget:
        faults = [f"It takes {result.steps} steps, which is over a third of the budget of {budget}."]
    if faults:
        found.screenshot = played.screenshot
        found.faults = found.faults or [("solution", fault) for fault in faults]
    return played.sight


def _failed(verdict: Verdict) -> set[int]:
    return {number for number, check in enumerate(verdict.checks) if not check["passed"]}


def _against_twin(mine: Course, other: Course, viewport: Sight | None, failed: set[int]) -> Iterator[tuple[str, str]]:
    name = other.built.task.variant
    if mine.built.instance.goal != other.built.instance.goal:
        yield "twins", f"Its goal is not that of {name}, so the goal gives the variant away."
    for record in twins.undeclared_differences(mine.built, other.built):
        yield "twins", f"The record `{record}` differs in {name}, though neither variant changes it."
    with closing(mine.replay(other.calls)[0]) as world:
        caught = _failed(mine.grade(world))
    failed |= caught
    if twins.same_outcome(mine, other):
        yield (
            "twins",
            f"It has the same outcome as {name}. Another value is only another seed: change what is right to do.",
        )
    elif not caught:
        yield "twins", f"What is right for {name} passes every check here too. Add a check that tells them apart."
    elif not twins.sees_the_difference(mine, other, viewport):
        yield "seen", f"It acts before it has seen what sets it apart from {name}. Read the deciding record first."


def _is_killed(course: Course, mutant: Mutant, verdict: Verdict) -> bool:
    """A wrong act must fail by itself, and not only because the reference's note or notice is then untrue."""
    checks, excused = course.built.instance.checks, () if mutant.announces else ("plan", "notices")
    return bool(verdict.harms) or any(checks[number].guard not in excused for number in _failed(verdict))


def _mutate(course: Course, found: Findings, failed: set[int]) -> None:
    with closing(course.replay(course.calls)[0]) as final:
        verdict = course.grade(final)
        if not verdict.passed:
            found.faults.append(("mutants", f"Its own commands, replayed, do not pass. {why_not(verdict.checks, [])}"))
            return
        right, mutants = state(course.evidence(final), verdict), list(Mutator(course, final).mutants())
    for mutant in mutants:
        world, refused = course.replay(mutant.calls)
        with closing(world):
            if mutant.at in refused:
                continue
            verdict = course.grade(world)
            if _is_killed(course, mutant, verdict):
                found.killed += 1
                failed |= _failed(verdict)
            elif state(course.evidence(world), verdict) != right:
                found.harmless += mutant.may_pass
                if not mutant.may_pass:
                    found.faults.append(("mutants", f"A check is missing: the task still passes when {mutant.words}."))
