"""Putting a solution's intents into words, as the numbered steps of the `steps` prompt."""

import re

from portalsim.tasks.playbooks.intents import Choose, Click, Fill, Intent, Intents, Read, ScrollPage, See, Tab, Tick

_IDENTIFIER = re.compile(r"(?=.*\d)[A-Z\d-]{6,}")


class _ReadValue(str):
    """A value that was read off the screen, with the step that read it, so that typing it can refer to that step."""

    step: int


def _describe_name(name: str, kind: str = "one") -> str:
    """Quote a control's name. One that ends in `*` gives only the start of the name."""
    return f'the {kind} that starts with "{name[:-1].strip()}"' if name.endswith("*") else f'"{name}"'


class Narrator:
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
