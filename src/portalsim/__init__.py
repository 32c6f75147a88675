"""A hospital back office for computer-use agents. The names in `__all__` are public; every submodule is internal.

Each name is imported when it is first used, so that the command line starts quickly and answers Ctrl-C at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from portalsim.bridges.registration import register_with_gymnasium as _register_with_gymnasium

if TYPE_CHECKING:
    from portalsim.agent_driver.agents.models.chat import Chat
    from portalsim.agent_driver.contract import ActionResult, Agent, Observation, Result, Turn
    from portalsim.async_simulator import AsyncAttempt, AsyncEpisode, AsyncSimulator
    from portalsim.bridges.sampler import LevelSampler
    from portalsim.simulator import Attempt, Episode, Simulator
    from portalsim.world.errors import PortalsimError

    __version__: str

__all__ = [
    "ActionResult",
    "Agent",
    "AsyncAttempt",
    "AsyncEpisode",
    "AsyncSimulator",
    "Attempt",
    "Chat",
    "Episode",
    "LevelSampler",
    "Observation",
    "PortalsimError",
    "Result",
    "Simulator",
    "Turn",
    "__version__",
]
_MODULES = {
    "agent_driver.agents.models.chat": ("Chat",),
    "agent_driver.contract": ("ActionResult", "Agent", "Observation", "Result", "Turn"),
    "async_simulator": ("AsyncAttempt", "AsyncEpisode", "AsyncSimulator"),
    "bridges.sampler": ("LevelSampler",),
    "simulator": ("Attempt", "Episode", "Simulator"),
    "world.errors": ("PortalsimError",),
}
"""Where the public names are defined."""


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if not TYPE_CHECKING:  # Or a type checker would accept any name.

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version("portalsim")
        for module, names in _MODULES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"portalsim.{module}"), name))
        raise AttributeError(f"module 'portalsim' has no attribute {name!r}")


_register_with_gymnasium()  # It does nothing unless Gymnasium is already imported.
