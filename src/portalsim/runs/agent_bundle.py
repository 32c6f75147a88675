"""Packing what an agent needs on a Ray node that has only portalsim: its files and its environment variables."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from portalsim.agent_driver.agents import split_spec
from portalsim.agent_driver.agents.models import PROVIDERS
from portalsim.world.errors import PortalsimError

from .agent_code import agent_files
from .settings import Settings

_MOST_MB = 100
_OPTIONAL_VARIABLES = {
    "anthropic": ("ANTHROPIC_BASE_URL", "ANTHROPIC_CUSTOM_HEADERS"),
    "openai": ("OPENAI_BASE_URL", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_CUSTOM_HEADERS"),
    "google": ("GOOGLE_GEMINI_BASE_URL",),
    "compatible": ("COMPATIBLE_API_KEY",),
}
"""Each provider's variables that decide where its requests go and who pays, beside the keys that it requires."""


@dataclass(frozen=True)
class AgentBundle:
    """All that is sent to a node so that it can run the agent."""

    settings: Settings = field(repr=False)
    """The run's settings, with the agent's file under the relative name that it has in `files`."""
    variables: dict[str, str | None] = field(repr=False)
    """Environment variables to set. None unsets the node's own value, which could send a key elsewhere."""
    files: dict[str, bytes] = field(repr=False)


def pack(settings: Settings, names: Iterable[str] = (), paths: Iterable[str] = ()) -> AgentBundle:
    """Bundle an agent, with the variables that `--ray-env` names and the files that `--ray-file` names."""
    variables: dict[str, str | None] = {}
    for name in names:
        if name not in os.environ:  # The error does not quote it, as it may be a key that was given by mistake.
            raise PortalsimError("--ray-env takes the name of a variable that is set here, such as --ray-env MY_KEY")
        variables[name] = os.environ[name]
    if parts := split_spec(settings.agent):
        file = Path(parts[0]).expanduser()
        return AgentBundle(replace(settings, agent=f"{file.name}:{parts[1]}"), variables, _read_files(file, paths))
    if list(paths):
        raise PortalsimError("--ray-file is for an agent of your own, FILE.py:CLASS")
    provider = settings.agent.partition("/")[0]
    needed = (*PROVIDERS.get(provider, ()), *_OPTIONAL_VARIABLES.get(provider, ()))
    return AgentBundle(settings, variables | {name: os.environ.get(name) for name in needed}, {})


def _read_files(agent: Path, extra: Iterable[str]) -> dict[str, bytes]:
    folder, paths = agent.resolve().parent, []
    for given in extra:
        paths.append(Path(given).expanduser().resolve())
        if not paths[-1].exists() or not paths[-1].is_relative_to(folder):
            raise PortalsimError(f"--ray-file takes a file or a folder within {folder}, and {given} is not that")
    files, size = {}, 0
    for name, path in agent_files(agent, paths):
        if (size := size + path.stat().st_size) > _MOST_MB * 10**6:
            raise PortalsimError(f"with {path}, the agent's files pass {_MOST_MB} MB; install them on the nodes")
        files[name] = path.read_bytes()
    return files
