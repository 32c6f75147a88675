"""The work of the guessers, who are baselines: scripted clerks who read no document and never ask the rules.

A guesser still runs the safeguards, records what it does, and follows it up. `guesses.py` says what each one chooses.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from portalsim.fixtures.records.record import AnyRecord, ItemRecord, Record
from portalsim.fixtures.workflows.appeal.denial import DenialRecord
from portalsim.fixtures.workflows.prior_auth.referral import ServiceRecord
from portalsim.fixtures.workflows.remittance.payment import PaymentRecord
from portalsim.rules import Disposition, Ruling, acts
from portalsim.world.schema import Document
from portalsim.world.store import Store
from portalsim.world.workflows.appeal import letters
from portalsim.world.workflows.appeal.commands.letters import WriteAppealLetter
from portalsim.world.workflows.appeal.dispute_rows import GROUNDS
from portalsim.world.workflows.appeal.disputed_lines import usual_lines
from portalsim.world.workflows.prior_auth.rows import AuthRequest, RequestDetails

from ..derived.names import Work
from ..derived.steps import Written, act_steps
from ..playbooks import payer
from ..playbooks.context import SolutionContext
from ..playbooks.intents import Intents
from ..playbooks.portal_styles.request_form import Entries
from ..playbooks.registry import parse_step
from ..workflows.appeal import dispute_steps
from . import guesses, plans
from .guesses import Guess, Screens
from .plans import ITEM

GUESSES: Mapping[str, Guess] = {
    "submit-unread": guesses.submit_unread,
    "hold-everything": guesses.hold_everything,
    "commonest-outcome": guesses.commonest_outcome,
}
"""What each guesser does with a new item, by the guesser's name."""


def _screens(work: Work) -> Screens:
    assert isinstance(work.record, ItemRecord)
    return Screens(work.case.tx, work.record)


def plan(
    guess: Guess, store: Store, records: Mapping[str, AnyRecord], is_new: bool
) -> Iterator[tuple[Work, list[Written]]]:
    """Yield today's work on an item, if there is any: a guess if it is new, and else what its payer has answered."""
    if isinstance(batch := records[ITEM], PaymentRecord):
        if is_new:
            work = plans.undecided(store, records)
            yield work, act_steps(work, guesses.of_payment(guess, batch), Disposition(()))
        return
    chart = store.find(Document, patient_id=records[ITEM].patient_id, holder="ehr")
    work = plans.undecided(store, {**records, **{f"listed_{each.id.lower()}": Record(each) for each in chart}})
    screens = _screens(work)
    is_held = screens.row.status == "on-hold"
    chosen = guess(screens) if is_new else [] if is_held else guesses.follow_up(screens)
    if not chosen:
        return
    # It chooses by the policy's page, unless it only disputes or settles an account.
    by_policy = work.record.kind != "denial" or any(getattr(each, "missing", ()) for each in chosen)
    by_policy |= any(isinstance(each, acts.Dispute) and each.level == "appeal" for each in chosen)
    steps: list[Written] = [{"payer.verify": ITEM}] if is_new and by_policy and screens.member else []
    if isinstance(screens.case, AuthRequest) and any(getattr(each, "case_id", "") for each in chosen):
        steps.append({"payer.read_case": work.name_of(screens.case.id)})
    disposition = Disposition((Ruling("", tuple(chosen)),))
    yield replace(work, dispositions=[disposition]), steps + act_steps(work, chosen, disposition)


def play(work: Work, steps: list[Written], context: SolutionContext) -> Intents:
    """Yield the intents of a guesser's steps. It opens a document only to download it."""
    if isinstance(work.record, PaymentRecord):
        context.done.add(("read", work.record.first_document or ""))
        for written in steps:
            yield from parse_step(written).play(context)
        return
    screens = _screens(work)
    context.done |= {("review", screens.row.id), *(("read", each.id) for each in screens.chart)}
    for written in steps:
        step = parse_step(written)
        if "payer.request_auth" in written:
            yield from _request(screens, context, written["payer.request_auth"])
        elif isinstance(step, dispute_steps.Dispute):
            yield from _dispute(screens, context, step)
        elif isinstance(step, dispute_steps.AddToDispute):
            yield from step.send(context, (yield from payer.download_named(context, step.attach)))
        else:
            yield from step.play(context)


def _request(screens: Screens, context: SolutionContext, keys: Written) -> Intents:
    """Do what `payer.request_auth` does, with the answers that would meet the policy."""
    item, member, policy = context.record(ITEM, ServiceRecord), screens.member, screens.policy
    assert member is not None
    assert policy is not None
    files, met = (yield from payer.download_named(context, keys.get("attach", []))), guesses.answers_that_meet(policy)
    portal = yield from payer.open_portal(context, member.id)
    details = RequestDetails.for_referral(item.referral)
    entries = Entries(details, [(each, met[each.key], None) for each in policy.questions], "", files)
    yield from portal.submit_request(member, item, entries)
    context.seen |= yield from portal.read_decision(context.world)


def _dispute(screens: Screens, context: SolutionContext, step: dispute_steps.Dispute) -> Intents:
    """Do what `payer.dispute` does. A letter states what would meet the policy, and cites the likeliest documents."""
    store, item, claim = screens.store, context.record(ITEM, DenialRecord), screens.claim
    files, grounds = (yield from step.prepare(context)), letters.grounds_for(store, claim)[0]
    if step.level == "appeal":
        policy = letters.disputed_policy(store, claim)
        met = guesses.answers_that_meet(policy) if policy else {}
        questions = [each for each in policy.questions if each.document] if policy else []
        cited = {each.key: screens.likeliest(each.document or "") for each in questions}
        sources = {key: document.id for key, document in cited.items() if document and met[key]}
        letter = WriteAppealLetter(
            item_id=item.id,
            level=step.level,
            claim_id=claim.id,
            member_id=claim.member_id,
            date=claim.date,
            grounds=grounds,
            answers={key: letters.show_answer(met[key]) for key in sources},
            sources=sources,
        )
        files.append((yield from dispute_steps.fill_letter(context, item, letter)))
    portal = yield from payer.open_portal_for(context, item.patient_id)
    yield from portal.open_claim(claim.id)
    lines = dispute_steps.choose_lines(context, claim, usual_lines(claim), {})
    number = yield from portal.dispute(step.level, GROUNDS[grounds].name, lines, "", files)
    yield from step.record_number(context, number)
