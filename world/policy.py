"""Applying a payer's coverage policy to answers and attached documents, and wording it for staff.

A policy asks questions, sets criteria on the answers, and requires documents. Attached files are judged by the
documents that their pages came from.
"""

import json
import math
from collections.abc import Mapping
from datetime import date

from .schema import Amendment, Criterion, Document, DocumentKind, Member, Policy, Question, RequiredDocument
from .store import Store

Answers = Mapping[str, bool | float]
"""Answers to a policy's questions, by each question's key."""


def policy_for(store: Store, payer_id: str, code: str) -> Policy | None:
    """Return the payer's policy that covers a service code, if it has one, as stored: with no amendment applied."""
    likely = store.select(Policy, "WHERE payer_id = ? AND instr(services, ?) ORDER BY id", [payer_id, json.dumps(code)])
    return next((policy for policy in likely if code in policy.services), None)


def policy_on(store: Store, payer_id: str, code: str, day: date) -> Policy | None:
    """Return the payer's policy for a service code as it stands for a date of service, if it has one."""
    policy = policy_for(store, payer_id, code)
    return policy.on(day) if policy else None


def authorization_policy(store: Store, member: Member, codes: list[str]) -> Policy | None:
    """Return the stored policy under which a member needs prior authorization for the first such code, if any."""
    policies = (policy_for(store, member.payer_id, code) for code in codes)
    return next((p for p in policies if p and p.authorization and member.plan_id not in p.exempt_plans), None)


def is_met(criterion: Criterion, answers: Answers) -> bool:
    """Whether the answers meet one criterion. A missing answer does not."""
    answer = answers.get(criterion.key)
    if answer is None:
        return False
    if criterion.at_least is None and criterion.at_most is None:
        return answer == criterion.answer
    return (criterion.at_least is None or answer >= criterion.at_least) and (
        criterion.at_most is None or answer <= criterion.at_most
    )


def unmet_criteria(policy: Policy, answers: Answers) -> list[list[Criterion]]:
    """List the policy's groups of alternative criteria in which no criterion is met."""
    return [alternatives for alternatives in policy.criteria if not any(is_met(each, answers) for each in alternatives)]


def _in_sentence(words: str) -> str:
    """Put a phrase's first letter in lower case, unless it starts an abbreviation such as "ST depression"."""
    return words if words[:2].isupper() and words[1].isalpha() else words[0].lower() + words[1:]


def describe_condition(policy: Policy, criterion: Criterion) -> str:
    """Word one criterion, such as "Weeks of therapy must be at least 6"."""
    fact = next(question.fact for question in policy.questions if question.key == criterion.key)
    limits = [
        f"{words} {limit:g}"
        for words, limit in (("at least", criterion.at_least), ("at most", criterion.at_most))
        if limit is not None
    ]
    if limits:
        return f"{fact} must be {' and '.join(limits)}"
    return f"There must {'' if criterion.answer else 'not '}be {_in_sentence(fact)}"


def describe_criterion(policy: Policy, alternatives: list[Criterion]) -> str:
    """Word a group of alternative criteria, joined by "or"."""
    first, *others = (describe_condition(policy, criterion) for criterion in alternatives)
    return ", or ".join([first, *(_in_sentence(other) for other in others)])


def describe_required_document(store: Store, policy: Policy | None, required: RequiredDocument) -> str:
    """Word a required document, such as "Office note, signed and dated within the last 90 days"."""
    text = f"{store.get(DocumentKind, required.kind).name}, signed"
    if required.within_days == 1:
        text += " and dated today or yesterday"
    elif required.within_days:
        text += f" and dated within the last {required.within_days} days"
    if required.naming:
        text += f", naming {' and '.join(required.naming.values())}"
    if required.unless and policy:
        fact = next(question.fact for question in policy.questions if question.key == required.unless)
        text += f", unless there is {_in_sentence(fact)}"
    if required.before_discharge is not None:
        days = _days(required.before_discharge)
        text += f"; for a member who is leaving a hospital, done no more than {days} before the day of discharge"
    return text


def describe_amendment(store: Store, policy: Policy, amendment: Amendment) -> str:
    """Word what an amendment changes, such as 'The minimum for "Weeks of therapy" changes to 8'."""
    if amendment.within_days is not None:
        name = store.get(DocumentKind, amendment.document).name
        return f'The required document "{name}" must now be dated within the last {_days(amendment.within_days)}'
    fact = next(question.fact for question in policy.questions if question.key == amendment.fact)
    bound = "minimum" if amendment.limit == "at_least" else "maximum"
    return f'The {bound} for "{fact}" changes to {getattr(amendment, amendment.limit):g}'


def _days(count: int) -> str:
    return f"{count} {'day' if count == 1 else 'days'}"


def satisfies(document: Document, required: RequiredDocument, day: date) -> bool:
    """Whether a document meets a requirement on `day`: the right kind, signed, recent enough and complete."""
    fresh = required.within_days is None or 0 <= (day - document.date).days <= required.within_days
    complete = all(document.facts.get(fact, True) for fact in required.naming)
    return document.kind == required.kind and document.status == "signed" and fresh and complete


def missing_documents(
    requirements: list[RequiredDocument], documents: list[Document], answers: Answers, day: date
) -> list[RequiredDocument]:
    """List the required documents that no answer waives and that none of `documents` satisfies."""
    return [
        required
        for required in requirements
        if not (required.unless and answers.get(required.unless) is True)
        and not any(satisfies(document, required, day) for document in documents)
    ]


def chart_answers(store: Store, policy: Policy, patient_id: str) -> dict[str, bool | float]:
    """Return the answers that the patient's records support, whether or not they are filed in the chart."""
    return answers_from(policy, store.find(Document, patient_id=patient_id))


def sources_of(policy: Policy, records: list[Document]) -> dict[str, Document]:
    """Map the key of each question that a signed document answers to the newest such document."""
    signed = (each for each in records if each.status == "signed" and each.topic in policy.services)
    documents = sorted(signed, key=lambda document: document.date, reverse=True)
    stating = (
        (question.key, next((d for d in documents if d.kind == question.document and question.key in d.facts), None))
        for question in policy.questions
    )
    return {key: document for key, document in stating if document}


def answer_in(document: Document | None, question: Question) -> bool | float:
    """Return a document's answer to a question. If it states none, the answer is no or 0."""
    fact = document.facts.get(question.key, 0) if document else 0
    fact = 0 if isinstance(fact, str) else fact
    return float(fact) if question.kind == "number" else bool(fact)


def answers_from(policy: Policy, records: list[Document]) -> dict[str, bool | float]:
    """Return each question's answer from the newest signed document that states it, or else no or 0."""
    sources = sources_of(policy, records)
    return {each.key: answer_in(sources.get(each.key), each) for each in policy.questions if each.document}


def same_answer(given: object, true: object) -> bool:
    """Whether a given answer is the true one. A measurement may be cut or rounded to a whole number."""
    return given == true or (isinstance(true, float) and given in (math.floor(true), math.floor(true + 0.5)))
