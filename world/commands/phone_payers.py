"""What a caller can say to a payer: a choice from its menu, the member, and a question for each department."""

from collections.abc import Callable
from typing import ClassVar

from ..phone import calls
from ..phone.facts import CALL_US
from ..policy import describe_required_document
from ..schema import Call, Coverage, Member, Patient, Plan
from ..schema.phone import UNKNOWN_MEMBER, Department
from ..store import Store, Transaction
from ..values import Count, Day, RequiredIdentifier, show_date, show_money
from ..workflows.appeal.commands.dispute_review import further_wanted_for_dispute
from ..workflows.appeal.dispute_rows import Appeal
from ..workflows.appeal.rows import Claim
from ..workflows.prior_auth.commands.review import further_wanted_for_request
from ..workflows.prior_auth.rows import AuthRequest
from .phone_calls import DEPARTMENTS, Exchange, Say, asks_for_npi, menu_of, menu_words

_STATUSES = {
    "in-review": "still in review",
    "received": "still in process",
    "partial": "approved in part",
    "partly-paid": "paid in part",
    "duplicate": "closed as a duplicate",
    "expired": "closed for want of an answer",
    "late": "dismissed as late",
    "replaced": "replaced by a later claim",
}
"""How a representative words a status, if not by its name."""


class PressKey(Say):
    """Choose a department from a payer's menu."""

    verb, words, labels = "press_key", "Press a key", {"key": "Key"}
    key: Count

    @classmethod
    def is_offered(cls, call: Call) -> bool:
        return call.party == "payer" and not call.department

    def exchange(self, tx: Transaction, call: Call) -> Exchange:
        said, menu = f"(You press {self.key}.)", menu_of(tx, call.party_id)
        if self.key > len(menu):
            return Exchange(said, f"That is not one of the choices. {menu_words(tx, call.party_id)}")
        department = menu[self.key - 1]
        voice = calls.first_name(tx.draws("phone", call.id, department))
        tx.change(call, department=department, voice=voice)
        prompt = "Your details have come across to me. Go ahead." if call.trusted else asks_for_npi(tx, call)
        return Exchange(said, f"{DEPARTMENTS[department]}, this is {voice}. {prompt}")


class GiveMember(Say):
    """Have a payer's representative look a member up."""

    verb, words = "give_member", "Give a member's ID and date of birth"
    labels = {"member_id": "Member ID", "born": "Date of birth"}
    tells = "This tells the payer who the call is about."
    member_id: RequiredIdentifier
    born: Day

    @classmethod
    def is_offered(cls, call: Call) -> bool:
        return call.party == "payer" and bool(call.department) and call.trusted

    def exchange(self, tx: Transaction, call: Call) -> Exchange:
        said = f"The member ID is {self.member_id}, and the date of birth is {show_date(self.born)}."
        member = tx.get_or_none(Member, self.member_id)
        holders = [member] if member else tx.find(Coverage, member_id=self.member_id)
        named = [each.patient_id for each in holders if tx.get(Patient, each.patient_id).born == self.born]
        is_outdated = member is None and any(each.payer_id == call.party_id for each in holders)
        answer = (UNKNOWN_MEMBER, self.member_id) if is_outdated else ("", "")
        question = calls.record_question(tx, call, named[0], *answer) if named else None
        if member is None or member.payer_id != call.party_id:
            tx.change(call, about="")
            unknown = ("I find no member with that ID.", "That ID is not one of ours.", "No member has that ID.")
            return Exchange(said, calls.wording(tx, call, *unknown), question)
        if member.born != self.born:
            tx.change(call, about="")
            return Exchange(said, "That date of birth does not match the ID. Would you check both?", question)
        tx.change(call, about=member.id)
        found = ("I have {}. What do you need?", "That is {}. How can I help?", "Thank you. I have {} on my screen.")
        return Exchange(said, calls.wording(tx, call, *found).format(f"{member.first} {member.last}"), question)


class _AboutMember(Say):
    """A question for one department, about the member whom it has looked up."""

    department: ClassVar[Department]

    @classmethod
    def is_offered(cls, call: Call) -> bool:
        return call.party == "payer" and call.department == cls.department and bool(call.about)


def _not_theirs(tx: Transaction, call: Call, said: str, noun: str) -> Exchange:
    unknown = ("I find no {} with that number for this member.", "This member has no {} under that number.")
    return Exchange(said, calls.wording(tx, call, *unknown).format(noun))


def _is_members(store: Store, call: Call, row: Claim | Appeal) -> bool:
    """Whether a claim or a dispute is that of the member whom the call is about."""
    member = store.get(Member, call.about)
    return (row.payer_id, row.patient_id) == (member.payer_id, member.patient_id)


