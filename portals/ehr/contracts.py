"""The EHR's pages of payers' contracts: the terms, the fee schedule as first signed, and each amendment."""

import json

from flask import Blueprint, abort, render_template

from portalsim.world.schema import Payer, Service
from portalsim.world.workflows.appeal.contracts import Contract, contract_of

from ..kit.app import Page, world
from ..kit.listing import Listing

pages = Blueprint("contracts", __name__, url_prefix="/contracts")
_RATES = "SELECT s.id, s.name, s.unit, r.value AS rate FROM json_each(?) r JOIN services s ON s.id = r.key"


def _about(id: str) -> tuple[Payer, Contract]:
    payer = world().get(Payer, id)
    return payer, contract_of(world(), payer.id)


@pages.get("")
def index() -> Page:
    rows = [_about(each.id) for each in world().find(Payer, "name")]
    return render_template("contracts/index.html", rows=rows)


@pages.get("/<id>")
def show(id: str) -> Page:
    payer, contract = _about(id)
    return render_template("contracts/show.html", payer=payer, contract=contract)


@pages.get("/<id>/fee-schedule")
def fee_schedule(id: str) -> Page:
    payer, contract = _about(id)
    rates = json.dumps({each.id: contract.first_rate(each) for each in world().find(Service)})
    listing = Listing(_RATES, {"code": "id", "name": "name"}, rates, size=18).search("id", "name").fetch()
    return render_template("contracts/fee_schedule.html", payer=payer, contract=contract, list=listing)


@pages.get("/<id>/amendments/<int:number>")
def amendment(id: str, number: int) -> Page:
    payer, contract = _about(id)
    found = next((each for each in contract.amendments if each.number == number), None) or abort(404)
    return render_template("contracts/amendment.html", payer=payer, contract=contract, amendment=found)
