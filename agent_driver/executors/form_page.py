"""A portal's page with no browser: its controls, its text, and what has been entered in its forms.

It is parsed with lxml and searched by XPath, which is many times faster than BeautifulSoup.
"""

from collections.abc import Iterator
from functools import cache, cached_property
from html import escape
from typing import Any

from bs4 import BeautifulSoup, Tag
from lxml import etree, html  # type: ignore[import-untyped]

Element = Any
"""An lxml element. One with no children is false, so compare it with None."""


@cache
def _xpath(expression: str) -> Any:
    return etree.XPath(expression, smart_strings=False)


def find_all(element: Element, expression: str) -> list[Element]:
    """List the matches of an XPath expression, in document order."""
    return list(_xpath(expression)(element))


def find(element: Element, expression: str) -> Element | None:
    """Return the first match of an XPath expression, or None."""
    return next(iter(find_all(element, expression)), None)


def strings_in(element: Element) -> list[str]:
    """List the pieces of text inside an element, leaving out scripts, styles and templates."""
    return find_all(element, ".//text()[not(parent::script or parent::style or ancestor::template)]")


def text_of(element: Element | None) -> str:
    """Return an element's text with single spaces, or "" for no element."""
    return "" if element is None else " ".join("".join(strings_in(element)).split())


def _parse(source: str) -> Element:
    return html.document_fromstring((source.strip() or "<html>").encode(), html.HTMLParser(encoding="utf-8"))


class FormPage:
    """One loaded page. Typing, ticking and opening a dialog change it, as they would in a browser."""

    def __init__(self, url: str, source: str) -> None:
        self.url = url
        self._source, self._tree_changed = source, False
        self._entered: dict[Element, str] = {}
        """What was typed or chosen in each control. lxml would refuse some of the characters that can be typed."""
        self._soup: BeautifulSoup | None = None

    @cached_property
    def root(self) -> Element:
        return _parse(self._source)

    @property
    def soup(self) -> BeautifulSoup:
        """The page as it now stands, for reading by CSS selectors. A change to the soup does not reach the page."""
        if self._soup is None:
            source = html.tostring(self.root, encoding="unicode") if self._tree_changed else self._source
            self._soup = BeautifulSoup(source, "lxml", multi_valued_attributes=None)
            if self._entered:
                for tag, element in self._pairs():
                    if element in self._entered:
                        tag["value"] = self._entered[element]
        return self._soup

    def _pairs(self) -> Iterator[tuple[Tag, Element]]:
        return zip(self.soup.find_all(), self.root.iter(etree.Element), strict=True)

    def element_of(self, tag: Tag) -> Element:
        """Return the element for a tag of `soup`."""
        return next(element for each, element in self._pairs() if each is tag)

    def reachable(self, condition: str) -> list[Element]:
        """List the elements that meet an XPath condition. While a dialog is open, only its own can be reached."""
        dialog = self.root.find(".//dialog")
        return find_all(self.root if dialog is None else dialog, f"descendant::*[{condition}]")

    def name_of(self, element: Element) -> str:
        """Return a control's accessible name: its `aria-label`, its own text, or the text of its label."""
        if "aria-label" in element.attrib or element.tag in ("a", "button"):
            return str(element.get("aria-label") or text_of(element))
        label = find(element, "ancestor::label[1]")
        if label is None:
            label = next((each for each in self.root.iter("label") if each.get("for", "") == element.get("id")), None)
        return text_of(label)

    def value_of(self, control: Element, default: str = "") -> str:
        """Return what was entered in a control, or else its `value` attribute, or else `default`."""
        return str(self._entered.get(control, control.get("value", default)))

    def enter(self, control: Element, value: str) -> None:
        self._entered[control], self._soup = value, None

    def tick(self, box: Element) -> None:
        """Tick a checkbox or a radio button, and untick the radio buttons of the same name."""
        for radio in self.reachable("self::input[@type='radio']"):
            if radio.get("name") == box.get("name"):
                radio.attrib.pop("checked", None)
        box.set("checked", "")
        self._tree_changed, self._soup = True, None

    def open_confirmation(self, button: Element) -> None:
        """Open the dialog in which kit.js asks a button's `data-ask` question."""
        name, value, question = (escape(button.attrib[key]) for key in ("name", "value", "data-ask"))
        yes = f'<button name="{name}" value="{value}">Yes, {escape(text_of(button).lower())}</button>'
        source = f'<dialog><p>{question}</p>{yes}<button data-no="">No, go back</button></dialog>'
        dialog = _parse(source).find(".//dialog")
        dialog.tail, button.tail = button.tail, None
        button.addnext(dialog)
        self._tree_changed, self._soup = True, None

    def close_dialog(self, dialog: Element) -> None:
        dialog.drop_tree()
        self._tree_changed, self._soup = True, None

    def form_values(self, form: Element | Tag) -> Iterator[tuple[str, str]]:
        """Yield the name and value of each field that a form would send. The form may be a tag of any page's soup."""
        form = _parse(str(form)) if isinstance(form, Tag) else form
        for field in find_all(form, "descendant::*[self::input or self::textarea or self::select][@name]"):
            kind = field.get("type")
            if kind == "file" or (kind in ("checkbox", "radio") and "checked" not in field.attrib):
                continue
            options = find_all(field, ".//option[@selected]") or find_all(field, ".//option")
            shown = options[0].attrib["value"] if options else "".join(strings_in(field)).removeprefix("\n")
            yield field.get("name"), self.value_of(field, shown)
