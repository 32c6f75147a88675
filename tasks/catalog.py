"""The catalogue: the built-in scenarios and their tasks, each task's fingerprint, and finding tasks by name."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import sha256
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from portalsim.fixtures.background import digest_of
from portalsim.world.draws import Draws
from portalsim.world.errors import PortalsimError, unknown_name_message
from portalsim.world.workflows import WORKFLOWS

from .backlog.scenario import backlog_scenario
from .format.loader import load
from .format.reader import MAX_BYTES
from .generated import generated_scenarios
from .patterns import BACKLOG, DRAWN_FROM_SEEDS, SCENARIO_FILE, alias_suffix, matches, normalize_pattern, task_names
from .spec import Difficulty, Scenario, TaskSpec
from .suites import SUITES, Split, split_of
from .workflows.clinical.steps import ChartStep


@dataclass(frozen=True)
class Task:
    """One variant of a scenario. With a seed, `instance.build` makes it an instance."""

    scenario: Scenario
    variant: str

    @property
    def id(self) -> str:
        return f"{self.scenario.id}/{self.variant}"

    def spec(self, seed: int = 0) -> TaskSpec:
        return self.scenario.spec(self.variant, seed)

    @property
    def max_steps(self) -> int:
        return self.scenario.max_steps_of(self.variant)

    @property
    def difficulty(self) -> Difficulty:
        return self.scenario.difficulty_of(self.variant)

    @property
    def is_backlog(self) -> bool:
        return self.scenario.workflow == BACKLOG

    @property
    def by_api(self) -> bool:
        """Whether all of the work can be done over FHIR. Twins all give the same answer, so it tells none apart."""
        specs = (self.scenario.spec(name) for name in self.scenario.variants)
        on_chart = (not spec.expect and all(isinstance(step, ChartStep) for step in spec.steps) for spec in specs)
        return self.scenario.fhir and all(on_chart)

    @property
    def split(self) -> Split | None:
        """The split that the task is in. A user's own scenario has none, and a generated one's seed decides."""
        id = self.scenario.id
        is_built_in = id in _built_in_files() and _built_in_scenario(id).digest == self.scenario.digest
        return split_of(id) if is_built_in else None

    @cached_property
    def fingerprint(self) -> str:
        """Three hashes, `TASK-WORLD-GRADER`: of what is asked and checked, of the world, and of the grader.

        Editing a comment, or a twin's case, does not change it.
        """
        scenario, spec = self.scenario, self.spec()
        checks = [check.model_dump(exclude_defaults=True) for check in spec.checks]
        parts = [spec.goal, spec.case, checks, self.max_steps]
        parts += [spec.backlog.model_dump()] if spec.backlog else []
        asked = json.dumps(parts + ["fhir"] * scenario.fhir + [spec.expect] * bool(spec.expect))
        task = sha256(asked.encode() + b"".join(spec.files.values())).hexdigest()[:8]
        return f"{task}-{world_version()}-{grader_version()}"


def alias(scenario: Scenario) -> str:
    """Return the name by which an agent may know a scenario, whose id and title often say where its trap lies."""
    return scenario.id if scenario.generated else scenario.workflow + alias_suffix(scenario.id)


def world_version() -> str:
    """Return a hash of all content, rules and screens, and of the code that turns a scenario into its checks."""
    paths = [
        "backlog",
        "format",
        "checks",
        "derived",
        "instance.py",
        "generated.py",
        "spec.py",
        *(f"workflows/{each.module}/checks.py" for each in WORKFLOWS.values()),
    ]
    checks = [f"portalsim.tasks/{path}" for path in paths]
    return digest_of("portalsim.fixtures", "portalsim.rules", "portalsim.world", "portalsim.portals", *checks)[:8]


def grader_version() -> str:
    """Return a hash of all the code that grades stored evidence, which includes the world's rules."""
    return digest_of("portalsim.verifiers", "portalsim.world", "portalsim.agent_driver/attempt.py")[:8]


def with_current_grader(fingerprint: str) -> str:
    """Return a fingerprint with today's grader as its last part, for an instance that may have been built earlier."""
    task, world = fingerprint.split("-")[:2] if "-" in fingerprint else ("unknown", "unknown")
    return f"{task}-{world}-{grader_version()}"


@cache
def _built_in_files() -> dict[str, Traversable]:
    """Return each built-in scenario's file by the scenario's id, without reading any."""
    folders = (each for each in (files("portalsim.tasks") / "scenarios").iterdir() if each.is_dir())
    found = (file for folder in folders for file in folder.iterdir() if file.name.endswith(".yaml"))
    return {file.name.removesuffix(".yaml"): file for file in found}


@cache
def _built_in_scenario(id: str) -> Scenario:
    file = _built_in_files()[id]
    return load(id, file.name, file.read_bytes())


def _in_catalog_order(ids: Iterable[str]) -> list[Scenario]:
    """Parse these built-in scenarios, and sort them by workflow and then by id."""
    order = list(WORKFLOWS)
    return sorted(map(_built_in_scenario, ids), key=lambda scenario: (order.index(scenario.workflow), scenario.id))


