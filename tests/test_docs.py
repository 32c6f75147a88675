"""Every relative link in the manual leads to a file and a heading that exist, and the index links every page."""

import re
from collections import Counter
from functools import cache
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from support import ROOT

INDEX = ROOT / "docs/README.md"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


@cache
def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def anchors(page):
    """List the anchors that GitHub gives a page's headings. A repeated heading gets `-1`, `-2` and so on."""
    counts = Counter()
    for opening, content in pairwise(parse(page)):
        if opening.type == "heading_open":
            title = "".join(child.content for child in content.children)
            counts[re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")] += 1
    return [f"{name}-{number}" if number else name for name, count in counts.items() for number in range(count)]


def relative_links(page):
    """Yield the address, the file and the anchor of each link or image that stays within the repository."""
    for token in (child for block in parse(page) for child in block.children or ()):
        address = token.attrGet("href") or token.attrGet("src")
        if address and not (parts := urlsplit(address)).scheme:
            file = page.parent / unquote(parts.path) if parts.path else page
            yield address, file.resolve(), unquote(parts.fragment)


def broken_links(page):
    return [
        address
        for address, file, anchor in relative_links(page)
        if not file.exists() or (anchor and (file.suffix != ".md" or anchor not in anchors(file)))
    ]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_every_relative_link_resolves(path):
    assert broken_links(path) == []


def test_the_index_links_every_page():
    linked = {file for _, file, _ in relative_links(INDEX)}
    assert [page.name for page in PAGES if page != INDEX and page.resolve() not in linked] == []


def test_a_missing_file_picture_or_heading_is_found(tmp_path):
    (tmp_path / "other.md").write_text("# `run [PATTERN...]`\n## Twice\n## Twice\n```sh\n# Comment\n```\n", "utf-8")
    sound = ["other.md", "other.md#run-pattern", "other.md#twice-1", "#own", "https://example.com/absent"]
    broken = ["absent.md", "other.md#twice-2", "other.md#comment", "#twice"]
    rows = "".join(f"| [link]({address}) |\n" for address in sound + broken)
    page = tmp_path / "page.md"
    page.write_text(f"# Own\n\n`[code](none.md)`\n\n| Links |\n|---|\n{rows}\n![picture](absent.png)\n", "utf-8")
    assert broken_links(page) == [*broken, "absent.png"]
