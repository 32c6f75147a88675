"""Building a document's rows: markup to blocks, blocks to pages, and pages to the store. Nothing here draws."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from math import ceil
from operator import itemgetter
from typing import Any

from ..schema import Block, Clinic, Document, Letterhead, Page, PageSpec, Patient, Payer, Picture, Scan
from ..store import Transaction
from ..values import show_date

# Estimates, in points and characters, that err toward breaking a page early.
_PAGE_HEIGHT, _LINE_HEIGHT, _LINE_LENGTH = 545, 14, 92
_BOX_LENGTH, _TICKS_LENGTH = 8, 66  # A run of ticks that is no longer shares one line in every layout.
_QUESTION = 4 * _LINE_HEIGHT  # A taller paragraph is no question.
_ROW_MARKS: list[tuple[Any, re.Pattern[str]]] = [
    ("table", re.compile(r"\|(.*)\|")),
    ("ticks", re.compile(r"\[([xX ])\] (.*)")),
    ("bullets", re.compile(r"- (.*)")),
    ("steps", re.compile(r"\d+\. (.*)")),
    ("fields", re.compile(r"(.+?):: ?(.*)")),
]


def parse(markup: str) -> list[list[Block]]:
    """Parse markup into sections of blocks, each of which starts a page. docs/scenarios.md describes the markup."""
    return [_parse_section(section) for section in re.split(r"(?m)^\s*---\s*$", markup) if section.strip()]


def _parse_section(markup: str) -> list[Block]:
    blocks: list[Block] = []
    for kind, run in groupby(map(_parse_line, map(str.strip, markup.splitlines())), itemgetter(0)):
        parts = [part for _, part in run]
        if kind in ("heading", "signature"):
            blocks += [Block(kind=kind, text=part, rows=[]) for part in parts]  # A default would be copied, slowly.
        elif kind == "text":
            blocks.append(Block(kind=kind, text=" ".join(parts), rows=[]))
        elif kind:
            blocks.append(Block(kind=kind, rows=parts))
    return blocks


@lru_cache(maxsize=2048)
def _parse_line(line: str) -> tuple[Any, Any]:
    """Return the kind of block that a line belongs to, which is None if it is blank, and its text or its cells."""
    if line.startswith("# "):
        return "heading", line[2:]
    if line.startswith("~ "):
        return "signature", line[2:]
    for kind, pattern in _ROW_MARKS:
        if match := pattern.fullmatch(line):
            cells = match[1].split("|") if kind == "table" else match.groups()
            return kind, tuple(cell.strip() for cell in cells)
    return "text" if line else None, line


def _line_count(text: str, length: int) -> int:
    if "\n" not in text:
        return ceil(len(text) / length) or 1
    return sum(max(1, ceil(len(line) / length)) for line in text.split("\n"))


def _height(block: Block) -> int:
    if not block.rows:
        return _line_count(block.text, _LINE_LENGTH) * _LINE_HEIGHT + (7 if block.kind == "text" else 14)
    if block.kind == "ticks" and sum(len(label) + _BOX_LENGTH for _, label in block.rows) <= _TICKS_LENGTH:
        return 8 + _LINE_HEIGHT + 4
    width = {"table": _LINE_LENGTH // len(block.rows[0]), "fields": 66}.get(block.kind, _LINE_LENGTH - 4)
    return 8 + sum(max(_line_count(cell, width or 1) for cell in row) * _LINE_HEIGHT + 4 for row in block.rows)


def _pieces(block: Block) -> list[tuple[Block, int]]:
    """Cut up a block that is taller than a page, and return the pieces with their heights. A table repeats its head."""
    if (height := _height(block)) <= _PAGE_HEIGHT:
        return [(block, height)]
    if block.rows:
        head, body = (block.rows[:1], block.rows[1:]) if block.kind == "table" else ([], block.rows)
        if len(body) < 2:
            return [(block, height)]
        halves = [Block(kind=block.kind, rows=head + rows) for rows in (body[: len(body) // 2], body[len(body) // 2 :])]
    else:
        middle = len(block.text) // 2
        cut = max(block.text.rfind(" ", 0, middle), block.text.rfind("\n", 0, middle))
        cut = cut if cut > 0 else middle
        halves = [Block(kind=block.kind, text=t.strip()) for t in (block.text[:cut], block.text[cut:])]
    return [piece for half in halves for piece in _pieces(half)]


def _take_lead_in(page: list[Block], following: Block) -> list[Block]:
    """Remove and return the end of a page that belongs with the next block: its heading, or a question to tick."""
    taken = []
    if len(page) > 1 and following.kind == "ticks" and page[-1].kind == "text" and _height(page[-1]) < _QUESTION:
        taken.append(page.pop())
    if len(page) > 1 and page[-1].kind == "heading":
        taken.insert(0, page.pop())
    return taken


def paginate(sections: list[list[Block]]) -> list[list[Block]]:
    """Break sections into pages. A heading, or the question over tick boxes, is not left at the foot of a page."""
    pages: list[list[Block]] = []
    for section in sections:
        pages.append([])
        filled = 0
        for block, height in (piece for whole in section for piece in _pieces(whole)):
            page = pages[-1]
            if page and filled + height > _PAGE_HEIGHT:
                pages.append(_take_lead_in(page, block))
                filled = sum(map(_height, pages[-1]))
            pages[-1].append(block)
            filled += height
    return pages or [[]]


def identity_line(patient: Patient) -> list[list[str]]:
    """Return the labels and values that say whom a page is about: name, birth date and MRN."""
    return [["Patient", patient.listed], ["DOB", show_date(patient.born)], ["MRN", patient.id]]


def letterhead_of(sender: Clinic | Payer) -> Letterhead:
    line = f"{sender.address}  |  Tel {sender.phone}  |  Fax {sender.fax}"
    if isinstance(sender, Clinic):
        return Letterhead(name=sender.name, line=line, layout=sender.layout)
    return Letterhead(name=sender.name, line=line, style="payer")


def paragraphs(text: str) -> list[Block]:
    """Split a user's text into paragraphs, reading no markup in it."""
    return [Block(kind="text", text=each.strip()) for each in re.split(r"\n\s*\n", text) if each.strip()]


def add_document(
    tx: Transaction,
    key: object,
    letterhead: Letterhead,
    identity: list[list[str]],
    sections: list[list[Block]],
    scan: Scan | None = None,
    pictures: Sequence[Picture] = (),
    **fields: Any,
) -> Document:
    """Store a document and its pages. `key` seeds its id, and `fields` are the rest of its row."""
    pages: list[list[Block]] = [[] for _ in pictures] or paginate(sections)
    id = tx.new_id(Document, "D", 8, key)
    page_ids = [f"{id}-{number}" for number in range(1, len(pages) + 1)]
    document = tx.add(Document(id=id, source=letterhead.name, pages=page_ids, **fields))
    for number, blocks in enumerate(pages, 1):
        recipe = PageSpec(
            letterhead=letterhead,
            title=document.title,
            identity=[*identity, ["Date", show_date(document.date)]],
            blocks=blocks,
            serial=id,
            number=number,
            count=len(pages),
            restricted=document.restricted,
            scan=scan,
            picture=pictures[number - 1] if pictures else None,
        )
        page_id = page_ids[number - 1]
        tx.add(Page(id=page_id, document_id=id, patient_id=document.patient_id, number=number, recipe=recipe))
    return document
