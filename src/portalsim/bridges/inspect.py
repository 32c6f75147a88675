"""The Inspect bridge: the task `portalsim/portal`, which Inspect finds by an entry point."""

from pathlib import Path
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.log import transcript
from inspect_ai.model import ChatMessageSystem, Content, ModelOutput
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolDef, ToolParams, ToolResult, tool

from portalsim.agent_driver.agents.models import fhir_tools, vocabularies
from portalsim.agent_driver.agents.models.base import raised_max_tokens
from portalsim.agent_driver.conditions import Conditions, Observe, Prompt
from portalsim.agent_driver.contract import Result
from portalsim.agent_driver.redact import redact
from portalsim.arguments import parse_screen, parse_seeds
from portalsim.async_simulator import AsyncEpisode, AsyncSimulator
from portalsim.runs.folder import RunFolder
from portalsim.tasks import catalog
from portalsim.tasks.suites import Split, seeds_in
from portalsim.world.errors import PortalsimError
from portalsim.world.looks import LookName

from . import computer
from .inspect_history import History, content, first_message, without_old_screens
from .stopping import stop
from .task_selection import select

_SAMPLE_INPUT = "The task is given when the episode opens."
"""Every sample's input. A solver may show it to the model, so it is not the title, which may hint at the trap."""
_OUTAGE_CAUSES = {
    "model_length": "the model's context is full",
    "content_filter": "the reply was blocked by its provider's policy",
}
"""The reasons for a model's stopping that are outages, and no failure of the model."""
_MOST_RETRIES = 3
_LEAST_REPLY_TOKENS = 4096
"""A reply that was cut off is taken to have had at least this many tokens. The retry is allowed twice as many."""


def _sample_error() -> str | None:
    """Return the first error that Inspect recorded for the current sample, if there is one."""
    errors = (event.error.message for event in transcript().events if event.event == "error")
    return next((redact(f"the sample failed: {each}").splitlines()[0] for each in errors), None)


def _had_no_tools() -> bool:
    """Whether the model was asked for a reply, but was never offered portalsim's tools."""
    asked = [{each.name for each in event.tools} for event in transcript().events if event.event == "model"]
    return bool(asked) and not any(computer.NAME in names or names >= {"search", "create"} for names in asked)


def _says_done(output: ModelOutput) -> bool:
    """Whether a reply is the model's last words: it is whole, and makes no call."""
    if not output.choices or output.message.tool_calls or output.stop_reason in (*_OUTAGE_CAUSES, "max_tokens"):
        return False
    return output.stop_reason != "unknown" or bool(output.completion.strip())


