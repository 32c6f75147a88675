"""A call under way: its transcript, its seeded wordings, the record of what was asked, and hanging up."""

from datetime import date

from ..draws import Draws
from ..schema import Call, CallLine, CallQuestion
from ..store import Store, Transaction

REFERENCE_PREFIX = "TC"
_FIRST_NAMES = ("Alma", "Boyd", "Corinne", "Desmond", "Effie", "Gideon", "Harriet", "Ivo", "Junie", "Lowell", "Odessa")


def open_call(store: Store) -> Call | None:
    return next(iter(store.find(Call, open=True)), None)


def transcript(store: Store) -> list[CallLine]:
    """List the turns of the open call, in order."""
    return store.find(CallLine)


def first_name(draws: Draws, unlike: str = "") -> str:
    """Draw the first name of someone who answers a phone."""
    return draws.pick("first-name", [each for each in _FIRST_NAMES if each != unlike])


def wording(store: Store, call: Call, *wordings: str) -> str:
    """Draw one of some wordings for a call's next turn."""
    return store.draws("phone", call.id).pick(f"turn-{store.count(CallLine)}", wordings)


def add_line(tx: Transaction, speaker: str, text: str) -> None:
    tx.add(CallLine(id=f"{tx.count(CallLine):05}", speaker=speaker, text=text))


def record_question(
    tx: Transaction, call: Call, patient_id: str | None, topic: str = "", about: str = "", day: date | None = None
) -> CallQuestion:
    """Record that a patient was named or, with a `topic`, that it was answered. An office's answer has a reference."""
    earlier, reference = tx.find(CallQuestion, call_id=call.id), ""
    if topic and call.party != "person":
        given = [each.reference for each in earlier if each.reference and each.patient_id == patient_id]
        reference = given[0] if given else REFERENCE_PREFIX + tx.draws("phone", call.id).digits(str(patient_id), 9)
    question = CallQuestion(
        id=f"{call.id}-{len(earlier):04}",
        call_id=call.id,
        patient_id=patient_id,
        heard_by=call.party_id,
        topic=topic,
        about=about,
        date=day,
        reference=reference,
    )
    return tx.add(question)


def references_of(store: Store, call: Call) -> list[str]:
    """List the references that were given on a call."""
    return list(dict.fromkeys(each.reference for each in store.find(CallQuestion, call_id=call.id) if each.reference))


def hang_up(tx: Transaction) -> None:
    """End the open call, if there is one. Its transcript goes with it."""
    for line in transcript(tx):
        tx.remove(line)
    if call := open_call(tx):
        tx.change(call, open=False)
