"""The queue of a run's episodes that are still to do."""

from collections import deque

from portalsim.tasks.catalog import Task
from portalsim.world.errors import PortalsimError

from .folder import EpisodeKey
from .worker import Job

MOST_EPISODES = 10_000_000


class Jobs:
    """A run's episodes in order: every task on the first seed, then on the next seed, and then the next trial.

    An episode is known by its index in that order. It takes one byte until `take` makes a `Job` of it, so that millions
    fit in memory.
    """

    def __init__(self, tasks: list[Task], seeds: list[int], trials: int) -> None:
        if (total := len(tasks) * len(seeds) * trials) > MOST_EPISODES:
            raise PortalsimError(f"a run takes at most {MOST_EPISODES:,} episodes, and this one has {total:,}")
        self._tasks, self._ids, self._seeds = tasks, [task.id for task in tasks], seeds
        self._task_index = {id: index for index, id in enumerate(self._ids)}
        self._seed_index = {seed: index for index, seed in enumerate(seeds)}
        self._trials = range(trials)
        self._taken, self._next = bytearray(total), 0
        self._retries = deque[Job]()
        self.waiting = len(self._taken)

    def __len__(self) -> int:
        return len(self._taken)

    def key(self, index: int) -> EpisodeKey:
        rest, task = divmod(index, len(self._ids))
        trial, seed = divmod(rest, len(self._seeds))
        return self._ids[task], self._seeds[seed], trial

    def index(self, key: EpisodeKey) -> int | None:
        """Return an episode's index, or None if it is no part of this run."""
        task, seed, trial = key
        if task not in self._task_index or seed not in self._seed_index or trial not in self._trials:
            return None
        return (int(trial) * len(self._seeds) + self._seed_index[seed]) * len(self._ids) + self._task_index[task]

    def is_waiting(self, index: int) -> bool:
        return not self._taken[index]

    def remove(self, index: int) -> bool:
        """Take an episode off the queue, and return whether it was still waiting."""
        if self._taken[index]:
            return False
        self._taken[index] = 1
        self.waiting -= 1
        return True

    def take(self) -> Job:
        """Return the next job, and take it off the queue. A job that was put back comes first."""
        if self._retries:
            self.waiting -= 1
            return self._retries.popleft()
        self._next = self._taken.index(0, self._next)
        self.remove(self._next)
        id, seed, trial = self.key(self._next)
        return Job(self._tasks[self._task_index[id]], seed, trial)

    def put_back(self, job: Job) -> None:
        self._retries.append(job)
        self.waiting += 1
