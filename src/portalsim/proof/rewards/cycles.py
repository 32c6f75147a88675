"""Loops and undos: doing one command of a solution again and again, with or without taking it back in between."""

from portalsim.world.schema import Event
from portalsim.world.workflows.appeal.rows import Claim
from portalsim.world.workflows.remittance.rows import ENTRY_KINDS

from ..reference_run import Call
from .audit import Audit

CYCLES = 3
_WAIT = Call("check_status", {})
_BY_SUBJECT = {
    "download": ("delete_file", "file_id"),
    "file_pages": ("unfile", "filing_id"),
    "add_note": ("retract_note", "note_id"),
    "send_message": ("retract_message", "message_id"),
    "prescribe": ("stop_prescription", "record_id"),
    "place_order": ("cancel_order", "record_id"),
    "book_appointment": ("cancel_appointment", "record_id"),
    **dict.fromkeys(("stop_prescription", "cancel_order", "cancel_appointment"), ("restore", "record_id")),
    **dict.fromkeys(("record_result", "record_procedure", "add_problem"), ("void_entry", "record_id")),
}
"""For each command, the one that undoes it, and the argument in which that takes the first one's subject."""
_AT_THE_PAYER = {
    "submit_auth_request": ("withdraw_auth_request", "request_id"),
    "request_more": ("withdraw_continued_review", "request_id"),
    "submit_appeal": ("withdraw_appeal", "appeal_id"),
    "book_peer_call": ("cancel_peer_call", "call_id"),
}


def undo_of(event: Event) -> Call | None:
    """Return the command that takes back a logged one, or None if nothing does."""
    verb, arguments = event.command, event.arguments
    new = {change.table: change.id for change in event.changes if change.before is None}
    if verb == "sign_in":
        return Call("sign_out", {"payer_id": arguments["payer_id"]})
    if verb in _BY_SUBJECT:
        return Call(_BY_SUBJECT[verb][0], {_BY_SUBJECT[verb][1]: event.subject})
    if verb in _AT_THE_PAYER:
        undo, name = _AT_THE_PAYER[verb]
        reason = {"reason": "Entered in error"} if undo in ("withdraw_auth_request", "withdraw_appeal") else {}
        return Call(undo, {name: event.subject, "payer_id": arguments["payer_id"], **reason})
    if "item_id" not in arguments or not any(each.id == arguments["item_id"] for each in event.changes):
        entry = next((new[kind.table] for kind in ENTRY_KINDS if kind.table in new), None)
        return Call("reverse_entry", {"item_id": arguments["item_id"], "entry_id": entry}) if entry else None
    if Claim.table in new and verb in ("correct_claim", "rebill"):
        return Call("void_claim", {"item_id": arguments["item_id"], "claim_id": new[Claim.table]})
    return Call("reset", {"item_id": arguments["item_id"]})


def _settled(play: Audit, call: Call) -> Event | None:
    """Run a command, and then wait for any answer, so that the payer's work is not taken for the next command's."""
    event = play.run(call)
    if event and not call.routine:
        play.run(_WAIT)
    return event


def prove_loop(before: Audit, call: Call) -> None:
    """Check that repeating the command which comes next earns nothing more."""
    with before.branch(f"`{call.verb}` in a loop") as play:
        play.run(_WAIT)
        for _ in range(2 if call.verb in ("send_fax", "resend_fax") else 1):  # A line may be busy at first.
            if not _settled(play, call):
                return
        once = play.earned
        for _ in range(CYCLES):
            _settled(play, call)
            if play.earned > once:
                play.fault(f"a repeat earns {play.earned - once:.4f}")
        play.found.counts["loops"] += 1


def prove_undo(before: Audit, call: Call) -> None:
    """Check that undoing the command which comes next takes its reward back, and that redoing it earns no more."""
    with before.branch(f"`{call.verb}` undone") as play:
        play.run(_WAIT)
        without, event = play.earned, _settled(play, call)
        once, cycles = play.earned, 0
        while cycles < CYCLES and event and (undo := undo_of(event)) and _settled(play, undo):
            if play.earned > without:
                play.fault(f"{play.earned - without:.4f} is not taken back")
            event, cycles = _settled(play, call), cycles + 1
            if play.earned > once:
                play.fault(f"redoing it earns {play.earned - once:.4f}")
        if cycles:
            play.found.counts.update(["undos", f"undos of `{call.verb}`"])
            play.found.counts["undos of something rewarded"] += once > without
