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
from .rows import Claim, ReasonCode


class Mistake(NamedTuple):
    """A wrong field of a dispute or its letter: the field's label, the right value and the given one."""

    field: str
    right: str
    given: str


def grounds_for(store: Store, claim: Claim) -> list[Grounds]:
    """List the grounds that answer any of the claim's denials.

    Beside another denial, a line that the patient simply owes, such as PR-204, is not what a dispute is about.
    """
    found: list[Grounds] = []
    for denial in claim.denials:
        if fitting := [id for id, argument in GROUNDS.items() if denial.reason in argument.reasons]:
            found += fitting
        elif store.get(ReasonCode, denial.reason).clinical:
            found.append("medical-necessity")
        elif denial.group != "PR":
            found.append("other")
    return list(dict.fromkeys(found)) or (["other"] if claim.denials else [])


def disputed_policy(store: Store, claim: Claim) -> Policy | None:
    """Return the policy of the line that was denied on clinical grounds, if any, as of the claim's date."""
    lines = (line for line in claim.lines if line.denial and store.get(ReasonCode, line.denial.reason).clinical)
    return next(filter(None, (rules.policy_on(store, claim.payer_id, line.code, claim.date) for line in lines)), None)


def before_service(claim: Claim, records: list[Document]) -> list[Document]:
    """List the records that can support a dispute: dated by the service, and not about the other side of the body."""
    denied = {side for line in claim.lines if line.denial for side in sides.of_line(line)}
    return [each for each in sides.without_other_side(records, denied) if each.date <= claim.date]


def true_statements(store: Store, claim: Claim, records: list[Document]) -> list[Statement]:
    """List what these records state on each question of the disputed policy."""
    if (policy := disputed_policy(store, claim)) is None:
        return []
    sources = rules.sources_of(policy, before_service(claim, records))
    return [
        Statement(key=each.key, value=rules.answer_in(sources[each.key], each), document_id=sources[each.key].id)
        for each in policy.questions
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
    """Return a mistake if the grounds of a dispute or a letter answer none of the claim's denials."""
    right = grounds_for(store, claim)
    if dispute.grounds is None or dispute.grounds in right or not right:
        return []
    return [Mistake("grounds", f'"{GROUNDS[right[0]].name}"', f'"{GROUNDS[dispute.grounds].name}"')]


def heading_mistakes(store: Store, claim: Claim, letter: Letter) -> list[Mistake]:
    """Compare the fields that say which claim a letter is about, and why, with that claim."""
    fields = (
        Mistake("claim number", claim.id, letter.claim_id),
        Mistake("member ID", claim.member_id, letter.member_id),
        Mistake("date of service", show_date(claim.date), show_date(letter.date)),
    )
    return [each for each in fields if each.right != each.given] + grounds_mistakes(store, claim, letter)


def statement_mistakes(
    store: Store, claim: Claim, letter: Letter, records: list[Document], skip: Collection[str] = ()
) -> Iterator[Mistake]:
    """Compare a letter's answers and cited documents with these records, except for the questions in `skip`."""
    if (policy := disputed_policy(store, claim)) is None:
        return
    questions = {each.key: each for each in policy.questions}
    true = {each.key: each for each in true_statements(store, claim, records)}
    for statement in (each for each in letter.statements if each.key in questions and each.key not in skip):
        question, right = questions[statement.key], true.get(statement.key)
        cited = store.get_or_none(Document, statement.document_id)
        source = cited and source_of(store, cited)
        value = right.value if right else rules.answer_in(None, question)
        if not rules.same_answer(statement.value, value):
            yield Mistake(f'value for "{question.fact}"', show_answer(value), show_answer(statement.value))
        elif (source or value) and not (
            source and source in records and _shows(source, claim, question, value, policy)
        ):
            shown_in = store.get(Document, right.document_id) if right else None
            yield Mistake(f'document for "{question.fact}"', _cited(shown_in), _cited(source))
    stated = {each.key for each in letter.statements}
    for options in policy.criteria:
        met = [
            each.key for each in options if each.key in true and rules.is_met(each, {each.key: true[each.key].value})
        ]
        if met and stated.isdisjoint(met):
            yield Mistake(f'value for "{questions[met[0]].fact}"', show_answer(true[met[0]].value), "blank")


def _shows(document: Document, claim: Claim, question: Question, value: bool | float, policy: Policy) -> bool:
    """Whether a document supports an answer. A record of this care that does not say "Yes" supports a "No"."""
    stated = rules.answers_from(policy, before_service(claim, [document])).get(question.key)
    says_so = bool(value) or question.key in document.facts
    return stated == value if says_so else not stated and document.topic in policy.services


def citing_unsent(store: Store, letter: Letter, enclosed: list[Document]) -> list[str]:
    """List the questions whose answers cite a record that is not enclosed, so that a payer cannot check them."""
    cited = ((each.key, store.get_or_none(Document, each.document_id)) for each in letter.statements)
    return [key for key, document in cited if document and source_of(store, document) not in enclosed]


def body_of(store: Store, claim: Claim, letter: Letter) -> list[Block]:
    """Lay out a letter as it is printed, between the letterhead and the footer."""
    clinic, payer, patient = store.clinic, store.get(Payer, claim.payer_id), store.get(Patient, letter.patient_id)
    denied = [(line, line.denial) for line in claim.lines if line.denial]
    facts = [["Claim number", letter.claim_id], ["Member ID", letter.member_id]]
    facts.append(["Date of service", show_date(letter.date)])
    facts += [
        ["Denied", f"{line.code} {store.get(Service, line.code).name}, {show_money(line.charge)} ({denial.code})"]
        for line, denial in denied
    ]
    asking = "We appeal" if letter.level == "appeal" else "We ask you to reconsider"
    decision = f"your decision of {show_date(claim.decided)}" if claim.decided else "your decision"
    blocks = [
        Block(kind="text", text=f"{payer.name}, Provider Disputes\n{payer.address}"),
        Block(kind="fields", rows=facts),
        Block(kind="text", text="To the reviewer:"),
        Block(
            kind="text",
            text=f"{asking} {decision} on this claim for {patient.name}. {GROUNDS[letter.grounds].sentence}",
        ),
    ]
    if letter.statements and (policy := disputed_policy(store, claim)):
        facts_by_key = {each.key: each.fact for each in policy.questions}
        rows = [
            [facts_by_key[each.key], show_answer(each.value), _cited(store.get_or_none(Document, each.document_id))]
            for each in letter.statements
        ]
        blocks.append(
            Block(kind="text", text=f"On the criteria of policy {policy.id}, {policy.title}, our records show:")
        )
        blocks.append(Block(kind="table", rows=[["Criterion", "Finding", "Shown in"], *rows]))
    closing = (
        f"Please reprocess the claim for payment, and tell us your decision in writing. Our number is {clinic.phone}."
    )
    signature = Block(kind="signature", text=f"{clinic.user}, Patient Accounts, {clinic.name}")
    return [*blocks, *paragraphs(letter.text), Block(kind="text", text=closing), signature]
