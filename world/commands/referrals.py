"""Where a referral's authorization stands. The EHR takes what it is told; it cannot ask the payer."""

from typing import Any, Literal

from ..schema import Coverage, Document, DocumentKind, HoldReason, Payer, Referral
from ..store import Store, Tx
from ..values import Count, Day, Identifier, OptionalText, show_date
from .base import Command, Outcome
from .chart import recipients, write_note

STATUS_NAMES = {
    "new": "New",
    "pending": "Pending with payer",
    "authorized": "Authorized",
    "not-required": "No auth required",
    "denied": "Denied",
    "on-hold": "On hold",
}
_APPROVAL = ("auth_number", "auth_start", "auth_end", "auth_units")
_NO_HOLD: dict[str, Any] = {"reason": None, "because": "", "missing": "", "route": ""}
_NO_DECISION = {name: Referral.model_fields[name].default for name in ("reference", *_APPROVAL)}


def citable(store: Store, patient_id: str) -> dict[str, str]:
    """The records of a chart that a hold can rest on, by id."""
    coverages = {
        c.id: f"Coverage: {store.get(Payer, c.payer_id).name}, {c.member_id}"
        for c in store.find(Coverage, "rank", patient_id=patient_id)
    }
    documents = store.find(Document, "date DESC", patient_id=patient_id, holder="ehr")
    return coverages | {d.id: f"{d.title}, {show_date(d.date)}" for d in documents}


class _OnReferral(Command):
    referral_id: str
    note: OptionalText = ""

    def _set(self, tx: Tx, summary: str, **fields: Any) -> Outcome:
        referral = tx.change(tx.get(Referral, self.referral_id), **fields)
        if self.note:
            write_note(tx, referral.patient_id, referral.id, self.note)
        return Outcome(referral.id, summary)


class RecordDecision(_OnReferral):
    verb = "record_decision"
    status: Literal["pending", "authorized", "not-required", "denied"]
    reference: Identifier = ""
    auth_number: Identifier = ""
    auth_start: Day | None = None
    auth_end: Day | None = None
    auth_units: Count | None = None

    def problems(self, store: Store) -> dict[str, str]:
        if self.status != "authorized":
            problems = {n: "Only for the status Authorized." for n in _APPROVAL if getattr(self, n)}
            return problems if self.reference else problems | {"reference": "Required for this status."}
        problems = {n: "Required for the status Authorized." for n in _APPROVAL if not getattr(self, n)}
        if self.auth_start and self.auth_end and self.auth_end < self.auth_start:
            problems["auth_end"] = "Must not be before the start date."
        return problems

    def run(self, tx: Tx) -> Outcome:
        decision = {name: getattr(self, name) for name in _NO_DECISION}
        summary = f"Status set to {STATUS_NAMES[self.status]}."
        return self._set(tx, summary, status=self.status, **decision, **_NO_HOLD)


class Hold(Command):
    """The fields of a hold, on any kind of work item."""

    reason: str
    because: str = ""
    missing: str = ""
    route: str

    def hold_problems(self, store: Store, patient_id: str) -> dict[str, str]:
        reason = store.maybe(HoldReason, self.reason)
        problems = {} if self.route in recipients(store) else {"route": "Choose who should act."}
        if reason is None:
            problems["reason"] = "Choose a reason."
        elif reason.names_missing_item:
            if not store.maybe(DocumentKind, self.missing):
                problems["missing"] = "Choose the item that is missing."
        elif not self.because:
            problems["because"] = "Choose the record that shows it."
        elif self.missing:
            problems["missing"] = "Leave this blank unless the reason is a missing document."
        if self.because and self.because not in citable(store, patient_id):
            problems["because"] = "Choose a record from this chart."
        return problems

    @property
    def hold(self) -> dict[str, Any]:
        return {"status": "on-hold"} | {name: getattr(self, name) for name in _NO_HOLD}


class HoldReferral(_OnReferral, Hold):
    verb = "hold_referral"

    def problems(self, store: Store) -> dict[str, str]:
        return self.hold_problems(store, store.get(Referral, self.referral_id).patient_id)

    def run(self, tx: Tx) -> Outcome:
        return self._set(tx, f"Placed on hold and routed to {recipients(tx)[self.route]}.", **self.hold)


class ReopenReferral(_OnReferral):
    verb = "reopen_referral"

    def run(self, tx: Tx) -> Outcome:
        return self._set(tx, "Reset to New.", status="new", **_NO_DECISION, **_NO_HOLD)
