"""Ending an episode for a reason that its agent did not give."""

from portalsim.agent_driver.contract import Ending
from portalsim.async_simulator import AsyncEpisode


async def stop(episode: AsyncEpisode, ended: Ending, cause: str) -> None:
    """An episode that is already over keeps its own ending."""

    async def in_turn() -> None:
        if not episode.observe().done:
            await episode._episode.finish(ended, cause)

    await episode._do(in_turn)
