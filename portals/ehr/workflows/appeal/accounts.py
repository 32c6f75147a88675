"""The EHR's denials queue, an account's page, and the forms that act on an account."""

from typing import Any

from flask import Blueprint, render_template

from portalsim.portals.ehr import items
from portalsim.portals.kit.app import Page, redirect_with_notice, run, world
from portalsim.portals.kit.forms import Form, claim_values
from portalsim.portals.kit.listing import Listing
from portalsim.world.commands.base import Command
from portalsim.world.schema import Coverage, Payer, Service
from portalsim.world.values import show_date, show_money
from portalsim.world.workflows.appeal.commands.accounts import (
    ALL_LINES,
    MoveToPatient,
    RecordOutcome,
    ReversePosting,
    SetFollowUp,
    WriteOff,
)
from portalsim.world.workflows.appeal.commands.claims import CorrectFromEhr, Rebill, VoidClaim, can_void
from portalsim.world.workflows.appeal.ledger import account_lines, claims_of, dispute_deadline, latest_claim, ledger_of
from portalsim.world.workflows.appeal.rows import (
    LOWERS_BALANCE,
    NO_QUEUE,
    NOT_DENIALS,
    POSTING_NAMES,
    RAISES_BALANCE,
    WRITE_OFF_REASONS,
    Account,
)

pages = Blueprint("denials", __name__, url_prefix="/denials")
_WORKED, _CLOSED = ("corrected", "rebilled", "disputed"), ("written-off", "billed-patient", "no-action")
_VIEWS: items.Views = {
    "new": ("New", ("new",)),
    "waiting": ("Follow-up", _WORKED),
    "hold": ("On hold", ("on-hold",)),
    "closed": ("Closed", _CLOSED),
    "all": ("All", ("new", "on-hold", *_WORKED, *_CLOSED)),
}
_INACTIVE = ("rejected", "replaced", "withdrawn")
# The claim for a queue row: the one that the account's page shows, unless that is older than the one that queued it.
_CLAIM = f"""
    SELECT k.id FROM claims k JOIN claims queued ON queued.id = a.claim_id
    WHERE k.account_id = a.id AND k.channel != 'payer' AND (k.id = queued.id OR k.status != 'withdrawn')
      AND (k.received, k.rowid) >= (queued.received, queued.rowid)
    ORDER BY k.status NOT IN {_INACTIVE}
             OR EXISTS (SELECT 1 FROM claims WHERE original = k.id AND channel = 'payer' AND status NOT IN {_INACTIVE})
             DESC, k.received DESC, k.rowid DESC
    LIMIT 1
"""
# The codes of a claim's denials, and of the adjustments that are left for a clerk to post.
_REASONS = f"""
    SELECT replace(group_concat(
        DISTINCT json_extract(j.value, '$.group') || '-' || json_extract(j.value, '$.reason')), ',', ', ')
    FROM json_each(c.lines) l, json_each(l.value, '$.adjustments') j
    WHERE json_extract(j.value, '$.reason') NOT IN {NOT_DENIALS}
       OR json_extract(j.value, '$.group') = json_extract(l.value, '$.unposted')
"""
_QUEUE = f"""
    SELECT a.id, a.queue, a.status, a.date, a.follow_up, a.patient_id, a.reference, a.referral_id, p.born, c.payer_id,
           c.decided, p.last || ', ' || p.first AS patient, y.name AS payer, json_extract(a.lines, '$[0].code') AS code,
           (SELECT group_concat(id, ' ') FROM claims WHERE account_id = a.id AND channel != 'payer') AS claims,
           CASE WHEN c.status != 'rejected' AND ({_REASONS}) IS NOT NULL THEN date(
               (SELECT coalesce(min(json_extract(value, '$.denied_since')), c.decided) FROM json_each(c.lines)),
               '+' || y.appeal_days || ' days') END AS deadline,
           CASE WHEN c.decided IS NULL THEN 'Not yet decided' ELSE coalesce(({_REASONS}), 'Paid') END AS denial,
           (SELECT sum(amount * ((kind IN {RAISES_BALANCE}) - (kind IN {LOWERS_BALANCE}))) FROM postings
            WHERE account_id = a.id AND NOT reversed) AS balance
    FROM accounts a JOIN patients p ON p.id = a.patient_id JOIN claims c ON c.id = ({_CLAIM})
    JOIN payers y ON y.id = c.payer_id WHERE a.queue != '{NO_QUEUE}'
"""
_SORTS = {"decided": "decided DESC", "balance": "balance DESC"} | {
    name: name for name in ("id", "patient", "payer", "date", "code", "denial", "status")
}
_SORTS |= {name: f"coalesce({name}, '9999')" for name in ("deadline", "follow_up")}
_ACTIONS: dict[str, type[Command]] = {
    "correct": CorrectFromEhr,
    "rebill": Rebill,
    "write-off": WriteOff,
    "to-patient": MoveToPatient,
    "outcome": RecordOutcome,
    "follow-up": SetFollowUp,
}


