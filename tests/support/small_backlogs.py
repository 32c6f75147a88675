"""Backlogs that are small enough to build and play in a test."""

from dataclasses import replace

from portalsim.fixtures.backlog.settings import BacklogSettings
from portalsim.tasks.backlog.scenario import backlog_scenario
from portalsim.tasks.catalog import Task
from portalsim.tasks.instance import build

_SMALL = {"cases": [1], "workflows": ["prior-auth"], "urgent": 0, "news": 0, "phone": 0, "other_faxes": 0}


def small_backlog(seed=0, **settings):
    """Build `backlog/small`, which has only thin referrals unless `settings` say otherwise. Close its world."""
    given = BacklogSettings(**_SMALL | {"minutes": 240, "even_values": False} | settings)
    return build(Task(replace(backlog_scenario(), variants=("small",), settings={"small": given}), "small"), seed)
