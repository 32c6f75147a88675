"""What a check can ask of single lines: the amounts posted to them, and the dates and pointers that a claim changes.

Each is a list of phrases such as "$45.00 on line 2", where the number is that of the account's line.
"""

from collections.abc import Mapping

from portalsim.world.schema.work_items import POINTERS
from portalsim.world.values import parse_money, show_money

from .rows import Claim, ClaimLine


def on_lines(words: Mapping[int, str]) -> list[str]:
    """Put a value for each of some lines into the form in which checks compare them."""
    return [f"{words[number]} on line {number}" for number in sorted(words)]


def amounts_on_lines(cents: Mapping[int, int]) -> list[str]:
    """Do as `on_lines` with amounts, leaving out any that is zero."""
    return on_lines({number: show_money(amount) for number, amount in cents.items() if amount})


def total_on_lines(phrases: list[str]) -> int:
    """Add up what `amounts_on_lines` gave."""
    return sum(parse_money(each.partition(" ")[0]) for each in phrases)


def _pairs(first: Claim, claim: Claim) -> list[tuple[ClaimLine, ClaimLine]]:
    return [(old, line) for old in first.lines for line in claim.lines if line.account_line == old.account_line]


def new_dates(first: Claim, claim: Claim) -> list[str]:
    """List the days of each line that has others than on the account's first claim."""
    moved = (line for old, line in _pairs(first, claim) if claim.dates_of(line) != first.dates_of(old))
    return on_lines({line.account_line: claim.show_dates(line) for line in moved})


def new_pointers(first: Claim, claim: Claim) -> list[str]:
    """List the pointers of each line that points to other diagnoses than on the account's first claim.

    They are given in the first claim's letters, so putting the diagnoses in another order changes none. A diagnosis
    that takes another's place has its letter. A line that pointed to all by default may point to an added one or not.
    """
    kept = {code: letter for letter, code in zip(POINTERS, first.diagnoses, strict=False) if code in claim.diagnoses}
    added = [code for code in claim.diagnoses if code not in kept]
    letters = kept | dict(zip(added, (each for each in POINTERS if each not in kept.values()), strict=False))
    changed = {}
    for old, line in _pairs(first, claim):
        before = set(old.pointers_among(first.diagnoses)) & set(letters.values())
        now = {letters[code] for code in line.pointed_to(claim.diagnoses)}
        if (now if old.pointers else now & set(POINTERS[: len(first.diagnoses)])) != before:
            changed[line.account_line] = "".join(sorted(now))
    return on_lines(changed)
