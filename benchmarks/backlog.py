"""Measure whether a step is slower on a backlog's last day than on its first.

`careful` plays the backlog with no browser, and the world is kept as it stood on the first and the last morning. The
pages that it opened on day 1 are then opened in both worlds in turn, and so are some commands run. For level 5 the
playing takes about a minute, so `--keep` stores the worlds for the next time.
"""

import argparse
import asyncio
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime
from functools import partial
from pathlib import Path
from statistics import mean, median

from werkzeug.test import Client

from portalsim.agent_driver.attempt import Attempt
from portalsim.agent_driver.backlog_play import play_day
from portalsim.agent_driver.driver import Driver
from portalsim.portals.site import Site
from portalsim.tasks import catalog
from portalsim.tasks.backlog.clerks import CAREFUL
from portalsim.tasks.instance import Instance, build
from portalsim.world.commands.registry import COMMANDS, end_day, execute
from portalsim.world.commands.working_day import OpenPage
from portalsim.world.schema import Assignment, Desk, Event, Payer
from portalsim.world.schema.backlog import OPENS
from portalsim.world.store import World

Times = dict[str, tuple[float, float]]
"""The milliseconds that each thing takes, on the first day and on the last."""
_LISTS = "/ehr/worklist", "/ehr/messages?view=sent", "/fax/sent", "/desktop/downloads"
"""Lists that fill up as the days pass. They are timed whether or not `careful` opens them."""
_COMMANDS = "check_eligibility", "check_requirement", "download", "hold", "read_page"
"""The commands of day 1 that can be given again on any day."""


def play(task: catalog.Task, seed: int, folder: Path) -> None:
    """Have `careful` work all days but the last. Store the instance, and the worlds of the first and last morning."""
    built, site = build(task, seed), Site()
    with closing(built.world) as world:
        (folder / "instance.json").write_text(built.instance.model_dump_json(), "utf-8")
        (folder / "first.sqlite").write_bytes(world.dump())
        for _ in world.get(Desk, "desk").days[1:]:
            play_day(built, CAREFUL, site)
            end_day(world)
        (folder / "last.sqlite").write_bytes(world.dump())


def load(folder: Path) -> tuple[World, World]:
    """Open the two stored worlds, signed in to every payer."""
    first, last = (World.load((folder / f"{name}.sqlite").read_bytes()) for name in ("first", "last"))
    for world in (first, last):
        for payer in world.find(Payer):
            values = {"payer_id": payer.id, "username": payer.username, "password": payer.password}
            execute(world, COMMANDS["sign_in"].parse(values))
    return first, last


def give_time_back(world: World) -> None:
    """Set the clock back to the morning, so that measuring does not use up the day."""
    with world.transaction() as tx:
        tx.advance_clock(datetime.combine(tx.today, OPENS))


def first_days_events(last: World, verb: str) -> list[Event]:
    day = last.get(Desk, "desk").days[0]
    return [each for each in last.find(Event, "rowid", command=verb) if each.at.date() == day and not each.problems]


def pages(worlds: tuple[World, World]) -> dict[str, str]:
    """Choose one address for each kind of page that `careful` opened on day 1, and that both worlds can show."""
    site, chosen = Site(), dict[str, str]()
    roots = [f"/w/{site.mount(world).token}" for world in worlds]
    for address in dict.fromkeys([*_LISTS, *(each.subject for each in first_days_events(worlds[1], OpenPage.verb))]):
        kind = re.sub(r"[^/]*\d[^/]*", "ID", address)
        if kind not in chosen and all(Client(site).get(root + address).status_code == 200 for root in roots):
            chosen[kind] = address
        for world in worlds:
            give_time_back(world)
    return chosen


def compare(worlds: tuple[World, World], works: list[Callable[[], object]], rounds: int) -> tuple[float, float]:
    """Do each world's work in turn, and return the median processor time of each."""
    times: tuple[list[float], list[float]] = [], []
    for _ in range(rounds):
        for world, work, taken in zip(worlds, works, times, strict=True):
            give_time_back(world)
            began = time.process_time()
            work()
            taken.append(1000 * (time.process_time() - began))
    return median(times[0]), median(times[1])