class _SampleEpisodes:
    """The open episodes of one Inspect task, one for each running sample. Their simulator runs while any is open."""

    def __init__(
        self, tasks: list[catalog.Task], conditions: Conditions, screen: tuple[int, int], out: Path | None
    ) -> None:
        self._tasks, self._screen, self._out = {task.id: task for task in tasks}, screen, out
        self._conditions = conditions
        self._simulator: AsyncSimulator | None = None
        self._episodes: dict[str, AsyncEpisode | None] = {}
        self.days: dict[str, int | None] = {}
        """For each sample that the default solver works, the day to which its model's conversation belongs."""

    async def open(self, state: TaskState) -> AsyncEpisode:
        self._simulator = self._simulator or AsyncSimulator(screen=self._screen)
        self._episodes[state.uuid] = None
        chosen, seed = self._tasks[state.metadata["task"]], state.metadata["seed"]
        episode = self._episodes[state.uuid] = await self._simulator._episode(chosen, seed, self._conditions)
        return episode

    def episode(self, state: TaskState) -> AsyncEpisode:
        if state.uuid not in self._episodes:
            raise PortalsimError("this sample has no open episode; to grade again, use `portalsim rescore` on `out`")
        if (episode := self._episodes[state.uuid]) is None:
            raise PortalsimError(_sample_error() or "the sample reached a limit before its episode had opened")
        return episode

    async def finish(self, state: TaskState) -> Result:
        """Grade a sample's episode, and save it to any `out`. An outage raises, and so is an error with no score."""
        episode = self.episode(state)
        result = await (episode.save(self._out, str(state.model)) if self._out else episode.finish())
        if result.status == "error":
            raise PortalsimError(f"the episode has no grade: {result.error}")
        return result

    async def conclude(self, state: TaskState) -> Result:
        """End a sample's episode in the way that the model's last turn calls for, and then grade it."""
        episode, output = self.episode(state), state.output
        reason = output.stop_reason if output.choices else None
        if error := _sample_error():  # Inspect scores such a sample if it is told to.
            await stop(episode, "outage", error)
        elif reason in _OUTAGE_CAUSES:
            await stop(episode, "outage", _OUTAGE_CAUSES[reason])
        elif reason == "unknown" and not output.message.tool_calls and not output.completion.strip():
            await stop(episode, "outage", "the provider ended an empty reply, and gave no reason")
        elif not episode.observe().step and _had_no_tools():
            await stop(episode, "outage", "the solver did not give the model the tools in `state.tools`")
        elif reason and not output.message.tool_calls:
            if reason == "max_tokens":
                await stop(episode, "gave-up", "the model's reply was cut off")
            else:
                await episode.step({"type": "done", "message": output.completion})
        return await self.finish(state)

    async def close(self, state: TaskState) -> None:
        """Close a sample's episode. One that was never graded is saved as an outage, so that `out` lacks none."""
        try:
            if episode := self._episodes.get(state.uuid):
                async with episode:
                    if self._out:
                        await stop(episode, "outage", _sample_error() or "the sample was stopped before it was graded")
                        await episode.save(self._out, str(state.model))
        finally:
            self._episodes.pop(state.uuid, None)
            self.days.pop(state.uuid, None)
            if not self._episodes and (simulator := self._simulator):
                self._simulator = None
                await simulator.close()


def _computer_tool(samples: _SampleEpisodes, state: TaskState, history: int) -> Tool:
    episode = samples.episode(state)

    async def act(**kwargs: Any) -> ToolResult:
        if samples.days.get(state.uuid) not in (None, episode.observe().day):
            return "Not run: the day has ended."
        observation = await episode.step(kwargs)
        if observation.done:
            await samples.finish(state)
            return "The episode is over."
        return content(computer.observation_text(observation), observation)  # type: ignore[return-value]

    def model_input(index: int, total: int, result: str | list[Content], hints: object) -> str | list[Content]:
        return without_old_screens(index, total, result, history)

    # `as_tool` alone would drop `model_input`.
    @tool(name=computer.NAME, parallel=False, model_input=model_input, max_output=0)
    def make() -> Tool:
        observe, has_days = episode.conditions.observe, episode.observe().day is not None
        description = computer.description(episode.observe().screen, observe, has_days)
        parameters = ToolParams.model_validate(computer.schema(observe, has_days))
        return ToolDef(act, computer.NAME, description, parameters).as_tool()

    return make()


def _fhir_tool(samples: _SampleEpisodes, state: TaskState, name: str) -> Tool:
    episode, offered = samples.episode(state), fhir_tools.TOOLS[name]

    async def act(**kwargs: Any) -> ToolResult:
        observation = await episode.step(vocabularies.fhir_action(name, kwargs))
        if observation.done:
            await samples.finish(state)
            return "The episode is over."
        return computer.observation_text(observation)

    parameters = ToolParams.model_validate(offered.parameters)
    return ToolDef(act, name, offered.description, parameters, parallel=False, max_output=0).as_tool()


def _setup(samples: _SampleEpisodes, history: int) -> Solver:
    """Return the set-up step, which opens a sample's episode and gives the sample its prompt and tools."""

    @solver
    def open_episode() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            episode = await samples.open(state)
            observation = episode.observe()
            state.messages = [
                ChatMessageSystem(content=computer.system_prompt(observation, episode.conditions)),
                first_message(observation),
            ]
            if episode.conditions.observe == "fhir":
                state.tools = [_fhir_tool(samples, state, name) for name in fhir_tools.TOOLS]
            else:
                state.tools = [_computer_tool(samples, state, history)]
            return state

        return solve

    return open_episode()


