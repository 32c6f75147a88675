"""Building a task on a seed into an instance: the case's rows, the goal, and the resolved checks."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain

from portalsim.fixtures.background import background
from portalsim.fixtures.expressions import CaseError, RangeEnd, render
from portalsim.fixtures.records.base import CaseBuilder
from portalsim.fixtures.records.record import AnyRecord, ItemRecord, PatientRecord
from portalsim.fixtures.workflows.clinical.definitions import unreadable_guidelines
from portalsim.fixtures.workflows.clinical.request import RequestRecord, sign_in_as_clinician
from portalsim.verifiers.backlog.log import own_events, what_arrived
from portalsim.verifiers.backlog.model import BacklogItem
from portalsim.verifiers.checks.model import Check
from portalsim.verifiers.evidence import Evidence
from portalsim.world.looks import LookName, check_look
from portalsim.world.schema import Change, Coverage, Finding, Part, Policy
from portalsim.world.store import Store, Transaction, World

from .backlog.building import build_backlog
from .catalog import Task, check_seed, tasks_of
from .checks.guards import office_guards
from .checks.resolver import Resolver
from .derived import completed, work_on
from .derived.explanations import Explanation, explanation_of, fits_checks
from .patterns import BACKLOG
from .playbooks.registry import parse_step
from .spec import Scenario, TaskSpec
from .suites import FIRST_TEST_SEED
from .without_portal import portal_problems
from .workflows.clinical.checks import with_clinical_guards

_MOVED_TO_RUBRIC = (
    'the numbers that "{}" mentions are now a `rubric` point, which only a judge reads; '
    "to grade them, check `findings` or a notice's fields"
)


class Instance(Part):
    """A task built on a seed, as plain data. With the background it is enough to grade an attempt."""

    task: str
    seed: int
    workflow: str
    difficulty: str
    goal: str
    max_steps: int
    patients: list[str]
    """The ids of the patients whom the task is about."""
    items: list[str]
    """The ids of the work items and requests that the task is about."""
    checks: list[Check]
    changes: list[Change]
    """What the case adds to the background."""
    fingerprint: str = ""
    rubric: list[str] = []
    """Points that the free text should make. Only a judge reads them."""
    explanations: list[Explanation] = []
    """Why each work item's right outcome is right. An item to which no rule applies has none."""
    look: LookName = "fixed"
    backlog: list[BacklogItem] = []
    """If the task is a backlog, its items. They have the checks, and `checks` is empty."""

    def start(self, image: bytes) -> World:
        """Return a new world in the instance's starting state, given the background's image."""
        world = World.load(image)
        world.replay(self.changes)
        return world

    @contextmanager
    def evidence(self, image: bytes, final: Store) -> Iterator[Evidence]:
        """Yield what the verifiers read: the starting world, the final one, and what the task is about.

        A backlog's starting world has all that was to arrive, and its log only the user's own commands.
        """
        changes = chain(self.changes, what_arrived(final) if self.backlog else ())
        with _for_grading(image).with_changes(changes) as start:
            yield Evidence(start, final, self.patients, self.items, log=own_events(final) if self.backlog else None)


@lru_cache(maxsize=1)
def _for_grading(image: bytes) -> World:
    """Return the copy of the background that all gradings take turns with. Making a copy costs more than a grading."""
    return World.load(image)


@dataclass(frozen=True)
class BuiltInstance:
    """An instance, with what it was built from and the world that it starts in."""

    task: Task
    instance: Instance
    spec: TaskSpec
    records: dict[str, AnyRecord]
    world: World
    case: CaseBuilder | None
    """What built the records. It reads `world`. A backlog has none."""
    warnings: tuple[str, ...] = ()
    """Warnings for the author of an older scenario file, about what was changed in reading it."""
    item_records: Mapping[str, Mapping[str, AnyRecord]] = field(default_factory=dict)
    """In a backlog, each item's records by name, by the item's id."""


def build(task: Task, seed: int, ends: RangeEnd = None, look: LookName | None = None) -> BuiltInstance:
    """Build a task on a seed, in `look` or its own, or raise all that is wrong with it. The caller closes the world."""
    check_look(look)
    if task.is_backlog:
        return _build_backlog(task, check_seed(seed), look or task.scenario.look)
    world = World.load(background())
    try:
        builder = _Builder(task, check_seed(seed), world)
        built = builder.build(ends, look or task.scenario.look)
        if built is None:
            raise task.scenario.error([*task.scenario.problems, *builder.located(builder.problems)])
        return built
    except BaseException:
        world.close()
        raise


