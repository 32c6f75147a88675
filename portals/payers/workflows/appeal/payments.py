"""A payer portal's pages of money: its payments to the office, each one's remittance, and its overpayment notices."""

from flask import Blueprint, abort, render_template, request

from portalsim.portals.kit.app import Page, redirect_with_notice, run, world
from portalsim.portals.kit.listing import Listing
from portalsim.portals.payers.common import own_record, payer
from portalsim.world.workflows.appeal import remittance_layout as layout
from portalsim.world.workflows.appeal.commands.remittance_files import DownloadRemittance
from portalsim.world.workflows.appeal.payments import Overpayment, Payment
from portalsim.world.workflows.appeal.rows import Claim

pages = Blueprint("payments", __name__, url_prefix="/payments")
_PAID = """(SELECT coalesce(sum(json_extract(l.value, '$.paid')), 0)
            FROM json_each(p.{}) c, json_each(c.value, '$.lines') l)"""
_PAYMENTS = f"""
    SELECT p.id, p.issued, p.method, json_array_length(p.claims) AS claims,
           {_PAID.format("claims")} - {_PAID.format("reversals")}
           - (SELECT coalesce(sum(json_extract(value, '$.amount')), 0) FROM json_each(p.adjustments)) AS total,
           (SELECT group_concat(json_extract(value, '$.id') || ' ' || json_extract(value, '$.account_id'), ' ')
            FROM (SELECT value FROM json_each(p.claims) UNION ALL SELECT value FROM json_each(p.reversals))) AS numbers,
           (SELECT group_concat(json_extract(value, '$.reference'), ' ') FROM json_each(p.adjustments)) AS cited
    FROM payments p WHERE p.payer_id = ?
"""
_OVERPAYMENTS = """
    SELECT o.id, o.noticed, o.amount, o.status, o.claim_id, c.account_id, c.member_id,
           upper(m.last || ', ' || m.first) AS member
    FROM overpayments o JOIN claims c ON c.id = o.claim_id LEFT JOIN members m ON m.id = c.member_id
    WHERE o.payer_id = ?
"""
_STATUSES = {"open": "Open", "recouped": "Recouped", "refunded": "Refunded"}


@pages.get("")
def search() -> Page:
    listing = Listing(_PAYMENTS, {"issued": "issued DESC", "total": "total DESC"}, payer().id, size=11)
    listing.search("id", "numbers", "cited", dates=("issued",)).fetch()
    return render_template("payments.html", list=listing, layout=layout)


@pages.route("/<id>", methods=["GET", "POST"])
def show(id: str) -> Page:
    payment = own_record(Payment, id)
    if request.method == "POST":
        if (kind := request.form.get("_do")) not in ("835", "pdf"):
            abort(400, "A remittance can be downloaded as an 835 or as a PDF.")
        download = DownloadRemittance.parse({"payer_id": payment.payer_id, "payment_id": id, "format": kind})
        return redirect_with_notice(run(download), ".show", id=id)
    return render_template("payment.html", payment=payment, entries=layout.entries_of(world(), payment), layout=layout)


@pages.get("/overpayments")
def overpayments() -> Page:
    listing = Listing(_OVERPAYMENTS, {"noticed": "noticed DESC", "member": "member"}, payer().id, size=11)
    listing.filter("status").search("id", "claim_id", "account_id", "member_id", "member", dates=("noticed",)).fetch()
    return render_template("overpayments.html", list=listing, statuses=_STATUSES)


@pages.get("/overpayments/<id>")
def overpayment(id: str) -> Page:
    found = own_record(Overpayment, id)
    citing = world().select(
        Payment, "WHERE payer_id = ? AND instr(adjustments, ?) ORDER BY issued, id", [payer().id, id]
    )
    recouped_in = [each for each in citing if any(a.reference == id and a.amount > 0 for a in each.adjustments)]
    shown = {"claim": world().get(Claim, found.claim_id), "recouped_in": recouped_in, "status": _STATUSES[found.status]}
    return render_template("overpayment.html", overpayment=found, **shown)
