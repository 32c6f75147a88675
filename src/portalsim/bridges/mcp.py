"""The MCP bridge: its tools, and a server on standard input and output. To offer another tool, add it to `tools`."""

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
from itertools import starmap
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from portalsim.agent_driver.agents.models import fhir_tools, vocabularies
from portalsim.agent_driver.conditions import Conditions, Observe
from portalsim.agent_driver.contract import Observation
from portalsim.tasks import catalog
from portalsim.tasks.spec import ScenarioError
from portalsim.tasks.suites import FIRST_TEST_SEED
from portalsim.world.errors import PortalsimError, unknown_name_message

from . import computer
from .client_session import ClientSession, Feedback

Arguments = dict[str, Any]
_INSTRUCTIONS = f"""A simulated clinic's back office. Call start_episode for a task, do the work with \
{computer.NAME}, or with the FHIR tools if the task has no screen, then call finish_episode. One episode is open at a \
time, and each one that you start is graded."""
_GRADE_FIELDS = ("status", "score", "seed", "trial", "steps", "ended", "privileged")
_FEEDBACK_FIELDS: dict[Feedback, tuple[str, ...]] = {
    "none": ("ended",),
    "grade": _GRADE_FIELDS,
    "checks": (*_GRADE_FIELDS, "task", "error", "cause", "checks", "harms"),
}
_BACKLOG_FEEDBACK_FIELDS: dict[Feedback, tuple[str, ...]] = {"none": (), "grade": ("net",), "checks": ("net", "items")}


@dataclass(frozen=True)
class Tool:
    """A tool that the server offers, and the function that answers a call to it."""

    name: str
    description: str
    schema: dict[str, Any]
    run: Callable[[ClientSession, Arguments], Awaitable[types.CallToolResult]]
    read_only: bool = False


def _arguments_schema(*required: str, **fields: dict[str, Any]) -> dict[str, Any]:
    """Return the JSON Schema of a tool that takes these fields and no others."""
    return {"type": "object", "properties": fields, "required": list(required), "additionalProperties": False}


def _tool_result(text: str, png: bytes = b"", *, error: bool = False) -> types.CallToolResult:
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=text)]
    if png:
        content.append(types.ImageContent(type="image", data=b64encode(png).decode(), mime_type="image/png"))
    return types.CallToolResult(content=content, is_error=error)


def _task_and_screen(session: ClientSession, observation: Observation) -> types.CallToolResult:
    """Return the instructions, the task and the latest screen, as at the start of an episode."""
    parts = [
        computer.system_prompt(observation, session.episode.conditions),
        f"Task: {observation.goal}",
        observation.guide,
        computer.observation_text(observation),
    ]
    return _tool_result("\n\n".join(filter(None, parts)), observation.screenshot)


def _startable(session: ClientSession) -> dict[str, catalog.Task]:
    """Return a task of each name that the client may start, sorted by name.

    A written scenario goes by its alias, since its id or title may hint at a trap. A generated task goes by its id.
    """
    named = {catalog.alias(task.scenario): task for task in catalog.built_in_tasks()}
    named |= {task.id: task for task in catalog.generated_tasks()}
    return {name: named[name] for name in sorted(named) if _fits(named[name], session.conditions)}


def _fits(task: catalog.Task, conditions: Conditions) -> bool:
    """Whether a task can be worked under the conditions."""
    has_api = task.scenario.fhir or conditions.observe != "fhir"
    return has_api and not (task.is_backlog and conditions.gives_solution)


def _listing(name: str, task: catalog.Task) -> str:
    days = f", {backlog.days} days" if task.is_backlog and (backlog := task.spec().backlog) else ""
    return f"{name} ({task.scenario.workflow}, {task.difficulty}{days})"


async def _list_scenarios(session: ClientSession, arguments: Arguments) -> types.CallToolResult:
    return _tool_result("\n".join(starmap(_listing, _startable(session).items())))


async def _start_chosen(session: ClientSession, arguments: Arguments) -> types.CallToolResult:
    name, seed = str(arguments["scenario"]), arguments.get("seed")
    listed = _startable(session)
    # This is not left to `pick`, which would accept a variant, and whose error would suggest an id.
    if name not in listed and name not in catalog.scenarios():
        raise PortalsimError(
            unknown_name_message("scenario", name.partition("/")[0][:80] + "/..." * ("/" in name), listed)
        )
    seed = random.randrange(FIRST_TEST_SEED) if seed is None else catalog.check_seed(seed)
    return _task_and_screen(
        session, (await session.start((catalog.pick(name, seed, allow_files=False), seed))).observe()
    )


async def _start_assigned(session: ClientSession, arguments: Arguments) -> types.CallToolResult:
    return _task_and_screen(session, (await session.start()).observe())


async def _observe(session: ClientSession, arguments: Arguments) -> types.CallToolResult:
    return _task_and_screen(session, session.episode.observe())


async def _act(session: ClientSession, action: Arguments) -> types.CallToolResult:
    """Take a step, and return the next screen, or the feedback if the step ended the episode."""
    observation = await session.episode.step(action)
    if not observation.done:
        return _tool_result(
            computer.observation_text(observation), observation.screenshot, error=observation.error is not None
        )
    result = await session.finish()
    names = _FEEDBACK_FIELDS[session.feedback] + (_BACKLOG_FEEDBACK_FIELDS[session.feedback] if observation.day else ())
    feedback = {name: getattr(result, name) for name in names}
    if session.assigned:
        feedback["episodes_left"] = len(session.remaining())
    answer = _tool_result(f"The episode is over.\n{json.dumps(feedback)}", error=result.status == "error")
    answer.structured_content = feedback
    return answer


