"""The text that each prompt condition adds to the goal: nothing, a guide to the portals, or the solution's steps
too."""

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
    """Return what a prompt condition adds to an instance's goal. `by_api` is for an episode that is worked by FHIR."""
    if prompt == "goal":
        return ""
    clinical = built is not None and built.instance.workflow == "clinical"
    names = ["guide_fhir.txt"] if by_api else ["guide.txt", *["guide_clinical.txt"] * clinical]
    guide = "\n\n".join((files(__package__) / name).read_text("utf-8").strip() for name in names)
    if prompt == "guide":
        return guide
    if built is None:
        raise PortalsimError("an attempt that was reopened from disk has no solution to make steps from")
    steps = (f"{number}. {step}" for number, step in enumerate((_fhir_steps if by_api else _screen_steps)(built), 1))
    return "\n".join([guide, "", "Steps for this task" if by_api else _OPENING, *steps])


def _fhir_steps(built: Built) -> list[str]:
    """List the reference solution's FHIR calls in words. They are played in a world of their own."""
    try:
        calls = rehearse(built.task, built.instance.seed)
    except Stuck as error:
        raise PortalsimError(f"{built.task.id} has no steps to give, as its solution fails: {error}") from error
    bodies = (f" {json.dumps(call['body'], ensure_ascii=False)}" if "body" in call else "" for call in calls)
    return [*(f"{call['method']} {call['path']}{body}" for call, body in zip(calls, bodies, strict=True)), _CLOSING]


def _screen_steps(built: Built) -> list[str]:
    """List the reference solution's steps on the screen in words. They are played in a world of their own."""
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


class _ReadValue(str):
    """A value that was read off the screen, with the step that read it, so that typing it can refer to that step."""

    step: int


def _describe_name(name: str, kind: str = "one") -> str:
    """Quote a control's name. One that ends in `*` gives only the start of the name."""
    return f'the {kind} that starts with "{name[:-1].strip()}"' if name.endswith("*") else f'"{name}"'


class _Narrator:
    """A writer of one sentence for each intent of a solution. `tabs` gives the title of each tab by its id."""

    def __init__(self, tabs: dict[str, str]) -> None:
        self.steps: list[str] = []
        self._tabs, self._front_tab = tabs, "ehr"
        self._identifiers: dict[str, int] = {}

    def follow(self, play: Intents) -> Intents:
        """Pass a solution's intents on unchanged, adding a sentence to `steps` for each."""
        try:
            intent = next(play)
            while True:
                if sentence := self._sentence_for(intent):
                    self.steps.append(sentence)
                text = yield intent
                if isinstance(intent, Read):
                    text = _ReadValue(text)
                    text.step = len(self.steps)
                    if _IDENTIFIER.fullmatch(text):
                        self._identifiers[text] = text.step
                intent = play.send(text)
        except StopIteration:
            return

    def _describe_text(self, text: str) -> str:
        """Describe text to type. A value that was read is given by its step, since an issued number may differ."""
        if step := text.step if isinstance(text, _ReadValue) else self._identifiers.get(text):
            return f"the value from step {step}"
        for identifier, step in self._identifiers.items():
            text = text.replace(identifier, f"<the value from step {step}>")
        return f'"{" ".join(text.split())}"'

    def _sentence_for(self, intent: Intent) -> str:
        match intent:
            case Tab(id):
                moved, self._front_tab = id != self._front_tab, id
                return f'Go to the "{self._tabs[id]}" tab.' if moved else ""
            case Click(name, row):
                what = _describe_name(name, "link or button")
                return f'Click {what} in the row with "{row}".' if row else f"Click {what}."
            case Fill(label, text, enter):
                typing = (
                    f"Type {self._describe_text(text)} in {_describe_name(label)}"
                    if text
                    else f"Leave {_describe_name(label)} empty"
                )
                return typing + (", and press Enter." if enter else ".")
            case Choose(label, option):
                return f"In the list {_describe_name(label)}, choose {_describe_name(option)}."
            case Tick(label, group):
                what = _describe_name(label, "box")
                return f'Under "{group}", tick {what}.' if group else f"Tick {what}."
            case Read(label):
                return f"Note the value of {_describe_name(label)}."
            case See(text):
                return f'Look for "{text}" on the page.'
            case ScrollPage():
                return "Read the whole page."
