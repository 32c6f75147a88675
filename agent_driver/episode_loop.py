"""The loop that runs an agent through an episode: observe, ask the agent, act."""

import asyncio
import inspect
import time
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from portalsim.world.store import Store

from .agents import AgentKind
from .agents.models.base import GaveUp, ModelAgent
from .agents.models.failures import ProviderFault, Rejected, raised_by_sdk
from .browser import BrowserError
from .checkpoint import Checkpoint
from .contract import Ending, Result, Turn
from .redact import redact
from .screen_text import keep_screen_text

if TYPE_CHECKING:
    from .episode import Episode


class AgentHooks:
    """Hooks around each request to the agent. This base class sets no deadline and does nothing."""

    timeout: float | None = None
    """The seconds that the agent may take over one reply."""
    hung = False
    """Whether a reply never came. The agent's thread may still be working on it."""

    def before_request(self) -> None:
        """Run before each request. An exception here abandons the episode with no grade."""

    def after_request(self, tokens: Mapping[str, object]) -> None:
        """Run after each request, with the tokens that it used."""


async def run_episode(
    episode: "Episode",
    kind: AgentKind,
    hooks: AgentHooks | None = None,
    save_day: Callable[[Checkpoint, Store], None] = lambda checkpoint, world: None,
) -> Result:
    """Make an agent, let it work the episode to its end, and return the result.

    A sync agent lives on one thread of its own, so it may block, or hold objects that only one thread may use.
    A backlog gets a new agent each morning, whose first observation says nothing of the day before. `save_day` is
    called as each of its days ends.
    """
    hooks, thread = hooks or AgentHooks(), ThreadPoolExecutor(1, "portalsim-agent")
    agent, observation = None, episode.observe()
    episode.attempt.memory_across_days = False
    ended: Ending | None = None
    cause = None
    try:
        while not observation.done and not ended:
            hooks.before_request()
            began, deadline, tokens = time.perf_counter(), asyncio.timeout(hooks.timeout), {}
            try:
                async with deadline:
                    agent = await call_on_thread(thread, kind.make, episode) if agent is None else agent
                    reply = await call_on_thread(thread, agent.act, observation)
                tokens = dict(reply.tokens) if isinstance(reply, Turn) and isinstance(reply.tokens, dict) else {}
            except (Exception, SystemExit) as raised:
                error = provider_fault(kind, raised) or raised
                tokens = agent.take_used() if isinstance(agent, ModelAgent) else {}
                if isinstance(error, Rejected):
                    hooks.after_request(tokens)
                    raise Rejected(error.with_remedy) from None
                trace = redact(traceback.format_exc())
                (episode.folder / "traceback.txt").write_text(trace, "utf-8", errors="replace")
                hooks.hung, ended = deadline.expired(), _ending(kind, error)
                cause = redact(f"{type(error).__name__}: {error}").splitlines()[0]
                cause = f"the agent gave no reply in {hooks.timeout:g} s" if hooks.hung else cause
                episode.count(tokens)
            episode.agent_seconds += time.perf_counter() - began
            hooks.after_request(tokens)
            await keep_screen_text(episode)
            checkpoint, observation = episode.checkpoint, observation if ended else await episode.step(reply)
            if episode.checkpoint and episode.checkpoint is not checkpoint:
                save_day(episode.checkpoint, episode.attempt.world)
                await _dismiss(agent)
                agent, observation = None, replace(observation, error=None, results=())
        agent_fields: dict[str, Any] = {"agent": kind.name, "agent_seconds": round(episode.agent_seconds, 3)}
        return await episode.finish(ended, cause, **agent_fields, **({"privileged": True} if kind.privileged else {}))
    finally:
        thread.shutdown(wait=False)
        await _dismiss(agent)


async def _dismiss(agent: object) -> None:
    if isinstance(agent, ModelAgent):
        with suppress(Exception):
            await agent.close()


def provider_fault(kind: AgentKind, error: BaseException) -> ProviderFault | None:
    """Return the provider's fault behind an agent's exception, if any. A user's agent may have wrapped it."""
    if isinstance(error, ProviderFault):
        return error
    return raised_by_sdk(kind.name, error) or raised_by_sdk(kind.name, error.__cause__ or error)


def _ending(kind: AgentKind, error: BaseException) -> Ending:
    """Return how an agent's exception ends the episode.

    A fault of the provider, our adapter or the browser is an outage. A model that gives up is graded on what it did.
    """
    if kind.is_model or isinstance(error, ProviderFault):
        return "gave-up" if isinstance(error, GaveUp) else "outage"
    return "outage" if kind.privileged and isinstance(error, BrowserError) else "agent-error"


async def call_on_thread(thread: ThreadPoolExecutor, function: Callable[[Any], Any], argument: Any) -> Any:
    """Call a sync or async function of an agent on the agent's thread, and return what it gives."""

    def call() -> Any:
        try:
            return function(argument)
        except (SystemExit, StopIteration, KeyboardInterrupt) as error:  # None of these can cross a future.
            raise RuntimeError(f"{type(error).__name__}: {error}") from error

    answer = await asyncio.wrap_future(thread.submit(call))
    return await answer if inspect.isawaitable(answer) else answer
