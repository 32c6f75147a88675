"""A hospital back office for computer-use agents. The names in `__all__` are public; every submodule is internal."""

from importlib.metadata import version

from portalsim.agent_driver.contract import ActionResult, Agent, Observation, Result, Turn
from portalsim.async_simulator import AsyncAttempt, AsyncEpisode, AsyncSimulator
from portalsim.bridges.registration import register_with_gymnasium as _register_with_gymnasium
from portalsim.simulator import Attempt, Episode, Simulator
from portalsim.world.errors import PortalsimError

__version__ = version("portalsim")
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

_register_with_gymnasium()
