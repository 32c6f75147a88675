"""Soak the portals with seeded random actions in the real browser.

Half of the actions are the random agent's. The rest aim at a control on the screen, since blind clicks seldom get far.
Each episode starts partway through a reference solution. It fails on a server error, a hang, or a page that leaves its
attempt's address.
"""

import argparse
import asyncio
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from portalsim.agent_driver.agents.baselines import Random
from portalsim.agent_driver.agents.reference import Reference
from portalsim.agent_driver.browser.devtools import Session
from portalsim.agent_driver.driver import Driver
from portalsim.tasks import catalog

ACTIONS_PER_EPISODE = 125
WORDS = [
    "1",
    "0",
    "09/16/2026",
    "09162026",
    "2-3",
    "12.50",
    "(614) 555-0199",
    "<i>x</i>",
    "'\"",
    "M5416",
    "\u00e9\U0001f600",
]
CONTROLS = """(() => {
  const frame = desktop.front(), page = frame.contentDocument;
  const area = page.querySelector("dialog") ?? page.querySelector("main") ?? page;
  return [...area.querySelectorAll("a, button, input, select, textarea")].map(each => each.getBoundingClientRect())
    .map(box => [box.left + box.width / 2, box.top + box.height / 2 + 34])
    .filter(([x, y]) => x > 0 && x < innerWidth && y > 34 && y < innerHeight);
})()"""


async def watch(cdp: Session, home: str, faults: list[str]) -> None:
    """Add to `faults` each server error, script error, second page, and request that leaves `home`."""

    def on_response(event: dict) -> None:
        if event["response"]["status"] >= 500:
            faults.append("{status} from {url}".format(**event["response"]))

    def on_request(event: dict) -> None:
        if not (url := event["request"]["url"]).startswith((home, "data:")):
            faults.append(f"a request to {url}")

    cdp.on("Network.responseReceived", on_response)
    cdp.on("Network.requestWillBeSent", on_request)
    cdp.on("Runtime.exceptionThrown", lambda event: faults.append(f"a script error: {event['exceptionDetails']}"))
    cdp.on("Page.windowOpen", lambda event: faults.append(f"a second page at {event['url']}"))
    await asyncio.gather(*(cdp.send(f"{domain}.enable") for domain in ("Network", "Runtime", "Page")))


async def run_random_episode(driver: Driver, seed: int, folder: Path, tally: Counter) -> list[str]:
    """Run one episode of random actions, add to the tally, and return its faults."""
    draw, faults = random.Random(seed), []
    episode = await driver.episode(draw.choice(catalog.built_in_tasks()), seed, folder)
    mount, cdp = episode.attempt.mount, episode.screen.cdp
    root = f"/w/{mount.token}/"
    await watch(cdp, f"http://{mount.host}:{driver.server.port}/", faults)
    reference, blind, seen = Reference(episode), Random(seed), episode.observe()
    for _ in range(draw.randint(0, 24 if seed % 2 else min(70, seen.max_steps - ACTIONS_PER_EPISODE - 1))):
        action = await reference.act(seen)
        if action["type"] == "done":
            break
        seen = await episode.step(action)
    for _ in range(ACTIONS_PER_EPISODE):
        action, controls = blind.act(seen), await episode.screen.evaluate(CONTROLS)
        if controls and draw.random() < 0.5:
            x, y = draw.choice(controls)
            aimed = [{"type": "click", "x": x, "y": y}] * 3 + [
                {"type": "type", "text": draw.choice(WORDS), "enter": x % 2 < 1}
            ]
            action = draw.choice(aimed)
        seen = await episode.step(action)
        tally["actions"] += 1
        desktop = (await cdp.send("Page.getFrameTree"))["frameTree"]
        urls = [each["frame"]["url"] for each in (desktop, *desktop["childFrames"])]
        faults += [f"a frame at {url}" for url in urls if url not in ("", "about:blank") and root not in url]
        if seen.done:
            break
    result = await episode.finish()
    tally["commands"] += len(episode.attempt.world.events())
    await episode.close()
    return [f"seed {seed}: {fault}" for fault in faults + [result.error] * (result.status == "error")]


async def soak(actions: int, seed: int) -> int:
    """Run episodes until this many actions are taken, print the faults, and return the exit code."""
    driver, tally, faults = Driver(), Counter(), []
    while tally["actions"] < actions:
        with tempfile.TemporaryDirectory() as folder:
            faults += await run_random_episode(driver, seed + tally["episodes"], Path(folder), tally)
        tally["episodes"] += 1
    await driver.close()
    print(*faults[:40], f"{dict(tally)}, faults: {len(faults)}", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("actions", nargs="?", type=int, default=10_000)
    parser.add_argument("first_seed", nargs="?", type=int, default=0)
    given = parser.parse_args()
    sys.exit(asyncio.run(soak(given.actions, given.first_seed)))
