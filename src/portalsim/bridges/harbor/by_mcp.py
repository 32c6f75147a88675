"""Serves a Harbor task's one episode as MCP tools over HTTP. No tool starts an episode, or gives a grade."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

import uvicorn
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from portalsim.agent_driver.agents.models import fhir_tools
from portalsim.agent_driver.agents.reference import Reference
from portalsim.agent_driver.contract import Action
from portalsim.async_simulator import AsyncEpisode, AsyncSimulator
from portalsim.runs.folder import RunFolder
from portalsim.runs.shown_answers import ShownAnswers
from portalsim.tasks.catalog import Task
from portalsim.world.errors import PortalsimError

from .. import computer
from ..client_session import ClientSession
from ..mcp import episode_tools, make_server
from .trial import AGENT, SOLUTION_PATH, TrialSettings

_INSTRUCTIONS = """A simulated clinic's back office, with your task already open. Call observe to see it, do the \
work, then call finish_episode. There is one attempt."""


class _OneEpisode(ClientSession):
    """A session whose only episode is opened before its client comes."""

    @property
    def episode(self) -> AsyncEpisode:
        if self._episode is None:
            raise PortalsimError("the episode is over, and there is no other")
        return self._episode


def _tool_call(action: Action) -> dict[str, object]:
    """Return the call of a tool by which an agent would take this action."""
    if action["type"] == "done":
        return {"name": "finish_episode", "arguments": {"message": action.get("message", "")}}
    call = fhir_tools.call_for(action) if action["type"] == "fhir" else (computer.NAME, action)
    if call is None:
        raise PortalsimError(f"no tool makes the solution's call {action['method']} {action['path']}")
    return {"name": call[0], "arguments": call[1]}


async def _solution_calls(episode: AsyncEpisode) -> AsyncIterator[dict[str, object]]:
    """Yield the reference solution's calls. Each must have been made before the next is asked for."""
    while not (seen := episode.observe()).done:
        reference, day = Reference(episode._episode), seen.day
        while not (seen := episode.observe()).done and seen.day == day:
            yield _tool_call(await reference.act(seen))


@asynccontextmanager
async def serving(
    settings: TrialSettings, task: Task, folder: RunFolder, host: str, port: int
) -> AsyncIterator[tuple[int, Callable[[], Awaitable[object]]]]:
    """Open the episode and serve it. Yield the port, and a function that saves the episode as it stands."""
    async with AsyncSimulator(screen=settings.screen) as simulator:
        session, call_lock = _OneEpisode(simulator, folder, AGENT, settings.conditions, []), asyncio.Lock()
        solution = _solution_calls(await session.start((task, settings.seed)))
        session.task_delivered = True  # Harbor gives it, so an agent that never calls has failed.

        async def next_call(request: Request) -> Response:
            if not settings.opens_solution(request.headers.get("Authorization", "")):
                return Response("Not Found", 404)
            async with call_lock:
                ShownAnswers(folder.root).add(task.id, settings.seed, AGENT)
                return JSONResponse(await anext(solution, None))

        async def collect() -> None:
            async with call_lock:
                await session.leave()

        tools = episode_tools(settings.conditions.observe, settings.screen, task.is_backlog)
        app = make_server(session, tools, _INSTRUCTIONS, call_lock).streamable_http_app(
            json_response=True,
            stateless_http=True,
            host=host,
            custom_starlette_routes=[Route(SOLUTION_PATH, next_call, methods=["POST"])],
        )
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2))
        with socket.create_server((host, port)) as listener:
            running = asyncio.create_task(server.serve([listener]))
            try:
                yield listener.getsockname()[1], collect
            finally:
                server.should_exit = True
                with suppress(asyncio.CancelledError):
                    await running