async def _use_fhir(name: str, session: ClientSession, arguments: Arguments) -> types.CallToolResult:
    return await _act(session, dict(vocabularies.fhir_action(name, arguments)))


async def _finish(session: ClientSession, arguments: Arguments) -> types.CallToolResult:
    return await _act(session, {"type": "done", **arguments})


def tools(session: ClientSession, screen: tuple[int, int]) -> list[Tool]:
    """List the tools for a session. They depend on whether its tasks are assigned, and on what it observes."""
    observe = session.conditions.observe
    has_days = any(task.is_backlog for task, _ in session.assigned) if session.assigned else observe != "fhir"
    if session.assigned:
        start_tools = [
            Tool("start_episode", "Get the next task, and any first screen.", _arguments_schema(), _start_assigned)
        ]
    else:
        choice = _arguments_schema(
            "scenario",
            scenario={"type": "string", "description": "A name from list_scenarios."},
            seed={"type": "integer", "minimum": 0, "description": "It draws the case. Left out, it is random."},
        )
        start_tools = [
            Tool(
                "list_scenarios",
                "List the kinds of task that can be started.",
                _arguments_schema(),
                _list_scenarios,
                True,
            ),
            Tool("start_episode", "Get a task of one scenario, and any first screen.", choice, _start_chosen),
        ]
    return [*start_tools, *episode_tools(observe, screen, has_days)]


def episode_tools(observe: Observe | None, screen: tuple[int, int], has_days: bool) -> list[Tool]:
    """List the tools that work an open episode and end it. `has_days` says that it may be a backlog."""
    final_message = _arguments_schema(message={"type": "string", "description": "What you did, briefly."})
    finishing = "End the episode, and have it graded. It cannot be reopened."
    finishing += " In a task of several days, this ends only the day, unless that is the last." * has_days
    work_tools = []
    if observe != "fhir":
        description, schema = computer.description(screen, observe, has_days), computer.schema(observe, has_days)
        work_tools.append(Tool(computer.NAME, description, schema, _act))
    if observe in ("fhir", None):  # The list cannot change later, so tasks of mixed kinds need both sets of tools.
        calls = (each for each in fhir_tools.TOOLS.values() if each.name != fhir_tools.FINISH)
        work_tools += [Tool(t.name, f"FHIR: {t.description}", t.parameters, partial(_use_fhir, t.name)) for t in calls]
    return [
        *work_tools,
        Tool(
            "observe",
            "See the task and the latest screen or reply again. It costs no step.",
            _arguments_schema(),
            _observe,
            True,
        ),
        Tool("finish_episode", finishing, final_message, _finish),
    ]


async def _call(
    session: ClientSession, offered: dict[str, Tool], name: str, arguments: Arguments
) -> types.CallToolResult:
    """Answer one call. Any error becomes a result that is marked as an error, and that gives away no answer."""
    try:
        if (tool := offered.get(name)) is None:
            raise PortalsimError(unknown_name_message("tool", name[:80], offered))
        if tool.schema.get("additionalProperties") is False:  # An action is left for the episode to refuse.
            for extra in arguments.keys() - tool.schema["properties"]:
                raise PortalsimError(unknown_name_message("argument", extra[:80], tool.schema["properties"]))
            for missing in tool.schema["required"] - arguments.keys():
                raise PortalsimError(f"{name} needs {missing!r}")
        return await tool.run(session, arguments)
    except Exception as error:
        if isinstance(error, PortalsimError) and not isinstance(error, ScenarioError):
            return _tool_result(str(error), error=True)
        # The client is not told the message, which may name the variant or quote a scenario file.
        print(f"portalsim: {name}: {type(error).__name__}: {error}", file=sys.stderr)
        return _tool_result(f"the server failed ({type(error).__name__}); its standard error has the cause", error=True)


def make_server(
    session: ClientSession, tool_list: list[Tool], instructions: str, call_lock: asyncio.Lock
) -> Server[Any]:
    """Make a server of these tools, for any transport. It holds `call_lock` during each call."""
    offered = {tool.name: tool for tool in tool_list}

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
        async def call_locked() -> types.CallToolResult:
            async with call_lock:
                return await _call(session, offered, params.name, params.arguments or {})

        answer = await asyncio.shield(call_locked())  # A cancelled call still runs to its end.
        session.task_delivered |= params.name in ("start_episode", "observe") and not answer.is_error
        return answer

    return Server(
        "portalsim",
        version=version("portalsim"),
        instructions=instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def serve(session: ClientSession, screen: tuple[int, int]) -> None:
    """Serve one client until it leaves or a signal comes, and then save any open episode."""
    call_lock = asyncio.Lock()

    async def leave() -> None:
        async with call_lock, session.simulator:
            if await session.leave():
                print(
                    f"portalsim: an open episode was saved as it stood, in {session.folder.root}",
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
    server = make_server(session, tools(session, screen), _INSTRUCTIONS, call_lock)
    try:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())
    except* BrokenPipeError:
        pass  # The client left without waiting for an answer.
    finally:
        await leave()
