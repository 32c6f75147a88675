"""An MCP server on standard input and output. To offer another tool, add it to `tools`."""

import asyncio
import json
import random
import signal
import sys
from base64 import b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from portalsim.agent_driver.agents.models import fhir_tools, prompts, vocabularies
from portalsim.agent_driver.contract import Observation
from portalsim.tasks import catalog
from portalsim.tasks.spec import Scenario, ScenarioError
from portalsim.tasks.suites import FIRST_TEST_SEED
from portalsim.world.errors import PortalsimError, unknown

from . import computer
from .client_session import ClientSession, Feedback

Arguments = dict[str, Any]
_INSTRUCTIONS = f"""A simulated clinic's back office. Call start_episode for a task, do the work with \
{computer.NAME}, or with the FHIR tools if the task has no screen, then call finish_episode. One episode is open at a \
time, and each one that you start is graded."""
_GRADE = ("status", "score", "seed", "trial", "steps", "ended", "privileged")
_SHOWN: dict[Feedback, tuple[str, ...]] = {
    "none": ("ended",),
    "grade": _GRADE,
    "checks": (*_GRADE, "task", "error", "cause", "checks", "harms"),
}


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]
    run: Callable[[ClientSession, Arguments], Awaitable[types.CallToolResult]]
    read_only: bool = False


def _takes(*required: str, **fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(required), "additionalProperties": False}


def _answer(text: str, png: bytes = b"", *, error: bool = False) -> types.CallToolResult:
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=text)]
    if png:
        content.append(types.ImageContent(type="image", data=b64encode(png).decode(), mime_type="image/png"))
    return types.CallToolResult(content=content, is_error=error)


def _opening(client_session: ClientSession, seen: Observation) -> types.CallToolResult:
    parts = [
        prompts.system(seen, client_session.episode.conditions),
        f"Task: {seen.goal}",
        seen.guide,
        computer.words(seen),
    ]
    return _answer("\n\n".join(filter(None, parts)), seen.screenshot)


def _playable(client_session: ClientSession) -> dict[str, Scenario]:
    """By alias, and in their order, since many ids and titles say where the deciding fact lies."""
    playable = (it for it in catalog.scenarios().values() if it.fhir or client_session.conditions.observe != "fhir")
    return {catalog.alias(it): it for it in sorted(playable, key=catalog.alias)}


async def _list_scenarios(client_session: ClientSession, given: Arguments) -> types.CallToolResult:
    listed = (f"{name} ({it.workflow}, {it.difficulty})" for name, it in _playable(client_session).items())
    return _answer("\n".join(listed))


async def _start_chosen(client_session: ClientSession, given: Arguments) -> types.CallToolResult:
    name, seed = str(given["scenario"]), given.get("seed")
    listed = _playable(client_session)
    if name not in listed and name not in catalog.scenarios():  # `pick` would take a variant, and suggest an id.
        raise PortalsimError(unknown("scenario", name.partition("/")[0][:80] + "/..." * ("/" in name), listed))
    seed = random.randrange(FIRST_TEST_SEED) if seed is None else catalog.check_seed(seed)
    return _opening(
        client_session, (await client_session.start((catalog.pick(name, seed, allow_files=False), seed))).observe()
    )


async def _start_assigned(client_session: ClientSession, given: Arguments) -> types.CallToolResult:
    return _opening(client_session, (await client_session.start()).observe())


async def _observe(client_session: ClientSession, given: Arguments) -> types.CallToolResult:
    return _opening(client_session, client_session.episode.observe())


async def _act(client_session: ClientSession, action: Arguments) -> types.CallToolResult:
    seen = await client_session.episode.step(action)
    if not seen.done:
        return _answer(computer.words(seen), seen.screenshot, error=seen.error is not None)
    result = await client_session.finish()
    shown = {name: getattr(result, name) for name in _SHOWN[client_session.feedback]}
    if client_session.assigned:
        shown["episodes_left"] = len(client_session.waiting())
    answer = _answer(f"The episode is over.\n{json.dumps(shown)}", error=result.status == "error")
    answer.structured_content = shown
    return answer


async def _use_fhir(name: str, client_session: ClientSession, given: Arguments) -> types.CallToolResult:
    return await _act(client_session, dict(vocabularies.fhir_action(name, given)))


