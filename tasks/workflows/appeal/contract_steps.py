"""The playbooks that look a rate up in a payer's contract, as a clerk would."""

from collections.abc import Iterable

from portalsim.fixtures.workflows.appeal.denial import DenialRecord
from portalsim.tasks.playbooks import ehr
from portalsim.tasks.playbooks.base import Item, Step
from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.tasks.playbooks.intents import Click, Fill, Intents, ScrollPage, See, Tab
from portalsim.world.looks.labels import Verbatim
from portalsim.world.schema import Payer, Service
from portalsim.world.values import show_money
from portalsim.world.workflows.appeal.contracts import contract_of
from portalsim.world.workflows.appeal.pricing import contract_price
from portalsim.world.workflows.appeal.rows import Claim, ClaimLine

CONTRACT_ACTIONS, RATE_ACTIONS = 16, 3
"""Generous counts of the actions that `look_up_rates` takes: once for the contract, and for each service."""


def look_up_rates(context: SolutionContext, claim: Claim, lines: Iterable[ClaimLine] | None = None) -> Intents:
    """Read what prices these lines, by default all: the terms, each amendment in effect, and the fee schedule's rates.

    What an earlier call has read is not read again. The EHR is left on a page of the contract.
    """
    world, lines = context.world, list(claim.lines if lines is None else lines)
    contract, last = contract_of(world, claim.payer_id), max(map(claim.date_of, lines), default=claim.date)
    in_effect = [each for each in contract.amendments if each.effective <= last]
    amendments = [each for each in in_effect if context.first_time("amendment", contract.id, repr(each))]
    codes = [line.code for line in lines if context.first_time("rate", contract.id, line.code)]
    if not amendments and not codes:
        return
    yield Tab("ehr")
    yield Click("Contracts")
    yield Click(Verbatim(world.get(Payer, claim.payer_id).name))
    yield ScrollPage()
    for each in amendments:
        yield Click(Verbatim(each.name))
        yield ScrollPage()
    if codes:
        yield Click("Fee schedule")
    for code in codes:
        yield Fill("Search the fee schedule", code, enter=True)
        yield See(show_money(contract.first_rate(world.get(Service, code))))


def rate_inputs(context: SolutionContext, claim: Claim, line: ClaimLine) -> tuple[str, ...]:
    """List the values on the screens from which a line's allowed amount is worked out, for `Fill.inputs`."""
    contract, price = contract_of(context.world, claim.payer_id), contract_price(context.world, claim, line)
    found = [show_money(line.charge), *[str(line.units)] * (line.units > 1)]
    if not any(each.rates for each in price.amendments):
        found.append(show_money(contract.first_rate(context.world.get(Service, line.code))))
    for each in price.amendments:
        found.append(show_money(each.rates[line.code]) if each.rates else f"{abs(each.percent):g}")
    return (*found, *[str(contract.both_sides)] * ("50" in line.modifier_key))


class LookUpRates(Step):
    """Read the account, then the payer's contract: its terms, its amendments, and the rate of each line."""

    verb, actions = "ehr.look_up_rates", 12 + CONTRACT_ACTIONS + 4 * RATE_ACTIONS
    item: Item

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, DenialRecord)
        yield from ehr.review(context, item)
        yield from look_up_rates(context, context.world.get(Claim, item.claim.id))
