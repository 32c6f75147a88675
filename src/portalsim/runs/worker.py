"""A worker is one spawned process with one loop, one server and its browsers. It serves many episodes."""

import asyncio
import multiprocessing
import os
import signal
import threading
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from portalsim.agent_driver import agents
from portalsim.agent_driver.contract import Result
from portalsim.agent_driver.driver import Driver
from portalsim.agent_driver.play import play
from portalsim.tasks.catalog import Task
from portalsim.world.errors import PortalsimError

from .folder import Key, RunFolder, episode_path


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
        written = self.task.scenario.written
        about: dict[str, Any] = {
            "workflow": written.workflow,
            "difficulty": written.difficulty,
            "agent": agent,
        }
        return Result(
            self.task.id,
            self.seed,
            "error",
            trial=self.trial,
            path=episode_path(self.key),
            ended="outage",
            error=cause,
            **about,
        )


@dataclass(frozen=True)
class Setup:
    root: Path
    agent: str
    screen: tuple[int, int]


def main(pipe: "Connection[Any, Any]", setup: Setup) -> None:
    """Send None when ready, then a result for each job until the pipe closes, or an error if no episode can run."""
    follow_parent()
    asyncio.run(_serve(pipe, setup))
    os._exit(0)  # An agent's own threads must not keep the process alive.


def follow_parent() -> None:
    """Leave Ctrl-C to the parent, so that it does not reach the browser first, and end when the parent does."""
    if hasattr(os, "setsid"):
        os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)  # Playwright closes its browsers when its pipe to this process breaks.


async def _serve(pipe: "Connection[Any, Any]", setup: Setup) -> None:
    driver = Driver(setup.screen)
    try:
        kind, run = await asyncio.to_thread(agents.load, setup.agent), RunFolder(setup.root)
        await driver.pool.give_back(await driver.pool.take(), healthy=True)
        pipe.send(None)
        while True:
            pipe.send(await _episode(driver, kind, run, await asyncio.to_thread(pipe.recv)))
    except PortalsimError as error:
        pipe.send(PortalsimError(str(error)))
    except (EOFError, ConnectionError):
        pass
    finally:
        await driver.close()


async def _episode(driver: Driver, kind: agents.AgentKind, run: RunFolder, job: Job) -> Result:
    path = episode_path(job.key)
    try:
        run.clear(path)
        episode = await driver.episode(job.task, job.seed, run.root / path)
        try:
            result = await play(episode, kind)
            run.write_evidence(path, episode.attempt)
        finally:
            await episode.close()
    except Exception as error:
        return job.lost(kind.name, f"{type(error).__name__}: {error}".splitlines()[0])
    return replace(result, trial=job.trial, path=path)