def _solver(samples: _SampleEpisodes, most_screens: int, most_tokens: int) -> Solver:
    """Return the default solver, which asks the model turn by turn until the episode ends or the model stops.

    In a backlog, a model that stops ends only the day, and each day has a conversation of its own.
    """

    @solver
    def work() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            episode, history = samples.episode(state), History(state, most_screens, most_tokens)
            turns, retries, max_tokens = 0, 0, None
            episode._attempt.memory_across_days = False
            while turns < episode.observe().max_steps:  # A call that Inspect refuses costs no step, only a turn.
                day = samples.days[state.uuid] = episode.observe().day
                output = await history.ask(generate, episode.observe(), max_tokens)
                if day and _says_done(output):
                    await episode.step({"type": "done", "message": output.completion})
                if episode.observe().done or not output.choices:
                    break
                if episode.observe().day != day:
                    history.start_day(episode.observe())
                    turns, retries, max_tokens = turns + 1, 0, None
                    continue
                if output.message.tool_calls:
                    turns, retries = turns + 1, 0
                    continue
                if output.stop_reason not in ("max_tokens", "model_length") or retries == _MOST_RETRIES:
                    break
                history.drop_last_reply()
                retries += 1
                if output.stop_reason == "max_tokens":
                    max_tokens = raised_max_tokens(
                        max(max_tokens or _LEAST_REPLY_TOKENS, output.usage.output_tokens if output.usage else 0)
                    )
                elif history.can_shrink:
                    history.start_conversation(episode.observe())
                else:
                    break
            await samples.conclude(state)  # The scorer may never run.
            return state

        return solve

    return work()


def _scorer(samples: _SampleEpisodes) -> Scorer:
    @scorer(metrics={"*": [mean(), stderr()]})
    def verdict() -> Scorer:
        async def score(state: TaskState, target: Target) -> Score:
            result = await samples.conclude(state)
            failed = (c for c in result.checks if not c["passed"])
            failures = [f"{c['name']}: expected {c['expected']}; found {c['found']}" for c in failed]
            return Score(
                value={
                    "passed": int(result.status == "passed"),
                    "score": result.score,
                    "harm": int(bool(result.harms)),
                },
                answer=result.message,
                explanation="\n".join([*(harm["detail"] for harm in result.harms), *failures]) or "Every check holds.",
                metadata=result.to_dict(),
            )

        return score

    return verdict()


@task
def portal(
    tasks: str | list[str] | None = None,
    seeds: int | str | list[int | str] = 0,
    split: Split | None = None,
    prompt: Prompt = "goal",
    observe: Observe | None = None,
    max_steps: int | None = None,
    screen: str = "1280x800",
    history: int = 40,
    out: str | None = None,
    history_tokens: int = 100_000,
    look: LookName | None = None,
) -> Task:
    """Return the Inspect task, with a sample for each task and seed. docs/bridges.md describes the arguments."""
    if type(history) is not int or history < 1:
        raise PortalsimError(f"history is a number of screens, 1 or more, and {history!r} is not")
    if type(history_tokens) is not int or history_tokens < 4000:
        raise PortalsimError(f"history_tokens is a whole number, 4000 or more, and {history_tokens!r} is not")
    chosen = select(tasks, split)
    conditions = Conditions(prompt, observe, max_steps, look=look).for_tasks(chosen)
    seed_numbers = seeds_in(split, parse_seeds(",".join(map(str, seeds)) if isinstance(seeds, list) else str(seeds)))
    size = parse_screen(str(screen))
    samples = _SampleEpisodes(
        chosen, conditions, size, None if out is None else RunFolder(Path(str(out)).resolve()).root
    )
    return Task(
        dataset=[
            Sample(
                _SAMPLE_INPUT,
                id=f"{each.id}/{seed}",
                metadata={"task": each.id, "seed": seed, "workflow": each.scenario.workflow},
            )
            for each in chosen
            for seed in seed_numbers
        ],
        setup=_setup(samples, history),
        solver=_solver(samples, history, history_tokens),
        scorer=_scorer(samples),
        cleanup=samples.close,
        fail_on_error=False,
        version=f"{catalog.world_version()}-{catalog.grader_version()}",
    )
