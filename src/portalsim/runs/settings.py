"""The settings of a run, and what tokens cost under its prices."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from portalsim.agent_driver import agents
from portalsim.agent_driver.agents.models import CONNECTION_OPTIONS
from portalsim.agent_driver.conditions import DEFAULT_CONDITIONS, Conditions
from portalsim.agent_driver.driver import SCREEN
from portalsim.agent_driver.redact import redact
from portalsim.world.errors import PortalsimError

from .agent_code import code_digest

TOKEN_KINDS = ("input", "output", "cached", "cache_write")
TIMEOUT = 1800
"""The default for the seconds that an agent may take over one reply."""
BY_TASK = "by task"
"""What a folder records as `observe` when some of its tasks are worked over FHIR and others on the screen, and as
`look` when its tasks' own looks differ."""
Keep = Literal["all", "failed"] | int
"""Which screenshots are kept: all, those of episodes that did not pass, or the last so many of each episode."""


def cost_of(prices: Mapping[str, float], tokens: Mapping[str, object]) -> float | None:
    """Return the dollars that tokens cost, or None with no prices. A kind with no price costs as much as input."""
    if not prices:
        return None
    counts = {kind: count for kind in TOKEN_KINDS if isinstance(count := tokens.get(kind), int)}
    return round(sum(n * prices.get(kind, prices["input"]) for kind, n in counts.items()) / 1e6, 8)


@dataclass(frozen=True)
class Settings:
    """The agent of a run, and how its episodes are run."""

    agent: str = "reference"
    options: dict[str, str] = field(default_factory=dict)
    screen: tuple[int, int] = SCREEN
    conditions: Conditions = DEFAULT_CONDITIONS
    prices: dict[str, float] = field(default_factory=dict)
    """Dollars for a million tokens of each kind."""
    keep: Keep = "all"
    timeout: float = TIMEOUT
    code: str | None = None
    """The hash of the agent's code when the run began."""

    def load_agent(self) -> agents.AgentKind:
        """Load the agent. Raise if its file was edited after the run began, which a later worker would pick up."""
        kind = agents.load(self.agent, self.options, self.conditions)
        if self.code and not kind.is_model and code_digest(self.agent) != self.code:
            raise PortalsimError(f"the code of {kind.name} was edited during the run; undo that, or start another run")
        return kind

    def recorded(self, agent_name: str) -> dict[str, Any]:
        """Return the settings that change what results mean. A folder stores them, and never mixes two sets."""
        options = {
            name: redact(value) for name, value in sorted(self.options.items()) if name not in CONNECTION_OPTIONS
        }
        given: dict[str, Any] = {"agent": agent_name, "screen": list(self.screen)}
        given |= asdict(self.conditions) | {"observe": self.conditions.observe or BY_TASK}
        del given["reward"]  # A run pays none for its steps.
        given["look"] = self.conditions.look or BY_TASK
        return given | {"options": options, "prices": dict(sorted(self.prices.items()))}

    def cost(self, tokens: Mapping[str, object]) -> float | None:
        return cost_of(self.prices, tokens)
