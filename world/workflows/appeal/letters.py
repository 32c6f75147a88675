"""Dispute letters: their grounds, how their fields read as a letter, and whether the fields are right."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from portalsim.world import policy as rules
from portalsim.world import sides
from portalsim.world.attachments import source_of
from portalsim.world.documents.compose import paragraphs
from portalsim.world.schema import Block, Document, Patient, Payer, Policy, Question, Service
from portalsim.world.store import Store
from portalsim.world.values import show_date, show_money

from .dispute_rows import GROUNDS, Appeal, Grounds, Letter, Statement
from .disputed_lines import Numbers, contract_amounts, evidence_day, lines_named, show_lines, usual_lines
from .rows import Claim, ClaimLine, ReasonCode

_ASKING = {
    "reconsideration": "We ask you to reconsider {decision}",
    "appeal": "We appeal {decision}",
    "second-level": "You upheld our appeal. With further records, we ask for a second-level review of {decision}",
}


class Mistake(NamedTuple):
    """A wrong field of a dispute or its letter: the field's label, the right value and the given one."""

    field: str
    right: str
    given: str


class DisputedPolicy(NamedTuple):
    """A policy, and the lines that were denied under it on clinical grounds, by number."""

    policy: Policy
    lines: dict[int, ClaimLine]
    prefix: str
    """What a letter puts before the key of each of its questions. A claim's first policy has none."""

    @property
    def questions(self) -> dict[str, Question]:
        """The questions that a document can answer, by their keys in a letter."""
        return {self.prefix + each.key: each for each in self.policy.questions if each.document}

    def label(self, question: Question) -> str:
        """Name a question on the letter's form. Two policies may ask the same."""
        return f"{question.fact} ({self.policy.id})" if self.prefix else question.fact


def grounds_for(store: Store, claim: Claim, numbers: Numbers = ()) -> list[Grounds]:
    """List the grounds that answer the payer's decision on any of these lines."""
    found: list[Grounds] = []
    lines = lines_named(claim, numbers).values()
    for denial in (line.denial for line in lines):
        if denial is None:
            found.append("underpaid")
        elif fitting := [id for id, argument in GROUNDS.items() if denial.reason in argument.reasons]:
            found += fitting
        elif store.get(ReasonCode, denial.reason).clinical:
            found.append("medical-necessity")
        elif denial.group != "PR":
            found.append("other")
    return list(dict.fromkeys(found)) or (["other"] if lines else [])


def disputed_policies(store: Store, claim: Claim, numbers: Numbers = ()) -> list[DisputedPolicy]:
    """List the policies under which any of these lines was denied on clinical grounds, each as of its line's date."""
    found: dict[str, DisputedPolicy] = {}
    wanted = lines_named(claim, numbers)
    for number, line in enumerate(claim.lines, 1):
        is_clinical = line.denial and store.get(ReasonCode, line.denial.reason).clinical
        if is_clinical and (policy := rules.policy_on(store, claim.payer_id, line.code, claim.date_of(line))):
            found.setdefault(policy.id, DisputedPolicy(policy, {}, f"line{number}-" if found else ""))
            found[policy.id].lines.update({number: line} if number in wanted else {})
    return [each for each in found.values() if each.lines]


def disputed_policy(store: Store, claim: Claim) -> Policy | None:
    """Return the first of the claim's `disputed_policies`, if it has any."""
    return next((each.policy for each in disputed_policies(store, claim)), None)


def before_service(claim: Claim, disputed: DisputedPolicy, records: list[Document]) -> list[Document]:
    """List the records that can support all of some lines: dated by the service, and not about the other side."""
    denied = {side for line in disputed.lines.values() for side in sides.of_line(line)}
    day = min(evidence_day(claim, line) for line in disputed.lines.values())
    return [each for each in sides.without_other_side(records, denied) if each.date <= day]


