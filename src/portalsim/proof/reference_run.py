"""A reference solution carried out with no browser, and its commands replayed."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from portalsim.agent_driver.executors import Stuck, solution
from portalsim.agent_driver.executors.forms import FormExecutor
from portalsim.portals.site import Site
from portalsim.tasks.instance import Built
from portalsim.tasks.playbooks.intents import Intent
from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.verdict import Verdict, grade
from portalsim.world.commands.registry import COMMANDS, execute
from portalsim.world.errors import NotFound, Refused
from portalsim.world.fields import FieldSpec
from portalsim.world.schema import File
from portalsim.world.store import World
from portalsim.world.workflows.clinical.commands.orders import ByClinician

from .visibility import VisibilityLog, page_lines


class Call(NamedTuple):
    verb: str
    arguments: dict[str, Any]

    @property
    def routine(self) -> bool:
        return COMMANDS[self.verb].routine

    @property
    def fields(self) -> dict[str, FieldSpec]:
        return COMMANDS[self.verb].declared

    @property
    def clinical(self) -> bool:
        return issubclass(COMMANDS[self.verb], ByClinician)

    def but(self, **changes: Any) -> "Call":
        return Call(self.verb, self.arguments | changes)


@dataclass
class ReferenceRun:
    """`built.world` stays as the task starts. All work is done on copies of it."""

    built: Built
    intents: list[Intent] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    caused_by: list[int] = field(default_factory=list)
    """For each call, the number of the intent that made it."""
    visible: VisibilityLog = field(default_factory=VisibilityLog)
    stuck: str = ""
    actions: int = 0
    """The clicks and typing that it would take in a browser, scrolling left out."""

    def __post_init__(self) -> None:
        self._image = self.built.world.dump()

    def copy(self) -> World:
        return World.load(self._image)

    def evidence(self, final: World) -> Evidence:
        return Evidence(self.built.world, final, self.built.instance.patients, self.built.instance.items)

    def grade(self, final: World) -> Verdict:
        return grade(self.built.instance.checks, self.evidence(final))

    def play(self) -> World:
        """Carry out the solution, and return the world that it leaves."""
        world, site = self.copy(), Site()
        executor = FormExecutor(site, site.mount(world))
        play = solution(replace(self.built, world=world))
        self.visible.add([self.built.instance.goal, *page_lines(executor)])
        try:
            intent = next(play)
            while True:
                self.visible.intend(intent)
                read = executor.do(intent)
                self.visible.add(page_lines(executor))
                for event in world.events(len(self.calls)):
                    self.calls.append(Call(event.command, event.arguments))
                    self.caused_by.append(len(self.intents))
                self.intents.append(intent)
                intent = play.send(read)
        except StopIteration:
            pass
        except Stuck as error:
            self.stuck = str(error)
        self.actions = executor.actions
        return world

    def shown_by(self, intents: Iterable[Intent]) -> Iterator[list[str]]:
        """What this world's screens show after each of another course's intents, until one cannot be done."""
        site = Site()
        with closing(self.copy()) as world:
            executor = FormExecutor(site, site.mount(world))
            for intent in intents:
                try:
                    executor.do(intent)
                except Stuck:
                    return
                yield page_lines(executor)

    def replay(self, calls: Iterable[Call]) -> tuple[World, list[int]]:
        """The world after these commands, and the numbers of those refused. A file that it lacks is left out."""
        world, refused = self.copy(), []
        for number, (verb, arguments) in enumerate(calls):
            if "files" in arguments:
                arguments = arguments | {"files": [id for id in arguments["files"] if world.maybe(File, id)]}
            try:
                execute(world, COMMANDS[verb].parse(arguments))
            except (Refused, NotFound):
                refused.append(number)
        return world, refused
