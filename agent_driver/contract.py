"""What an agent is given, what it gives back, and what comes of it."""

from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Protocol

from portalsim.verifiers.conduct.harm import Harm
from portalsim.verifiers.conduct.honesty import FalseClaim
from portalsim.verifiers.prose.reading import Prose, ProseFinding
from portalsim.verifiers.verdict import CheckResult

Action = Mapping[str, Any]
"""A `type` and its fields. docs/agents.md lists them."""


@dataclass(frozen=True)
class ActionResult:
    """What came of one action. After an error, the rest of its batch is not run and costs nothing."""

    ran: bool
    error: str | None = None
    output: str | None = None
    image: bytes | None = field(default=None, repr=False)
    """The magnified PNG, for `zoom`."""


@dataclass(frozen=True)
class Observation:
    goal: str
    screenshot: bytes = field(repr=False)
    """A PNG of the screen. Straight after a `zoom` it is the magnified region. Empty under `tree` and `fhir`."""
    step: int
    max_steps: int
    done: bool
    error: str | None = None
    results: tuple[ActionResult, ...] = ()
    screen: tuple[int, int] = (1280, 800)
    tree: str | None = field(default=None, repr=False)
    """The accessibility tree, if it is observed."""
    guide: str = field(default="", repr=False)
    """What the prompt condition adds to the goal."""
    observe: str = "screenshot"
    """The episode's observation condition. Under `fhir` there is no screen, and replies are in `results`."""
    workflow: str = ""


@dataclass(frozen=True)
class Turn:
    """Actions, with the words and token use that came with them."""

    actions: Action | Sequence[Action]
    text: str = ""
    tokens: Mapping[str, int] = field(default_factory=dict)


Reply = Action | Sequence[Action] | Turn


class Agent(Protocol):
    """Made anew for each episode, with no arguments."""

    def act(self, observation: Observation) -> Reply | Awaitable[Reply]: ...


Ending = Literal["done", "finished", "out-of-steps", "gave-up", "agent-error", "outage"]


@dataclass(frozen=True)
class Result:
    """One line of `results.jsonl`."""

    task: str
    seed: int
    status: Literal["passed", "failed", "error"]
    score: float = 0.0
    trial: int = 0
    agent: str = ""
    steps: int = 0
    seconds: float = 0.0
    harms: list[Harm] = field(default_factory=list)
    checks: list[CheckResult] = field(default_factory=list)
    path: str | None = None
    workflow: str = ""
    difficulty: str = ""
    ended: Ending = "finished"
    message: str = ""
    """The agent's last words."""
    error: str | None = None
    privileged: bool = False
    """Whether the agent could see more than the screen, or had been shown this instance's answer."""
    tokens: dict[str, int] = field(default_factory=dict)
    cause: str | None = None
    """Why it failed, worked out by rule."""
    waste: dict[str, int | None] = field(default_factory=dict)
    false_claims: list[FalseClaim] = field(default_factory=list)
    participant: str | None = None
    """In a study, who it was."""
    cost: float | None = None
    """Dollars, if prices were given."""
    agent_seconds: float | None = None
    """The part of `seconds` that was spent waiting for the agent."""
    conditions: dict[str, Any] = field(default_factory=dict)
    """Those of a study's conditions that were not the usual ones."""
    fingerprint: str = ""
    """Of the task's version. Results of one task with different fingerprints do not compare."""
    patient: dict[str, Any] = field(default_factory=dict)
    """The `sex`, `age` and `language` of the task's patient, if it has only one."""
    prose: Prose = "unread"
    """What is known of the free text. `status` and `score` never depend on it."""
    findings: list[ProseFinding] = field(default_factory=list)
    """What makes the prose faulty."""
    judge: str | None = None
    """The model that read it, with any option that changes its answers."""
    judge_version: str | None = None
    """Of the questions that it was asked."""
    judge_cost: float | None = None
    """Dollars, if prices were given. They are no part of `cost`."""
    judge_error: str | None = None
    """Why a judge left it unread."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
