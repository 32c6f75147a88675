"""Intents: what a solution means to do next, in the words on the screen. An executor turns each into actions.

A name, label or option that ends in `*` matches by its start. Labels are written as the fixed look has them, and
`rewording.py` puts them into a drawn look's words. Wrap one that is data, such as a policy's question, in `Verbatim`.
"""

from collections.abc import Generator
from typing import NamedTuple, TypeVar


class Tab(NamedTuple):
    """Bring a tab to the front, such as `ehr`, `fax` or `payer-a`."""

    id: str


class Click(NamedTuple):
    """Click a link or a button. With `row`, click the one in the table row or the menu that holds that text."""

    name: str
    row: str = ""


class ClickIfThere(Click):
    """Click a link or a button if the page has it. The playbook is sent its text, or "" if it is not there."""


class Source(NamedTuple):
    """A document from which a value is worked out, with the ids of its pages. A filed copy has the same pages."""

    title: str
    pages: tuple[str, ...]


class Fill(NamedTuple):
    """Type into the field with this label, and press Enter if `enter` is set."""

    label: str
    text: str
    enter: bool = False
    inputs: tuple[str, ...] | None = None
    """If the text is worked out and not copied, the values on the screens that it is worked out from."""
    source: Source | None = None
    """If the text is worked out from a whole document, that document. It must have been read."""


class Choose(NamedTuple):
    """Choose an option in the drop-down list with this label."""

    label: str
    option: str


class Tick(NamedTuple):
    """Tick a checkbox. With `group`, choose the radio button under that question."""

    label: str
    group: str = ""


class Read(NamedTuple):
    """Bring the value beside a label into view. The playbook is sent its text."""

    label: str


class See(NamedTuple):
    """Bring some text into view."""

    text: str


class SeeIfThere(See):
    """Bring some text into view if the page has it."""


class ScrollPage(NamedTuple):
    """Look at the whole of the page, top to bottom."""


Intent = Tab | Click | Fill | Choose | Tick | Read | See | ScrollPage
T = TypeVar("T")
IntentGenerator = Generator[Intent, str, T]
"""A generator of intents that returns a `T`. It is sent the text that each `Read` or `ClickIfThere` finds."""
Intents = IntentGenerator[None]