def _set_seed(tx: Transaction, scenario: Scenario, seed: int, look: LookName, variant: str = "") -> None:
    """Store the seed that a world's draws are keyed by, and its look. Twins share their draws, and give no variant."""
    name = BACKLOG if scenario.workflow == BACKLOG else scenario.id  # A level's copy in a file draws the same items.
    tx.change(tx.clinic, seed=f"{name}{variant}:{seed}", fhir=scenario.fhir)
    if look == "drawn":
        tx.change(tx.clinic, look="held-out" if seed >= FIRST_TEST_SEED else "drawn")


def _build_backlog(task: Task, seed: int, look: LookName) -> BuiltInstance:
    spec = task.spec(seed)
    assert spec.backlog is not None
    with closing(World.load(background())) as scratch, scratch.transaction() as tx:
        _set_seed(tx, task.scenario, seed, look, f"/{task.variant}")
        try:
            built = build_backlog(tx, spec.backlog, tx.draws("backlog"), seed >= FIRST_TEST_SEED)
        except CaseError as error:
            raise task.scenario.error([error.under(task.variant)]) from error
    instance = Instance(
        task=task.id,
        seed=seed,
        workflow=task.scenario.workflow,
        difficulty=task.difficulty,
        goal=spec.goal,
        max_steps=task.max_steps,
        patients=sorted(id for each in built.items for id in each.patient_ids),
        items=sorted(id for each in built.items for id in each.rows),
        checks=[],
        changes=built.changes,
        fingerprint=task.fingerprint,
        explanations=built.explanations,
        look=look,
        backlog=built.items,
    )
    return BuiltInstance(task, instance, spec, {}, instance.start(background()), None, item_records=built.records)


def validate_scenario(scenario: Scenario, seed: int = 0) -> None:
    """Build every variant, and raise all that is wrong with any of them at once. Log what an older file loses."""
    problems, warnings = list(scenario.problems), list[str]()
    for task in tasks_of(scenario) if scenario.workflow != BACKLOG else ():  # Loading has checked their settings.
        with closing(World.load(background())) as world:
            builder = _Builder(task, seed, world)
            warnings += built.warnings if (built := builder.build(None)) else ()
            problems += builder.located(builder.problems)
    if problems:
        raise scenario.error(problems)
    for remark in dict.fromkeys(warnings):
        logging.getLogger("portalsim").warning(remark)


def start_case(tx: Transaction, key: str, spec: TaskSpec, ends: RangeEnd) -> CaseBuilder:
    """Return the builder of a spec's case. If the case has a request, the user becomes a clinician."""
    case = CaseBuilder(tx, key, spec.case, spec.files, ends)
    case.format_1 = spec.format_1
    if case.clinical:
        sign_in_as_clinician(tx)
    return case


def _rubric_point(check: Check, mentioned_numbers: list[list[str]]) -> str:
    """Word the numbers that a check of format 1 mentions as a point of the rubric."""
    return f"{check.name}. The text gives {', or else '.join(' and '.join(each) for each in mentioned_numbers)}."


