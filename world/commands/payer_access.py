"""Signing in to a payer's portal, and asking it about a member, a service or a claim."""

from datetime import datetime, timedelta
from typing import Annotated, Any

from .. import wrong_values as wrong
from ..backlog import desk_of
from ..errors import Refused
from ..fields import Copy
from ..phone.facts import phone_fact
from ..policy import authorization_policy
from ..schema import Inquiry, Member, Payer, Prices, Service, SignIn
from ..store import Store, Transaction
from ..values import Day, Identifier, ShortText
from ..workflows.appeal.rows import Claim
from .base import Command, Input, Outcome


def signed_in(store: Store, payer_id: str) -> bool:
    """Whether the office is signed in. A sign-in lapses once the payer's idle time passes with nothing sent to it.

    In a backlog it lasts for the day.
    """
    if store.get_or_none(SignIn, payer_id) is None:
        return False
    if desk_of(store):
        return True
    query = "SELECT max(at) AS at FROM events WHERE json_extract(arguments, '$.payer_id') = ? AND problems = '{}'"
    last = datetime.fromisoformat(store.sql(query, [payer_id])[0]["at"])
    return store.now - last < timedelta(minutes=store.get(Payer, payer_id).idle_minutes)


class SignInToPayer(Command):
    """Sign in to a payer's portal."""

    verb = "sign_in"
    routine = True
    payer_id: str
    username: ShortText
    password: ShortText

    def run(self, tx: Transaction) -> Outcome:
        payer = tx.get(Payer, self.payer_id)
        if (self.username.casefold(), self.password) != (payer.username.casefold(), payer.password):
            raise Refused("The user name or password is not right. Passwords are case-sensitive.")
        if old := tx.get_or_none(SignIn, payer.id):
            tx.remove(old)
        tx.add(SignIn(id=payer.id, at=tx.now))
        return Outcome(payer.id, "")


class SignOutOfPayer(Command):
    """Sign out of a payer's portal."""

    verb = "sign_out"
    routine = True
    payer_id: str

    def run(self, tx: Transaction) -> Outcome:
        if old := tx.get_or_none(SignIn, self.payer_id):
            tx.remove(old)
        return Outcome(self.payer_id, "You have signed out.")


class MemberPart(Input):
    """The fields of a form that find a member: the member ID and the birth date, which must agree."""

    payer_id: str
    member_id: Identifier
    born: Annotated[Day, Copy("other", wrong=wrong.untried("the portal refuses any but the right one"))]

    def problems(self, store: Store) -> dict[str, str]:
        member = store.get_or_none(Member, self.member_id)
        if member is None or member.payer_id != self.payer_id:
            return {"member_id": "No member has this ID. Include the three-letter prefix."}
        if member.born != self.born:
            return {"born": "This birth date does not match the member ID."}
        return {}

    def member(self, store: Store) -> Member:
        return store.get(Member, self.member_id)


class _InquiryCommand(MemberPart, Command):
    """A question to a payer about a member on a date of service. The answer is stored as an `Inquiry`."""

    date: Day

    def seconds_at_desk(self, prices: Prices) -> int:
        return prices.form

    def _record(self, tx: Transaction, prefix: str, **fields: Any) -> Outcome:
        member = self.member(tx)
        inquiry = Inquiry(
            id=tx.new_id(Inquiry, prefix, 8, member.id, prefix),
            payer_id=self.payer_id,
            patient_id=member.patient_id,
            member_id=member.id,
            date=self.date,
            asked=tx.now,
            **fields,
        )
        return Outcome(tx.add(inquiry).id, "")


class CheckEligibility(_InquiryCommand):
    """Ask whether a member's coverage is active on a date."""

    verb = "check_eligibility"
    routine = True

    def run(self, tx: Transaction) -> Outcome:
        answer = "active" if self.member(tx).covered_on(self.date) else "inactive"
        if phone_fact(tx, "eligibility", self.member_id):
            answer = "unavailable"
        return self._record(tx, "EV", kind="eligibility", answer=answer)


class CheckRequirement(_InquiryCommand):
    """Ask whether a member's plan needs prior authorization for a service."""

    verb = "check_requirement"
    routine = True
    service: Identifier

    def problems(self, store: Store) -> dict[str, str]:
        problems = super().problems(store)
        if not store.get_or_none(Service, self.service):
            problems["service"] = "This is not a procedure code that we know."
        return problems

    def run(self, tx: Transaction) -> Outcome:
        answer = "required" if authorization_policy(tx, self.member(tx), [self.service]) else "not-required"
        return self._record(tx, "RQ", kind="requirement", service=self.service, answer=answer)


class CheckClaim(Command):
    """Record that the office has seen a claim's status on the portal. This is reading, so the clock stands still."""

    verb = "check_claim"
    routine, duration = True, timedelta()
    claim_id: str

    def run(self, tx: Transaction) -> Outcome:
        return Outcome(tx.get(Claim, self.claim_id).id, "")


class CheckStatus(Command):
    """Refresh a status. It changes nothing itself, but it moves the clock, so that jobs which are due can run."""

    verb = "check_status"
    routine = True
    payer_id: str = ""
    subject: str = ""

    def run(self, tx: Transaction) -> Outcome:
        return Outcome(self.subject, "Status is up to date.")
