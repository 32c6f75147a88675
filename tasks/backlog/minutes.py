"""Estimating the clerk's minutes that a backlog's work takes, without playing it.

The counts are the means that `tools/backlog_efforts.py` measures by playing each kind of step.
"""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from portalsim.fixtures.records.record import ItemRecord
from portalsim.rules import acts
from portalsim.world.schema import Desk, Document, Payer, Prices, ReceivedFax
from portalsim.world.store import Store
from portalsim.world.values import as_list

from ..derived.names import Work
from ..derived.steps import Written
from . import plans


class Effort(NamedTuple):
    """How many times each thing that has a price is done."""

    pages: float = 0
    forms: float = 0
    readings: float = 0
    calls: float = 0
    questions: float = 0

    def minutes(self, prices: Prices) -> float:
        each = prices.page, prices.form, prices.reading, prices.call, prices.question
        return sum(count * price for count, price in zip(self, each, strict=True)) / 60


_STEPS = {
    "ehr.bill_patient": Effort(4.9, 1),
    "ehr.check_rates": Effort(9.5),
    "ehr.close_batch": Effort(3, 1),
    "ehr.correct_claim": Effort(4, 2),
    "ehr.follow_up": Effort(3, 1),
    "ehr.hold": Effort(2.2, 1),
    "ehr.no_action": Effort(2.2, 1),
    "ehr.notice": Effort(3, 1),
    "ehr.post_claim": Effort(6, 1),
    "ehr.post_interest": Effort(3, 1),
    "ehr.post_recoupment": Effort(3, 1),
    "ehr.read_accounts": Effort(2),
    "ehr.refund": Effort(3, 1),
    "ehr.read": Effort(0),
    "ehr.rebill": Effort(5, 2),
    "ehr.record_auth": Effort(2.3, 1),
    "ehr.review": Effort(1),
    "ehr.write_off": Effort(2.2, 1),
    "fax.file": Effort(2.7, 1),
    "fax.read": Effort(0.2),
    "fax.send_more": Effort(11, 2),
    "fax.send_order": Effort(20, 2, 1),
    "fax.send_packet": Effort(22, 1, 2),
    "payer.add_documents": Effort(9.7, 1),
    "payer.add_to_dispute": Effort(15.8, 2),
    "payer.book_call": Effort(5, 1),
    "payer.check_claim": Effort(3.3),
    "payer.check_other_plan": Effort(3.7, 1),
    "payer.dispute appeal": Effort(19.7, 4, 1),
    "payer.dispute reconsideration": Effort(10.7, 3),
    "payer.extend": Effort(8.4, 1.8),
    "payer.find_notice": Effort(3.8),
    "payer.read_case": Effort(3.8),
    "payer.read_claim": Effort(3),
    "payer.read_dispute": Effort(5),
    "payer.request_auth": Effort(15.6, 1.4),
    "payer.try_chart_id": Effort(2),
    "payer.verify denial": Effort(3.3),
    "payer.verify equipment": Effort(5.4, 1),
    "payer.verify referral": Effort(8.8, 1.9),
    "payer.withdraw": Effort(5.8, 1),
    "phone.ask_about_pend": Effort(0, 0, 0, 1, 4),
    "phone.ask_call_day": Effort(0, 0, 0, 1, 3),
    "phone.ask_eligibility": Effort(0, 0, 0, 1, 4),
    "phone.ask_supplier": Effort(2, 0, 0, 1.2, 3.2),
}
"""What each kind of step takes, beside the documents that it names."""
_ANY_STEP = Effort(8, 1)
_MORNING = Effort(23, 0)
"""The worklist, the handbook, the In Basket and two sign-ins."""
_OTHER_FAX = Effort(4, 0, 2.9)
_RECORDING = Effort(6.5, 1)
"""Reading a payer's answer on a later day, and recording it."""
_ANSWERING = Effort(17, 1.5, 1.5)
"""Answering a pend on a later day."""
_AMENDING = {"record": Effort(20, 3, 4), "rebooking": Effort(15, 3), "bulletin": Effort(2)}
"""What news takes, by its kind, if a request has gone and can stand."""
_WORKED_BEFORE = 0.8
"""How often an item has been worked by the day of its news, so that it is worked twice."""


