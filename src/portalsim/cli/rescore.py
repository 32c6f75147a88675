"""`portalsim rescore`."""

import shutil
from itertools import count
from pathlib import Path

import click

from portalsim.runs import rescore as again
from portalsim.runs.folder import RunFolder
from portalsim.world.errors import PortalsimError


@click.command()
@click.argument("directory", metavar="DIR", type=click.Path(path_type=Path))
def rescore(directory: Path) -> int:
    """Grade a run folder's episodes again, with no browser, agent or model. What a judge found is kept.

    If any line changes, the old results are kept beside the new. It exits with 1 if an episode could not be read.
    """
    if not (directory / "run.json").is_file():
        raise PortalsimError(f"{directory} is not a run folder: it has no run.json")
    folder, unread = RunFolder(directory), 0
    with folder.held():
        before, after = folder.results(), []
        for result in before:
            try:
                after.append(again.rescore(folder, result))
            except PortalsimError as error:
                click.echo(f"portalsim: {error}", err=True)
                after.append(result)
                unread += 1
        if after != before:
            backup = next(path for n in count(1) if not (path := directory / f"results.before-{n}.jsonl").exists())
            shutil.copyfile(directory / "results.jsonl", backup)
            folder.keep_only(after)
    changed = [
        (old, new) for old, new in zip(before, after, strict=True) if (old.status, old.score) != (new.status, new.score)
    ]
    for old, new in changed:
        click.echo(f"{new.path}: {old.status} {old.score:.2f}, now {new.status} {new.score:.2f}")
    passed = sum(result.status == "passed" for result in after)
    click.echo(
        f"Rescored {len(after) - unread} of {len(after)} episodes: {passed} passed, and {len(changed)} grades changed."
    )
    return int(bool(unread))
