"""The OpenEnv environment: one session's episodes. The sessions of a server share a simulator."""

import logging
import secrets
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import metadata
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

from openenv.core.env_server import Environment, State
from openenv.core.env_server.types import EnvironmentMetadata

from portalsim.agent_driver.agents.models.chat import Chat
from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.contract import Observation, Reply, Result, Turn
from portalsim.runs.shown_answers import ShownAnswers
from portalsim.simulator import Episode, Simulator
from portalsim.tasks import catalog
from portalsim.tasks.patterns import matches
from portalsim.tasks.spec import ScenarioError
from portalsim.tasks.suites import FIRST_TEST_SEED, Split, seeds_in
from portalsim.world.draws import Draws
from portalsim.world.errors import PortalsimError, unknown_name_message

from .models import PortalAction, PortalObservation

Reward = Literal["score", "pass", "milestones"]
_RESET_OPTIONS = ("seed", "episode_id", "task", "after", "chat")


@dataclass(frozen=True)
class Served:
    """What all sessions of a server share."""

    simulator: Simulator
    tasks: list[catalog.Task]
    split: Split | None
    conditions: Conditions
    reward: Reward
    out: Path | None
    agent: str
    answers_shown: ShownAnswers

    def choose(self, pattern: object, seed: object) -> tuple[catalog.Task, int]:
        """Return a served task and its seed. The seed draws among the tasks that a client's pattern selects."""
        given = secrets.randbelow(FIRST_TEST_SEED) if seed is None else catalog.check_seed(seed)
        [number] = seeds_in(self.split, [given])
        tasks = self.tasks
        if pattern is not None:
            # This is not left to the catalogue, which would read a file that the client names.
            tasks = [each for each in tasks if matches(str(pattern), each.id, each.scenario.workflow)]
            tasks = tasks or [each for each in self.tasks if pattern in (each.id, each.scenario.id)]
        if not tasks:
            aliases = {catalog.alias(each.scenario) for each in self.tasks}
            raise PortalsimError(unknown_name_message("task on this server", str(pattern)[:80], aliases))
        scenario = Draws("scenario", number).pick("served", tasks).scenario.id
        variants = [each for each in tasks if each.scenario.id == scenario]
        return Draws("variant", scenario, number).pick("hidden", variants), number


@contextmanager
def _hiding_faults() -> Iterator[None]:
    """Keep from the client the message of any fault but its own, since that may name the variant or quote its file."""
    try:
        yield
    except Exception as error:
        if isinstance(error, PortalsimError) and not isinstance(error, ScenarioError):
            raise
        logging.getLogger("portalsim").exception("a session's call failed")
        raise RuntimeError(f"the server failed ({type(error).__name__}); its standard error has the cause") from None


class PortalEnvironment(Environment[PortalAction, PortalObservation, State]):  # type: ignore[misc]
    """One session. OpenEnv calls it from one thread, and closes it when its client leaves."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, served: Served) -> None:
        super().__init__()
        self._served, self._state = served, State()
        self._episode: Episode | None = None
        self._chat: Chat | None = None

    @property
    def state(self) -> State:
        """The episode's id and its number of turns. The seed is left out, since it draws the variant."""
        return self._state

    def get_metadata(self) -> EnvironmentMetadata:
        project = metadata("portalsim")
        return EnvironmentMetadata(name="portalsim", description=project["Summary"], version=project["Version"])

    def reset(self, seed: int | None = None, episode_id: str | None = None, **options: Any) -> PortalObservation:
        """Close any open episode, and open another. A refused option leaves the open one as it is."""
        for name in options.keys() - set(_RESET_OPTIONS):
            raise PortalsimError(unknown_name_message("option", name[:80], _RESET_OPTIONS))
        served, chat_options = self._served, options.get("chat")
        if not isinstance(chat_options, dict | None):
            raise PortalsimError('chat is a mapping of options, such as {} or {"convention": "qwen"}')
        state = State(episode_id=episode_id or str(uuid4()))
        with _hiding_faults():
            task, seed = served.choose(options.get("task"), seed)
            chat = None if chat_options is None else Chat(**chat_options)
            after = options.get("after", 0)
            episode = served.simulator._episode(
                task, seed, served.conditions, after, keep="all" if served.out else "turns"
            )
            try:
                seen = episode.observe()
                if chat:
                    chat.show(seen)
                self.close()
            except BaseException:
                episode.close()
                raise
            self._episode, self._chat, self._state = episode, chat, state
            if after or episode.conditions.is_privileged:
                served.answers_shown.add(task.id, seed, served.agent)
            return self._observation(seen, None)

    def step(self, action: PortalAction, timeout_s: float | None = None, **options: Any) -> PortalObservation:
        """Take a turn. If it ends the episode in an outage, raise, since there is then no reward to give."""
        if (episode := self._episode) is None:
            raise PortalsimError("no episode is open; call reset, and keep to one connection to /ws")
        with _hiding_faults():
            seen = episode.step(self._turn(action))
            self._state.step_count += 1
            served = self._served
            result = self._finish(episode) if seen.done else None
            if result and result.status == "error":
                raise PortalsimError(f"the episode has no grade, so no reward: {result.error}")
            if served.reward == "milestones":
                reward = episode.rewards[-1]
            else:
                reward = (
                    0 if result is None else result.score if served.reward == "score" else result.status == "passed"
                )
            if result:
                served.answers_shown.add(result.task, result.seed, served.agent)
            elif self._chat:
                self._chat.show(seen)
            return self._observation(seen, float(reward), result)

    def _turn(self, action: PortalAction) -> Reply:
        if (action.actions is None) == (action.reply is None):
            raise PortalsimError("an action has either `actions` or `reply`")
        if action.reply is None:
            return self._chat.add_turn(Turn(action.actions)) if self._chat else Turn(action.actions)
        if self._chat is None:
            raise PortalsimError("a reply is read by the episode's chat, and it has none; reset with chat={}")
        return self._chat.read(action.reply)

    def _finish(self, episode: Episode) -> Result:
        """Grade and close the open episode, and save it if there is a run folder."""
        served, self._episode = self._served, None
        with episode:
            result = episode.finish()
            shown = served.answers_shown.has(result.task, result.seed, served.agent)
            if served.out:
                return episode._save_marking_privileged(served.out, served.agent, shown)
            return replace(result, agent=served.agent, privileged=result.privileged or shown)

    def _observation(self, seen: Observation, reward: float | None, result: Result | None = None) -> PortalObservation:
        chat = None if seen.done else self._chat
        return PortalObservation(
            goal=seen.goal,
            guide=seen.guide,
            screenshot=b64encode(seen.screenshot).decode() or None,
            tree=seen.tree,
            output="\n".join(each.output for each in seen.results if each.output),
            error=seen.error,
            step=seen.step,
            max_steps=seen.max_steps,
            day=seen.day,
            days=seen.days,
            messages=chat and chat.messages(),
            tools=chat and chat.tools,
            result=result and result.to_dict(),
            reward=reward,
            done=seen.done,
        )

    def close(self) -> None:
        """Close any open episode. One that took a turn is saved as it stands, so that a run folder hides no failure."""
        if (episode := self._episode) and self._served.out and self._state.step_count:
            self._finish(episode)
        elif episode:
            self._episode = None
            episode.close()
