"""Writing the handbook from the rules. `pages/` has each page's template, whose first line is its title."""

import re
from functools import cache, lru_cache
from importlib.resources import files
from itertools import takewhile
from typing import Any, NamedTuple

from jinja2 import Environment, StrictUndefined, Template

from portalsim.world.backlog import desk_of
from portalsim.world.coordination import plans_without_portal
from portalsim.world.documents.compose import parse
from portalsim.world.schema import Block, HandbookPage, HoldReason, OfficeRule, Payer, Team
from portalsim.world.store import Store, Transaction
from portalsim.world.values import show_date, show_money
from portalsim.world.workflows import workflow_modules

from . import news, phone  # noqa: F401  Importing them declares their rules.
from .base import RULES, Ruling
from .holds import HOLDS, reason_of
from .office import words_of
from .queues import DUE_WITHIN

_BAR = "\ue000"
"""Stands for a `|` in a name or a sentence while the markup is read, so that it starts no cell."""
_JINJA = Environment(
    undefined=StrictUndefined, trim_blocks=True, finalize=lambda value: " ".join(str(value).split()).replace("|", _BAR)
)
_JINJA.filters |= {"day": show_date, "minutes": lambda seconds: f"{seconds / 60:.3g}"}


class _Page(NamedTuple):
    title: str
    template: Template


class Citation(NamedTuple):
    """A rule's words, and the title of the page that has them."""

    words: str
    page: str


def _rows(page: str, name: str) -> str:
    """Return the markup of the rules of one section: a table's rows, or a line for each."""
    own = [each.cells for each in RULES.values() if each.section == f"{page}/{name}"]
    if not own:
        raise LookupError(f"no rule is in the section {page}/{name}")
    return "\n".join(cells[0] if len(cells) == 1 else f"| {' | '.join(cells)} |" for cells in own)


@cache
def pages() -> dict[str, _Page]:
    """Return each built-in page by its id, with its rules set in where it says `[[SECTION]]`."""
    workflow_modules("portalsim.rules")
    found = {}
    for file in sorted((files(__package__) / "pages").iterdir(), key=lambda file: file.name):
        id = file.name.removesuffix(".txt").partition("-")[2]
        title, _, body = file.read_text("utf-8").partition("\n")
        body = re.sub(r"\[\[([\w-]+)]]", lambda match, id=id: _rows(id, match[1]), body)  # type: ignore[misc]
        found[id] = _Page(title, _JINJA.from_string(body))
    return found


def _settings(store: Store) -> dict[str, Any]:
    """Return what a rule's words can refer to."""
    clinic = store.clinic
    return {
        "clinic": clinic,
        "desk": desk_of(store),
        "write_off_limit": show_money(clinic.write_off_limit),
        "small_balance": show_money(clinic.small_balance),
        "follow_up": f"{clinic.follow_up_from} to {clinic.follow_up_to} days from today",
    }


@lru_cache(maxsize=128)
def _blocks(markup: str) -> list[Block]:
    return [
        Block(
            kind=block.kind,
            text=block.text.replace(_BAR, "|"),
            rows=[[cell.replace(_BAR, "|") for cell in row] for row in block.rows],
        )
        for block in parse(markup)[0]
    ]


def write_handbook(tx: Transaction) -> None:
    """Write the handbook's pages from the office's and the payers' current rules, replacing any earlier text.

    A page with no text is left out, as "Your desk" is outside a backlog.
    """
    names = _settings(tx) | {
        "payers": [each for each in tx.find(Payer) if each.has_portal],
        "medicaid": [each.name for each in tx.find(Payer, kind="medicaid")],
        "carriers": [each for each in tx.find(Payer) if not each.is_health_plan],
        "without_portal": plans_without_portal(tx),
        "teams": {team.id: team.name for team in tx.find(Team)},
        "hold_reasons": tx.find(HoldReason, "rowid"),
        "office_rules": [words_of(tx, each) for each in tx.find(OfficeRule, "rowid")],
        "due_within": DUE_WITHIN,
    }
    stored = {page.id: page for page in tx.find(HandbookPage)}
    for id, (title, template) in pages().items():
        markup = template.render(names)
        blocks = _blocks(markup) if markup.strip() else []
        if not blocks:
            if id in stored:
                tx.remove(stored[id])
        elif id not in stored:
            tx.add(HandbookPage(id=id, title=title, blocks=blocks))
        elif stored[id].blocks != blocks:
            tx.change(stored[id], blocks=blocks)


@cache
def _template(cell: str) -> Template:
    return _JINJA.from_string(cell)


def rule_cells(store: Store, found: Ruling) -> list[str]:
    """List the cells, or the one sentence, of the rule that gave a ruling, as this office's handbook has them."""
    rule = found.rule
    assert rule is not None
    if rule.section == HOLDS:
        reason = store.get(HoldReason, reason_of(found))
        cells = [reason.name, reason.when]
    elif rule.id in RULES:
        cells = [_template(cell).render(_settings(store)) if "{" in cell else cell for cell in rule.cells]
        # A row whose first cell is blank goes on from the row above.
        above = takewhile(lambda each: each is not rule, RULES.values())
        cells[0] = cells[0] or [each.cells[0] for each in above if each.section == rule.section and each.cells[0]][-1]
    else:
        cells = list(rule.cells)
    return [re.sub(r"^\d+\. ", "", cell).replace("::", ":") for cell in cells if cell]


def citation(store: Store, found: Ruling) -> Citation:
    """Return the words of the rule that gave a ruling, and their page."""
    assert found.rule is not None
    words = " ".join(cell.rstrip(".") + "." for cell in rule_cells(store, found))
    return Citation(words, pages()[found.rule.page].title)
