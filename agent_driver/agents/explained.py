"""The reference agent of a run: it reads the handbook, says what it does and why, and may slip on purpose."""

from collections.abc import AsyncIterator
from random import Random
from typing import TYPE_CHECKING, cast

from pydantic import BaseModel, ConfigDict, Field

from portalsim.tasks.playbooks.intents import Choose, Fill, Intent, ScrollPage, Tab

from ..contract import Observation, Turn
from ..executors import Stuck, api_solution, explained_solution, solution
from ..executors.pointer import PointerExecutor
from ..fhir.client import action_of
from ..fhir.episode import FhirEpisode
from ..fhir.solution import resource_of
from ..screen_text import store_screen_text
from .commentary import Commentary, purpose
from .reference import DONE
from .slips import repair_words, slip_for

if TYPE_CHECKING:
    from ..episode import Episode
    from ..screen_episode import ScreenEpisode


class Options(BaseModel):
    """What `--option` sets for the reference agent."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    slips: float = Field(default=0, ge=0, le=0.5)
    """The chance of a slip before each field, list, answer and change of tab."""


class ExplainedReference:
    """The reference agent, with words. Under a smaller step budget than the task's, it plays only the solution."""

    def __init__(self, episode: "Episode", options: Options) -> None:
        built, seen = episode.attempt.built, episode.observe()
        assert built is not None
        self._episode, self._built = episode, built
        self._has_room = seen.max_steps >= built.instance.max_steps
        self._slips = options.slips * self._has_room
        self._draws = Random(f"{built.task.id}:{built.instance.seed}:{seen.day}")
        self._commentary = Commentary(built.world, seen.goal, seen.workflow == "clinical")
        self._turns = self._fhir_turns(episode) if isinstance(episode, FhirEpisode) else self._screen_turns()

    async def act(self, observation: Observation) -> Turn:
        if observation.error:
            raise Stuck(f"an action was refused: {observation.error}")
        return await anext(self._turns, None) or Turn(DONE, self._commentary.words("Nothing is left to do."))

    async def _fhir_turns(self, episode: FhirEpisode) -> AsyncIterator[Turn]:
        calls = api_solution(self._built)
        try:
            call = next(calls)
            while True:
                action = action_of(call)
                yield Turn(action, self._commentary.working(action, call.copies if call.is_worked_out else ()))
                assert episode.reply is not None
                self._commentary.hear(episode.reply.text)
                call = calls.send(resource_of(episode.reply, call))
        except StopIteration:
            return

    async def _screen_turns(self) -> AsyncIterator[Turn]:
        episode = cast("ScreenEpisode", self._episode)
        executor, tab = PointerExecutor(episode.screen), "ehr"
        intents = explained_solution(self._built, self._commentary) if self._has_room else solution(self._built)
        self._commentary.see(await store_screen_text(episode))
        try:
            intent = next(intents)
            while True:
                async for turn in self._turns_with_slip(intent, executor):
                    yield turn
                    self._commentary.see(await store_screen_text(episode))
                tab = intent.id if isinstance(intent, Tab) else tab
                self._commentary.finished(intent, executor.text_read, tab)
                intent = intents.send(executor.text_read)
        except StopIteration:
            return

    async def _turns_with_slip(self, intent: Intent, executor: PointerExecutor) -> AsyncIterator[Turn]:
        """Yield an intent's turns. Now and then, those of a mistake come first."""
        repair = ""
        if self._draws.random() < self._slips:
            async for scroll in executor.scrolls_to(intent):
                yield Turn(scroll, self._commentary.words(purpose(intent, scroll, 0, "")))
            if self._commentary.allows_slip(intent) and (mistake := slip_for(intent, executor.target, self._draws)):
                async for turn in self._turns_for(mistake, executor, is_slip=True):
                    yield turn
                repair = repair_words(intent)
        async for turn in self._turns_for(intent, executor, opening=repair):
            yield turn

    async def _turns_for(
        self, intent: Intent, executor: PointerExecutor, is_slip: bool = False, opening: str = ""
    ) -> AsyncIterator[Turn]:
        clicks = 0
        async for action in executor.actions_for(intent):
            thought = purpose(intent, action, clicks, executor.text_read)
            if is_slip and (clicks or not isinstance(intent, Fill | Choose)):  # Clicking the right field is no slip.
                yield Turn(action, thought, slip=True)
            else:
                if isinstance(intent, ScrollPage):
                    self._commentary.read_through()
                source = intent.source.title if isinstance(intent, Fill) and intent.source else ""
                working = self._commentary.working(action, getattr(intent, "inputs", None), source)
                yield Turn(action, self._commentary.words(opening, working, thought))
            clicks, opening = clicks + (action["type"] == "click"), ""
