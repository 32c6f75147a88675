"""`portalsim rescore`."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from portalsim.runs import rescore as again
from portalsim.runs.folder import RunFolder
from portalsim.world.errors import PortalsimError


@click.command()
@click.argument("directory", metavar="DIR", type=click.Path(path_type=Path))
def rescore(directory: Path) -> int:
    """Grade a run folder's episodes again, with no browser, agent or model. What a judge found is kept.

    If any line changes, the old results are kept beside the new. It exits with 1 if a file could not be read.
    """
    if not (directory / "run.json").is_file():
        raise PortalsimError(f"{directory} is not a run folder: it has no run.json")
    folder, sums, regraded = RunFolder(directory), Counter[str](), []
    changes: dict[int, dict[str, Any]] = {}
    with folder.held():
        for number, old in folder.numbered_results():
            try:
                new = again.rescore(folder, old)
                sums["rescored"] += 1
            except PortalsimError as error:
                folder.warn(str(error))
                new = old
            sums.update(["all", new.status])
            if new != old:
                changes[number] = {name: value for name, value in vars(new).items() if value != getattr(old, name)}
            if (old.status, old.score) != (new.status, new.score):
                regraded.append(f"{new.path}: {old.status} {old.score:.2f}, now {new.status} {new.score:.2f}")
        if changes:
            folder.amend(changes, keep_old=True)
    for line in regraded:
        click.echo(line)
    click.echo(
        f"Rescored {sums['rescored']} of {sums['all']} episodes: {sums['passed']} passed, "
        f"and {len(regraded)} grades changed."
    )
    return int(bool(folder.damage))
