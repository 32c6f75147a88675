"""Two ways to carry out a playbook's intents: by pointer in the real browser, and by form posts with none."""

from portalsim.tasks.instance import Built
from portalsim.tasks.playbooks import Desk
from portalsim.tasks.playbooks.intents import Play
from portalsim.world.errors import PortalsimError


class Stuck(PortalsimError):
    """The screen does not offer what the solution wants next."""


def solution(built: Built | None) -> Play:
    assert built is not None
    desk = Desk(built.world, built.records)
    for step in built.task.scenario.solution_of(built.task.variant):
        try:
            yield from step.play(desk)
        except (PortalsimError, LookupError, RuntimeError, ValueError) as error:
            raise Stuck(f"`{step.verb}` does not fit this case, or needs an earlier step: {error!r}") from error
