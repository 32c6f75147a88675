"""Episodes for TRL's `environment_factory`, in which the model calls a tool and every screenshot stays in context."""

import io
from typing import Any

from PIL import Image

from portalsim.agent_driver.agents.models import prompts
from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.contract import Observation
from portalsim.simulator import Episode
from portalsim.world.errors import PortalsimError

from . import computer
from .trl_episodes import Episodes

Part = dict[str, Any]


class PortalEnvironment:
    """One rollout at a time. TRL offers the model every public method but `reset` and `get_reward` as a tool."""

    _episode: Episode

    def __init__(self, episodes: Episodes) -> None:
        if episodes.sampler or episodes.reward == "milestones":
            raise PortalsimError('a `sampler` and reward="milestones" work only with PortalGRPOTrainer')
        self._episodes = episodes
        self._failure: Exception | None = None

    def reset(self, task: str, seed: int, **other_columns: object) -> list[Part]:
        """Open the episode of a row of `task_rows`, and return the instructions, the task and the first screen."""
        if hasattr(self, "_episode"):
            self._episode.close()
        self._episode, self._failure = self._episodes.open(task, seed), None
        seen = self._episode.observe()
        texts = [
            computer.system_prompt(seen, Conditions()),
            computer.description(seen.screen, "screenshot", has_days=bool(seen.day)),
            prompts.opening(seen, []),
        ]
        return _parts("\n\n".join(texts), seen)

    def use_computer(self, action: dict[str, Any]) -> list[Part]:
        """Do one action on the clinic's computer, and see the screen.

        Args:
            action: One of the actions that the first message lists.
        """
        try:
            seen = self._episode.step(action)
        except Exception as error:  # TRL would show it to the model as the model's own mistake, and go on.
            self._failure = error
            raise
        if seen.done:
            return [{"type": "text", "text": "The episode is over. Call no more tools."}]
        return _parts(computer.observation_text(seen), seen)

    def get_reward(self) -> float | None:
        """Grade the episode as it stands, and close it. After an outage return None, which TRL leaves out."""
        with self._episode:
            if self._failure:
                raise self._failure
            return self._episodes.settle(self._episode.finish())


def _parts(text: str, seen: Observation) -> list[Part]:
    return [{"type": "text", "text": text}, {"type": "image", "image": Image.open(io.BytesIO(seen.screenshot))}]
