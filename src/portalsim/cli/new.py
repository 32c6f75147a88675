"""`portalsim tasks new`, which writes a starter scenario for an author to edit."""

from importlib.resources import files
from pathlib import Path

import click

from portalsim.world.errors import PortalsimError

from .schema import schema_text


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--workflow",
    default="prior-auth",
    type=click.Choice(["prior-auth", "appeal", "dme", "remittance", "backlog"]),
    show_default=True,
)
def new(file: Path, workflow: str) -> None:
    """Write a commented scenario that is proven as it stands, and beside it a schema for your editor."""
    file = file if file.suffix.lower() in (".yaml", ".yml") else file.with_name(f"{file.name}.yaml")
    if file.exists():
        raise PortalsimError(f"{file} already exists, and was left as it is")
    file.parent.mkdir(parents=True, exist_ok=True)
    starter = (files("portalsim.tasks") / "starters" / f"{workflow}.yaml").read_text("utf-8")
    file.write_text(f"# yaml-language-server: $schema=portalsim.schema.json\n{starter}", "utf-8")
    file.with_name("portalsim.schema.json").write_text(schema_text(), "utf-8")
    click.echo(
        f'Wrote {file}. Prove it with `portalsim tasks check "{file}"`, and try it with `portalsim serve "{file}"`.'
    )
