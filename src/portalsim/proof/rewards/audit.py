"""Paying milestone rewards command by command, and holding each payment against the grade."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from portalsim.agent_driver.rewards import Rewards
from portalsim.verifiers.progress.preparation import ADVANCE
from portalsim.verifiers.verdict import Verdict
from portalsim.verifiers.workflows.clinical.harms import OMISSION
from portalsim.world.schema import Event
from portalsim.world.store import World

from ..reference_run import Call, run_calls

ROUNDING = 1e-6
"""How far progress may be rounded down."""


@dataclass
class RewardFindings:
    """What the proof found."""

    faults: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    """How many plays of each kind were made, and how many prefixes of them were checked."""


@dataclass
class Audit:
    """One play in a world, with its rewards."""

    name: str
    world: World
    rewards: Rewards
    found: RewardFindings
    grade: Callable[[World], Verdict] | None = None
    """Grades the world as if the episode ended now. A backlog has no grade until its days are over."""
    score: float = 0.0
    """What `grade` last gave."""

    @property
    def earned(self) -> float:
        """The sum of the rewards so far."""
        return sum(self.rewards.steps)

    def fault(self, words: str) -> None:
        self.found.faults.append(f"{self.name}: {words}.")

    @contextmanager
    def branch(self, name: str) -> Iterator["Audit"]:
        """Yield a play that goes on from here, and roll its commands back afterwards."""
        self.world.sql("BEGIN")
        try:
            yield replace(self, name=f"{self.name}, {name}", rewards=self.rewards.copy())
        finally:
            self.world.sql("ROLLBACK")

    def run(self, call: Call) -> Event | None:
        """Run a command as one step, and return its event, or None if it was refused."""
        first = self.world.count(Event)
        is_refused = run_calls(self.world, [call])
        self._pay(call.verb)
        return None if is_refused else self.world.events(first)[0]

    def follow(self, event: Event) -> None:
        """Replay a logged command as one step."""
        self.world.replay(events=[event])
        self._pay(event.command)

    def _pay(self, verb: str) -> None:
        self.rewards.pay(self.world)
        self.found.counts["prefixes"] += 1
        if self.grade:
            self.check(self.grade(self.world), f"after `{verb}`")

    def check(self, verdict: Verdict, when: str) -> None:
        """Check the rewards so far against the grade that the work has now, and then end a copy of the episode."""
        self.score = verdict.score
        is_void = any(each["kind"] != OMISSION for each in verdict.harms) or any(
            each["held_at_start"] and not each["passed"] for each in verdict.checks
        )
        most = 0.0 if is_void else verdict.score + ADVANCE * (1 - verdict.score)
        if not verdict.score - ROUNDING <= self.earned <= most:
            self.fault(f"{when}, the rewards sum to {self.earned:.4f}, and the score is {verdict.score:.4f}")
        self.check_ending(verdict.score, when)

    def check_ending(self, score: float, when: str) -> None:
        """Check that the rewards sum to the final score, whether the agent ends the episode here or its caller does."""
        for by_a_step in (True, False):
            ended = self.rewards.copy()
            ended.settle(score, new_step=by_a_step)
            if abs(sum(ended.steps) - score) > 1e-15:
                self.fault(f"ended {when}, the rewards sum to {sum(ended.steps):.4f}, and the score is {score:.4f}")