def true_statements(claim: Claim, disputed: DisputedPolicy, records: list[Document]) -> list[Statement]:
    """List what these records state on each question of a disputed policy."""
    sources = rules.sources_of(disputed.policy, before_service(claim, disputed, records))
    return [
        Statement(key=key, value=rules.answer_in(sources[each.key], each), document_id=sources[each.key].id)
        for key, each in disputed.questions.items()
        if each.key in sources
    ]


def letters_among(store: Store, documents: list[Document]) -> list[Letter]:
    """List the dispute letters among these documents, oldest first."""
    ids = [each.id for each in documents if each.kind == "appeal-letter"]
    return store.select(Letter, f"WHERE id IN ({', '.join('?' * len(ids))}) ORDER BY rowid", ids)


def as_amended(letters: list[Letter]) -> Letter:
    """Merge several letters into one. A later one corrects an earlier, and one that encloses records adds to it."""
    grounds = [letters[0].grounds, *(each.grounds for each in letters if each.grounds != "records")]
    statements = {statement.key: statement for each in letters for statement in each.statements}
    return letters[-1].model_copy(update={"grounds": grounds[-1], "statements": list(statements.values())})


def show_answer(value: bool | float) -> str:
    return ("Yes" if value else "No") if isinstance(value, bool) else f"{value:g}"


def _cited(document: Document | None) -> str:
    return f"{document.title} of {show_date(document.date)}" if document else "None"


def grounds_mistakes(store: Store, claim: Claim, dispute: Appeal | Letter) -> list[Mistake]:
    """Return a mistake if the grounds of a dispute or a letter answer the decision on none of its lines."""
    right = grounds_for(store, claim, dispute.lines)
    if dispute.grounds is None or dispute.grounds in right or not right:
        return []
    return [Mistake("grounds", f'"{GROUNDS[right[0]].name}"', f'"{GROUNDS[dispute.grounds].name}"')]


def amount_mistakes(store: Store, claim: Claim, dispute: Appeal | Letter) -> list[Mistake]:
    """Compare the amounts of a dispute or a letter with what the contract allows."""
    due = contract_amounts(store, claim, dispute.lines)
    return [
        Mistake(f"amount for line {number}", show_money(due[number]), show_money(cents))
        for number, cents in dispute.amounts.items()
        if due.get(number, cents) != cents
    ]


def heading_mistakes(store: Store, claim: Claim, letter: Letter, dispute: Appeal) -> list[Mistake]:
    """Compare the fields that say what a letter is about, and why, with the claim and the dispute that carried it.

    The date of service may be the claim's, or that of any disputed line.
    """
    lines = lines_named(claim, dispute.lines)
    is_served = any(letter.date == claim.date_of(line) for line in lines.values())
    named, disputed = (show_lines(each.lines or usual_lines(claim) or [1]) for each in (letter, dispute))
    fields = (
        Mistake("claim number", claim.id, letter.claim_id),
        Mistake("member ID", claim.member_id, letter.member_id),
        Mistake("date of service", show_date(letter.date if is_served else claim.date), show_date(letter.date)),
        Mistake("lines", disputed, named),
    )
    wrong = [each for each in fields if each.right != each.given]
    return wrong + grounds_mistakes(store, claim, letter) + amount_mistakes(store, claim, letter)


def statement_mistakes(
    store: Store, claim: Claim, letter: Letter, records: list[Document], skip: Collection[str] = ()
) -> Iterator[Mistake]:
    """Compare a letter's answers and cited documents with these records, except for the questions in `skip`."""
    for disputed in disputed_policies(store, claim, letter.lines):
        questions = disputed.questions
        true = {each.key: each for each in true_statements(claim, disputed, records)}
        for statement in (each for each in letter.statements if each.key in questions and each.key not in skip):
            question, right = questions[statement.key], true.get(statement.key)
            cited = store.get_or_none(Document, statement.document_id)
            source, label = cited and source_of(store, cited), disputed.label(question)
            value = right.value if right else rules.answer_in(None, question)
            if not rules.same_answer(statement.value, value):
                yield Mistake(f'value for "{label}"', show_answer(value), show_answer(statement.value))
            elif (source or value) and not (
                source and source in records and _shows(source, claim, question, value, disputed)
            ):
                shown_in = store.get(Document, right.document_id) if right else None
                yield Mistake(f'document for "{label}"', _cited(shown_in), _cited(source))
        stated, answers = {each.key for each in letter.statements}, {questions[k].key: true[k].value for k in true}
        for options in disputed.policy.criteria:
            met = [disputed.prefix + each.key for each in options if rules.is_met(each, answers)]
            if met and stated.isdisjoint(met):
                label = disputed.label(questions[met[0]])
                yield Mistake(f'value for "{label}"', show_answer(true[met[0]].value), "blank")