def time_pages(worlds: tuple[World, World], addresses: dict[str, str], rounds: int) -> Times:
    site = Site()
    roots, client = [f"/w/{site.mount(world).token}" for world in worlds], Client(site)
    return {
        kind: compare(worlds, [partial(client.get, root + address) for root in roots], rounds)
        for kind, address in addresses.items()
    }


def commands(first: World, last: World) -> Iterator[tuple[str, dict[str, object]]]:
    item = first.find(Assignment)[0]
    yield "add_note", {"patient_id": item.patient_id, "about": item.id, "text": "Called, and left a message."}
    yield "add_desk_note", {"text": "Look for the payer's answer."}
    yield from ((verb, each.arguments) for verb in _COMMANDS for each in first_days_events(last, verb)[:1])


def time_commands(worlds: tuple[World, World], rounds: int) -> Times:
    return {
        verb: compare(worlds, [partial(execute, world, COMMANDS[verb].parse(values)) for world in worlds], rounds)
        for verb, values in commands(*worlds)
    }


async def time_steps(instance: Instance, worlds: tuple[World, World], addresses: dict[str, str], rounds: int) -> Times:
    """Open each page by a whole step in the browser, with its screenshot, and return the median elapsed times."""
    driver, times = Driver(), defaultdict[str, tuple[list[float], list[float]]](lambda: ([], []))
    try:
        with tempfile.TemporaryDirectory(prefix="portalsim-") as scratch:
            episodes = [
                await driver.open(Attempt(instance, world, driver.site), Path(scratch, str(number)))
                for number, world in enumerate(worlds)
            ]
            for kind, address in [*addresses.items()] * rounds:
                url = address.removeprefix("/desktop")[1:]
                for episode, taken in zip(episodes, times[kind], strict=True):
                    give_time_back(episode.attempt.world)
                    began = time.perf_counter()
                    if error := (await episode.step({"type": "navigate", "url": url})).error:
                        raise SystemExit(f"{address} could not be opened: {error}")
                    taken.append(1000 * (time.perf_counter() - began))
            for episode in episodes:
                await episode.close()
    finally:
        await driver.close()
    return {kind: (median(first), median(last)) for kind, (first, last) in times.items()}


def show(title: str, times: Times, days: int, most: int) -> None:
    """Print the means, and the `most` rows that have gained the most time."""
    rows = sorted(times.items(), key=lambda row: row[1][0] - row[1][1])[:most]
    rows.append((f"Mean of all {len(times)}", (mean(a for a, _ in times.values()), mean(b for _, b in times.values()))))
    print(f"\n{title:<52}{'Day 1':>8}{f'Day {days}':>8}{'Ratio':>7}")
    for name, (first, last) in rows:
        print(f"{name:<52}{first:8.2f}{last:8.2f}{last / first:7.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", nargs="?", default="backlog/level-5")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the played worlds, which are reused if it has them")
    parser.add_argument("--rounds", type=int, default=9, help="how often each page and command is timed")
    parser.add_argument("--browser-rounds", type=int, default=3, help="the same for steps in the browser; 0 for none")
    parser.add_argument("--rows", type=int, default=8, help="how many rows each table lists")
    given = parser.parse_args()
    if not (task := catalog.pick(given.task, given.seed)).is_backlog:
        parser.error(f"{task.id} is no backlog")
    with tempfile.TemporaryDirectory(prefix="portalsim-") as scratch:
        folder = (given.keep or Path(scratch)) / f"{task.id.replace('/', '-')}-seed-{given.seed}"
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / "last.sqlite").exists():
            play(task, given.seed, folder)
        instance, worlds = Instance.model_validate_json((folder / "instance.json").read_bytes()), load(folder)
    days = worlds[1].get(Desk, "desk").day
    for day, world in zip((1, days), worlds, strict=True):
        print(f"Day {day}: {world.count(Assignment)} items on the worklist, and {world.count(Event):,} events")
    addresses = pages(worlds)
    show("Pages, in ms of processor time", time_pages(worlds, addresses, given.rounds), days, given.rows)
    show("Commands, in ms of processor time", time_commands(worlds, given.rounds), days, given.rows)
    if given.browser_rounds:
        steps = asyncio.run(time_steps(instance, worlds, addresses, given.browser_rounds))
        show("Steps in the browser, in ms", steps, days, given.rows)


if __name__ == "__main__":
    main()
