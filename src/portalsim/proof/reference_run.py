"""Carrying out a reference solution through the portals' forms with no browser, and replaying its commands."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, takewhile
from operator import is_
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
from portalsim.world.store import World
from portalsim.world.workflows.clinical.commands.orders import ByClinician

from .visibility import VisibilityLog, page_lines, pages_shown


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


class _Checkpoint(NamedTuple):
    """A world's image after some calls, and the indexes of those that were refused."""

    calls: list[Call]
    image: bytes
    refused: list[int]

    def run_rest(self, calls: Sequence[Call]) -> tuple[World, list[int]]:
        """Run the calls that come after the checkpoint's own on a copy of its world."""
        world, refused = World.load(self.image), list(self.refused)
        for number, (verb, arguments) in islice(enumerate(calls), len(self.calls), None):
            if "files" in arguments:
                arguments = arguments | {"files": [id for id in arguments["files"] if world.get_or_none(File, id)]}
            try:
                execute(world, COMMANDS[verb].parse(arguments))
            except (Refused, NotFound):
                refused.append(number)
        return world, refused


def _shared_length(first: Sequence[Call], second: Sequence[Call]) -> int:
    """Count the calls at the start of both lists that are the very same objects."""
    return sum(takewhile(bool, map(is_, first, second)))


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
    visible: VisibilityLog = field(default_factory=VisibilityLog)
    stuck: str = ""
    """Why the solution could not go on, or "" if it ended."""
    actions: int = 0
    """How many clicks and typing actions the solution would take in a browser, scrolling left out."""

    def __post_init__(self) -> None:
        self._start = self._checkpoint = _Checkpoint([], self.built.world.dump(), [])

    def copy(self) -> World:
        """Return a copy of the world as the task starts. The caller closes it."""
        return World.load(self._start.image)

    def evidence(self, final: World) -> Evidence:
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
            self.visible.add([self.built.instance.goal, *page_lines(executor)])
        try:
            intent = next(steps)
            while True:
                if log_screens:
                    self.visible.intend(intent)
                read = executor.do(intent)
                if log_screens:
                    self.visible.add(page_lines(executor))
                    self.visible.pages_read.update(pages_shown(executor))
                for event in world.events(len(self.calls)):
                    self.calls.append(Call(event.command, event.arguments))
                    self.intent_numbers.append(len(self.intents))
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
                yield page_lines(executor)

    def replay(self, calls: Sequence[Call]) -> tuple[World, list[int]]:
        """Run commands from the start, and return the world that they leave and the indexes of those refused.

        An attachment that the world lacks is left out. The caller closes the world.
        """
        return self._checkpoint_after(calls[: _shared_length(calls, self.calls)]).run_rest(calls)

    def _checkpoint_after(self, calls: Sequence[Call]) -> _Checkpoint:
        """Return the state after the solution's first calls.

        Mutants come in the order of the call that they change, so the latest checkpoint is kept and moved forward.
        """
        if not calls:
            return self._start
        if _shared_length(calls, self._checkpoint.calls) < len(self._checkpoint.calls):
            self._checkpoint = self._start
        if len(self._checkpoint.calls) < len(calls):
            world, refused = self._checkpoint.run_rest(calls)
            with closing(world):
                self._checkpoint = _Checkpoint(list(calls), world.dump(), refused)
        return self._checkpoint
