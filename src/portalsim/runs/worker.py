"""The worker process, which runs one episode after another, and the messages that it sends to its parent.

A worker has one event loop, one server for the portals, and its own browsers.
"""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from portalsim.agent_driver import agents
from portalsim.agent_driver.agents.models.failures import Rejected
from portalsim.agent_driver.contract import Result
from portalsim.agent_driver.driver import Driver
from portalsim.agent_driver.episode_loop import AgentHooks, run_episode
from portalsim.agent_driver.redact import redact
from portalsim.tasks.catalog import Task
from portalsim.world.errors import PortalsimError

from .folder import EpisodeKey, RunFolder, episode_path, is_disk_full
from .processes import exit_with_children, follow_parent
from .saved_days import SavedDays
from .settings import Settings


@dataclass(frozen=True)
class Job:
    """One episode for a worker to run."""

    task: Task
    seed: int
    trial: int

    @property
    def key(self) -> EpisodeKey:
        return self.task.id, self.seed, self.trial

    def error_result(self, agent: str, cause: str) -> Result:
        """Return the error result for this episode when `cause` kept it from being graded."""
        task = self.task
        details: dict[str, Any] = {"workflow": task.scenario.workflow, "difficulty": task.difficulty, "agent": agent}
        details |= {"trial": self.trial, "path": episode_path(self.key), "ended": "outage", "error": cause}
        return Result(self.task.id, self.seed, "error", fingerprint=self.task.fingerprint, **details)


@dataclass(frozen=True)
class ReplyRequest:
    """The worker is about to ask the agent for a reply. The parent answers whether it may."""


@dataclass(frozen=True)
class ReplyCost:
    """The agent has replied, at this cost in dollars if the run has prices."""

    cost: float | None


@dataclass(frozen=True)
class WorkerIdle:
    """The worker has no job. It has no `result` if it has just started, or was told to drop its episode."""

    result: Result | None = None
    healthy: bool = True
    """Whether it can take another job. After a crash or a hang it is replaced."""


class _Dropped(Exception):
    """The parent allowed no further reply, as the cost cap is reached."""


class _PipeMonitor(AgentHooks):
    """Asks the parent before each of the agent's replies, and tells it the cost afterwards."""

    def __init__(self, pipe: "Connection[Any, Any]", settings: Settings) -> None:
        self._pipe, self._settings, self.timeout = pipe, settings, settings.timeout

    def before_request(self) -> None:
        self._pipe.send(ReplyRequest())
        if not self._pipe.recv():
            raise _Dropped

    def after_request(self, tokens: Mapping[str, object]) -> None:
        self._pipe.send(ReplyCost(self._settings.cost(tokens)))


def main(pipe: "Connection[Any, Any]", root: Path, settings: Settings) -> None:
    """Run jobs from the pipe until it closes. An exception that is sent back means that no episode can run."""
    follow_parent()
    asyncio.new_event_loop().run_until_complete(_serve(pipe, root, settings))
    exit_with_children(0)


async def _serve(pipe: "Connection[Any, Any]", root: Path, settings: Settings) -> None:
    driver = Driver(settings.screen)
    try:
        kind, folder = await asyncio.to_thread(settings.load_agent), RunFolder(root)
        if settings.conditions.observe != "fhir":
            await driver.pool.give_back(await driver.pool.take(), healthy=True)
        pipe.send(WorkerIdle())
        while True:
            job, monitor = await asyncio.to_thread(pipe.recv), _PipeMonitor(pipe, settings)
            try:
                result = await run_job(driver, kind, folder, settings, job, monitor)
            except _Dropped:
                pipe.send(WorkerIdle())
            else:
                pipe.send(WorkerIdle(result, healthy=not monitor.hung and result.ended != "outage"))
    except (EOFError, ConnectionError):
        pass
    except (PortalsimError, OSError) as error:
        pipe.send(error if isinstance(error, OSError) else PortalsimError(str(error)))
    finally:
        await driver.close()


def _owner(kind: agents.AgentKind, settings: Settings, task: Task) -> str:
    """Hash all that must be the same for an episode to go on from its saved days. The grader may have changed."""
    own = replace(settings, conditions=settings.conditions.for_task(task), prices={})
    parts = own.recorded(kind.name), settings.code, task.fingerprint.rpartition("-")[0]
    return sha256(ascii(parts).encode()).hexdigest()[:16]


async def run_job(
    driver: Driver, kind: agents.AgentKind, folder: RunFolder, settings: Settings, job: Job, monitor: AgentHooks
) -> Result:
    """Run an episode, store its files, and return its result.

    A fault becomes an error result, unless it would stop every episode, as a full disk or a rejected key does.
    A backlog goes on from the end of its last saved day.
    """
    path = episode_path(job.key)
    try:
        days = SavedDays(folder, job.key, _owner(kind, settings, job.task))
        opening = job.task, job.seed, folder.root / path, settings.conditions
        saved = days.rewind()
        episode = await (driver.resume(*opening, saved.checkpoint, saved.events) if saved else driver.episode(*opening))
        episode.keep = "turns" if settings.keep == 0 else "all"
        try:
            result = await run_episode(episode, kind, monitor, days.save)
            folder.write_evidence(path, episode.attempt)
        except _Dropped:
            days.rewind()
            raise
        finally:
            await episode.close()
    except Exception as error:
        if isinstance(error, Rejected | _Dropped) or is_disk_full(error):
            raise
        return job.error_result(kind.name, redact(f"{type(error).__name__}: {error}").splitlines()[0])
    will_resume = result.status == "error" and episode.checkpoint is not None
    if not will_resume and (isinstance(settings.keep, int) or (settings.keep, result.status) == ("failed", "passed")):
        folder.keep_last_screenshots(path, settings.keep if isinstance(settings.keep, int) else 0)
    return replace(result, trial=job.trial, path=path, cost=settings.cost(result.tokens))
