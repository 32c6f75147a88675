"""Small backlogs, and a desk at which a test has a scripted clerk work chosen items on chosen days."""

from dataclasses import replace
from functools import cache

from portalsim.agent_driver.attempt import Attempt
from portalsim.agent_driver.backlog_play import play_day
from portalsim.agent_driver.executors.forms import FormExecutor
from portalsim.fixtures.background import background
from portalsim.fixtures.backlog.settings import BacklogSettings
from portalsim.portals.site import Site
from portalsim.tasks.backlog import plans
from portalsim.tasks.backlog.clerks import REFERENCE
from portalsim.tasks.backlog.scenario import backlog_scenario
from portalsim.tasks.catalog import Task
from portalsim.tasks.instance import build
from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.world.commands.registry import COMMANDS, end_day, execute
from portalsim.world.schema import Desk

_QUIET = {"cases": (2,), "urgent": 0, "news": 0, "phone": 0, "other_faxes": 0, "even_values": False}


def backlog_task(name, **settings):
    """Return the task `backlog/NAME`. Unless the settings say otherwise, it has short cases and no news."""
    given = {key: list(value) if isinstance(value, tuple) else value for key, value in (_QUIET | settings).items()}
    return Task(replace(backlog_scenario(), variants=(name,), settings={name: BacklogSettings(**given)}), name)


@cache
def small_backlog(seed=0, **settings):
    """Build a backlog once, and close its world."""
    built = build(backlog_task("small", **settings), seed, look="fixed")
    built.world.close()
    return built


def referral_backlog(seed=0, **settings):
    """Build a backlog of thin referrals and short days. The caller closes its world."""
    return build(backlog_task("small", **{"cases": [1], "workflows": ["prior-auth"], "minutes": 240} | settings), seed)


def short_backlog(**changes):
    """Return a task of three short days, for tests of what drives a backlog."""
    return backlog_task("short", **{"days": 3, "minutes": 240, "load": 10, "cases": [1]} | changes)


def open_page(address):
    return {"type": "navigate", "url": address}


def with_item(fits, start=0, **settings):
    """Return a desk on the first seed from `start` that has an item of its first day which fits, and that item.

    Each seed takes a second or two. If a change to the generator makes a test slow, move its `start` to the seed that
    is printed.
    """
    for seed in range(start, start + 60):
        built = small_backlog(seed, **settings)
        items = built.instance.backlog
        for item in (each for each in items if each.arrived == items[0].arrived and fits(each)):
            print(f"The item is on seed {seed}.")
            return AtDesk(built), item
    raise LookupError("no seed has such an item")


class AtDesk:
    """A new attempt at a backlog."""

    def __init__(self, built):
        self.world, self.site = built.instance.start(background()), Site()
        self.built = replace(built, world=self.world)
        self.items = built.instance.backlog
        self.attempt = Attempt.of(self.built, self.site)

    @property
    def desk(self):
        return self.world.get(Desk, "desk")

    @property
    def minutes_left(self):
        return self.desk.minutes_left(self.world.now)

    def browse(self):
        return FormExecutor(self.site, self.attempt.mount)

    def run(self, verb, **values):
        return execute(self.world, COMMANDS[verb].parse(values))

    def work(self, item, clerk=REFERENCE):
        """Have a clerk do today's work on one item."""
        only = self.built.instance.model_copy(update={"backlog": [item]})
        play_day(replace(self.built, instance=only), clerk, self.site)

    def go_to(self, day):
        """End days until it is that day, or the first working day after it."""
        while self.world.today < day and not self.desk.closed:
            end_day(self.world)

    def see_through(self, item):
        """Work an item on each day that is left."""
        while not self.desk.closed:
            self.work(item)
            end_day(self.world)

    def grade(self, item):
        """Let the days that are left go by, and return an item's grade."""
        result = self.attempt.finish()
        assert result.error is None
        return next(each for each in result.items if each["id"] == item.id)

    def take_up(self, item):
        """Work an item as if it were new, whatever was done to it before."""
        work = plans.work_of(self.world, self.built.item_records[item.id], afresh=True)
        context = SolutionContext(self.world, work.case.records, done={("queue",)})
        self.browse().play(REFERENCE.play(work, REFERENCE.first_steps(work), context))
