"""Odd text to type into any form, and helpers for crawling the screens with it."""

import re
from urllib.parse import parse_qs, urlsplit

MARKUP = "\"><script>alert(1)</script>{{ 7*7 }}'; DROP TABLE notes; --"


def screen_of(url):
    """Return a key that is the same for addresses that differ only in an id."""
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


def submit_oddly(desk, rng, url, times, extra_names):
    """Press a page's buttons at random, with odd values in its fields and `extra_names`. Assert no server error."""
    desk.forms.open(url)
    for _ in range(times):
        if buttons := desk.forms.page.select("dialog button") or desk.forms.page.select("main form button"):
            button = rng.choice(buttons)
            form = button.find_parent("form")
            names = [field["name"] for field in form.select("[name]") if field["name"] != "_csrf"]
            names += extra_names
            values = {name: rng.choice(ODD) for name in rng.sample(names, rng.randint(1, len(names)))}
            desk.forms.submit(form, button, **values)
            assert desk.forms.status < 500, (url, values)