class AskEligibility(_AboutMember):
    """Ask whether the member's coverage is active on a date."""

    verb, words, labels = "ask_eligibility", "Ask whether the coverage is active", {"date": "Date of service"}
    department = "eligibility"
    date: Day

    def exchange(self, tx: Transaction, call: Call) -> Exchange:
        member, day = tx.get(Member, call.about), show_date(self.date)
        plan, state = tx.get(Plan, member.plan_id), "active" if member.covered_on(self.date) else "not active"
        opening = ("On {day} the coverage is {state}.", "I show the coverage as {state} for {day}.")
        reply = calls.wording(tx, call, *opening, "For {day}, it is {state}.").format(day=day, state=state)
        until = f"through {show_date(member.end)}" if member.end else "with no end date"
        reply += f" The plan is {plan.name}, from {show_date(member.start)} {until}."
        reply += "".join(f" There was no eligibility in {each:%B %Y}." for each in member.lapsed)
        for other in member.other_insurance:
            ended = f"through {show_date(other.end)}" if other.end else "with no end date"
            reply += f" We have {other.name} on file as {other.order}, ID {other.member_id},"
            reply += f" from {show_date(other.start)} {ended}."
        for limit in member.visit_limits:
            reply += f" {limit.name}, for {' and '.join(limit.services)}:"
            reply += f" {limit.used} of {limit.allowed} visits are used in {limit.year}."
        for needed in plan.documents:
            reply += f" Each request needs this: {describe_required_document(tx, None, needed)}."
        question = calls.record_question(tx, call, member.patient_id, "eligibility", member.id, self.date)
        return Exchange(f"Is the coverage active on {day}?", reply, question)


def _standing(store: Store, call: Call, noun: str, row: AuthRequest | Appeal | Claim) -> str:
    wordings = ("{noun} {id} is {status}.", "I show {id} as {status}.", "That one, {id}, is {status}.")
    status = _STATUSES.get(row.status, row.status)
    return calls.wording(store, call, *wordings).format(noun=noun, id=row.id, status=status)


def _reasons(store: Store, call: Call, case: AuthRequest | Appeal, wanted: Callable[[], list[str]]) -> list[str]:
    """List a case's reasons as a representative gives them: with the documents, where the letter says only to call."""
    given = [each for each in case.reasons if CALL_US not in each]
    if given != case.reasons:
        asks = ("The reviewer wants this: {}.", "The reviewer's note asks for this: {}.", "What we need is this: {}.")
        given += [calls.wording(store, call, *asks).format(each) for each in wanted()]
    return [*given, *([f"We need your answer by {show_date(case.respond_by)}."] if case.respond_by else [])]


class AskAboutRequest(_AboutMember):
    """Ask where one of the member's requests for authorization stands, and what it still needs."""

    verb, words, labels = "ask_about_request", "Ask about a request", {"number": "Case reference"}
    department = "authorizations"
    number: RequiredIdentifier

    def exchange(self, tx: Transaction, call: Call) -> Exchange:
        said, case = f"Where does case {self.number} stand?", tx.get_or_none(AuthRequest, self.number)
        if case is None or case.member_id != call.about:
            return _not_theirs(tx, call, said, "case")
        reply = [_standing(tx, call, "Case", case)]
        if case.granted:
            span = f"{show_date(case.approved_start)} through {show_date(case.approved_end)}"
            reply.append(f"The authorization number is {case.number}, valid {span}. Units: {case.approved_units}.")
        reply += _reasons(tx, call, case, lambda: further_wanted_for_request(tx, case))
        return Exchange(said, " ".join(reply), calls.record_question(tx, call, case.patient_id, "case", case.id))


class AskAboutClaim(_AboutMember):
    """Ask where one of the member's claims stands."""

    verb, words, labels = "ask_about_claim", "Ask about a claim", {"number": "Claim number"}
    department = "claims"
    number: RequiredIdentifier

    def exchange(self, tx: Transaction, call: Call) -> Exchange:
        said, claim = f"Where does claim {self.number} stand?", tx.get_or_none(Claim, self.number)
        if claim is None or not _is_members(tx, call, claim):
            return _not_theirs(tx, call, said, "claim")
        reply = [_standing(tx, call, "Claim", claim)]
        if claim.decided:
            paid = f"{show_money(claim.paid)} of {show_money(claim.charge)}"
            reply.append(f"Our remittance of {show_date(claim.decided)} paid {paid}.")
        if claim.denials:
            reply.append(f"Denial codes: {', '.join(dict.fromkeys(each.code for each in claim.denials))}.")
        others = (
            each for each in tx.find(Claim, account_id=claim.account_id, payer_id=claim.payer_id) if each != claim
        )
        reply += [f"For the same service, {each.id} is {_STATUSES.get(each.status, each.status)}." for each in others]
        return Exchange(said, " ".join(reply), calls.record_question(tx, call, claim.patient_id, "claim", claim.id))


class AskAboutDispute(_AboutMember):
    """Ask where the dispute of one of the member's claims stands, and what it still needs."""

    verb, words, labels = "ask_about_dispute", "Ask about a dispute", {"number": "Dispute number"}
    department = "claims"
    number: RequiredIdentifier

    def exchange(self, tx: Transaction, call: Call) -> Exchange:
        said, case = f"Where does dispute {self.number} stand?", tx.get_or_none(Appeal, self.number)
        if case is None or not _is_members(tx, call, case):
            return _not_theirs(tx, call, said, "dispute")
        reasons = _reasons(tx, call, case, lambda: further_wanted_for_dispute(tx, case))
        reply = " ".join([_standing(tx, call, "Dispute", case), *reasons])
        return Exchange(said, reply, calls.record_question(tx, call, case.patient_id, "case", case.id))


class BackToMenu(Say):
    """Ask a payer's representative for another department."""

    verb, words = "back_to_menu", "Go back to the menu"

    @classmethod
    def is_offered(cls, call: Call) -> bool:
        return call.party == "payer" and bool(call.department)

    def exchange(self, tx: Transaction, call: Call) -> Exchange:
        tx.change(call, department=None)
        return Exchange("Please put me back to the menu.", menu_words(tx, call.party_id))
