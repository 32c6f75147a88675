"""The reference agent. It is privileged: it knows the solution and looks up where each target is.

What it then sends are the same coordinate actions as any agent's.
"""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from ..contract import Action, Observation
from ..hands import Stuck, solution
from ..hands.pointer import Pointer

if TYPE_CHECKING:
    from ..episode import Episode


class Reference:
    def __init__(self, episode: "Episode") -> None:
        self._actions = self._solve(episode)

    async def act(self, observation: Observation) -> Action:
        if observation.error:
            raise Stuck(f"an action was refused: {observation.error}")
        return await anext(self._actions, {"type": "done", "message": "The work is done."})

    @staticmethod
    async def _solve(episode: "Episode") -> AsyncIterator[Action]:
        hands, intents = Pointer(episode.screen), solution(episode.attempt.built)
        try:
            intent = next(intents)
            while True:
                async for action in hands.actions_for(intent):
                    yield action
                intent = intents.send(hands.text_read)
        except StopIteration:
            return
