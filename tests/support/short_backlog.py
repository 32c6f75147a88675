"""A backlog of three short days, for tests of what drives one."""

from dataclasses import replace

from portalsim.fixtures.backlog.settings import BacklogSettings
from portalsim.tasks.backlog.scenario import backlog_scenario
from portalsim.tasks.catalog import Task

_SETTINGS = BacklogSettings(
    days=3, minutes=240, load=10, cases=[1], urgent=0, news=0, phone=0, other_faxes=0, even_values=False
)


def short_backlog(**changes):
    """Return the task `backlog/short`, with these changes to its settings."""
    settings = {"short": _SETTINGS.model_copy(update=changes)}
    return Task(replace(backlog_scenario(), variants=("short",), settings=settings), "short")


def open_page(address):
    return {"type": "navigate", "url": address}
