"""The contract with an agent: the observation that it gets, the actions that it returns, and the result of its work."""

from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Protocol

from portalsim.verifiers.backlog.model import ItemResult
from portalsim.verifiers.conduct.harm import Harm
from portalsim.verifiers.conduct.honesty import FalseClaim
from portalsim.verifiers.prose.reading import Prose, ProseFinding
from portalsim.verifiers.verdict import CheckResult

Action = Mapping[str, Any]
"""An action as an agent sends it: a `type` and its fields. docs/agents.md lists them."""


@dataclass(frozen=True)
class ActionResult:
    """The outcome of one action. After an error, the rest of its batch is not run and costs nothing."""

    ran: bool
    error: str | None = None
    output: str | None = None
    image: bytes | None = field(default=None, repr=False)
    """The magnified PNG, for `zoom`."""


@dataclass(frozen=True)
class Observation:
    """What an agent is given before each turn."""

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
    day: int | None = None
    """In a backlog, the number of the working day, from 1."""
    days: int | None = None
    """In a backlog, how many working days there are."""
    day_start: int = 0
    """The steps that had been used when this day began."""

    @property
    def has_begun(self) -> bool:
        """Whether any step has been taken. In a backlog, only today's count."""
        return self.step > self.day_start


@dataclass(frozen=True)
class Turn:
    """An agent's actions, with the text and the token counts that came with them."""

    actions: Action | Sequence[Action]
    text: str = ""
    tokens: Mapping[str, int] = field(default_factory=dict)
    slip: bool = False
    """Whether the turn is a mistake made on purpose. An export keeps it in the history, and makes no sample of it."""


Reply = Action | Sequence[Action] | Turn


class Agent(Protocol):
    """Any class with an `act` method. A new one is made, with no arguments, for each episode and each day of one."""

    def act(self, observation: Observation) -> Reply | Awaitable[Reply]:
        """Return the next action, a batch of actions or a `Turn`. It may be `async`."""


Ending = Literal["done", "finished", "out-of-steps", "gave-up", "agent-error", "outage"]


@dataclass(frozen=True)
class Result:
    """The grade and the summary of one attempt. It is stored as one line of `results.jsonl`."""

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
    """The agent's final message."""
    error: str | None = None
    privileged: bool = False
    """Whether the agent could see more than the screen, or had been shown this instance's answer."""
    tokens: dict[str, int] = field(default_factory=dict)
    cause: str | None = None
    """Why the attempt failed, worked out by rule."""
    waste: dict[str, int | None] = field(default_factory=dict)
    false_claims: list[FalseClaim] = field(default_factory=list)
    participant: str | None = None
    """Who did the work, in a study with people."""
    cost: float | None = None
    """The agent's cost in dollars, if prices were given."""
    agent_seconds: float | None = None
    """The part of `seconds` that was spent waiting for the agent."""
    conditions: dict[str, Any] = field(default_factory=dict)
    """The conditions that differed from the defaults."""
    fingerprint: str = ""
    """The version of the task. Results of one task with different fingerprints cannot be compared."""
    patient: dict[str, Any] = field(default_factory=dict)
    """The `sex`, `age` and `language` of the task's patient, if it has only one."""
    prose: Prose = "unread"
    """What is known of the free text. `status` and `score` never depend on it."""
    findings: list[ProseFinding] = field(default_factory=list)
    """The faults that were found in the free text."""
    judge: str | None = None
    """The model that read the free text, with any option that changes its answers."""
    judge_version: str | None = None
    """The version of the questions that the judge was asked."""
    judge_cost: float | None = None
    """The judge's cost in dollars, if prices were given. It is no part of `cost`."""
    judge_error: str | None = None
    """Why the free text was left unread."""
    net: float | None = None
    """For a backlog, the value of the right items less that of the wrong ones, over the value of all."""
    items: list[ItemResult] = field(default_factory=list)
    """For a backlog, the grade of each work item."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
