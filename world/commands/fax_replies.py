"""What a supplier or a payer does with a fax that has reached it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ..documents.compose import add_document, identity_line
from ..schema import Block, FaxNumber, Letterhead, Patient, SentFax
from ..store import Transaction
from .fax_inbox import receive


class Reply(NamedTuple):
    """The fax that a supplier or a payer sends back."""

    letterhead: Letterhead
    title: str
    paragraphs: list[str]
    kind: str = "other"
    """The kind of document that it is."""


Intake = Callable[[Transaction, SentFax, str, str], Reply | None]
"""A function that acts on a fax. It takes the fax, the id of the fax's patient and the id of the line's owner."""
INTAKES: dict[str, Intake] = {}
"""For a kind of fax line, such as `supplier`, what its owner does. A workflow's `fax_intake.py` adds its own."""


def deliver(tx: Transaction, fax: SentFax, line: FaxNumber) -> None:
    """Have a fax's recipient act on it, and put any reply in the inbox. A facility sends none."""
    if fax.patient_id is None or line.kind not in INTAKES:
        return
    if (answer := INTAKES[line.kind](tx, fax, fax.patient_id, line.owner)) is None:
        return
    head, title, words, kind = answer
    tx.change(tx.get(SentFax, fax.id), reply=" ".join(words))
    blocks = [Block(kind="text", text=text) for text in (f"To {tx.clinic.name}, about your fax {fax.id}:", *words)]
    about: dict[str, Any] = {"patient_id": fax.patient_id, "kind": kind, "author": head.name, "topic": "general"}
    identity = identity_line(tx.get(Patient, fax.patient_id))
    reply = add_document(tx, ("reply", fax.id), head, identity, [blocks], title=title, date=tx.today, **about)
    receive(tx, fax.id, head.name, line.id, tx.now, [reply])
