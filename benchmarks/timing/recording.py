"""Recording the reference solution's actions once, so that its look-ups of targets are never timed."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any
from unittest.mock import patch
from wsgiref.types import WSGIApplication

from PIL import Image
from werkzeug.wrappers import Request, Response

from portalsim import PortalsimError
from portalsim.agent_driver.agents.reference import Reference
from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.contract import Action, Result
from portalsim.agent_driver.driver import Driver
from portalsim.agent_driver.server import Server
from portalsim.tasks import catalog

SAME_PAGE, NEW_PAGE = "click, same page", "click, new page"
KINDS = (SAME_PAGE, NEW_PAGE, "type", "key", "scroll")
LARGE_BUDGET = Conditions(max_steps=10_000)
"""Conditions with a step budget that no recording reaches."""
SEED = 0
Filter = Callable[[Request, Response], None]


@dataclass(frozen=True)
class Step:
    """One recorded action, with the kind that its time is filed under, and the screenshot after it."""

    action: Action
    kind: str
    events: int
    """How many events the world has logged after the action."""
    screenshot: bytes


@dataclass(frozen=True)
class Recording:
    """A task's first screenshot and the steps that solve it."""

    task: str
    first: bytes
    steps: list[Step]


def split_action(action: Action) -> list[Action]:
    """Split typing that also clears or submits into one action for each, which is how every side can take it."""
    if action["type"] != "type":
        return [action]
    parts: list[Action] = [{"type": "key", "keys": "Control+a"}] if action.get("clear") else []
    if action["text"]:
        parts.append({"type": "type", "text": action["text"]})
    elif parts:
        parts.append({"type": "key", "keys": "Delete"})
    return [*parts, {"type": "key", "keys": "Enter"}] if action.get("enter") else parts


def kind_of(action: Action, pages_served: int) -> str:
    """Return which of `KINDS` an action is. A click is told apart by whether it loaded a page."""
    return (NEW_PAGE if pages_served else SAME_PAGE) if action["type"] == "click" else str(action["type"])


def same_picture(one: bytes, other: bytes) -> bool:
    """Whether two PNGs have the same pixels."""
    return one == other or len({Image.open(BytesIO(png)).convert("RGB").tobytes() for png in (one, other)}) == 1


def require_pass(who: str, result: Result) -> None:
    """Raise unless the result is a pass."""
    if result.status != "passed":
        why = result.error or result.cause
        raise PortalsimError(
            f"{who} did not pass {result.task} ({why}), so it did not do the work that was to be timed"
        )


@asynccontextmanager
async def open_driver(response_filter: Filter | None = None) -> AsyncIterator[tuple[Driver, Path]]:
    """Yield a driver and a folder for its episodes. `response_filter` gets each response before it is sent."""

    def server(site: WSGIApplication, *where: Any, **options: Any) -> Server:
        @Request.application
        def filtered(request: Request) -> Response:
            response = Response.from_app(site, dict(request.environ), buffered=True)
            assert response_filter
            response_filter(request, response)
            return response

        return Server(filtered, *where, **options | {"threads": 32})  # A delayed request must not hold up the rest.

    with patch("portalsim.agent_driver.driver.Server", server if response_filter else Server):
        driver = Driver()
    with tempfile.TemporaryDirectory() as folder:
        try:
            yield driver, Path(folder)
        finally:
            await driver.close()


async def record(tasks: Iterable[str], second_look: float = 0) -> list[Recording]:
    """Record each task. With `second_look`, each screenshot must equal another taken that many seconds later."""
    pages: list[str] = []

    def note(request: Request, response: Response) -> None:
        if response.mimetype == "text/html":
            pages.append(request.path)

    async with open_driver(note) as (driver, folder):
        return [await _record(driver, folder, task, pages, second_look) for task in tasks]


async def _record(driver: Driver, folder: Path, task: str, pages: list[str], second_look: float) -> Recording:
    episode = await driver.episode(catalog.pick(task, SEED), SEED, folder / task, LARGE_BUDGET)

    async def confirmed(png: bytes) -> bytes:
        if second_look:
            await asyncio.sleep(second_look)
            if not same_picture(png, await episode.screen.capture()):
                raise PortalsimError(f"even on a calm machine, {task} changed after its screenshot {len(steps)}")
        return png

    try:
        steps: list[Step] = []
        agent, observation = Reference(episode), episode.observe()
        first = await confirmed(observation.screenshot)
        while (wanted := await agent.act(observation))["type"] != "done":
            for action in split_action(wanted):
                pages.clear()
                observation = await episode.step(action)
                kind = kind_of(action, sum(episode.attempt.mount.token in path for path in pages))
                steps.append(Step(action, kind, len(episode.attempt.world.events()), observation.screenshot))
                await confirmed(observation.screenshot)
        require_pass("the reference", await episode.finish())
        return Recording(task, first, steps)
    finally:
        await episode.close()
