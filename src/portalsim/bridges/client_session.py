"""One client's episodes, one at a time. Every episode that is started leaves a line in the run folder."""

import json
import random
from collections import defaultdict
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.contract import Result
from portalsim.async_simulator import AsyncEpisode, AsyncSimulator
from portalsim.runs.folder import RunFolder, set_aside, write_whole
from portalsim.runs.lines import DAMAGE
from portalsim.runs.shown import Shown
from portalsim.runs.stored_result import parse_result
from portalsim.runs.worker import Job
from portalsim.tasks.catalog import Task
from portalsim.world.errors import PortalsimError

from .stopping import stop

Instance = tuple[Task, int]
Feedback = Literal["none", "grade", "checks"]
_UNSAVED = "unsaved.json"
"""The line that the open episode gets if this process is killed."""


@dataclass
class ClientSession:
    simulator: AsyncSimulator
    folder: RunFolder
    agent: str
    conditions: Conditions
    assigned: list[Instance]
    """Empty if the client chooses."""
    feedback: Feedback = "none"
    """What the client is told when an episode ends."""

    def __post_init__(self) -> None:
        self._episode: AsyncEpisode | None = None
        self._held = AsyncExitStack()
        self.shown = False
        """Whether the open episode's task has gone to the client."""

    @property
    def _unsaved(self) -> Path:
        return self.folder.root / _UNSAVED

    @property
    def _answers(self) -> Shown:
        return Shown(self.folder.root)

    @property
    def episode(self) -> AsyncEpisode:
        if self._episode is None:
            raise PortalsimError("no episode is open; call start_episode")
        return self._episode

    def waiting(self) -> list[Instance]:
        """Those assigned that this agent has no grade for."""
        results = (each for each in self.folder.results() if each.agent == self.agent and each.status != "error")
        graded = defaultdict(list)
        for each in results:
            graded[each.task, each.seed].append(each.conditions)
        return [(task, seed) for task, seed in self.assigned if self._unusual(task) not in graded[task.id, seed]]

    def _unusual(self, task: Task) -> dict[str, Any]:
        return self.conditions.for_task(task).unusual

    async def start(self, instance: Instance | None = None) -> AsyncEpisode:
        """With no instance, any that is waiting: a fixed order would tell twins apart."""
        if self._episode:
            raise PortalsimError("an episode is open; finish it first, or call observe to see its task")
        async with AsyncExitStack() as held:
            held.enter_context(self.folder.held())
            self._record_lost()
            if not (choices := [instance] if instance else self.waiting()):
                raise PortalsimError("every episode has been played")
            task, seed = random.choice(choices)
            episode = await held.enter_async_context(await self.simulator._episode(task, seed, self.conditions))
            lost = Job(task, seed, 0).lost(self.agent, "the server was stopped before it could save this episode")
            if self.conditions.gives_solution:
                self._answers.add(task.id, seed, self.agent)
            lost = replace(
                lost, conditions=self._unusual(task), privileged=self._answers.has(task.id, seed, self.agent)
            )
            write_whole(self._unsaved, json.dumps(lost.to_dict()).encode())
            self._episode, self._held, self.shown = episode, held.pop_all(), False
        return episode

    def _record_lost(self) -> None:
        if self._unsaved.exists():
            try:
                lost = parse_result(json.loads(self._unsaved.read_bytes()))
            except DAMAGE:
                kept = set_aside(self._unsaved)
                self.folder.warn(f"{self._unsaved} is damaged, so a lost episode has no line. It is kept as {kept}.")
                return
            trial, path = self.folder.claim(lost.task, lost.seed)
            self.folder.append(replace(lost, trial=trial, path=path))
            self._unsaved.unlink()

    async def finish(self, leaving: bool = False) -> Result:
        """If saving fails, it may be called again. A client that is `leaving` gets no feedback."""
        instance = self.episode._attempt.instance
        attempted = instance.task, instance.seed, self.agent
        result = await self.episode._store(self.folder.root, self.agent, self._answers.has(*attempted))
        if not leaving and (self.feedback == "checks" or (self.feedback == "grade" and result.status != "error")):
            self._answers.add(*attempted)
        self._unsaved.unlink(missing_ok=True)
        self._episode = None
        await self._held.aclose()
        return result

    async def leave(self) -> Result | None:
        """Grade what is open as it stands. A task that the client never got is not its failure."""
        if self._episode is None:
            return None
        if not self.shown and not self._episode.observe().step:
            await stop(self._episode, "outage", "the client left before it was given the task")
        return await self.finish(leaving=True)
