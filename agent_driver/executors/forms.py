"""The executor that carries out intents with no browser, by making the requests that a browser would.

It is quick, but proves nothing about what can be seen or clicked on a real screen.
"""

from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup, Tag
from werkzeug.datastructures import MultiDict
from werkzeug.test import Client

from portalsim.portals.kit.app import Mount
from portalsim.portals.site import Site
from portalsim.tasks.playbooks import intents
from portalsim.tasks.playbooks.intents import Intent, Intents

from . import Stuck
from .form_page import Element, FormPage, find, find_all, text_of

# XPath conditions on an element.
_HAS_CLASS = "contains(concat(' ', normalize-space(@class), ' '), ' {} ')"
_ROW = "ancestor::*[self::tr or self::nav][1]"
_CLICKABLE = f"self::a[@href] or self::button[not({_HAS_CLASS.format('unseen')})]"
_TEXT_FIELD = "self::input[@type='text' or @type='password'] or self::textarea"
_BOX = "self::input[@type='checkbox' or @type='radio']"
_ERROR_MESSAGE = f"@role='alert' or {_HAS_CLASS.format('wrong')}"


def _matches(text: str, wanted: str) -> bool:
    """Whether the text is what an intent names. A name that ends in `*` gives only the start."""
    return text.startswith(wanted[:-1]) if wanted.endswith("*") else text == wanted


class FormExecutor:
    """A desktop of portal tabs on one mounted world, worked through a test client."""

    def __init__(self, site: Site, mount: Mount) -> None:
        self._client, self.root = Client(site), f"/w/{mount.token}/"
        self._tabs: dict[str, FormPage] = {}
        self.world, self.status = mount.world, 200
        self.actions = 0
        """How many clicks and typing actions the intents so far would have taken in a browser."""
        self._front_tab = "ehr"
        self.do(intents.Tab("ehr"))

    @property
    def front(self) -> FormPage:
        """The page of the front tab."""
        return self._tabs[self._front_tab]

    @property
    def url(self) -> str:
        return self.front.url

    @property
    def page(self) -> BeautifulSoup:
        """The front page as soup, which is slow to make and so is made only on demand."""
        return self.front.soup

    def play(self, play: Intents) -> None:
        """Carry out a whole solution, giving it the text that each intent reads."""
        try:
            intent = next(play)
            while True:
                intent = play.send(self.do(intent))
        except StopIteration:
            return

    def open(self, url: str, method: str = "GET", **request: Any) -> None:
        """Make a request, and show the page that it leads to in the front tab."""
        response = self._client.open(url, method=method, follow_redirects=True, headers={"X-Swap": "1"}, **request)
        self.status = response.status_code
        self._tabs[self._front_tab] = FormPage(response.request.url, response.text)

    def do(self, intent: Intent) -> str:
        """Carry out one intent, and return the text that it reads, if any. Raise `Stuck` if its target is missing."""
        match intent:
            case intents.Tab(id):
                self.actions += id != self._front_tab
                self._front_tab = id
                if id == "downloads" or id not in self._tabs:
                    self.open(self.root + ("desktop/downloads" if id == "downloads" else f"{id}/"))
            case intents.Click(name, row):
                found = [e for e in self._named(_CLICKABLE, name) if row in text_of(find(e, _ROW))]
                if found or not isinstance(intent, intents.ClickIfThere):
                    self.actions += 1
                    self._press(self._first(intent, found))
                    return text_of(found[0])
            case intents.Fill(label, text, enter):
                field = self._first(intent, self._named(_TEXT_FIELD, label))
                self.actions += 2 * (enter or text != self.front.value_of(field))
                self.front.enter(field, text)
                if enter:
                    form = self._first(intent, field.iterancestors("form"))
                    self.submit(form, find(form, ".//button"))
            case intents.Choose(label, option):
                select = self._first(intent, self._named("self::select", label))
                self.actions += 2 * (option != text_of(find(select, ".//option[@selected]")))
                chosen = self._first(intent, (e for e in select.iter("option") if _matches(text_of(e), option)))
                self.front.enter(select, chosen.attrib["value"])
            case intents.Tick(label, group):
                legend = "(ancestor::legend | preceding::legend)[last()]"
                box = self._first(intent, (e for e in self._named(_BOX, label) if group in text_of(find(e, legend))))
                self.actions += "checked" not in box.attrib
                self.front.tick(box)
            case intents.Read(label):
                term = self._first(intent, (e for e in self.front.reachable("self::dt") if _matches(text_of(e), label)))
                return text_of(find(term, "following::dd[1]"))
            case intents.See(text) if not isinstance(intent, intents.SeeIfThere):
                self._first(intent, (body for body in find_all(self.front.root, "body") if text in text_of(body)))
        return ""

    def submit(self, form: Element | Tag, button: Element | Tag | None, **extra: Any) -> None:
        """Send a form as pressing `button` would. `extra` replaces or adds values. Both may be tags of `page`."""
        values: MultiDict[str, Any] = MultiDict(self.front.form_values(form))
        if button is not None and button.get("name") is not None:
            values.add(str(button.get("name")), button.get("value", ""))
        for name, value in extra.items():
            values[name] = value
        url = urljoin(self.url, str(form.get("action", "")))
        if form.get("method") == "post":
            self.open(url, "POST", data=values)
        else:
            self.open(urlsplit(url).path, query_string=values)

    def _press(self, target: Element) -> None:
        if target.tag == "a":
            self.open(urljoin(self.url, target.get("href")))
        elif "data-ask" in target.attrib:
            self.front.open_confirmation(target)
        elif "data-no" in target.attrib and (dialog := find(target, "ancestor::dialog[1]")) is not None:
            self.front.close_dialog(dialog)
        elif (form := find(target, "ancestor::form[1]")) is not None:
            self.submit(form, target)

    def _name(self, tag: Tag) -> str:
        """Return the name by which an intent would find a control of `page`."""
        return self.front.name_of(self.front.element_of(tag))

    def _named(self, condition: str, name: str) -> Iterator[Element]:
        return (each for each in self.front.reachable(condition) if _matches(self.front.name_of(each), name))

    def _first(self, intent: Intent, found: Iterable[Element]) -> Element:
        """Return the first element found. If there is none, raise `Stuck` with the page's errors or its title."""
        for element in found:
            return element
        errors = " ".join(map(text_of, self.front.reachable(_ERROR_MESSAGE)))
        raise Stuck(f"{intent} is not on the screen, which says: {errors or text_of(find(self.front.root, '//title'))}")
