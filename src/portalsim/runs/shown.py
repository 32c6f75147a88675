"""Which instances' answers have been shown to a run folder's clients. A later try at one is privileged."""

from hashlib import sha256
from pathlib import Path


class Shown:
    """An empty file for each, so that it outlasts a server and processes can share it with no lock.

    An instance is a scenario and a seed, whatever the variant: twins share a seed, so one's grade gives away another.
    """

    def __init__(self, root: Path | None) -> None:
        """With no run folder it is kept in memory."""
        self._folder = root and root / "shown"
        self._names: set[str] = set()

    def add(self, task: str, seed: int, agent: str | None) -> None:
        """Call it before showing a grade or a solution. An `agent` of None stands for every client."""
        name = _name(task, seed, agent)
        if self._folder:
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / name).touch()
        else:
            self._names.add(name)

    def has(self, task: str, seed: int, agent: str) -> bool:
        names = _name(task, seed, None), _name(task, seed, agent)
        return any((self._folder / name).exists() if self._folder else name in self._names for name in names)


def _name(task: str, seed: int, agent: str | None) -> str:
    client = "all" if agent is None else sha256(agent.encode(errors="replace")).hexdigest()[:16]
    return f"{task.partition('/')[0]}/seed-{seed}-{client}"
