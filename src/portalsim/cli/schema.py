"""`portalsim tasks schema`, which prints the JSON Schema that editors check a scenario file against."""

import json

import click

from portalsim.tasks.format.json_schema import json_schema


def schema_text() -> str:
    return json.dumps(json_schema(), indent=1) + "\n"


@click.command()
def schema() -> None:
    """Print the JSON Schema of a scenario file."""
    click.echo(schema_text(), nl=False)
