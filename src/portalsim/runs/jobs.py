"""A run's episodes, in order. Each is one byte until it is handed out."""

from collections import deque

from portalsim.tasks.catalog import Task
from portalsim.world.errors import PortalsimError

from .folder import Key
from .worker import Job

MOST_EPISODES = 10_000_000


class Jobs:
    """Every task on the first seed, then on the next; then the next trial."""

    def __init__(self, tasks: list[Task], seeds: list[int], trials: int) -> None:
        if (asked := len(tasks) * len(seeds) * trials) > MOST_EPISODES:
            raise PortalsimError(f"a run takes at most {MOST_EPISODES:,} episodes, and this one has {asked:,}")
        self._tasks, self._ids, self._seeds = tasks, [task.id for task in tasks], seeds
        self._task_at = {id: place for place, id in enumerate(self._ids)}
        self._seed_at = {seed: place for place, seed in enumerate(seeds)}
        self._trials = range(trials)
        self._struck, self._next = bytearray(asked), 0
        self._again = deque[Job]()
        self.waiting = len(self._struck)

    def __len__(self) -> int:
        return len(self._struck)

    def key(self, place: int) -> Key:
        rest, task = divmod(place, len(self._ids))
        trial, seed = divmod(rest, len(self._seeds))
        return self._ids[task], self._seeds[seed], trial

    def place(self, key: Key) -> int | None:
        """None if it is no part of this run."""
        task, seed, trial = key
        if task not in self._task_at or seed not in self._seed_at or trial not in self._trials:
            return None
        return (int(trial) * len(self._seeds) + self._seed_at[seed]) * len(self._ids) + self._task_at[task]

    def is_waiting(self, place: int) -> bool:
        return not self._struck[place]

    def strike(self, place: int) -> bool:
        """Take it off the list, and say whether it was still on it."""
        if self._struck[place]:
            return False
        self._struck[place] = 1
        self.waiting -= 1
        return True

    def take(self) -> Job:
        if self._again:
            self.waiting -= 1
            return self._again.popleft()
        self._next = self._struck.index(0, self._next)
        self.strike(self._next)
        id, seed, trial = self.key(self._next)
        return Job(self._tasks[self._task_at[id]], seed, trial)

    def put_back(self, job: Job) -> None:
        self._again.append(job)
        self.waiting += 1
