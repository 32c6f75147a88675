"""The built-in tasks, and finding tasks by name."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from portalsim.fixtures.background import digest_of
from portalsim.world.draws import Draws
from portalsim.world.errors import PortalsimError, unknown
from portalsim.world.workflows import WORKFLOWS

from .format.loader import YamlScenario, load
from .format.reader import MAX_BYTES
from .spec import Scenario, TaskSpec
from .suites import SUITES, Split, split_of
from .workflows.clinical.steps import ChartStep

_FILE = re.compile(r"(.+\.ya?ml)(?:/([\w-]+))?", re.I | re.S)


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
    def by_api(self) -> bool:
        """Whether all of its work can be done over FHIR. Twins agree in this, so it gives none away."""
        steps = (step for name in self.scenario.variants for step in self.scenario.spec(name).steps)
        return self.scenario.fhir and all(isinstance(step, ChartStep) for step in steps)

    @property
    def split(self) -> Split | None:
        """None for a user's own scenario."""
        built_in = scenarios().get(self.scenario.id)
        return split_of(self.scenario.id) if built_in and built_in.digest == self.scenario.digest else None

    @property
    def fingerprint(self) -> str:
        """Of what is asked and checked, of the world, and of the grader. A comment or a twin's case is no part."""
        scenario, spec = self.scenario, self.spec()
        checks = [check.model_dump(exclude_defaults=True) for check in spec.checks]
        parts = [spec.goal, spec.case, checks, scenario.max_steps]
        asked = json.dumps(parts + ["fhir"] * scenario.fhir)
        task = sha256(asked.encode() + b"".join(spec.files.values())).hexdigest()[:8]
        return f"{task}-{world_version()}-{grader_version()}"


def alias(scenario: Scenario) -> str:
    """The name that an agent may be told. A scenario's id and title often say where its trap lies."""
    return f"{scenario.workflow}-{sha256(scenario.id.encode()).hexdigest()[:6]}"


def _unaliased(name: str) -> str:
    wanted = name.strip().lower()
    return next((id for id, scenario in scenarios().items() if alias(scenario) == wanted), wanted)


def world_version() -> str:
    """It changes with any content, rule or screen, and with the code that turns a scenario into its checks."""
    places = [
        "format",
        "checks",
        "instance.py",
        "spec.py",
        *(f"workflows/{each.module}/checks.py" for each in WORKFLOWS.values()),
    ]
    checks = [f"portalsim.tasks/{place}" for place in places]
    return digest_of("portalsim.fixtures", "portalsim.world", "portalsim.portals", *checks)[:8]


def grader_version() -> str:
    """It changes with all the code that grades stored evidence, which includes the world's rules."""
    return digest_of("portalsim.verifiers", "portalsim.world", "portalsim.agent_driver/attempt.py")[:8]


def graded_now(fingerprint: str) -> str:
    """The fingerprint of an instance that may have been built earlier, once today's grader has graded it."""
    task, world = fingerprint.split("-")[:2] if "-" in fingerprint else ("unknown", "unknown")
    return f"{task}-{world}-{grader_version()}"


@cache
def scenarios() -> dict[str, Scenario]:
    found = {}
    for folder in (files("portalsim.tasks") / "scenarios").iterdir():
        for file in folder.iterdir() if folder.is_dir() else ():
            if file.name.endswith(".yaml"):
                id = file.name.removesuffix(".yaml")
                found[id] = load(id, file.name, file.read_bytes())
    order = list(WORKFLOWS)
    return dict(sorted(found.items(), key=lambda pair: (order.index(pair[1].workflow), pair[0])))


def tasks_of(scenario: Scenario) -> list[Task]:
    return [Task(scenario, variant) for variant in scenario.variants]


def built_in() -> list[Task]:
    return [task for scenario in scenarios().values() for task in tasks_of(scenario)]


def load_file(path: Path) -> YamlScenario:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise PortalsimError(f"cannot read the scenario file {path}: {error.strerror}") from None
    return load(re.sub(r"[^\w-]+", "-", path.stem).strip("-") or "scenario", str(path), content, path.parent)


def _from_file(pattern: str) -> list[Task] | None:
    match = _FILE.fullmatch(pattern)
    if match is None:
        return None
    scenario = load_file(Path(match[1]))
    if match[2] and match[2] not in scenario.variants:
        raise PortalsimError(unknown("variant", match[2], scenario.variants))
    return [task for task in tasks_of(scenario) if match[2] in (None, task.variant)]


def _names(task: Task) -> list[str]:
    suites = [suite for suite, members in SUITES.items() if task.scenario.id in members]
    workflow = task.scenario.workflow
    return [task.id, task.scenario.id, workflow, *["all"] * (workflow != "clinical"), *suites]


def _matching(wanted: str) -> list[Task]:
    return [
        task
        for task in built_in()
        if wanted in _names(task) or fnmatchcase(task.id, wanted) or fnmatchcase(task.scenario.id, wanted)
    ]


def select(patterns: Iterable[str], split: Split | None = None) -> list[Task]:
    """Each pattern is a task, a scenario, a workflow, a suite, a glob or a scenario file. A file is in any split."""
    chosen: dict[str, Task] = {}
    for pattern in patterns:
        found = _from_file(pattern) or _matching(_unaliased(pattern))
        if not found:
            raise PortalsimError(unknown("task", pattern, {name for task in built_in() for name in _names(task)}))
        for task in found:
            if chosen.setdefault(task.id, task).scenario.digest != task.scenario.digest:
                raise PortalsimError(f"two different scenarios are named {task.scenario.id!r}; rename a file")
    kept = [task for task in chosen.values() if split is None or task.split in (split, None)]
    if chosen and not kept:
        raise PortalsimError(f"none of these tasks is in the {split} split; `portalsim tasks list --split` shows which")
    return kept


def check_seed(seed: object) -> int:
    if isinstance(seed, bool) or not hasattr(seed, "__index__") or not 0 <= seed.__index__() < 2**63:
        raise PortalsimError(f"a seed is a whole number, 0 or more, and {seed!r} is not")
    return int(seed.__index__())


def pick(name: str, seed: int, allow_files: bool = True) -> Task:
    """One task. A scenario's name or alias alone draws one of its variants from the seed."""
    found = _from_file(name) if allow_files else None
    if not found:
        wanted = _unaliased(name)
        found = [task for task in built_in() if wanted in (task.id, task.scenario.id)]
    if not found:
        raise PortalsimError(unknown("task", name, [*scenarios(), *(task.id for task in built_in())]))
    return Draws("variant", found[0].scenario.id, check_seed(seed)).pick("hidden", found)
