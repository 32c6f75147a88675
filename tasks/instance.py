"""A task and a seed, built: the case's rows, the goal, and the resolved checks."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache

from portalsim.fixtures.background import background
from portalsim.fixtures.expressions import CaseError, Ends, render
from portalsim.fixtures.records import WORK_ITEMS, Case, Record
from portalsim.fixtures.records.clinical import sign_in_as_clinician
from portalsim.verifiers.checks.model import Check
from portalsim.verifiers.evidence import Evidence
from portalsim.world.schema import Change, Finding, Part
from portalsim.world.store import Store, World

from .catalog import Task, check_seed, tasks_of
from .format.checks import Resolver
from .format.guards import office_guards, with_clinical_guards
from .format.scenario import Scenario
from .playbooks import parse_step

_MOVED = (
    'the numbers that "{}" mentions are now a `rubric` point, which only a judge reads; '
    "to grade them, check `findings` or a notice's fields"
)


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
    fingerprint: str = ""
    rubric: list[str] = []
    """Points that the free text should make. Only a judge reads them."""

    def start(self, image: bytes) -> World:
        world = World.load(image)
        world.replay(self.changes)
        return world

    @contextmanager
    def evidence(self, image: bytes, final: Store) -> Iterator[Evidence]:
        with _for_grading(image).trying(self.changes) as start:
            yield Evidence(start, final, self.patients, self.items)


@lru_cache(maxsize=1)
def _for_grading(image: bytes) -> World:
    """Gradings take turns with one copy of the background, since making a copy costs more than they do."""
    return World.load(image)


@dataclass(frozen=True)
class Built:
    task: Task
    instance: Instance
    records: dict[str, Record]
    world: World
    remarks: tuple[str, ...] = ()
    """What was changed in reading an older scenario file, for its author."""


def build(task: Task, seed: int, ends: Ends = None) -> Built:
    """The caller closes the world."""
    world, problems = World.load(background()), list(task.scenario.problems)
    try:
        if built := _build(task, check_seed(seed), ends, world, problems):
            return built
        raise task.scenario.error(problems)
    except BaseException:
        world.close()
        raise


def verify(scenario: Scenario, seed: int = 0) -> None:
    """Build every variant, and raise all that is wrong with any of them at once. Log what an older file loses."""
    problems, remarks = list(scenario.problems), list[str]()
    for task in tasks_of(scenario):
        with closing(World.load(background())) as world:
            remarks += built.remarks if (built := _build(task, seed, None, world, problems)) else ()
    if problems:
        raise scenario.error(problems)
    for remark in dict.fromkeys(remarks):
        logging.getLogger("portalsim").warning(remark)


def _rubric_point(check: Check, figures: list[list[str]]) -> str:
    return f"{check.name}. The text gives {', or else '.join(' and '.join(each) for each in figures)}."


def _build(task: Task, seed: int, ends: Ends, world: World, problems: list[CaseError]) -> Built | None:
    scenario, variant = task.scenario, task.scenario.written.variants[task.variant]
    here = ("variants", task.variant)

    @contextmanager
    def noting(*where: str | int) -> Iterator[None]:
        try:
            yield
        except CaseError as error:
            if not case.follows_from_failure(error):
                problems.append(error.under(*where))

    with world.transaction() as tx:
        tx.change(tx.clinic, seed=f"{scenario.id}:{seed}", fhir=scenario.written.fhir)
        case = Case(tx, scenario.id, scenario.case_of(task.variant), scenario.files, ends)
        if case.clinical:
            sign_in_as_clinician(tx)
        try:
            case.build()
        except CaseError as first:
            for error in case.problems or [first]:
                name = error.where[0] if error.where else ""
                own = (*here, "case", *error.where[:2]) in scenario.lines or name not in scenario.written.case
                if not error.cause.endswith("could not be read") or not scenario.problems:
                    problems.append(error.under(*(here if own else ()), "case"))
        resolver, checks, goal = Resolver(case, format_1=scenario.written.format == "1"), [], ""
        rubric, moved, true = [], [], list[Finding]()
        with noting("goal"):
            goal = " ".join(render(scenario.written.goal, case.names).split())
        for number, written in enumerate(variant.checks):
            with noting(*here, "checks", number):
                checks.append(resolver.check(written))
                if resolver.figures:
                    rubric.append(_rubric_point(checks[-1], resolver.figures))
                    moved.append(CaseError(_MOVED.format(written.name), *here, "checks", number))
        for name, record in case.records.items():
            with noting("case", name, "reports"):
                true += map(resolver.finding, record["true"] if record.kind == "request" else ())
        for where, points in ((("rubric",), scenario.written.rubric), ((*here, "rubric"), variant.rubric)):
            for number, point in enumerate(points):
                with noting(*where, number):
                    rubric.append(" ".join(render(point, case.names).split()))
        for number, step in enumerate(variant.solution):
            with noting(*here, "solution", number):
                parse_step(step).check(case.names)
    if not problems and not any(record.kind in (*WORK_ITEMS, "request") for record in case.records.values()):
        problems.append(CaseError("the case needs a referral, a denial, an equipment order or a request", "case"))
    insurers = {r.fields.get("coverage", r.fields).get("payer_id") for r in case.records.values() if r.kind != "policy"}
    for name, record in case.records.items():
        if record.kind == "policy" and record["payer_id"] not in insurers and not problems:
            problems.append(
                CaseError(f"no patient of the case has this policy's payer, {record['payer_id']}", "case", name)
            )
    if problems:
        return None
    # A record that no check names is a decoy: it, and a patient who has only such records, are outside the task.
    about = resolver.about or [record for record in case.records.values() if "patient_id" in record.fields]
    items = [record for record in about if record.kind in (*WORK_ITEMS, "request")]
    if case.clinical:
        checks = with_clinical_guards(checks, [record for record in items if record.kind == "request"], true, world)
    if any(record.kind in WORK_ITEMS for record in case.records.values()):
        checks += office_guards(checks, world)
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
        fingerprint=task.fingerprint,
        rubric=rubric,
    )
    return Built(task, instance, case.records, world, tuple(scenario.remarks(moved)))
