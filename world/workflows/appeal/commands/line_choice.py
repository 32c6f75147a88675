"""The fields with which a dispute, or its letter, names a claim's lines and says what is due on them."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import Field

from portalsim.world import wrong_values as wrong
from portalsim.world.commands.base import Input
from portalsim.world.fields import Copy, Decision
from portalsim.world.values import Count, Money

from ..dispute_rows import Grounds
from ..disputed_lines import lines_named, usual_lines
from ..rows import Claim


def _other_lines(right: wrong.RightValue) -> Iterator[wrong.Together]:
    """Make the choice with each line left out in turn, and with each other line of the claim added."""
    claim = right.store.get_or_none(Claim, right.arguments["claim_id"])
    if claim is None or right.value is None:
        return
    given = {number: cents for number, cents in enumerate(right.arguments["amounts"], 1) if cents}
    for number, line in enumerate(claim.lines, 1):
        if numbers := sorted(set(right.value) ^ {number}):
            amounts = {n: given.get(n, line.charge) for n in numbers if given and not claim.lines[n - 1].denial}
            yield wrong.Together(choice_of(numbers, amounts))


def _other_amounts(right: wrong.RightValue) -> Iterator[list[int | None]]:
    """Make the amounts with each in turn a cent too high."""
    for index, cents in enumerate(right.value):
        if cents:
            yield [*right.value[:index], cents + 1, *right.value[index + 1 :]]


def choice_of(numbers: list[int], amounts: Mapping[int, int]) -> dict[str, Any]:
    """Return the fields of a `LineChoice`, given the lines' numbers and any amounts by number."""
    return {"lines": numbers, "amounts": [amounts.get(number) for number in range(1, max(amounts, default=0) + 1)]}


class LineChoice(Input):
    """The grounds of a dispute, and the lines that it is about."""

    grounds: Grounds
    lines: Annotated[list[Count] | None, Decision("other", wrong=_other_lines)] = None
    """The lines' numbers. If left out, every denied line."""
    amounts: Annotated[list[Money | None], Copy("other", wrong=_other_amounts)] = Field(default=[], max_length=99)
    """For an underpayment, what the contract allows, at each line's place on the claim."""

    def chosen(self, claim: Claim) -> dict[str, Any]:
        """Return the `lines` and `amounts` of the dispute or the letter."""
        amounts = {number: cents for number, cents in enumerate(self.amounts, 1) if cents is not None}
        return {"lines": sorted(set(usual_lines(claim) if self.lines is None else self.lines)), "amounts": amounts}

    def line_problems(self, claim: Claim) -> dict[str, str]:
        """Say what is wrong with the choice of this claim's lines, by field."""
        numbers, amounts = self.chosen(claim).values()
        if not numbers:
            return {"lines": "Choose at least one line."}
        if numbers[-1] > len(claim.lines):
            return {"lines": f"The claim has no line {numbers[-1]}."}
        paid = {number: line for number, line in lines_named(claim, numbers).items() if not line.denial}
        if self.grounds != "underpaid":
            return {f"amounts.{number - 1}": "Give an amount only for an underpayment." for number in amounts}
        problems = {f"amounts.{n - 1}": "Choose this line, or clear its amount." for n in amounts if n not in paid}
        for number, line in paid.items():
            if number not in amounts:
                problems[f"amounts.{number - 1}"] = "Required for an underpayment."
            elif not 0 < amounts[number] <= line.charge:
                problems[f"amounts.{number - 1}"] = "Enter more than $0.00, and no more than was billed."
        return problems
