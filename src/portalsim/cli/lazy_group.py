"""A group of commands that imports only the one that is run, since most of them load the whole simulator."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

import click

from .loading import loading


class LazyGroup(click.Group):
    """A group whose command NAME is the function NAME of the module `portalsim.cli.NAME`, with `_` for `-`.

    `summaries` holds the first sentence of each such command's help, so that the group's help imports none of them.
    Commands may also be added in the usual way.
    """

    def __init__(self, name: str, summaries: Mapping[str, str], **options: Any) -> None:
        placeholders = {each: click.Command(each, help=summary) for each, summary in summaries.items()}
        super().__init__(name, placeholders, **options)
        self.summaries = summaries

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.summaries:
            return super().get_command(ctx, cmd_name)
        with loading():
            name = cmd_name.replace("-", "_")
            command: click.Command = getattr(import_module(f"{__package__}.{name}"), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        click.Group(commands=self.commands).format_commands(ctx, formatter)
