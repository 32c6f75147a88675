"""Check that a fork is an exact copy, at many steps of reference and random plays in the real browser.

At each fork point the fork's own fresh capture must equal its parent's, pixel for pixel. Both then take the same
actions, and must give the same observations, world and grade. Some forks are forked in turn, and some parents are
closed while their fork goes on. It prints how often a fork fell back on a replay, and why.
"""

import argparse
import asyncio
import logging
import random
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from portalsim import AsyncEpisode, AsyncSimulator
from portalsim.agent_driver.agents.baselines import Random
from portalsim.agent_driver.replay import reference_actions
from portalsim.arguments import parse_seeds

TASKS = [
    "generated-prior-auth/level-3",
    "generated-appeal/level-2",
    "generated-dme/level-3",
    "generated-remittance/level-2",
    "replace-potassium",
    "lumbar-mri",
    "backlog/level-1",
]
KEYS = [
    *["Tab", "shift+Tab"] * 4,
    *("Enter", "Escape", "space", "Down", "Up", "Left", "Home", "End", "PageDown", "Backspace", "shift+Left"),
    *("ctrl+shift+Left", "ctrl+a", "ctrl+c", "ctrl+x", "ctrl+v", "ctrl+z", "ctrl+f", "F3", "F5"),
    *("ctrl+Tab", "ctrl+shift+Tab", "ctrl+1", "alt+Left", "alt+Right"),
]
WORDS = ["a", "e", "1", "the", "09/16/2026", "<i>'\"\u00e9", "words that run on past the edge of a narrow field " * 3]
CONTROLS = """(() => {
  const frame = desktop.front(), page = frame.contentDocument;
  const area = page.querySelector("select:open") ?? page.querySelector("dialog") ?? page.querySelector("main") ?? page;
  return [...area.querySelectorAll("a, button, input, select, textarea, option")]
    .map(each => [each.getBoundingClientRect(), each.matches("a, button")])
    .map(([box, leaves]) => [box.left + box.width / 2, box.top + box.height / 2 + frame.offsetTop, leaves])
    .filter(([x, y]) => x > 0 && x < innerWidth && y > frame.offsetTop && y < innerHeight);
})()"""


class Tally(logging.Handler):
    """The counts of a check, among them each reason that the driver logs for replaying a fork."""

    def __init__(self) -> None:
        super().__init__()
        self.counts = Counter[str]()
        self.faults = 0

    def emit(self, record: logging.LogRecord) -> None:
        self.counts[record.getMessage()[:200]] += 1


async def random_action(episode: AsyncEpisode, draw: random.Random) -> dict:
    """Draw an action. Most aim at a field, or use state that a screenshot does not show."""
    seen = episode.observe()
    if seen.observe == "fhir":
        return dict(Random(draw.randrange(10**6)).act(seen))

    def anywhere() -> dict:
        return {"x": draw.randrange(seen.screen[0]), "y": draw.randrange(seen.screen[1])}

    controls = await episode._episode.screen.evaluate(CONTROLS)
    fields = [each for each in controls if not each[2]] or controls
    aimed = [dict(zip("xy", draw.choice(each), strict=False)) if each else anywhere() for each in (fields, controls)]
    options = [
        (12, {"type": "click", **aimed[0]}),
        (4, {"type": "click", **aimed[1]}),
        (4, {"type": "click", **anywhere(), "count": draw.choice([1, 1, 2, 3])}),
        (24, {"type": "key", "keys": draw.choice(KEYS)}),
        (8, {"type": "type", "text": draw.choice(WORDS)}),
        (4, {"type": "scroll", **draw.choice([aimed[0], anywhere()]), "dy": draw.randint(-300, 500)}),
        (2, {"type": "move", **aimed[1]}),
        (1, {"type": "drag", "path": [anywhere(), anywhere()]}),
        (1, {"type": draw.choice(["key_down", "key_up", "key_up"]), "keys": "shift"}),
        (0.5, {"type": draw.choice(["mouse_down", "mouse_up", "mouse_up"]), **anywhere()}),
        (0.5, {"type": "zoom", "region": [0, 0, 400, 250]}),
        (3 * bool(seen.tree), {"type": "click", "element": draw.randint(1, 60)}),
    ]
    return draw.choices([action for _, action in options], [weight for weight, _ in options])[0]


