"""The subjects of a denial: the account, a claim and a dispute."""

from typing import Any

from portalsim.verifiers.subjects.base import (
    LINE_FIELDS,
    Subject,
    attached_pages,
    cited_record_value,
    line_values,
    standing_until_resent,
)
from portalsim.world.attachments import usable_documents
from portalsim.world.documents.text import words_of
from portalsim.world.fields import Copy, Decision
from portalsim.world.store import Store
from portalsim.world.workflows.appeal.by_line import amounts_on_lines, new_dates, new_pointers, on_lines
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.appeal.ledger import ledger_of
from portalsim.world.workflows.appeal.rows import WRITE_OFF_REASONS, Account, Claim


def _account_values(account: Any, store: Store) -> dict[str, Any]:
    ledger = ledger_of(store, account.id)
    reasons = {each.reason for each in ledger.postings if each.kind == "write-off" and not each.reversed}
    posted = ledger.standing("write-off", by_clerk=True)
    names = {
        each.line: {WRITE_OFF_REASONS[same.reason] for same in posted if same.line == each.line} for each in posted
    }
    return cited_record_value(account, store) | {
        "balance": ledger.insurance_balance,
        "written_off": ledger.total("write-off", by_clerk=True),
        "write_off_reason": " and ".join(sorted(reasons)),
        "write_off_reasons": on_lines({number: " and ".join(sorted(own)) for number, own in names.items()}),
        "billed_patient": ledger.total("to-patient", by_clerk=True),
        "written_off_by_line": amounts_on_lines(ledger.by_line("write-off", by_clerk=True)),
        "billed_patient_by_line": amounts_on_lines(ledger.by_line("to-patient", by_clerk=True)),
    }


def _dispute_values(appeal: Any, store: Store) -> dict[str, Any]:
    return {"account_id": store.get(Claim, appeal.claim_id).account_id, "amount": sum(appeal.amounts.values())}


def _claim_values(claim: Any, store: Store) -> dict[str, Any]:
    first = store.get(Claim, store.get(Account, claim.account_id).claim_id)
    changed = {"new_dates": new_dates(first, claim), "new_pointers": new_pointers(first, claim)}
    return line_values(claim, store) | {"corrects": bool(claim.original)} | changed


def _supersedes(later: Appeal, lost: Appeal) -> bool:
    """Whether a dispute takes up one that was lost. On the same claim, it must name each line that was upheld."""
    if later.claim_id != lost.claim_id or not (later.lines and lost.lines):
        return later.patient_id == lost.patient_id
    return not set(lost.lines).isdisjoint(later.lines) and set(lost.upheld) <= set(later.lines)


def _standing_disputes(disputes: list[Any]) -> list[Any]:
    """Leave out the disputes that were withdrawn or only repeated another, and each lost one that a later takes up."""
    kept = [each for each in disputes if each.status not in ("withdrawn", "duplicate")]
    return [
        each
        for n, each in enumerate(kept)
        if each.status not in ("upheld", "expired") or not any(_supersedes(later, each) for later in kept[n + 1 :])
    ]


def _letters_text(appeal: Any, store: Store) -> str:
    sent = usable_documents(store, appeal.patient_id, appeal.files)
    return "\n\n".join(words_of(store, each) for each in sent if each.kind == "appeal-letter")


SUBJECTS = {
    "denial": Subject(
        Account,
        "account",
        "task resolution",
        {
            "balance": Copy("money"),
            "written_off": Copy("money"),
            "write_off_reason": Decision("option", "write-off reason", options=WRITE_OFF_REASONS),
            "write_off_reasons": Decision("options by line", "write-off reasons", options=WRITE_OFF_REASONS),
            "billed_patient": Copy("money", "moved to the patient"),
            "written_off_by_line": Copy("amounts by line", "written off, by line"),
            "billed_patient_by_line": Copy("amounts by line", "moved to the patient, by line"),
        },
        derived=_account_values,
    ),
    "claim": Subject(
        Claim,
        "claim",
        "form completion",
        {
            **LINE_FIELDS,
            "corrects": Decision("flag", "sent as a corrected claim"),
            "new_dates": Copy("dates by line", "changed dates"),
            "new_pointers": Copy("pointers by line", "changed pointers"),
        },
        derived=_claim_values,
        standing=standing_until_resent(
            ("withdrawn", "replaced", "rejected"), lost=("denied",), same=("account_id", "payer_id")
        ),
        outbound=True,
        only_new=True,
    ),
    "appeal": Subject(
        Appeal,
        "dispute",
        "form completion",
        {"amount": Copy("money", "total that the contract allows for those lines")},
        derived=_dispute_values,
        standing=_standing_disputes,
        text=_letters_text,
        pages=attached_pages,
        outbound=True,
    ),
}
