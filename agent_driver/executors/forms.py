"""Intents as the requests that a browser would make. It is quick, and proves nothing about what can be seen or hit."""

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


def _text(element: Any) -> str:
    return " ".join(element.get_text().split()) if element else ""


def _fits(text: str, wanted: str) -> bool:
    return text.startswith(wanted[:-1]) if wanted.endswith("*") else text == wanted


class FormExecutor:
    def __init__(self, site: Site, mount: Mount) -> None:
        self._client, self.root = Client(site), f"/w/{mount.token}/"
        self._tabs: dict[str, tuple[str, BeautifulSoup]] = {}
        self.world, self.status = mount.world, 200
        self.actions = 0
        """The clicks and typing that this would have taken in a browser."""
        self._front = "ehr"
        self.do(intents.Tab("ehr"))

    @property
    def url(self) -> str:
        return self._tabs[self._front][0]

    @property
    def page(self) -> BeautifulSoup:
        return self._tabs[self._front][1]

    def play(self, play: Intents) -> None:
        try:
            intent = next(play)
            while True:
                intent = play.send(self.do(intent))
        except StopIteration:
            return

    def open(self, url: str, method: str = "GET", **request: Any) -> None:
        response = self._client.open(url, method=method, follow_redirects=True, headers={"X-Swap": "1"}, **request)
        self.status = response.status_code
        page = BeautifulSoup(response.text, "lxml", multi_valued_attributes=None)
        self._tabs[self._front] = response.request.url, page

    def do(self, intent: Intent) -> str:
        match intent:
            case intents.Tab(id):
                self.actions += id != self._front
                self._front = id
                if id == "downloads" or id not in self._tabs:
                    self.open(self.root + ("desktop/downloads" if id == "downloads" else f"{id}/"))
            case intents.Click(name, row):
                self.actions += 1
                found = [each for each in self._all("a[href], button:not(.unseen)") if _fits(self._name(each), name)]
                self.press(self._first(intent, [each for each in found if row in _text(each.find_parent("tr"))]))
            case intents.Fill(label, text, enter):
                field = self._control(intent, "input[type=text], input[type=password], textarea", label)
                self.actions += 2 * (enter or text != field.get("value", ""))
                field["value"] = text
                if enter:
                    form = self._first(intent, list(field.find_parents("form")))
                    self.submit(form, form.select_one("button"))
            case intents.Choose(label, option):
                select = self._control(intent, "select", label)
                self.actions += 2 * (option != _text(select.select_one("option[selected]")))
                select["value"] = self._first(intent, [o for o in select.select("option") if _fits(_text(o), option)])[
                    "value"
                ]
            case intents.Tick(label, group):
                box = self._control(intent, "input[type=checkbox], input[type=radio]", label, group)
                self.actions += not box.has_attr("checked")
                for other in self._all("input[type=radio]"):
                    if other["name"] == box["name"]:
                        del other["checked"]
                box["checked"] = ""
            case intents.Read(label):
                return _text(
                    self._first(intent, [dt for dt in self._all("dt") if _fits(_text(dt), label)]).find_next("dd")
                )
            case intents.See(text):
                self._first(intent, [body for body in self.page.select("body") if text in _text(body)])
        return ""

    def press(self, target: Tag) -> None:
        if target.name == "a":
            self.open(urljoin(self.url, str(target["href"])))
        elif target.has_attr("data-ask"):
            self._ask(target)
        elif target.has_attr("data-no") and (dialog := target.find_parent("dialog")):
            dialog.decompose()
        elif form := target.find_parent("form"):
            self.submit(form, target)

    def _ask(self, button: Tag) -> None:
        """Put a button's question, as kit.js does."""
        new = self.page.new_tag
        dialog, posts = new("dialog"), {key: str(button[key]) for key in ("name", "value")}
        dialog.append(new("p", string=str(button["data-ask"])))
        dialog.append(new("button", attrs=posts, string=f"Yes, {_text(button).lower()}"))
        dialog.append(new("button", attrs={"data-no": ""}, string="No, go back"))
        button.insert_after(dialog)

    def submit(self, form: Tag, button: Tag | None, **extra: Any) -> None:
        values: MultiDict[str, Any] = MultiDict()
        for field in form.select("input[name], textarea[name], select[name]"):
            if field.get("type") == "file" or (
                field.get("type") in ("checkbox", "radio") and not field.has_attr("checked")
            ):
                continue
            option = field.select_one("option[selected]") or field.select_one("option")
            shown = option["value"] if option else field.get_text().removeprefix("\n")
            values.add(str(field["name"]), field.get("value", shown))
        if button and button.has_attr("name"):
            values.add(str(button["name"]), button["value"])
        for name, value in extra.items():
            values[name] = value
        url = urljoin(self.url, str(form.get("action", "")))
        if form.get("method") == "post":
            self.open(url, "POST", data=values)
        else:
            self.open(urlsplit(url).path, query_string=values)

    def _all(self, selector: str) -> list[Tag]:
        return list((self.page.find("dialog") or self.page).select(selector))

    def _name(self, element: Tag) -> str:
        if element.has_attr("aria-label") or element.name in ("a", "button"):
            return str(element.get("aria-label") or _text(element))
        return _text(element.find_parent("label") or self.page.find("label", attrs={"for": str(element.get("id"))}))

    def _control(self, intent: Intent, selector: str, label: str, group: str = "") -> Tag:
        found = [each for each in self._all(selector) if _fits(self._name(each), label)]
        return self._first(
            intent, [each for each in found if not group or group in _text(each.find_previous("legend"))]
        )

    def _first(self, intent: Intent, found: list[Tag]) -> Tag:
        if not found:
            says = " ".join(map(_text, self._all("[role=alert], .wrong"))) or _text(self.page.title)
            raise Stuck(f"{intent} is not on the screen, which says: {says}")
        return found[0]
