"""Serves a Harbor task's one attempt as the portals alone, for an agent that brings its own browser."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, closing
from threading import Event
from wsgiref.types import StartResponse, WSGIEnvironment

from werkzeug.utils import redirect
from werkzeug.wrappers import Request, Response

from portalsim.agent_driver.attempt import Attempt
from portalsim.agent_driver.backlog_play import play_day
from portalsim.agent_driver.executors import solution
from portalsim.agent_driver.executors.forms import FormExecutor
from portalsim.agent_driver.server import Server
from portalsim.portals.site import Site
from portalsim.runs.folder import RunFolder
from portalsim.tasks.backlog.clerks import REFERENCE
from portalsim.tasks.catalog import Task
from portalsim.tasks.instance import build

from .trial import AGENT, SOLUTION_PATH, TrialSettings


def _solve(attempt: Attempt, site: Site) -> None:
    """Send the forms that the reference solution would send from a browser."""
    assert attempt.built is not None
    if not attempt.day:
        FormExecutor(site, attempt.mount).play(solution(attempt.built))
        return
    while True:
        play_day(attempt.built, REFERENCE, site)
        if attempt.end_day() is None:
            return


@asynccontextmanager
async def serving(
    settings: TrialSettings, task: Task, folder: RunFolder, host: str, port: int
) -> AsyncIterator[tuple[int, Callable[[], Awaitable[object]]]]:
    """Open the attempt and serve it. Yield the port, and a function that saves the attempt as it stands."""
    site, solution_used = Site(), Event()
    attempt = Attempt.of(build(task, settings.seed, look=settings.conditions.look), site)

    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        request = Request(environ)
        if request.path == "/":
            return redirect(attempt.mount.path)(environ, start_response)
        if request.path == SOLUTION_PATH and settings.opens_solution(request.headers.get("Authorization", "")):
            solution_used.set()
            _solve(attempt, site)
            return Response("null", mimetype="application/json")(environ, start_response)  # No call is left to make.
        return site(environ, start_response)

    def save() -> None:
        folder.add(attempt.finish(agent=AGENT, privileged=solution_used.is_set()), attempt, None)

    with closing(attempt), closing(Server(application, host, port)) as server:
        yield server.port, lambda: asyncio.to_thread(save)
