"""One MCP client's episodes, played one at a time. Every episode that is started leaves a result in the run folder."""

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
from portalsim.runs.folder import RunFolder, set_aside, write_atomically
from portalsim.runs.lines import DAMAGE_ERRORS
from portalsim.runs.shown_answers import ShownAnswers
from portalsim.runs.stored_result import parse_result
from portalsim.runs.worker import Job
from portalsim.tasks.catalog import Task
from portalsim.world.errors import PortalsimError

from .stopping import stop

TaskAndSeed = tuple[Task, int]
Feedback = Literal["none", "grade", "checks"]
_UNSAVED_FILE = "unsaved.json"
"""The file that holds the result which the open episode gets if this process is killed."""


@dataclass
class ClientSession:
    """Starts, saves and closes one client's episodes. It holds the run folder's lock while one is open."""

    simulator: AsyncSimulator
    folder: RunFolder
    agent: str
    conditions: Conditions
    assigned: list[TaskAndSeed]
    """The instances that the client is handed. It is empty if the client chooses its own."""
    feedback: Feedback = "none"
    """What the client is told when an episode ends."""

    def __post_init__(self) -> None:
        self._episode: AsyncEpisode | None = None
        self._resources = AsyncExitStack()
        self.task_delivered = False
        """Whether the client has been sent the open episode's task."""

    @property
    def _unsaved_path(self) -> Path:
        return self.folder.root / _UNSAVED_FILE

    @property
    def _answers_shown(self) -> ShownAnswers:
        return ShownAnswers(self.folder.root)

    @property
    def episode(self) -> AsyncEpisode:
        """The open episode. Asking when there is none is an error."""
        if self._episode is None:
            raise PortalsimError("no episode is open; call start_episode")
        return self._episode

    def remaining(self) -> list[TaskAndSeed]:
        """List the assigned instances that this agent has no grade for under these conditions."""
        results = (each for each in self.folder.results() if each.agent == self.agent and each.status != "error")
        graded = defaultdict(list)
        for each in results:
            graded[each.task, each.seed].append(each.conditions)
        return [(task, seed) for task, seed in self.assigned if self._conditions_for(task) not in graded[task.id, seed]]

    def _conditions_for(self, task: Task) -> dict[str, Any]:
        """Return the conditions that a result of this task would record."""
        return self.conditions.of_client(task)

    async def start(self, instance: TaskAndSeed | None = None) -> AsyncEpisode:
        """Open an episode of `instance`, or of a random remaining one, since a fixed order would tell twins apart."""
        if self._episode:
            raise PortalsimError("an episode is open; finish it first, or call observe to see its task")
        async with AsyncExitStack() as resources:
            resources.enter_context(self.folder.exclusive())
            self._record_lost_episode()
            if not (choices := [instance] if instance else self.remaining()):
                raise PortalsimError("every episode has been played")
            task, seed = random.choice(choices)
            episode = await resources.enter_async_context(await self.simulator._episode(task, seed, self.conditions))
            lost = Job(task, seed, 0).error_result(
                self.agent, "the server was stopped before it could save this episode"
            )
            if self.conditions.gives_solution:
                self._answers_shown.add(task.id, seed, self.agent)
            lost = replace(
                lost,
                conditions=self._conditions_for(task),
                privileged=self._answers_shown.has(task.id, seed, self.agent),
            )
            write_atomically(self._unsaved_path, json.dumps(lost.to_dict()).encode())
            self._episode, self._resources, self.task_delivered = episode, resources.pop_all(), False
        return episode

    def _record_lost_episode(self) -> None:
        """Record an error for the episode that a killed server left open, if there is one."""
        if self._unsaved_path.exists():
            try:
                lost = parse_result(json.loads(self._unsaved_path.read_bytes()))
            except DAMAGE_ERRORS:
                kept = set_aside(self._unsaved_path)
                self.folder.warn(
                    f"{self._unsaved_path} is damaged, so a lost episode has no line. It is kept as {kept}."
                )
                return
            trial, path = self.folder.claim_trial(lost.task, lost.seed)
            self.folder.append(replace(lost, trial=trial, path=path))
            self._unsaved_path.unlink()

    async def finish(self, leaving: bool = False) -> Result:
        """Grade, save and close the open episode. If saving fails, this may be called again.

        A client that is `leaving` gets no feedback, so it does not count as having been shown the answer.
        """
        instance = self.episode._attempt.instance
        instance_and_agent = instance.task, instance.seed, self.agent
        result = await self.episode._save_marking_privileged(
            self.folder.root, self.agent, self._answers_shown.has(*instance_and_agent)
        )
        if not leaving and (self.feedback == "checks" or (self.feedback == "grade" and result.status != "error")):
            self._answers_shown.add(*instance_and_agent)
        self._unsaved_path.unlink(missing_ok=True)
        self._episode = None
        await self._resources.aclose()
        return result

    async def leave(self) -> Result | None:
        """Grade any open episode as it stands. If the client never got its task, that is an outage and no failure."""
        if self._episode is None:
            return None
        if not self.task_delivered and not self._episode.observe().step:
            await stop(self._episode, "outage", "the client left before it was given the task")
        return await self.finish(leaving=True)