def kind_of(work: Work, step: Written) -> str:
    """Return a step's key in the table: its verb, with what else much changes its effort."""
    ((verb, values),) = step.items()
    detail = work.record.kind if verb == "payer.verify" else values["level"] if verb == "payer.dispute" else ""
    return f"{verb} {detail}".strip()


def read_today(store: Store) -> set[str]:
    """Return the ids of the pages of documents that have been paid for today."""
    query = "SELECT json_extract(arguments, '$.page') AS page FROM events WHERE subject > ? AND subject < ?"
    return {row["page"] for row in store.sql(query, [f"{store.today}:", f"{store.today};"])}


def documents_effort(work: Work, step: Written, done: set[str]) -> Effort:
    """Count what it takes to read and to download the documents that a step names. `done` gains their pages."""
    ((verb, values),) = step.items()
    store, ids = work.case.tx, {name: id for id, name in work.names.items()}
    keys = values if isinstance(values, dict) else {}
    read = [ids[name] for name in as_list(values)] if verb == "ehr.read" else []
    if verb == "ehr.review" and isinstance(work.record, ItemRecord) and work.record.kind != "denial":
        read += filter(None, [work.record.first_document])
    sent = [ids[name] for name in keys.get("attach", ())]
    faxes = [ids[name] for name in (*keys.get("faxes", ()), *filter(None, [keys.get("fax")]))]
    pages = readings = 0
    for id in (*read, *sent, *(store.get(ReceivedFax, each).document_id for each in faxes)):
        document = store.get(Document, id)
        unread = set(document.pages) - done
        done |= unread
        readings += len(unread)
        pages += len(unread) + 1 if unread else 0
    return Effort(pages + len(sent), 0, readings)


def of_steps(work: Work, steps: Iterable[Written], prices: Prices) -> float:
    """Return the minutes that some steps on an item take."""
    done = read_today(work.case.tx)
    efforts = (
        each
        for step in steps
        for each in (_STEPS.get(kind_of(work, step), _ANY_STEP), documents_effort(work, step, done))
    )
    return sum(each.minutes(prices) for each in efforts)


def of_morning(prices: Prices, other_faxes: int) -> float:
    """Return the minutes that `careful` spends each morning, apart from those on any item."""
    return _MORNING.minutes(prices) + other_faxes * _OTHER_FAX.minutes(prices)


def _of_faxes(work: Work, prices: Prices, day: date) -> float:
    """Return what it adds to read an item's faxes of one day on their morning. Half are worked on that same day."""
    store = work.case.tx
    faxes = [each.row for each in work.case.records.values() if isinstance(each.row, ReceivedFax)]
    counts = [store.get(Document, each.document_id).page_count for each in faxes if each.received.date() == day]
    return sum(Effort(count / 2 + 1, 0, count / 2).minutes(prices) for count in counts)


def of_item(work: Work, desk: Desk, day: date) -> float:
    """Return the minutes that `careful` needs for an item from a day on, if it has no news."""
    disposition, prices = work.dispositions[0], desk.prices
    total = _of_faxes(work, prices, day) + of_steps(work, plans.first_steps(work, careful=True), prices)
    turnaround = min(each.request_days for each in work.case.tx.find(Payer)) + 0.5
    answers = max(0, (len(desk.days) - desk.days.index(day) - 1.5) / turnaround)
    pended = [act for act in disposition.acts if isinstance(act, acts.AddToRequest | acts.AddToDispute)]
    later = [_ANSWERING] * (bool(pended) and plans.opens_a_case(disposition))
    if any(act.fact == "pend" for act in disposition.all_of(acts.PhoneCall)):
        total += _STEPS["phone.ask_about_pend"].minutes(prices) * min(1, answers)
    later += [_RECORDING] * bool(disposition.one_of(acts.RequestAuth) or disposition.one_of(acts.AddToRequest))
    return total + sum(each.minutes(prices) * min(1, max(0, answers - number)) for number, each in enumerate(later))


def of_news(before: Work, after: Work, desk: Desk, kind: str, day: date) -> float:
    """Return the minutes that news on a day adds to an item."""
    first = of_steps(before, plans.first_steps(before, careful=True), desk.prices)
    again = of_item(after, desk, day)
    if plans.opens_a_case(before.dispositions[0]) and kind != "correction":
        return _AMENDING[kind].minutes(desk.prices)
    return again - first * (1 - _WORKED_BEFORE)
