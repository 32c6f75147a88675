"""A checkpoint: what an episode of a backlog has counted by the end of a day.

No page, draft or agent outlasts a day. So a checkpoint and the world's log are all that the next morning needs.
"""

from dataclasses import dataclass

from .contract import Ending


@dataclass(frozen=True)
class Checkpoint:
    """An episode's counts at the end of one working day."""

    day: int
    """The day that has ended."""
    step: int
    events: int
    """The length of the world's log, before the next morning's screen was opened."""
    ended: Ending | None
    """How the episode ended, if this was its last step."""
    message: str
    tokens: dict[str, int]
    scrolls: int
    repeats: int
    seconds: float
    agent_seconds: float
