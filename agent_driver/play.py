"""The episode loop: observe, ask, act."""

import asyncio
import inspect
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from .agents import AgentKind
from .browser import BrowserError
from .contract import Result

if TYPE_CHECKING:
    from .episode import Episode


async def play(episode: "Episode", kind: AgentKind) -> Result:
    """A sync agent lives on one thread of its own, so it may block or hold what only one thread may use."""
    about: dict[str, Any] = {"agent": kind.name, "privileged": kind.privileged}
    thread = ThreadPoolExecutor(1, "portalsim-agent")

    async def ask(function: Callable[[Any], Any], argument: Any) -> Any:
        def call() -> Any:
            try:
                return function(argument)
            except (
                SystemExit,
                StopIteration,
                KeyboardInterrupt,
            ) as error:  # None of these can cross a future.
                raise RuntimeError(f"{type(error).__name__}: {error}") from error

        answer = await asyncio.wrap_future(thread.submit(call))
        return await answer if inspect.isawaitable(answer) else answer

    agent, seen = None, episode.observe()
    try:
        while not seen.done:
            try:
                agent = await ask(kind.make, episode) if agent is None else agent
                reply = await ask(agent.act, seen)
            except (Exception, SystemExit) as error:
                (episode.folder / "traceback.txt").write_text(traceback.format_exc(), "utf-8", errors="replace")
                ours = kind.privileged and isinstance(error, BrowserError)
                cause = f"{type(error).__name__}: {error}".splitlines()[0]
                return await episode.finish("outage" if ours else "agent-error", cause, **about)
            seen = await episode.step(reply)
        return await episode.finish(**about)
    finally:
        thread.shutdown(wait=False)
