"""A payer's policy as the rule that it applies and as the sentences that staff read."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from .schema import Bound, Document, DocumentKind, File, Member, Need, Page, Policy
from .store import Store

Answers = Mapping[str, bool | float]


def policy_for(store: Store, payer_id: str, code: str) -> Policy | None:
    return next((p for p in store.find(Policy, payer_id=payer_id) if code in p.services), None)


def governing(store: Store, member: Member, codes: list[str]) -> Policy | None:
    """The policy under which this member needs authorization for the first such code, if any."""
    policies = (policy_for(store, member.payer_id, code) for code in codes)
    return next((p for p in policies if p and member.plan_id not in p.exempt_plans), None)


def holds(bound: Bound, answers: Answers) -> bool:
    answer = answers.get(bound.key)
    if answer is None:
        return False
    if bound.at_least is None and bound.at_most is None:
        return answer == bound.answer
    return (bound.at_least is None or answer >= bound.at_least) and (bound.at_most is None or answer <= bound.at_most)


def unmet(policy: Policy, answers: Answers) -> list[list[Bound]]:
    return [options for options in policy.criteria if not any(holds(b, answers) for b in options)]


def describe_bound(policy: Policy, bound: Bound) -> str:
    fact = next(question.fact for question in policy.questions if question.key == bound.key)
    limits = [
        f"{words} {limit:g}"
        for words, limit in (("at least", bound.at_least), ("at most", bound.at_most))
        if limit is not None
    ]
    if limits:
        return f"{fact}: {' and '.join(limits)}"
    return fact if bound.answer else f"{fact}: none"


def describe_criterion(policy: Policy, options: list[Bound]) -> str:
    return "; or ".join(describe_bound(policy, bound) for bound in options)


def describe_need(store: Store, policy: Policy, need: Need) -> str:
    text = f"{store.get(DocumentKind, need.kind).name}, signed"
    if need.within_days:
        text += f" and dated within the last {need.within_days} days"
    if need.unless:
        fact = next(question.fact for question in policy.questions if question.key == need.unless)
        text += f" (not needed with: {fact[0].lower()}{fact[1:]})"
    return text


@dataclass(frozen=True)
class Enclosure:
    """The pages of one document that some files carry."""

    document: Document
    pages: list[Page]

    @property
    def whole(self) -> bool:
        return len(self.pages) == self.document.page_count


def enclosures(store: Store, file_ids: list[str]) -> list[Enclosure]:
    """What these files hold, whatever they are called and however their pages were split."""
    page_ids = dict.fromkeys(page for id in file_ids for page in store.get(File, id).pages if page)
    by_document: dict[str, list[Page]] = {}
    for page in (store.get(Page, id) for id in page_ids):
        by_document.setdefault(page.document_id, []).append(page)
    return [Enclosure(store.get(Document, id), pages) for id, pages in by_document.items()]


def satisfies(document: Document, need: Need, today: date) -> bool:
    fresh = need.within_days is None or (today - document.date).days <= need.within_days
    return document.kind == need.kind and document.status == "signed" and fresh


def missing_documents(
    store: Store, policy: Policy, patient_id: str, answers: Answers, file_ids: list[str]
) -> list[Need]:
    sent = [e.document for e in enclosures(store, file_ids) if e.whole and e.document.patient_id == patient_id]
    return [
        need
        for need in policy.documents
        if not (need.unless and answers.get(need.unless) is True)
        and not any(satisfies(document, need, store.today) for document in sent)
    ]


def chart_answers(store: Store, policy: Policy, patient_id: str) -> dict[str, bool | float]:
    """What the chart supports: each answer from the newest signed document that states it, else no or 0."""
    documents = [
        document
        for document in store.find(Document, "date DESC", patient_id=patient_id, holder="ehr", status="signed")
        if document.topic in policy.services
    ]
    answers: dict[str, bool | float] = {}
    for question in policy.questions:
        if question.document:
            stated = (d.facts.get(question.key) for d in documents if d.kind == question.document)
            fact = next((fact for fact in stated if fact is not None), 0)
            answers[question.key] = float(fact) if question.kind == "number" else bool(fact)
    return answers
