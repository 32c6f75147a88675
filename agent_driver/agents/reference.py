"""The reference agent, which carries out a task's reference solution, or a scripted clerk's day of a backlog."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, cast

from portalsim.tasks.backlog.clerks import REFERENCE, Clerk

from ..contract import Action, Observation
from ..executors import Stuck, solution
from ..executors.pointer import PointerExecutor
from ..fhir.episode import FhirEpisode
from ..fhir.solution import solve

if TYPE_CHECKING:
    from ..episode import Episode
    from ..screen_episode import ScreenEpisode

DONE = {"type": "done", "message": "The work is done."}


class Reference:
    """A privileged agent that knows the solution and looks up where each target is.

    What it then sends are the same coordinate actions, or FHIR calls, as any agent's.
    """

    def __init__(self, episode: "Episode", clerk: Clerk = REFERENCE) -> None:
        by_api = isinstance(episode, FhirEpisode)
        self._actions = (
            self._fhir_actions(cast(FhirEpisode, episode))
            if by_api
            else self._screen_actions(cast("ScreenEpisode", episode), clerk)
        )

    async def act(self, observation: Observation) -> Action:
        if observation.error:
            raise Stuck(f"an action was refused: {observation.error}")
        return await anext(self._actions, DONE)

    @staticmethod
    async def _fhir_actions(episode: FhirEpisode) -> AsyncIterator[Action]:
        actions = solve(episode.attempt.built)
        try:
            yield next(actions)
            while episode.reply:
                yield actions.send(episode.reply)
        except StopIteration:
            return

    @staticmethod
    async def _screen_actions(episode: "ScreenEpisode", clerk: Clerk) -> AsyncIterator[Action]:
        executor, intents = PointerExecutor(episode.screen), solution(episode.attempt.built, clerk)
        try:
            intent = next(intents)
            while True:
                async for action in executor.actions_for(intent):
                    yield action
                intent = intents.send(executor.text_read)
        except StopIteration:
            return