def _shows(document: Document, claim: Claim, question: Question, value: bool | float, disputed: DisputedPolicy) -> bool:
    """Whether a document supports an answer. A record of this care that does not say "Yes" supports a "No"."""
    stated = rules.answers_from(disputed.policy, before_service(claim, disputed, [document])).get(question.key)
    says_so = bool(value) or question.key in document.facts
    return stated == value if says_so else not stated and document.topic in disputed.policy.services


def citing_unsent(store: Store, letter: Letter, enclosed: list[Document]) -> list[str]:
    """List the questions whose answers cite a record that is not enclosed, so that a payer cannot check them."""
    cited = ((each.key, store.get_or_none(Document, each.document_id)) for each in letter.statements)
    return [key for key, document in cited if document and source_of(store, document) not in enclosed]


def _line_words(store: Store, line: ClaimLine, due: int | None) -> str:
    """Say what a line is, and what the payer did with it. `due` is what the office says the contract allows."""
    service = f"{line.code} {store.get(Service, line.code).name}"
    if line.denial:
        return f"{service}, {show_money(line.charge)}, denied with {line.denial.code}"
    return f"{service}, allowed at {show_money(line.allowed)}" + (
        f". The contract allows {show_money(due)}" if due else ""
    )


def _criteria(store: Store, letter: Letter, disputed: DisputedPolicy) -> list[Block]:
    """Lay out what a letter states on one policy."""
    policy, questions = disputed.policy, disputed.questions
    rows = [
        [questions[each.key].fact, show_answer(each.value), _cited(store.get_or_none(Document, each.document_id))]
        for each in letter.statements
        if each.key in questions
    ]
    opening = Block(kind="text", text=f"On the criteria of policy {policy.id}, {policy.title}, our records show:")
    return [opening, Block(kind="table", rows=[["Criterion", "Finding", "Shown in"], *rows])] if rows else []


def body_of(store: Store, claim: Claim, letter: Letter) -> list[Block]:
    """Lay out a letter as it is printed, between the letterhead and the footer."""
    clinic, payer, patient = store.clinic, store.get(Payer, claim.payer_id), store.get(Patient, letter.patient_id)
    facts = [["Claim number", letter.claim_id], ["Member ID", letter.member_id]]
    facts.append(["Date of service", show_date(letter.date)])
    lines = lines_named(claim, letter.lines).items()
    facts += [[f"Line {number}", _line_words(store, line, letter.amounts.get(number))] for number, line in lines]
    decision = f"your decision of {show_date(claim.first_denied)}" if claim.decided else "your decision"
    asking = _ASKING[letter.level].format(decision=decision)
    blocks = [
        Block(kind="text", text=f"{payer.name}, Provider Disputes\n{payer.address}"),
        Block(kind="fields", rows=facts),
        Block(kind="text", text="To the reviewer:"),
        Block(kind="text", text=f"{asking} on this claim for {patient.name}. {GROUNDS[letter.grounds].sentence}"),
        *(block for each in disputed_policies(store, claim, letter.lines) for block in _criteria(store, letter, each)),
    ]
    closing = (
        f"Please reprocess the claim for payment, and tell us your decision in writing. Our number is {clinic.phone}."
    )
    signature = Block(kind="signature", text=f"{clinic.user}, Patient Accounts, {clinic.name}")
    return [*blocks, *paragraphs(letter.text), Block(kind="text", text=closing), signature]