@cache
def scenarios() -> dict[str, Scenario]:
    """Return every built-in scenario by its id. This parses them all, which `pick` and `select` avoid if they can."""
    return {scenario.id: scenario for scenario in _in_catalog_order(_built_in_files())}


def tasks_of(scenario: Scenario) -> list[Task]:
    return [Task(scenario, variant) for variant in scenario.variants]


def built_in_tasks() -> list[Task]:
    """List every built-in task that is written, and not generated."""
    return [task for scenario in scenarios().values() for task in tasks_of(scenario)]


@cache
def generated_tasks() -> list[Task]:
    """List each level of each generated scenario, and of the backlog."""
    return [task for scenario in (*generated_scenarios().values(), backlog_scenario()) for task in tasks_of(scenario)]


def every_task() -> list[Task]:
    """List every built-in task, written or generated."""
    return built_in_tasks() + generated_tasks()


def load_file(path: Path) -> Scenario:
    """Load a user's scenario file. The scenario's id is made from the file's name."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise PortalsimError(f"cannot read the scenario file {path}: {error.strerror}") from None
    return load(re.sub(r"[^\w-]+", "-", path.stem).strip("-") or "scenario", str(path), content, path.parent)


def _tasks_in_file(pattern: str) -> list[Task] | None:
    """List the tasks of `FILE.yaml` or `FILE.yaml/VARIANT`. Return None if the pattern names no file."""
    match = SCENARIO_FILE.fullmatch(pattern)
    if match is None:
        return None
    scenario = load_file(Path(match[1]))
    if match[2] and match[2] not in scenario.variants:
        raise PortalsimError(unknown_name_message("variant", match[2], scenario.variants))
    return [task for task in tasks_of(scenario) if match[2] in (None, task.variant)]


def _ids_named_by(name: str) -> list[str]:
    """List the built-in scenarios that a name may stand for, as a task, a scenario or an alias. None is parsed."""
    return [id for id in _built_in_files() if name.partition("/")[0] == id or name.endswith(alias_suffix(id))]


def _matching(pattern: str) -> list[Task]:
    """List the built-in tasks that a pattern selects. Only a workflow, `all` or a glob parses every scenario."""
    name = normalize_pattern(pattern)
    if name.startswith(DRAWN_FROM_SEEDS):
        return [task for task in generated_tasks() if matches(pattern, task.id, task.scenario.workflow)]
    ids = SUITES.get(name) or _ids_named_by(name) or _built_in_files()
    tasks = (task for scenario in _in_catalog_order(ids) for task in tasks_of(scenario))
    return [task for task in tasks if matches(pattern, task.id, task.scenario.workflow)]


def select(patterns: Iterable[str], split: Split | None = None) -> list[Task]:
    """List the tasks that the patterns select, each once, and keep only those in `split` if one is given.

    A pattern is a task, a scenario, a workflow, a suite, a glob or a scenario file. A file's tasks are in any split.
    """
    chosen: dict[str, Task] = {}
    for pattern in patterns:
        found = _tasks_in_file(pattern) or _matching(pattern)
        if not found:
            known = {name for task in every_task() for name in task_names(task.id, task.scenario.workflow)}
            raise PortalsimError(unknown_name_message("task", pattern, known))
        for task in found:
            if chosen.setdefault(task.id, task).scenario.digest != task.scenario.digest:
                raise PortalsimError(f"two different scenarios are named {task.scenario.id!r}; rename a file")
    kept = [task for task in chosen.values() if split is None or task.split in (split, None)]
    if chosen and not kept:
        raise PortalsimError(f"none of these tasks is in the {split} split; `portalsim tasks list --split` shows which")
    return kept


def check_seed(seed: object) -> int:
    """Return a seed as an int, or raise if it is not a whole number from 0 to 2**63 - 1."""
    if isinstance(seed, bool) or not hasattr(seed, "__index__") or not 0 <= seed.__index__() < 2**63:
        raise PortalsimError(f"a seed is a whole number, 0 or more, and {seed!r} is not")
    return int(seed.__index__())


def pick(name: str, seed: int, allow_files: bool = True) -> Task:
    """Return the one task that `name` stands for. If it names a scenario, the seed draws one of its variants."""
    found = _tasks_in_file(name) if allow_files else None
    if not found:
        wanted = normalize_pattern(name)
        tasks = [task for id in _ids_named_by(wanted) for task in tasks_of(_built_in_scenario(id))]
        tasks += generated_tasks() if wanted.startswith(DRAWN_FROM_SEEDS) else []
        found = [task for task in tasks if wanted in (task.id, task.scenario.id, alias(task.scenario))]
    if not found:
        raise PortalsimError(unknown_name_message("task", name, [*scenarios(), *(task.id for task in every_task())]))
    return Draws("variant", found[0].scenario.id, check_seed(seed)).pick("hidden", found)
