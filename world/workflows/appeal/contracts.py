"""The office's contract with each payer: a fee schedule, its amendments, and what they allow for a line. In cents."""

import datetime as dt
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import TYPE_CHECKING

from portalsim.world.draws import Draws
from portalsim.world.schema import Line, Payer, Plan, Service
from portalsim.world.schema.base import Part, Row

if TYPE_CHECKING:  # The store imports this module, for its table.
    from portalsim.world.store import Store

_LEVELS = {"medicaid": (24, 30), "medicare": (41, 46), "commercial": (60, 68)}
"""The range of a contract's `level`, by the kind of payer."""
_SPREAD = 0.12
"""How far one rate may lie from the contract's level, as a share of it. The ranges above do not overlap even so."""


def percent_of(cents: int, percent: float) -> int:
    """Return a percentage of an amount, to the nearest cent. Half a cent is rounded up."""
    return int((cents * Decimal(str(percent)) / 100).to_integral_value(ROUND_HALF_UP))


class RateAmendment(Part):
    """A signed change to a contract's rates. It gives either new `rates`, or a `percent` by which rates change."""

    number: int
    signed: dt.date
    effective: dt.date
    """The first date of service that it applies to."""
    rates: dict[str, int] = {}
    """The new rate for one unit, by service code."""
    percent: float = 0
    services: list[str] = []
    """The codes whose rates change by `percent`. With none, every rate does."""

    @property
    def name(self) -> str:
        return f"Amendment {self.number}"

    def bears_on(self, code: str) -> bool:
        """Whether it changes this service's rate."""
        return code in self.rates if self.rates else not self.services or code in self.services

    def applied_to(self, code: str, rate: int) -> int:
        """Return the rate of a service that it bears on, given the rate before it."""
        return self.rates[code] if self.rates else percent_of(rate, round(100 + self.percent, 4))


@dataclass(frozen=True)
class Price:
    """What a contract allows for one line."""

    allowed: int
    """The lesser of the line's charge and `scheduled`."""
    scheduled: int
    """The rate times the units, and for modifier 50 the contract's percentage of that."""
    rate: int
    """The rate for one unit on the date of service."""
    amendments: tuple[RateAmendment, ...]
    """The amendments that lead from the fee schedule to `rate`, in the order in which they apply."""

    @property
    def amendment(self) -> RateAmendment | None:
        """The amendment that last set the rate, or None if it is still as first signed."""
        return self.amendments[-1] if self.amendments else None


class Contract(Row):
    """What a payer has agreed to allow for each service. The id is the payer's.

    Only the rates in `rates` are stored. Every other is drawn from `number` and the service's code.
    """

    table = "contracts"
    number: str
    effective: dt.date
    level: int
    """A typical drawn rate, in percent of the office's charge. No screen shows it."""
    both_sides: int = 150
    """What a line with modifier 50 is allowed, in percent of the rate."""
    rates: dict[str, int] = {}
    """Rates for one unit as first signed, by service code."""
    amendments: list[RateAmendment] = []

    def first_rate(self, service: Service) -> int:
        """Return the fee schedule's rate for one unit, as first signed."""
        if service.id in self.rates:
            return self.rates[service.id]
        draws = Draws("rate", self.number, service.id)
        rate = service.charge * self.level / 100 * (1 + _SPREAD * draws.between("spread", -1000, 1000) / 1000)
        # Some drawn rates are round, so that a round one which an author gives does not stand out.
        step = draws.pick("rounding", [each for each in (1, 1, 100, 100, 500, 1000) if each == 1 or each * 50 < rate])
        return max(1, round(rate / step) * step)

    def rate_on(self, service: Service, day: dt.date) -> tuple[int, tuple[RateAmendment, ...]]:
        """Return the rate for one unit on a date of service, and the amendments that lead to it."""
        rate, applied = self.first_rate(service), tuple[RateAmendment, ...]()
        for each in sorted(self.amendments, key=lambda each: (each.effective, each.number)):
            if each.effective <= day and each.bears_on(service.id):
                rate, applied = each.applied_to(service.id, rate), (each,) if each.rates else (*applied, each)
        return rate, applied

    def price(self, service: Service, line: Line, charge: int, day: dt.date) -> Price:
        """Work out what the contract allows for a line with this charge, on a date of service."""
        rate, amendments = self.rate_on(service, day)
        scheduled = percent_of(rate * line.units, self.both_sides if "50" in line.modifier_key else 100)
        return Price(min(charge, scheduled), scheduled, rate, amendments)


def draw_contract(store: "Store", payer_id: str, draws: Draws) -> Contract:
    """Draw a contract with no amendments. Medicaid pays least, and a commercial plan most."""
    products = " ".join(each.product for each in store.find(Plan, payer_id=payer_id))
    kind = "medicaid" if store.get(Payer, payer_id).kind == "medicaid" else "medicare" * ("Medicare" in products)
    return Contract(
        id=payer_id,
        number="PA" + draws.digits("number", 6),
        effective=dt.date(store.clinic.opens.year - draws.between("years", 3, 4), draws.pick("month", (1, 4, 7)), 1),
        level=draws.between("level", *_LEVELS[kind or "commercial"]),
        both_sides=draws.pick("both-sides", (150, 150, 150, 175, 200)),
    )


def contract_of(store: "Store", payer_id: str) -> Contract:
    """Return the contract with a payer. One that has no row gets a contract drawn from its id."""
    return store.get_or_none(Contract, payer_id) or draw_contract(store, payer_id, Draws("contract", payer_id))
