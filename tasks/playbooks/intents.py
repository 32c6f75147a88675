"""What a clerk means to do next, in the words on the screen. A name that ends in * matches by its start."""

from collections.abc import Generator
from typing import NamedTuple, TypeVar


class Tab(NamedTuple):
    id: str


class Click(NamedTuple):
    """A link or button. With `row`, the one in the table row that holds that text."""

    name: str
    row: str = ""


class Fill(NamedTuple):
    label: str
    text: str
    enter: bool = False
    inputs: tuple[str, ...] | None = None
    """If the text is worked out and not copied, the values on the screens that it is worked out from."""


class Choose(NamedTuple):
    label: str
    option: str


class Tick(NamedTuple):
    """A checkbox, or with `group`, the radio button under that question."""

    label: str
    group: str = ""


class Read(NamedTuple):
    """Bring the value beside a label into view. The playbook is sent its text."""

    label: str


class See(NamedTuple):
    """Bring some text into view."""

    text: str


class ScrollPage(NamedTuple):
    """Look at the whole of the page, top to bottom."""


Intent = Tab | Click | Fill | Choose | Tick | Read | See | ScrollPage
T = TypeVar("T")
IntentGenerator = Generator[Intent, str, T]
Intents = IntentGenerator[None]
