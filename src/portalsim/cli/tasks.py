"""`portalsim tasks`, the group of commands about tasks, and its `list` command."""

import json
from typing import get_args

import click

from portalsim.tasks import listing
from portalsim.tasks.suites import Split

from .lazy_group import LazyGroup
from .loading import loading

_SUMMARIES = {
    "check": "Prove tasks: that each can be solved from the screens, and that wrong work fails.",
    "new": "Write a commented scenario that is proven as it stands, and beside it a schema for your editor.",
    "schema": "Print the JSON Schema of a scenario file.",
    "show": "Print a task on one seed as a scenario file to edit.",
}
_HEADINGS = {"id": "Task", "workflow": "Workflow", "difficulty": "Difficulty", "checks": "Checks", "title": "Title"}


@click.group(cls=LazyGroup, summaries=_SUMMARIES)
def tasks() -> None:
    """List, write and prove tasks."""


@tasks.command("list")
@click.argument("patterns", nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array.")
@click.option("--split", type=click.Choice(get_args(Split)), help="Only that side's scenarios.")
def list_tasks(patterns: tuple[str, ...], as_json: bool, split: Split | None) -> None:
    """List the tasks that the patterns name, or all of them."""
    with loading():  # It may import the whole catalogue.
        rows = listing.list_tasks(patterns or ("*", "generated", "backlog"), split)
    if as_json:
        click.echo(json.dumps(rows, indent=2))
        return
    width = max(len(row["id"]) for row in rows)
    for row in (_HEADINGS, *rows):
        about = f"{row['workflow']:<10}  {row['difficulty']:<10}  {row['checks'] or '-':>6}"
        click.echo(f"{row['id']:<{width}}  {about}  {row['title']}")
