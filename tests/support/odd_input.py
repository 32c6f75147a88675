"""Odd text to type into any form."""

import re
from urllib.parse import parse_qs, urlsplit

MARKUP = "\"><script>alert(1)</script>{{ 7*7 }}'; DROP TABLE notes; --"


def shape(url):
    """Addresses that differ only in an id are the same screen."""
    parts = urlsplit(url)
    query = {key: value if key in ("view", "sort") else "" for key, value in parse_qs(parts.query).items()}
    return re.sub(r"[A-Z-]*\d{3,}", "ID", parts.path.split("/", 3)[3]), str(sorted(query.items()))


ODD = [
    "",
    " ",
    "0",
    "-1",
    "9" * 30,
    "1e999",
    "nan",
    "12/31/2100",
    "01/01/1900",
    "\0",
    MARKUP,
    "x" * 9000,
    "../..",
    "%",
    "\u0663",
    "\u00b2",
    "\U0001f600",
]


def submit_oddly(desk, draw, url, times, more):
    """Press buttons at random, with odd values in the form's own fields and in `more`."""
    desk.forms.open(url)
    for _ in range(times):
        if buttons := desk.forms.page.select("dialog button") or desk.forms.page.select("main form button"):
            button = draw.choice(buttons)
            form = button.find_parent("form")
            names = [field["name"] for field in form.select("[name]") if field["name"] != "_csrf"]
            names += more
            values = {name: draw.choice(ODD) for name in draw.sample(names, draw.randint(1, len(names)))}
            desk.forms.submit(form, button, **values)
            assert desk.forms.status < 500, (url, values)
