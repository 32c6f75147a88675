"""`portalsim tasks`."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any, get_args

import click

from portalsim.tasks import catalog
from portalsim.tasks.format.json_schema import json_schema
from portalsim.tasks.instance import verify
from portalsim.tasks.suites import Split
from portalsim.world.errors import PortalsimError

from .check import check


def describe(task: catalog.Task) -> dict[str, Any]:
    return {
        "id": task.id,
        "scenario": task.scenario.id,
        "alias": catalog.alias(task.scenario),
        "variant": task.variant,
        "workflow": task.scenario.workflow,
        "difficulty": task.scenario.difficulty,
        "checks": len(task.spec().checks),
        "title": task.scenario.title,
        "max_steps": task.scenario.max_steps,
        "split": task.split,
        "fingerprint": task.fingerprint,
    }


@click.group()
def tasks() -> None:
    """List, write and prove tasks."""


@tasks.command("list")
@click.argument("patterns", nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array.")
@click.option("--split", type=click.Choice(get_args(Split)), help="Only that side's scenarios.")
def list_tasks(patterns: tuple[str, ...], as_json: bool, split: Split | None) -> None:
    """List the tasks that the patterns name, or all of them."""
    chosen = catalog.select(patterns or ("*",), split)
    for task in chosen:
        if task.scenario.problems:
            verify(task.scenario)
    rows = [describe(task) for task in chosen]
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


def _schema_text() -> str:
    return json.dumps(json_schema(), indent=1) + "\n"


@tasks.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--workflow", default="prior-auth", type=click.Choice(["prior-auth", "appeal", "dme"]), show_default=True)
def new(file: Path, workflow: str) -> None:
    """Write a commented scenario that is proven as it stands, and beside it a schema for your editor."""
    file = file if file.suffix.lower() in (".yaml", ".yml") else file.with_name(f"{file.name}.yaml")
    if file.exists():
        raise PortalsimError(f"{file} already exists, and was left as it is")
    file.parent.mkdir(parents=True, exist_ok=True)
    starter = (files("portalsim.tasks") / "starters" / f"{workflow}.yaml").read_text("utf-8")
    file.write_text(f"# yaml-language-server: $schema=portalsim.schema.json\n{starter}", "utf-8")
    file.with_name("portalsim.schema.json").write_text(_schema_text(), "utf-8")
    click.echo(
        f'Wrote {file}. Prove it with `portalsim tasks check "{file}"`, and try it with `portalsim serve "{file}"`.'
    )


@tasks.command()
def schema() -> None:
    """Print the JSON Schema of a scenario file."""
    click.echo(_schema_text(), nl=False)


tasks.add_command(check)
