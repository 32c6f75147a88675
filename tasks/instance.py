"""A task and a seed, built: the case's rows, the goal, and the resolved checks."""

from dataclasses import dataclass

from portalsim.fixtures.background import background
from portalsim.fixtures.expressions import CaseError, render
from portalsim.fixtures.records import WORK_ITEMS, Case, Record
from portalsim.verifiers.checks.model import Check
from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.verdict import Verdict, grade
from portalsim.world.schema import Change, Part
from portalsim.world.store import Store, World

from .catalog import Task, check_seed
from .format.checks import Resolver


class Instance(Part):
    """Plain data. With the background it is enough to grade an attempt, with no scenario file."""

    task: str
    seed: int
    workflow: str
    difficulty: str
    goal: str
    max_steps: int
    patients: list[str]
    items: list[str]
    checks: list[Check]
    changes: list[Change]
    """What the case adds to the background."""

    def start(self, image: bytes) -> World:
        world = World.load(image)
        world.replay(self.changes)
        return world

    def grade(self, image: bytes, final: Store) -> Verdict:
        start = self.start(image)
        try:
            return grade(self.checks, Evidence(start, final, self.patients, self.items))
        finally:
            start.close()


@dataclass(frozen=True)
class Built:
    task: Task
    instance: Instance
    records: dict[str, Record]
    world: World


def build(task: Task, seed: int) -> Built:
    """The caller closes the world."""
    world = World.load(background())
    try:
        return _build(task, check_seed(seed), world)
    except BaseException:
        world.close()
        raise


def _build(task: Task, seed: int, world: World) -> Built:
    scenario, variant = task.scenario, task.scenario.written.variants[task.variant]
    here = ("variants", task.variant)
    with world.transaction() as tx:
        tx.change(tx.clinic, seed=f"{scenario.id}:{seed}")
        case = Case(tx, scenario.id, scenario.case_of(task.variant))
        try:
            case.build()
        except CaseError as error:
            own = (*here, "case", *error.where[:2]) in scenario.lines or error.where[0] not in scenario.written.case
            raise scenario.error([error.under(*(here if own else ()), "case")]) from None
        resolver, checks, problems, goal = Resolver(case), [], [], ""
        try:
            goal = " ".join(render(scenario.written.goal, case.names).split())
        except CaseError as error:
            problems.append(error.under("goal"))
        for number, written in enumerate(variant.checks):
            try:
                checks.append(resolver.check(written))
            except CaseError as error:
                problems.append(error.under(*here, "checks", number))
        for number, step in enumerate(scenario.solution_of(task.variant)):
            problems += [error.under(*here, "solution", number) for error in step.problems(case.names)]
    if problems:
        raise scenario.error(problems)
    # A record that no check names is a decoy: it, and a patient who has only such records, are outside the task.
    about = resolver.about or [record for record in case.records.values() if "patient_id" in record.fields]
    items = [record for record in about if record.kind in WORK_ITEMS]
    instance = Instance(
        task=task.id,
        seed=seed,
        workflow=scenario.written.workflow,
        difficulty=scenario.written.difficulty,
        goal=goal,
        max_steps=scenario.max_steps,
        patients=sorted({record["patient_id"] for record in about}),
        items=sorted({record.fields.get(key, record.id) for record in items for key in ("id", "referral_id")}),
        checks=checks,
        changes=tx.changes,
    )
    return Built(task, instance, case.records, world)
