"""What the benchmark measures, and how much of it."""

from dataclasses import dataclass, replace
from pathlib import Path

from platformdirs import user_cache_path

CACHE = user_cache_path("portalsim") / "benchmark"
OURS, TREE = "portalsim", "portalsim with the tree"
FLOOR, DIRECT, UNPACED = "floor", "floor, direct", "floor, unpaced"
PEER, BARE_PEER = "BrowserGym", "BrowserGym with no delays"
SIDES = {"portalsim": OURS, "tree": TREE, "floor": FLOOR, "direct": DIRECT, "unpaced": UNPACED}
"""The things that are compared, by their names on the command line. The floor is a bare click and capture."""
SIDES |= {"browsergym": PEER, "browsergym-no-delays": BARE_PEER}


@dataclass(frozen=True)
class Plan:
    """The sides, tasks and sample sizes of one run of the benchmark."""

    out: Path
    peer_env: Path
    sides: tuple[str, ...] = tuple(SIDES.values())
    mix: tuple[str, ...] = (
        "sleep-study-peer-call/still-in-review",
        "den-dispute-follow-up/overturned",
        "dme-cgm-order/unsigned",
    )
    """One task of each workflow. They are short, because a step of BrowserGym's takes seconds."""
    long_task: str = "lumbar-mri/criteria-met"
    backlog: str = "backlog/level-5"
    rounds: int = 3
    resets: int = 9
    crowds: tuple[int, ...] = (1, 8, 32)
    window: float = 8
    worlds: int = 40
    episodes: int = 1000
    patients: int = 2000
    stale_steps: int = 3000

    def quick(self) -> "Plan":
        """Return a plan that is just large enough to show that every section works."""
        short = self.mix[-1]
        few = replace(self, mix=(short,), long_task=short, rounds=1, resets=1, crowds=(1, 2), window=2)
        return replace(few, worlds=3, episodes=20, patients=300, stale_steps=40, backlog="backlog/level-1")