async def _finish(client_session: ClientSession, given: Arguments) -> types.CallToolResult:
    return await _act(client_session, {"type": "done", **given})


def tools(client_session: ClientSession, screen: tuple[int, int]) -> list[Tool]:
    observe = client_session.conditions.observe
    if client_session.assigned:
        starting = [Tool("start_episode", "Get the next task, and any first screen.", _takes(), _start_assigned)]
    else:
        choice = _takes(
            "scenario",
            scenario={"type": "string", "description": "A name from list_scenarios."},
            seed={"type": "integer", "minimum": 0, "description": "It draws the case. Left out, it is random."},
        )
        starting = [
            Tool("list_scenarios", "List the kinds of task that can be started.", _takes(), _list_scenarios, True),
            Tool("start_episode", "Get a task of one scenario, and any first screen.", choice, _start_chosen),
        ]
    last_words = _takes(message={"type": "string", "description": "What you did, briefly."})
    working = []
    if observe != "fhir":
        working.append(Tool(computer.NAME, computer.description(screen, observe), computer.schema(observe), _act))
    if observe in ("fhir", None):  # The list cannot change, so where tasks may be of either kind it has both.
        calls = (each for each in fhir_tools.TOOLS.values() if each.name != fhir_tools.FINISH)
        working += [Tool(t.name, f"FHIR: {t.description}", t.parameters, partial(_use_fhir, t.name)) for t in calls]
    return [
        *starting,
        *working,
        Tool(
            "observe", "See the task and the latest screen or reply again. It costs no step.", _takes(), _observe, True
        ),
        Tool("finish_episode", "End the episode, and have it graded. It cannot be reopened.", last_words, _finish),
    ]


async def _call(
    client_session: ClientSession, offered: dict[str, Tool], name: str, given: Arguments
) -> types.CallToolResult:
    try:
        if (tool := offered.get(name)) is None:
            raise PortalsimError(unknown("tool", name[:80], offered))
        if tool.schema.get("additionalProperties") is False:  # An action is left for the episode to refuse.
            for extra in given.keys() - tool.schema["properties"]:
                raise PortalsimError(unknown("argument", extra[:80], tool.schema["properties"]))
            for missing in tool.schema["required"] - given.keys():
                raise PortalsimError(f"{name} needs {missing!r}")
        return await tool.run(client_session, given)
    except Exception as error:
        if isinstance(error, PortalsimError) and not isinstance(error, ScenarioError):
            return _answer(str(error), error=True)
        # Its text may hold an episode's path, and so its variant, or a scenario file's name and contents.
        print(f"portalsim: {name}: {type(error).__name__}: {error}", file=sys.stderr)
        return _answer(f"the server failed ({type(error).__name__}); its standard error has the cause", error=True)


async def serve(client_session: ClientSession, screen: tuple[int, int]) -> None:
    """Until the client leaves, or a signal comes."""
    offered, turn = {tool.name: tool for tool in tools(client_session, screen)}, asyncio.Lock()

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=tool.name,
                    description=tool.description,
                    input_schema=tool.schema,
                    annotations=types.ToolAnnotations(read_only_hint=tool.read_only, open_world_hint=False),
                )
                for tool in offered.values()
            ]
        )

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        async def in_turn() -> types.CallToolResult:
            async with turn:
                return await _call(client_session, offered, params.name, params.arguments or {})

        answer = await asyncio.shield(in_turn())  # A cancelled call still ends whole.
        client_session.shown |= params.name in ("start_episode", "observe") and not answer.is_error
        return answer

    async def leave() -> None:
        async with turn, client_session.simulator:
            if await client_session.leave():
                print(
                    f"portalsim: an open episode was saved as it stood, in {client_session.folder.root}",
                    file=sys.stderr,
                )

    async def stop(number: int) -> None:
        try:
            await leave()
        finally:  # The thread that reads standard input cannot be cancelled, so the signal must end the process.
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        with suppress(NotImplementedError):  # On Windows.
            loop.add_signal_handler(number, partial(lambda number: loop.create_task(stop(number)), number))
    server: Server[Any] = Server(
        "portalsim",
        version=version("portalsim"),
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    try:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())
    except* BrokenPipeError:
        pass  # The client left without waiting for an answer.
    finally:
        await leave()
