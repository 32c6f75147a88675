"""What each prompt condition adds to the goal."""

import json
import re
from contextlib import closing
from importlib.resources import files

from bs4 import BeautifulSoup
from werkzeug.test import Client

from portalsim.portals.site import Site
from portalsim.tasks.instance import Built, build
from portalsim.tasks.playbooks.intents import Choose, Click, Fill, Intent, Intents, Read, ScrollPage, See, Tab, Tick
from portalsim.world.errors import PortalsimError

from .conditions import Prompt
from .executors import Stuck, solution
from .executors.forms import FormExecutor
from .fhir.solution import rehearse

_OPENING = "Steps for this task\nWhen you type in a field, replace what it holds."
_CLOSING = "The work is finished. Stop, and say what you did."
_IDENTIFIER = re.compile(r"(?=.*\d)[A-Z\d-]{6,}")


def guide_for(prompt: Prompt, built: Built | None, by_api: bool = False) -> str:
    if prompt == "goal":
        return ""
    clinical = built is not None and built.instance.workflow == "clinical"
    names = ["guide_fhir.txt"] if by_api else ["guide.txt", *["guide_clinical.txt"] * clinical]
    guide = "\n\n".join((files(__package__) / name).read_text("utf-8").strip() for name in names)
    if prompt == "guide":
        return guide
    if built is None:
        raise PortalsimError("an attempt that was reopened from disk has no solution to make steps from")
    steps = (f"{number}. {step}" for number, step in enumerate((_calls if by_api else walkthrough)(built), 1))
    return "\n".join([guide, "", "Steps for this task" if by_api else _OPENING, *steps])


def _calls(built: Built) -> list[str]:
    """The reference solution's calls, as played on a copy."""
    try:
        calls = rehearse(built.task, built.instance.seed)
    except Stuck as error:
        raise PortalsimError(f"{built.task.id} has no steps to give, as its solution fails: {error}") from error
    bodies = (f" {json.dumps(call['body'], ensure_ascii=False)}" if "body" in call else "" for call in calls)
    return [*(f"{call['method']} {call['path']}{body}" for call, body in zip(calls, bodies, strict=True)), _CLOSING]


def walkthrough(built: Built) -> list[str]:
    """The reference solution in words. It is played on a copy, so the world of `built` is not touched."""
    copy, site = build(built.task, built.instance.seed), Site()
    with closing(copy.world):
        mount = site.mount(copy.world)
        desktop = BeautifulSoup(Client(site).get(mount.path).text, "html.parser")
        narrator = _Narrator({str(tab["data-tab"]): tab.get_text() for tab in desktop.select("[role=tab]")})
        try:
            FormExecutor(site, mount).play(narrator.follow(solution(copy)))
        except Stuck as error:
            raise PortalsimError(f"{built.task.id} has no steps to give, as its solution fails: {error}") from error
    return [*narrator.steps, _CLOSING]


class _Noted(str):
    """A value that was read off the screen, and that still says so when the solution types it."""

    step: int


def _named(name: str, kind: str = "one") -> str:
    return f'the {kind} that starts with "{name[:-1].strip()}"' if name.endswith("*") else f'"{name}"'


class _Narrator:
    def __init__(self, tabs: dict[str, str]) -> None:
        self.steps: list[str] = []
        self._tabs, self._front = tabs, "ehr"
        self._identifiers: dict[str, int] = {}

    def follow(self, play: Intents) -> Intents:
        """The same play, written down as it goes by."""
        try:
            intent = next(play)
            while True:
                if words := self._words(intent):
                    self.steps.append(words)
                text = yield intent
                if isinstance(intent, Read):
                    text = _Noted(text)
                    text.step = len(self.steps)
                    if _IDENTIFIER.fullmatch(text):
                        self._identifiers[text] = text.step
                intent = play.send(text)
        except StopIteration:
            return

    def _typed(self, text: str) -> str:
        """What was read is pointed to, never given: a number that is issued may differ from the copy's."""
        if step := text.step if isinstance(text, _Noted) else self._identifiers.get(text):
            return f"the value from step {step}"
        for identifier, step in self._identifiers.items():
            text = text.replace(identifier, f"<the value from step {step}>")
        return f'"{" ".join(text.split())}"'

    def _words(self, intent: Intent) -> str:
        match intent:
            case Tab(id):
                moved, self._front = id != self._front, id
                return f'Go to the "{self._tabs[id]}" tab.' if moved else ""
            case Click(name, row):
                what = _named(name, "link or button")
                return f'Click {what} in the row with "{row}".' if row else f"Click {what}."
            case Fill(label, text, enter):
                typing = f"Type {self._typed(text)} in {_named(label)}" if text else f"Leave {_named(label)} empty"
                return typing + (", and press Enter." if enter else ".")
            case Choose(label, option):
                return f"In the list {_named(label)}, choose {_named(option)}."
            case Tick(label, group):
                what = _named(label, "box")
                return f'Under "{group}", tick {what}.' if group else f"Tick {what}."
            case Read(label):
                return f"Note the value of {_named(label)}."
            case See(text):
                return f'Look for "{text}" on the page.'
            case ScrollPage():
                return "Read the whole page."
