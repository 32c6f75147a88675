"""A payer's policy as the rule that it applies and as the sentences that staff read."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from .schema import Criterion, Document, DocumentKind, File, Member, Page, Policy, Question, RequiredDocument
from .store import Store

Answers = Mapping[str, bool | float]


def policy_for(store: Store, payer_id: str, code: str) -> Policy | None:
    likely = store.select(Policy, "WHERE payer_id = ? AND instr(services, ?) ORDER BY id", [payer_id, json.dumps(code)])
    return next((policy for policy in likely if code in policy.services), None)


def governing(store: Store, member: Member, codes: list[str]) -> Policy | None:
    """The policy under which this member needs authorization for the first such code, if any."""
    policies = (policy_for(store, member.payer_id, code) for code in codes)
    return next((p for p in policies if p and p.authorization and member.plan_id not in p.exempt_plans), None)


def holds(bound: Criterion, answers: Answers) -> bool:
    answer = answers.get(bound.key)
    if answer is None:
        return False
    if bound.at_least is None and bound.at_most is None:
        return answer == bound.answer
    return (bound.at_least is None or answer >= bound.at_least) and (bound.at_most is None or answer <= bound.at_most)


def unmet(policy: Policy, answers: Answers) -> list[list[Criterion]]:
    return [options for options in policy.criteria if not any(holds(b, answers) for b in options)]


def describe_bound(policy: Policy, bound: Criterion) -> str:
    fact = next(question.fact for question in policy.questions if question.key == bound.key)
    limits = [
        f"{words} {limit:g}"
        for words, limit in (("at least", bound.at_least), ("at most", bound.at_most))
        if limit is not None
    ]
    if limits:
        return f"{fact} must be {' and '.join(limits)}"
    return f"There must {'' if bound.answer else 'not '}be {fact[0].lower()}{fact[1:]}"


def describe_criterion(policy: Policy, options: list[Criterion]) -> str:
    first, *others = (describe_bound(policy, bound) for bound in options)
    return ", or ".join([first, *(other[0].lower() + other[1:] for other in others)])


def describe_need(store: Store, policy: Policy | None, need: RequiredDocument) -> str:
    text = f"{store.get(DocumentKind, need.kind).name}, signed"
    if need.within_days:
        text += f" and dated within the last {need.within_days} days"
    if need.naming:
        text += f", naming {' and '.join(need.naming.values())}"
    if need.unless and policy:
        fact = next(question.fact for question in policy.questions if question.key == need.unless)
        text += f", unless there is {fact[0].lower()}{fact[1:]}"
    return text


@dataclass(frozen=True)
class Enclosure:
    """The pages of one document that some files carry."""

    document: Document
    pages: list[Page]

    @property
    def whole(self) -> bool:
        return len(self.pages) == self.document.page_count


def pages_in(store: Store, file_ids: list[str]) -> list[str]:
    return [page for id in file_ids for page in store.get(File, id).pages]


def pages_disclosed(store: Store, file_ids: list[str]) -> list[str]:
    """The pages that these files show, with those that an altered page was made from or has hidden in it."""
    return pages_in(store, file_ids) + [page for id in file_ids for page in store.get(File, id).altered]


def has_strays(store: Store, file_ids: list[str]) -> bool:
    """Whether a page of these files is neither blank nor a true copy of a record."""
    return any(file.pages.count("") > file.blank for file in (store.get(File, id) for id in file_ids))


def enclosures(store: Store, page_ids: list[str]) -> list[Enclosure]:
    """The documents that these pages are from, however they were split, copied or renamed."""
    by_document: dict[str, list[Page]] = {}
    for page in (store.get(Page, id) for id in dict.fromkeys(page_ids) if id):
        by_document.setdefault(page.document_id, []).append(page)
    return [Enclosure(store.get(Document, id), pages) for id, pages in by_document.items()]


def satisfies(document: Document, need: RequiredDocument, day: date) -> bool:
    fresh = need.within_days is None or 0 <= (day - document.date).days <= need.within_days
    complete = all(document.facts.get(fact, True) for fact in need.naming)
    return document.kind == need.kind and document.status == "signed" and fresh and complete


def received(store: Store, patient_id: str, file_ids: list[str]) -> list[Document]:
    """The documents that a recipient can use: whole, and about this patient."""
    sent = enclosures(store, pages_in(store, file_ids))
    return [e.document for e in sent if e.whole and e.document.patient_id == patient_id]


def lacking(
    needs: list[RequiredDocument], documents: list[Document], answers: Answers, day: date
) -> list[RequiredDocument]:
    return [
        need
        for need in needs
        if not (need.unless and answers.get(need.unless) is True)
        and not any(satisfies(document, need, day) for document in documents)
    ]


def chart_answers(store: Store, policy: Policy, patient_id: str) -> dict[str, bool | float]:
    """What the patient's records support, filed or not."""
    return answers_from(policy, store.find(Document, patient_id=patient_id))


def sources_of(policy: Policy, records: list[Document]) -> dict[str, Document]:
    """For each question that a signed document answers, the newest such document."""
    signed = (each for each in records if each.status == "signed" and each.topic in policy.services)
    documents = sorted(signed, key=lambda document: document.date, reverse=True)
    stating = (
        (question.key, next((d for d in documents if d.kind == question.document and question.key in d.facts), None))
        for question in policy.questions
    )
    return {key: document for key, document in stating if document}


def answer_in(document: Document | None, question: Question) -> bool | float:
    """What a document states, else no or 0."""
    fact = document.facts.get(question.key, 0) if document else 0
    fact = 0 if isinstance(fact, str) else fact
    return float(fact) if question.kind == "number" else bool(fact)


def answers_from(policy: Policy, records: list[Document]) -> dict[str, bool | float]:
    """Each answer from the newest signed document that states it, else no or 0."""
    sources = sources_of(policy, records)
    return {each.key: answer_in(sources.get(each.key), each) for each in policy.questions if each.document}


def same_answer(given: object, true: object) -> bool:
    """A measurement may be given as a whole number."""
    return given == true or (isinstance(true, float) and given in (math.floor(true), math.floor(true + 0.5)))


def source_of(store: Store, document: Document) -> Document:
    """The document that pages filed from a fax are from. Any other document is its own source."""
    sources = [each.document for each in enclosures(store, document.pages) if each.document.kind != "fax-cover"]
    return sources[0] if len(sources) == 1 else document
