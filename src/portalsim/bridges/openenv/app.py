"""The OpenEnv server: its application, and a function that runs it."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any, get_args
from urllib.parse import urlsplit

import uvicorn
from openenv.core import env_server
from starlette.datastructures import Headers
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from portalsim.agent_driver.conditions import Conditions, Observe, Prompt
from portalsim.agent_driver.driver import SCREEN
from portalsim.async_simulator import PathLike
from portalsim.runs.folder import RunFolder
from portalsim.runs.shown_answers import ShownAnswers
from portalsim.simulator import Simulator
from portalsim.tasks.suites import Split
from portalsim.world.errors import PortalsimError, unknown_name_message
from portalsim.world.looks import LookName

from ..task_selection import Patterns, select
from .environment import PortalEnvironment, Reward, Served
from .models import PortalAction, PortalObservation

_LOOPBACK = ["127.0.0.1", "localhost"]


class _SameOrigin:
    """Refuses a request from another site's page. A browser lets any page open a WebSocket to loopback."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, app = Headers(raw=scope.get("headers", [])), self._app
        if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
            refusal = JSONResponse({"detail": "the request came from another site's page"}, 403)
            app = WebSocketClose() if scope["type"] == "websocket" else refusal
        await app(scope, receive, send)


def create_app(
    tasks: Patterns | None = None,
    *,
    split: Split | None = None,
    reward: Reward = "score",
    prompt: Prompt = "goal",
    observe: Observe | None = None,
    max_steps: int | None = None,
    look: LookName | None = None,
    screen: tuple[int, int] = SCREEN,
    max_sessions: int = 8,
    out: PathLike | None = None,
    agent: str = "openenv",
) -> ASGIApp:
    """Make the application that serves these tasks. Its browsers start when they are needed, and stop when it does."""
    if reward not in get_args(Reward):
        raise PortalsimError(unknown_name_message("reward", str(reward), get_args(Reward)))
    if type(max_sessions) is not int or max_sessions < 1:
        raise PortalsimError(f"max_sessions is a whole number, 1 or more, and {max_sessions!r} is not")
    selected = select(tasks, split)
    conditions = Conditions(
        prompt, observe, max_steps, look=look, reward="milestones" if reward == "milestones" else "final"
    ).for_tasks(selected)
    root = None if out is None else RunFolder(Path(out).resolve()).root
    served = Served(Simulator(screen=screen), selected, split, conditions, reward, root, agent, ShownAnswers(root))
    os.environ.setdefault("GRADIO_ANALYTICS_ENABLED", "False")  # For OpenEnv's web page, if that is turned on.
    app = env_server.create_app(
        partial(PortalEnvironment, served),
        PortalAction,
        PortalObservation,
        env_name="portalsim",
        max_concurrent_envs=max_sessions,
    )
    app.add_middleware(_SameOrigin)
    app.add_exception_handler(PortalsimError, lambda request, error: JSONResponse({"detail": str(error)}, 400))
    own_lifespan = app.router.lifespan_context

    @asynccontextmanager
    async def lifespan(app: ASGIApp) -> AsyncIterator[Any]:
        try:
            async with own_lifespan(app) as state:
                yield state
        finally:
            await asyncio.to_thread(served.simulator.close)

    app.router.lifespan_context = lifespan
    application: ASGIApp = app
    return application


def serve(app: ASGIApp, host: str = "127.0.0.1", port: int = 8000) -> None:
    """Run an application until Ctrl-C. On loopback it answers to no other host name, which a page could rebind."""
    uvicorn.run(TrustedHostMiddleware(app, _LOOPBACK) if host in _LOOPBACK else app, host=host, port=port)