async def difference(parent: AsyncEpisode, fork: AsyncEpisode, keep: Path | None) -> str | None:
    """Say how two episodes differ in what they show and in their worlds, if they do."""
    one, other = parent.observe(), fork.observe()
    screens = [getattr(each._episode, "_png", b"") for each in (parent, fork)]
    if screens[0] != screens[1]:
        for name, png in zip(("parent", "fork"), screens, strict=True):
            if keep:
                (keep / f"{parent._attempt.instance.seed}-{one.step}-{name}.png").write_bytes(png)
        return "the screens differ"
    if one != other:
        return "the observations differ"
    return "the worlds differ" if parent._attempt.world.events() != fork._attempt.world.events() else None


async def grade(episode: AsyncEpisode) -> object:
    result = await episode.finish()
    conditions = {name: value for name, value in result.conditions.items() if name != "forked_at"}
    return replace(result, seconds=0, privileged=False, conditions=conditions)


async def check_play(sim: AsyncSimulator, seed: int, steps: int, tally: Tally, keep: Path | None = None) -> None:
    """Play one episode, forking every few steps. An odd seed leaves the reference solution for random play."""
    draw, task = random.Random(seed), TASKS[seed % len(TASKS)]
    observe = draw.choice(["screenshot", "screenshot", "both", "tree", *["fhir"] * (task == "replace-potassium")])
    episode = await sim.episode(task, seed, observe=observe, look=draw.choice(["fixed", "drawn"]))
    solution, is_random = reference_actions(episode._episode), seed % 2
    for _ in range(draw.randint(3, 50) if is_random else 0):
        if (action := await anext(solution))["type"] == "done":
            break
        await episode.step(action)
    last, played = episode.observe().step + steps * (1 if is_random else 3), []
    while not episode.observe().done:
        fork, played = await episode.fork(), [*played[-3:], "FORK"]
        tally.counts[f"forks of {'random' if is_random else 'reference'} play"] += 1
        if draw.random() < 0.15:
            async with fork as first:
                fork = await first.fork()
            tally.counts["forks of forks"] += 1
        fault = await difference(episode, fork, keep)
        for _ in range(draw.randint(2, 6)):
            if episode.observe().done:
                break
            played.append(await (random_action(episode, draw) if is_random else anext(solution)))
            await episode.step(played[-1])
            if not fault:
                await fork.step(played[-1])
                tally.counts["steps compared"] += 1
                fault = await difference(episode, fork, keep)
        if not fault and (episode.observe().done or episode.observe().step >= last):
            tally.counts["grades compared"] += 1
            fault = "the grades differ" if await grade(episode) != await grade(fork) else None
        if fault:
            tally.faults += 1
            print(f"{task}, seed {seed}, step {fork.observe().step}: {fault}, in {played}", flush=True)
        elif is_random and draw.random() < 0.2:
            episode, fork = fork, episode
        await fork.close()
        if episode.observe().step >= last:
            break
    await episode.close()


async def check(seeds: list[int], steps: int, keep: Path | None) -> int:
    """Check a play for each seed, print the counts, and return the exit code."""
    tally, log = Tally(), logging.getLogger("portalsim.agent_driver.fork")
    log.setLevel(logging.DEBUG)
    log.addHandler(tally)
    async with AsyncSimulator() as sim:
        for seed in seeds:
            await check_play(sim, seed, steps, tally, keep)
    counts = [f"{count:6} {what}" for what, count in sorted(tally.counts.items())]
    print(*counts, f"{tally.faults:6} faults", sep="\n")
    return bool(tally.faults)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=parse_seeds, default="0-13", help="one play for each, such as 0-13")
    parser.add_argument("--steps", type=int, default=80, help="a play's random steps, or a third of its reference ones")
    parser.add_argument("--keep", type=Path, help="a folder for the screenshots that differ")
    given = parser.parse_args()
    sys.exit(asyncio.run(check(given.seeds, given.steps, given.keep)))
