"""`portalsim tasks`."""

import json
from typing import Any

import click

from portalsim.tasks import catalog


def describe(task: catalog.Task) -> dict[str, Any]:
    written = task.scenario.written
    return {
        "id": task.id,
        "scenario": task.scenario.id,
        "variant": task.variant,
        "workflow": written.workflow,
        "difficulty": written.difficulty,
        "checks": len(written.variants[task.variant].checks),
        "title": written.title,
        "max_steps": task.scenario.max_steps,
    }


@click.group()
def tasks() -> None:
    """The catalogue of tasks."""


@tasks.command("list")
@click.argument("patterns", nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array.")
def list_tasks(patterns: tuple[str, ...], as_json: bool) -> None:
    """List the tasks that the patterns name, or all of them."""
    rows = [describe(task) for task in catalog.select(patterns or ("all",))]
    if as_json:
        click.echo(json.dumps(rows, indent=2))
        return
    width = max(len(row["id"]) for row in rows)
    heads = {
        "id": "Task",
        "workflow": "Workflow",
        "difficulty": "Difficulty",
        "checks": "Checks",
        "title": "Title",
    }
    for row in (heads, *rows):
        click.echo(
            f"{row['id']:<{width}}  {row['workflow']:<10}  {row['difficulty']:<10}  {row['checks']:>6}  {row['title']}"
        )