@pages.get("")
def queue() -> Page:
    listing = Listing(_QUEUE, _SORTS).search(
        "id", "patient", "patient_id", "claims", "reference", "referral_id", "code", "denial", dates=("date", "born")
    )
    return items.render_queue("appeal/queue.html", "accounts", listing, _VIEWS)


def _context(id: str) -> dict[str, Any]:
    """Return the template values of an account's pages."""
    account = world().get(Account, id)
    claim = latest_claim(world(), id)
    about_claim = {"claim": claim, "ledger": ledger_of(world(), id), "deadline": dispute_deadline(world(), claim)}
    return items.item_context(account) | about_claim | {"lines": account_lines(world(), id)}


def _line_choices(context: dict[str, Any]) -> dict[str, str]:
    """Describe each line that a write-off or a move to the patient can go to, by its number."""
    balances, choices = context["ledger"].open_lines, {}
    for number, (claim, line) in context["lines"].items():
        if number in balances:
            service = f"{line.label} {world().get(Service, line.code).name}"
            choices[str(number)] = (
                f"Line {number}, {show_money(balances[number])} open: {claim.show_dates(line)}, {service}"
            )
    every = {str(ALL_LINES): f"All open lines, {show_money(sum(balances.values()))}"}
    return choices if len(choices) == len(balances) == 1 else choices | every


@pages.get("/<id>")
def show(id: str) -> Page:
    claims = [(claim, can_void(world(), claim)) for claim in claims_of(world(), id)]
    names = {"write_off_reasons": WRITE_OFF_REASONS, "posting_names": POSTING_NAMES}
    return render_template("appeal/show.html", claims=claims, **names, **_context(id))


@pages.route(f"/<id>/<any({', '.join(map(repr, _ACTIONS))}):action>", methods=["GET", "POST"])
def act(id: str, action: str) -> Page:
    """Show or run the form for one of `_ACTIONS`."""
    context = _context(id)
    defaults = context["item"].model_dump(include={"status", "reference", "follow_up"})
    defaults["referrer_npi"] = context["claim"].referrer_npi
    choices = _line_choices(context)
    defaults["line"] = next(iter(choices)) if len(choices) == 1 else ""
    form = Form(claim_values(context["claim"]) if action == "correct" else defaults)
    if form.submitted and "line" in _ACTIONS[action].model_fields and not form["line"].strip():
        form.check(_ACTIONS[action], item_id=id)
        form.problems["line"] = "Choose the line to post to."
    elif event := form.run(_ACTIONS[action], item_id=id):
        return redirect_with_notice(event, ".show", id=id)
    coverages = {
        each.id: f"{world().get(Payer, each.payer_id).name}, {each.member_id}, from {show_date(each.start)}"
        + (f" to {show_date(each.end)}" if each.end else "")
        for each in world().find(Coverage, "rank", patient_id=context["patient"].id)
    }
    return render_template(
        "appeal/act.html",
        form=form,
        action=action,
        coverages=coverages,
        line_choices=choices,
        write_off_reasons=WRITE_OFF_REASONS,
        **context,
    )


@pages.post("/<id>/postings/<posting>/reverse")
def reverse(id: str, posting: str) -> Page:
    return redirect_with_notice(run(ReversePosting(item_id=id, posting_id=posting)), ".show", id=id)


@pages.post("/<id>/claims/<claim>/void")
def void(id: str, claim: str) -> Page:
    return redirect_with_notice(run(VoidClaim(item_id=id, claim_id=claim)), ".show", id=id)
