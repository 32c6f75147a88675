"""Recording which answers a run folder's clients have been shown. A later attempt at such an instance is privileged."""

from hashlib import sha256
from pathlib import Path

from portalsim.tasks.patterns import BACKLOG


class ShownAnswers:
    """The answers that have been shown, each known by its scenario, its seed and the client that saw it.

    The variant is left out, since twins share a seed and one's grade gives away another. Each entry is an empty file,
    so that it outlasts a server and processes can share it with no lock.
    """

    def __init__(self, root: Path | None) -> None:
        """Keep the record in the run folder `root`, or in memory if there is none."""
        self._folder = root and root / "shown"
        self._names: set[str] = set()

    def add(self, task: str, seed: int, agent: str | None) -> None:
        """Record that `agent`, or every client if it is None, is about to be shown a grade or a solution."""
        name = _name(task, seed, agent)
        if self._folder:
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / name).touch()
        else:
            self._names.add(name)

    def has(self, task: str, seed: int, agent: str) -> bool:
        """Whether `agent` may have seen the answer of this task, or of a twin, on this seed."""
        names = _name(task, seed, None), _name(task, seed, agent)
        return any((self._folder / name).exists() if self._folder else name in self._names for name in names)


def _name(task: str, seed: int, agent: str | None) -> str:
    client = "all" if agent is None else sha256(agent.encode(errors="replace")).hexdigest()[:16]
    scenario = task.partition("/")[0]
    return f"{task if scenario == BACKLOG else scenario}/seed-{seed}-{client}"  # A backlog's levels are no twins.
