"""`portalsim rescore`, which grades stored episodes again from their evidence."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from portalsim.agent_driver.contract import Result
from portalsim.runs.rescore import rescore as rescore_episode
from portalsim.world.errors import PortalsimError

from .values import existing_run_folder


def _grade(result: Result) -> str:
    return f"{result.status} {result.score:.2f}" + ("" if result.net is None else f" (net {result.net:.2f})")


@click.command()
@click.argument("directory", metavar="DIR", type=click.Path(path_type=Path))
def rescore(directory: Path) -> int:
    """Grade a run folder's episodes again, with no browser, agent or model. What a judge found is kept.

    If any line changes, the old results are kept beside the new. It exits with 1 if a file could not be read.
    """
    folder, counts, regraded = existing_run_folder(directory), Counter[str](), []
    changes: dict[int, dict[str, Any]] = {}
    with folder.exclusive():
        for number, old in folder.numbered_results():
            try:
                new = rescore_episode(folder, old)
                counts["rescored"] += 1
            except PortalsimError as error:
                folder.warn(str(error))
                new = old
            counts.update(["all", new.status])
            if new != old:
                changes[number] = {name: value for name, value in vars(new).items() if value != getattr(old, name)}
            if (old.status, old.score, old.net) != (new.status, new.score, new.net):
                regraded.append(f"{new.path}: {_grade(old)}, now {_grade(new)}")
        if changes:
            folder.amend(changes, keep_old=True)
    for line in regraded:
        click.echo(line)
    click.echo(
        f"Rescored {counts['rescored']} of {counts['all']} episodes: {counts['passed']} passed, "
        f"and {len(regraded)} grades changed."
    )
    return int(bool(folder.damage))
