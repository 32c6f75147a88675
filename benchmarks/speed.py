"""portalsim's speed and memory, beside BrowserGym's and the floor: python benchmarks/speed.py

It prints Markdown, and writes that and the raw figures to a folder. Each module of `timing/` gives its section's
method.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import click

sys.path.insert(0, str(Path(__file__).parent))  # `python -P` leaves it out.

from timing import (
    batches,
    crowds,
    endurance,
    forks,
    last_day,
    looks,
    machine,
    patients,
    peer,
    side_by_side,
    sides,
    stale,
    worlds,
)
from timing.figures import markdown
from timing.plan import BARE_PEER, CACHE, PEER, SIDES, Plan

from portalsim import PortalsimError

SECTIONS = {
    "side-by-side": side_by_side,
    "crowds": crowds,
    "batches": batches,
    "forks": forks,
    "looks": looks,
    "last-day": last_day,
    "worlds": worlds,
    "endurance": endurance,
    "patients": patients,
    "stale": stale,
}
_SHORT_SECTIONS = "side-by-side", "crowds", "batches", "forks", "looks", "last-day"
_SHORT_SIDES = "portalsim", "floor"
_FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)


@click.command(help=__doc__)
@click.option("--only", multiple=True, type=click.Choice(list(SECTIONS)), help="Run this section. Repeatable.")
@click.option("--side", multiple=True, type=click.Choice(list(SIDES)), help="Measure this side. Repeatable.")
@click.option("--task", multiple=True, help="Play this task in place of the usual mix. Repeatable.")
@click.option("--short", is_flag=True, help="Only portalsim and the floor, and only the sections that time steps.")
@click.option("--quick", is_flag=True, help="Tiny sizes, which show that it works and little else.")
@click.option("--out", type=_FOLDER, default=CACHE / "latest", help="Where speed.md and speed.json go.")
@click.option("--peer-env", type=_FOLDER, default=CACHE / "browsergym", help="BrowserGym's virtual environment.")
def main(
    only: tuple[str, ...],
    side: tuple[str, ...],
    task: tuple[str, ...],
    short: bool,
    quick: bool,
    out: Path,
    peer_env: Path,
) -> None:
    if short:
        only, side = only or _SHORT_SECTIONS, side or _SHORT_SIDES
    plan = Plan(out, peer_env, tuple(name for key, name in SIDES.items() if key in side or not side))
    plan = plan.quick() if quick else plan
    plan = replace(plan, mix=task or plan.mix)
    chosen = {name: section for name, section in SECTIONS.items() if name in only or not only}
    out.mkdir(parents=True, exist_ok=True)
    try:
        with_peer = {PEER, BARE_PEER} & set(plan.sides) and {"side-by-side", "crowds"} & set(chosen)
        if with_peer:
            peer.install(peer_env)
        browser = machine.in_new_process(sides.chromium)
    except PortalsimError as error:
        raise click.ClickException(str(error)) from None
    preface = f"{machine.describe()}, Chromium {browser.version} at 1280x800"
    preface += f", BrowserGym {peer.VERSION}." if with_peer else "."
    preface += " This was a quick run, too small to judge by." if quick else ""
    raw, reports, failures = {}, [], []
    for name, section in chosen.items():
        machine.print_progress(f"Measuring {name}")
        began = perf_counter()
        try:
            raw[name] = section.measure(plan, browser) | {"took": round(perf_counter() - began)}
        except PortalsimError as error:
            failures.append(f"{name} failed: {error}")
            preface += f"\n\n**{failures[-1]}**"
        else:
            machine.print_progress(f"  {raw[name]['took']} s")
            reports.append(section.report(raw[name]))
        (out / "speed.json").write_text(json.dumps({"about": preface, "sections": raw}), "utf-8")
        (out / "speed.md").write_text(markdown(preface, reports), "utf-8")
    click.echo(markdown(preface, reports), nl=False)
    machine.print_progress(f"The raw figures are in {out / 'speed.json'}")
    if failures:
        raise click.ClickException("; ".join(failures))


if __name__ == "__main__":
    main()
