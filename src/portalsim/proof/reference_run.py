"""Carrying out a reference solution through the portals' forms with no browser, and replaying its commands."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from portalsim.agent_driver.executors import Stuck, solution
from portalsim.agent_driver.executors.forms import FormExecutor
from portalsim.portals.site import Site
from portalsim.tasks.instance import BuiltInstance
from portalsim.tasks.playbooks.intents import Intent
from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.verdict import Verdict, grade, held_at_start
from portalsim.world.commands.registry import COMMANDS, execute
from portalsim.world.errors import NotFound, Refused
from portalsim.world.fields import FieldSpec
from portalsim.world.schema import File
from portalsim.world.store import Store, World
from portalsim.world.workflows.clinical.commands.orders import ByClinician

from .visibility import VisibilityLog, shown_by


class Call(NamedTuple):
    """One command, as its verb and its arguments."""

    verb: str
    arguments: dict[str, Any]

    @property
    def routine(self) -> bool:
        """Whether the command is only a means to an end, such as a download. No mutant is made from it."""
        return COMMANDS[self.verb].routine

    @property
    def fields(self) -> dict[str, FieldSpec]:
        return COMMANDS[self.verb].declared

    @property
    def clinical(self) -> bool:
        """Whether only a clinician may run the command."""
        return issubclass(COMMANDS[self.verb], ByClinician)

    def with_arguments(self, **changes: Any) -> "Call":
        """Return the same command with some arguments changed."""
        return Call(self.verb, self.arguments | changes)


def run_calls(world: World, calls: Sequence[Call], first: int = 0) -> list[int]:
    """Run the calls from index `first` on, and return the indexes of those refused.

    An attachment that the world lacks is left out.
    """
    refused = []
    for number, (verb, arguments) in enumerate(calls[first:], first):
        if "files" in arguments:
            arguments = arguments | {"files": [id for id in arguments["files"] if world.get_or_none(File, id)]}
        try:
            execute(world, COMMANDS[verb].parse(arguments))
        except (Refused, NotFound):
            refused.append(number)
    return refused


@dataclass
class ReferenceRun:
    """An instance's reference solution, and what it did once `play` has run.

    `built.world` stays as the task starts. All work is done on copies of it.
    """

    built: BuiltInstance
    intents: list[Intent] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    intent_numbers: list[int] = field(default_factory=list)
    """For each call, the index of the intent that made it."""
    action_numbers: list[int] = field(default_factory=list)
    """For each call, how many `actions` had been taken when it was made."""
    visible: VisibilityLog = field(default_factory=VisibilityLog)
    stuck: str = ""
    """Why the solution could not go on, or "" if it ended."""
    actions: int = 0
    """How many clicks and typing actions the solution would take in a browser, scrolling left out."""

    def __post_init__(self) -> None:
        self._image = self.built.world.dump()

    def copy(self) -> World:
        """Return a copy of the world as the task starts. The caller closes it."""
        return World.load(self._image)

    def evidence(self, final: Store) -> Evidence:
        return Evidence(self.built.world, final, self.built.instance.patients, self.built.instance.items)

    @cached_property
    def _held_at_start(self) -> list[bool]:
        return held_at_start(self.built.instance.checks, self.evidence(self.built.world))

    def grade(self, final: World) -> Verdict:
        return grade(self.built.instance.checks, self.evidence(final), held=self._held_at_start)

    def play(self, log_screens: bool = True) -> World:
        """Carry out the solution, and return the world that it leaves. Without `log_screens`, `visible` stays empty."""
        world, site = self.copy(), Site()
        executor = FormExecutor(site, site.mount(world))
        steps = solution(replace(self.built, world=world))
        if log_screens:
            self.visible.add([self.built.instance.goal, *shown_by(executor).lines()])
        try:
            intent = next(steps)
            while True:
                if log_screens:
                    self.visible.intend(intent)
                read = executor.do(intent)
                if log_screens:
                    shown = shown_by(executor)
                    self.visible.add(shown.text, papers=shown.papers)
                for event in world.events(len(self.calls)):
                    self.calls.append(Call(event.command, event.arguments))
                    self.intent_numbers.append(len(self.intents))
                    self.action_numbers.append(executor.actions)
                self.intents.append(intent)
                intent = steps.send(read)
        except StopIteration:
            pass
        except Stuck as error:
            self.stuck = str(error)
        self.actions = executor.actions
        return world

    def screens_after(self, intents: Iterable[Intent]) -> Iterator[list[str]]:
        """Yield the lines on this world's screen after each of another run's intents, until one cannot be done."""
        site = Site()
        with closing(self.copy()) as world:
            executor = FormExecutor(site, site.mount(world))
            for intent in intents:
                try:
                    executor.do(intent)
                except Stuck:
                    return
                yield shown_by(executor).lines()

    def replay(self, calls: Sequence[Call]) -> tuple[World, list[int]]:
        """Run commands from the start, and return the world that they leave and the indexes of those refused.

        The caller closes the world.
        """
        world = self.copy()
        return world, run_calls(world, calls)
