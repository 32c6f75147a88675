"""A worker is one spawned process with one loop, one server and its browsers. It serves many episodes."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from portalsim.agent_driver import agents
from portalsim.agent_driver.agents.models.base import Rejected
from portalsim.agent_driver.contract import Result
from portalsim.agent_driver.driver import Driver
from portalsim.agent_driver.episode_loop import Watch, run_episode
from portalsim.agent_driver.redact import redact
from portalsim.tasks.catalog import Task
from portalsim.world.errors import PortalsimError

from .folder import Key, RunFolder, episode_path, is_full
from .processes import follow_parent, leave
from .settings import Settings


@dataclass(frozen=True)
class Job:
    task: Task
    seed: int
    trial: int

    @property
    def key(self) -> Key:
        return self.task.id, self.seed, self.trial

    def lost(self, agent: str, cause: str) -> Result:
        """The result of an episode that could not be graded."""
        scenario = self.task.scenario
        about: dict[str, Any] = {"workflow": scenario.workflow, "difficulty": scenario.difficulty, "agent": agent}
        about |= {"trial": self.trial, "path": episode_path(self.key), "ended": "outage", "error": cause}
        return Result(self.task.id, self.seed, "error", fingerprint=self.task.fingerprint, **about)


@dataclass(frozen=True)
class Asking:
    """The agent is about to be asked. The parent answers whether it may be."""


@dataclass(frozen=True)
class Answered:
    cost: float | None


@dataclass(frozen=True)
class Finished:
    """With no result, the worker has just started, or was told to drop its episode."""

    result: Result | None = None
    fit: bool = True
    """Whether it can take another job. After a crash or a hang it is replaced."""


class _Dropped(Exception):
    pass


class _Reporting(Watch):
    def __init__(self, pipe: "Connection[Any, Any]", settings: Settings) -> None:
        self._pipe, self._settings, self.timeout = pipe, settings, settings.timeout

    def asking(self) -> None:
        self._pipe.send(Asking())
        if not self._pipe.recv():
            raise _Dropped

    def answered(self, tokens: Mapping[str, object]) -> None:
        self._pipe.send(Answered(self._settings.cost(tokens)))


def main(pipe: "Connection[Any, Any]", root: Path, settings: Settings) -> None:
    """Take jobs until the pipe closes. An exception that is sent means that no episode can run."""
    follow_parent()
    asyncio.new_event_loop().run_until_complete(_serve(pipe, root, settings))
    leave(0)


async def _serve(pipe: "Connection[Any, Any]", root: Path, settings: Settings) -> None:
    driver = Driver(settings.screen)
    try:
        kind, run = await asyncio.to_thread(settings.load_agent), RunFolder(root)
        if settings.conditions.observe != "fhir":
            await driver.pool.give_back(await driver.pool.take(), healthy=True)
        pipe.send(Finished())
        while True:
            job, watch = await asyncio.to_thread(pipe.recv), _Reporting(pipe, settings)
            try:
                result = await run_job(driver, kind, run, settings, job, watch)
            except _Dropped:
                run.clear(episode_path(job.key))
                pipe.send(Finished())
            else:
                pipe.send(Finished(result, fit=not watch.hung and result.ended != "outage"))
    except (EOFError, ConnectionError):
        pass
    except (PortalsimError, OSError) as error:
        pipe.send(error if isinstance(error, OSError) else PortalsimError(str(error)))
    finally:
        await driver.close()


async def run_job(
    driver: Driver, kind: agents.AgentKind, run: RunFolder, settings: Settings, job: Job, watch: Watch
) -> Result:
    path = episode_path(job.key)
    try:
        run.clear(path)
        episode = await driver.episode(job.task, job.seed, run.root / path, settings.conditions)
        try:
            result = await run_episode(episode, kind, watch)
            run.write_evidence(path, episode.attempt)
        finally:
            await episode.close()
    except Exception as error:
        if isinstance(error, Rejected | _Dropped) or is_full(error):
            raise
        return job.lost(kind.name, redact(f"{type(error).__name__}: {error}").splitlines()[0])
    if isinstance(settings.keep, int) or (settings.keep == "failed" and result.status == "passed"):
        run.thin(path, settings.keep if isinstance(settings.keep, int) else 0)
    return replace(result, trial=job.trial, path=path, cost=settings.cost(result.tokens))
