"""Play several episodes in one process, each waiting on its model: python examples/many_at_once.py [COUNT]"""

import asyncio
import sys

import portalsim


async def ask_model(observation: portalsim.Observation) -> dict[str, object]:
    """Return the next action. Put your model's call here: this stand-in scrolls down twice, and stops."""
    await asyncio.sleep(0.1)
    return {"type": "scroll", "x": 640, "y": 400, "dy": 300} if observation.step < 2 else {"type": "done"}


async def play(sim: portalsim.AsyncSimulator, seed: int) -> portalsim.Result:
    async with await sim.episode("lumbar-mri", seed) as episode:
        observation = episode.observe()
        while not observation.done:
            observation = await episode.step(await ask_model(observation))
        return await episode.save("runs/many", agent="my-model")


async def main(count: int) -> None:
    async with portalsim.AsyncSimulator() as sim:
        for result in await asyncio.gather(*(play(sim, seed) for seed in range(count))):
            print(result.task, result.seed, result.status)


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if len(sys.argv) > 1 else 8))
