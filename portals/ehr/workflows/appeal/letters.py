"""The EHR's form for writing a dispute letter, with its preview."""

from flask import Blueprint, render_template

from portalsim.portals.ehr import items
from portalsim.portals.kit.app import Page, redirect_with_notice, world
from portalsim.portals.kit.dispute_lines import ticked_lines
from portalsim.portals.kit.forms import Form
from portalsim.world.commands.work_items import citable_records
from portalsim.world.schema import Document
from portalsim.world.workflows.appeal.commands.letters import WriteAppealLetter
from portalsim.world.workflows.appeal.dispute_rows import GROUNDS, LEVELS
from portalsim.world.workflows.appeal.disputed_lines import show_lines
from portalsim.world.workflows.appeal.ledger import latest_claim
from portalsim.world.workflows.appeal.letters import disputed_policies
from portalsim.world.workflows.appeal.rows import Account

pages = Blueprint("letters", __name__, url_prefix="/denials")


@pages.route("/<id>/letter", methods=["GET", "POST"])
def write(id: str) -> Page:
    account, form = world().get(Account, id), Form()
    claim, records = latest_claim(world(), id), citable_records(world(), account.patient_id)
    if event := form.run(WriteAppealLetter, item_id=id, lines=ticked_lines(form, claim)):
        return redirect_with_notice(event, "chart.document", id=event.subject, item=id)
    letter = (
        form.check(WriteAppealLetter, item_id=id, lines=ticked_lines(form, claim)) if form.action == "preview" else None
    )
    return render_template(
        "appeal/letter.html",
        form=form,
        claim=claim,
        grounds={key: each.name for key, each in GROUNDS.items()},
        levels=LEVELS,
        policies=[each for each in disputed_policies(world(), claim) if each.questions],
        show_lines=show_lines,
        sources={key: words for key, words in records.items() if world().get_or_none(Document, key)},
        preview=letter and letter.body(world()),
        **items.item_context(account),
    )