class _Builder:
    """Builds one task's spec into a world. It goes on after a problem, so that all are reported together."""

    def __init__(self, task: Task, seed: int, world: World) -> None:
        self._task, self._seed, self._world, self._spec = task, seed, world, task.spec(seed)
        self.problems: list[CaseError] = []
        """The mistakes found so far, each with its path in the spec, such as `("checks", 2)`."""
        self._rubric: list[str] = []
        self._warnings: list[CaseError] = []

    def located(self, problems: list[CaseError]) -> list[CaseError]:
        """Return these problems with their paths in the scenario's source, without those that are already reported."""
        return [found for each in problems if (found := self._task.scenario.locate(self._task.variant, each))]

    def build(self, ends: RangeEnd, look: LookName = "fixed") -> BuiltInstance | None:
        """Build the instance, or return None if it or its scenario has `problems`."""
        scenario, spec = self._task.scenario, self._spec
        with self._world.transaction() as tx:
            _set_seed(tx, scenario, self._seed, look)
            case = start_case(tx, scenario.id, spec, ends)
            try:
                case.build()
            except CaseError as first:
                self.problems += [error.under("case") for error in case.problems or [first]]
            (self._warnings if spec.format_1 else self.problems).extend(unreadable_guidelines(case))
            self.problems += portal_problems(case)
            if spec.expect and not self.problems:
                with self._collecting(case, "expect"):
                    self._spec = spec = completed(spec, case)
            resolver, goal = Resolver(case, spec.format_1), ""
            with self._collecting(case, "goal"):
                goal = _one_line(spec.goal, case)
            checks, true_findings = self._resolve_checks(resolver), self._true_findings(resolver)
            self._check_rubric_and_solution(case)
        self.problems = self.problems or _missing_records(case)
        if self.problems or scenario.problems:
            return None
        # A record that no check names is a decoy: it, and a patient who has only such records, are outside the task.
        checked_records = resolver.checked_records or [record for record in case.records.values() if record.patient_id]
        items = [record for record in checked_records if isinstance(record, ItemRecord | RequestRecord)]
        if case.clinical:
            requests = [record for record in items if isinstance(record, RequestRecord)]
            checks = with_clinical_guards(checks, requests, true_findings, self._world)
        if any(isinstance(record, ItemRecord) for record in case.records.values()):
            checks += office_guards(checks, self._world)
        instance = Instance(
            task=self._task.id,
            seed=self._seed,
            workflow=scenario.workflow,
            difficulty=self._task.difficulty,
            goal=goal,
            max_steps=self._task.max_steps,
            patients=sorted({id for record in checked_records for id in record.patient_ids}),
            items=sorted({id for record in items for id in record.item_ids}),
            checks=checks,
            changes=tx.changes,
            fingerprint=self._task.fingerprint,
            rubric=self._rubric,
            explanations=_explanations(case, items, checks),
            look=look,
        )
        warnings = str(scenario.error(self.located(self._warnings))).splitlines()
        return BuiltInstance(self._task, instance, spec, case.records, self._world, case, tuple(warnings))

    @contextmanager
    def _collecting(self, case: CaseBuilder, *where: str | int) -> Iterator[None]:
        """Collect a problem under this path and go on, unless it only follows from a record that could not be built."""
        try:
            yield
        except CaseError as error:
            if not case.follows_from_failure(error):
                self.problems.append(error.under(*where))

    def _resolve_checks(self, resolver: Resolver) -> list[Check]:
        checks = []
        for number, written in enumerate(self._spec.checks):
            with self._collecting(resolver.case, "checks", number):
                checks.append(resolver.check(written))
                if resolver.mentioned_numbers:
                    self._rubric.append(_rubric_point(checks[-1], resolver.mentioned_numbers))
                    self._warnings.append(CaseError(_MOVED_TO_RUBRIC.format(written.name), "checks", number))
        return checks

    def _true_findings(self, resolver: Resolver) -> list[Finding]:
        """Return the findings whose values the case's requests declare."""
        findings: list[Finding] = []
        for name, record in resolver.case.records.items():
            with self._collecting(resolver.case, "case", name, "reports"):
                findings += map(resolver.finding, record.true_findings if isinstance(record, RequestRecord) else ())
        return findings

    def _check_rubric_and_solution(self, case: CaseBuilder) -> None:
        for number, point in enumerate(self._spec.rubric):
            with self._collecting(case, "rubric", number):
                self._rubric.append(_one_line(point, case))
        for number, step in enumerate(self._spec.solution):
            with self._collecting(case, "solution", number):
                parse_step(step).check_names(case.names)


def _explanations(case: CaseBuilder, items: Sequence[AnyRecord], checks: list[Check]) -> list[Explanation]:
    """Explain the right outcome of each of these items to which a rule applies, if the task's checks agree."""
    names = [name for name, record in case.records.items() if record in items and record.stands_alone]
    return [explanation_of(work) for work in work_on(case, names) if work.dispositions and fits_checks(work, checks)]


def _one_line(template: str, case: CaseBuilder) -> str:
    return " ".join(render(template, case.names).split())


def _missing_records(case: CaseBuilder) -> list[CaseError]:
    """List the problems of a case that has nothing to work on, or a policy that none of its patients falls under."""
    records = case.records.values()
    if not any(isinstance(record, ItemRecord | RequestRecord) for record in records):
        return [CaseError("the case needs a referral, a denial, an equipment order, a payment or a request", "case")]
    insurers = {record.payer.id for record in records if isinstance(record, PatientRecord)}
    insurers |= {record.row.payer_id for record in records if isinstance(record.row, Coverage)}
    return [
        CaseError(f"no patient of the case has this policy's payer, {record.row.payer_id}", "case", name)
        for name, record in case.records.items()
        if record.kind == "policy" and isinstance(record.row, Policy) and record.row.payer_id not in insurers
    ]
