"""What a payer's cases (authorization requests and disputes) share: a history, letters, and later documents."""

from datetime import date
from typing import Annotated, Any, TypeVar

from ..documents.compose import add_document, letterhead_of
from ..errors import NotFound, Refused
from ..schema import Block, Document, HistoryEntry, Member, Payer, Row
from ..shared_fields import PAYER_ID
from ..store import Store, Transaction
from ..values import show_date
from ..workflows.appeal.dispute_rows import Appeal
from ..workflows.prior_auth.rows import AuthRequest
from .base import Command, Job, schedule_answer

C = TypeVar("C", AuthRequest, Appeal)
R = TypeVar("R", bound=Row)


class OnPayerCase(Command):
    """The base of commands that are run on one payer's portal."""

    payer_id: Annotated[str, PAYER_ID]

    def get_own(self, store: Store, kind: type[R], id: str) -> R:
        """Return the row with this id, or raise `NotFound` if it is not this payer's."""
        row = store.get(kind, id)
        if getattr(row, "payer_id", None) != self.payer_id:
            raise NotFound(f"This payer has no record {id!r}.")
        return row


def update_case(tx: Transaction, case: C, text: str, **fields: Any) -> C:
    """Change a payer's case, and add `text` to its history."""
    return tx.change(case, history=[*case.history, HistoryEntry(at=tx.now, text=text)], **fields)


def add_documents(tx: Transaction, case: C, files: list[str], review: Job, days: int) -> None:
    """Add documents to a payer's case. If it was pended for them, it is reviewed again, which takes `days`."""
    if not files:
        raise Refused({"files": "Choose at least one file."})
    if not case.live:
        raise Refused("This case is closed and takes no more documents.")
    if case.status == "pended" and case.respond_by and case.respond_by < tx.today:
        raise Refused(f"The time to respond ended on {show_date(case.respond_by)}.")
    update_case(tx, case, "Documents received.", files=list(dict.fromkeys(case.files + files)))
    if case.status == "pended":
        tx.change(case, status="in-review", reasons=[], respond_by=None)
        schedule_answer(tx, review, case.id, days)


def write_letter(
    tx: Transaction,
    member: Member,
    key: str,
    title: str,
    body: list[Block],
    reasons: list[str],
    closing: str = "",
    day: date | None = None,
    **fields: Any,
) -> Document:
    """Write a letter from the member's payer to the office. Unless `fields` say otherwise, it is put on the portal."""
    payer = tx.get(Payer, member.payer_id)
    blocks = [Block(kind="text", text=f"To {tx.clinic.name}:"), *body]
    if reasons:
        blocks += [Block(kind="heading", text="Why"), Block(kind="bullets", rows=[[reason] for reason in reasons])]
    blocks.append(Block(kind="text", text=f"{closing} If you have questions, call {payer.phone}.".strip()))
    blocks.append(Block(kind="signature", text=f"Provider Services, {payer.name}"))
    fields = {"holder": payer.id, "kind": "payer-letter", "author": "Provider Services", "topic": "general"} | fields
    identity = [["Member", member.name], ["ID", member.id]]
    about: dict[str, Any] = {"patient_id": member.patient_id, "title": title, "date": day or tx.today}
    return add_document(tx, key, letterhead_of(payer), identity, [blocks], **about, **fields)
