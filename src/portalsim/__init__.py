"""A hospital back office for computer-use agents. The names in `__all__` are public; every submodule is internal.

Each name is imported when it is first used, so that the command line starts quickly and answers Ctrl-C at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from portalsim.bridges.registration import register_with_gymnasium as _register_with_gymnasium

if TYPE_CHECKING:
    from portalsim.agent_driver.contract import ActionResult, Agent, Observation, Result, Turn
    from portalsim.async_simulator import AsyncAttempt, AsyncEpisode, AsyncSimulator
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
    "Episode",
    "Observation",
    "PortalsimError",
    "Result",
    "Simulator",
    "Turn",
    "__version__",
]
_MODULES = ("world.errors", "agent_driver.contract", "async_simulator", "simulator")
"""Where the public names are defined, with the quickest to import first."""


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if not TYPE_CHECKING:  # Or a type checker would accept any name.

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version("portalsim")
        for module in _MODULES if name in __all__ else ():
            if found := getattr(import_module(f"portalsim.{module}"), name, None):
                return globals().setdefault(name, found)
        raise AttributeError(f"module 'portalsim' has no attribute {name!r}")


_register_with_gymnasium()  # It does nothing unless Gymnasium is already imported.
