"""Loading an agent by its name: a built-in one, a model behind an adapter, or a user's own class."""

import importlib.util
import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from portalsim.tasks.backlog.clerks import CLERKS, REFERENCE
from portalsim.tasks.catalog import Task
from portalsim.world.errors import PortalsimError, unknown_name_message

from ..conditions import DEFAULT_CONDITIONS, Conditions
from ..contract import Agent
from . import models
from .baselines import Noop, Random
from .explained import ExplainedReference, Options
from .reference import Reference

if TYPE_CHECKING:
    from ..episode import Episode


@dataclass(frozen=True)
class AgentKind:
    """A named way to make an agent for each episode. A privileged agent can see more than its observations."""

    name: str
    make: Callable[["Episode"], Agent]
    privileged: bool = False
    is_model: bool = False
    """Whether the agent is a model behind one of our adapters."""
    only_backlogs: bool = False

    def check_tasks(self, tasks: Iterable[Task]) -> None:
        """Raise if the agent cannot work one of these tasks."""
        if other := next((task for task in tasks if self.only_backlogs and not task.is_backlog), None):
            raise PortalsimError(
                f"the agent {self.name} works only a backlog, and {other.id} is none; "
                "choose a task such as backlog/level-1"
            )


def _reference(options: Mapping[str, str]) -> AgentKind:
    parsed = models.parse_options(Options, options, "reference")
    return AgentKind("reference", partial(ExplainedReference, options=parsed), privileged=True)


_BUILT_IN = [
    _reference({}),
    *(
        AgentKind(name, partial(Reference, clerk=clerk), privileged=True, only_backlogs=True)
        for name, clerk in CLERKS.items()
        if clerk is not REFERENCE
    ),
    AgentKind("noop", lambda episode: Noop()),
    AgentKind("random", lambda episode: Random(episode.attempt.instance.seed)),
]
BUILT_IN_NAMES = tuple(kind.name for kind in _BUILT_IN)


def split_spec(spec: str) -> tuple[str, str] | None:
    """Split `file.py:Class` into its file and class, or return None. The file may hold a colon, as on Windows."""
    if spec.lower().endswith(".py"):
        return spec, ""
    file, _, name = spec.rpartition(":")
    return (file, name) if file.lower().endswith(".py") else None


def load(spec: str, options: Mapping[str, str] = {}, conditions: Conditions = DEFAULT_CONDITIONS) -> AgentKind:
    """Load a built-in agent, `PROVIDER/MODEL` or `FILE.py:CLASS`. Raise if it could not run under the conditions."""
    parts, (provider, slash, model) = split_spec(spec), spec.partition("/")
    if parts is None and provider in models.PROVIDERS:
        make = models.agent_factory(provider, model, options, conditions)
        return AgentKind(spec, lambda episode: make(episode.conditions), is_model=True)
    if parts is None and slash:
        raise PortalsimError(unknown_name_message("provider", provider, models.PROVIDERS))
    if spec == "reference" and not conditions.memory:
        return _reference(options)
    if options or conditions.memory:
        raise PortalsimError(f"--option and --memory are for PROVIDER/MODEL, and the agent {spec} is not that")
    for kind in _BUILT_IN:
        if kind.name == spec:
            return kind
    if parts is None:
        known = unknown_name_message("agent", spec, BUILT_IN_NAMES)
        raise PortalsimError(f"{known} A model is PROVIDER/MODEL, and your own is FILE.py:CLASS")
    path, name = Path(parts[0]).expanduser(), parts[1]
    module = _import(path)
    agents: dict[str, Any] = {
        key: value for key, value in vars(module).items() if inspect.isclass(value) and hasattr(value, "act")
    }
    if name not in agents:
        if not agents or hasattr(module, name):
            raise PortalsimError(f"{path} has no class {name + ' ' if name else ''}with an `act` method")
        raise PortalsimError(
            f"{path}: {unknown_name_message('agent class', name, agents)}"
            if name
            else f"name the class: {path}:{next(iter(agents))}"
        )
    try:
        inspect.signature(agents[name]).bind()
    except TypeError as error:
        raise PortalsimError(f"{path}: {name} is made with no arguments, but it is {error}") from None
    return AgentKind(f"{path.name}:{name}", lambda episode: agents[name]())


def _import(path: Path) -> object:
    if not path.is_file():
        nearby = [str(each) for each in path.parent.glob("*.py")]
        raise PortalsimError(unknown_name_message("agent file", str(path), nearby))
    spec = importlib.util.spec_from_file_location(f"portalsim_agent_{path.stem}", path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(path.resolve().parent))  # It may import its neighbours, as a script would.
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise PortalsimError(
            f"{path} could not be imported: {type(error).__name__}: {error}".splitlines()[0]
        ) from error
    return module
