"""Every colour of the portals is named, by its role, in the `:root` block at the top of a stylesheet."""

import re

import pytest
from PIL import ImageColor

from support import ROOT

PORTALS = ROOT / "portals"
KIT = PORTALS / "kit/templates/kit/kit.css"
TEMPLATES = sorted(path for path in PORTALS.glob("**/templates/**/*") if path.is_file())
SHEETS = [path for path in TEMPLATES if path.suffix == ".css"]
TOP_BLOCK = re.compile(r"\A(?:/\*[^*]*\*/\s*)?:root \{[^}]*}")
PROPERTY = r"color|background|border[\w-]*|outline|fill|stroke|shadow|--[\w-]+"
LITERAL = re.compile(
    r"(?<!&)#[0-9a-f]{3,8}(?![\w-])"
    r"|\b(?:rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch))\("
    rf"|(?:{PROPERTY})(?::|=[\"'])[^;\"'{{}}\n]*(?<![\w-])(?:{'|'.join(ImageColor.colormap)})(?![\w-])",
    re.IGNORECASE,
)


def literal_colours(text):
    return LITERAL.findall(TOP_BLOCK.sub("", text))


def declared(text):
    return re.findall(r"(--[\w-]+):", text)


@pytest.mark.parametrize(
    "text",
    [
        "a { color: #b3261e; }",
        "a { box-shadow: 0 0 1px RGBA(0, 0, 0, .2); }",
        "a { border: 1px solid white; }",
        '<path fill="red"/>',
        "a { color: inherit; } :root { --late: #fff; }",
    ],
)
def test_a_literal_colour_is_noticed(text):
    assert literal_colours(text)


def test_no_rule_template_or_script_has_a_literal_colour():
    assert KIT in TEMPLATES
    found = {path.name: colours for path in TEMPLATES if (colours := literal_colours(path.read_text("utf-8")))}
    assert found == {}


@pytest.mark.parametrize("sheet", SHEETS, ids=lambda path: path.name)
def test_a_stylesheet_declares_each_variable_once_and_uses_only_declared_ones(sheet):
    text = sheet.read_text("utf-8")
    names = declared(TOP_BLOCK.match(text)[0])
    assert len(names) == len(set(names))
    assert set(re.findall(r"var\((--[\w-]+)\)", text)) <= {*declared(text), *declared(KIT.read_text("utf-8"))}


def test_every_variable_is_used():
    text = "\n".join(path.read_text("utf-8") for path in TEMPLATES)
    assert set(declared(text)) == set(re.findall(r"var\((--[\w-]+)", text))
