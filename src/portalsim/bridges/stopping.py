"""Ends an episode for a reason that does not come from its agent, such as an outage."""

from portalsim.agent_driver.contract import Ending
from portalsim.async_simulator import AsyncEpisode


async def stop(episode: AsyncEpisode, ended: Ending, cause: str) -> None:
    """End an episode as `ended`, and record the cause. An episode that is already over keeps its own ending."""

    async def finish_if_open() -> None:
        if not episode.observe().done:
            await episode._episode.finish(ended, cause)
            await episode._finish()  # Which settles any rewards.

    await episode._run_call(finish_if_open)
