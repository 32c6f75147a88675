"""The facts that only a call gives: no screen tells them, the reference gets them, and a guess does not pass."""

from contextlib import closing
from dataclasses import dataclass

import pytest

from portalsim.agent_driver.backlog_play import play_backlog, play_day
from portalsim.portals.site import Site
from portalsim.tasks.backlog.clerks import REFERENCE, Clerk
from portalsim.tasks.playbooks import payer
from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.tasks.playbooks.intents import Click, Tab
from portalsim.world.commands.registry import end_day
from portalsim.world.phone.facts import CALL_US
from portalsim.world.schema import Desk, DocumentKind, Provider
from portalsim.world.values import show_date
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.prior_auth.rows import AuthRequest

from support.phone import PhoneDesk, backlog_with

RELIED_ON = [
    ("dme", "supplier", "Fax the order"),
    ("prior-auth", "eligibility", "Request authorization"),
    ("prior-auth", "eligibility", "Coverage not active"),
    ("prior-auth", "call-day", "Book a peer-to-peer call"),
]


@dataclass(frozen=True)
class LateCaller(Clerk):
    """A clerk who guesses right, and makes each call only afterwards."""

    def play(self, work, steps, context):
        return super().play(work, sorted(steps, key=lambda step: next(iter(step)).startswith("phone.")), context)


@pytest.mark.slow
@pytest.mark.parametrize("case", RELIED_ON)
def test_the_call_must_come_before_the_act(case):
    right = play_backlog(backlog_with(*case), REFERENCE).result
    late = play_backlog(backlog_with(*case), LateCaller(REFERENCE.first_steps, reads_mornings=False)).result.items[0]
    assert right.score == 1
    assert (late["status"], late["skipped_safeguards"], len(late["faults"])) == ("wrong", 1, 1)
    assert "checked only afterwards" in late["faults"][0]


@pytest.mark.parametrize("style", ["modern", "classic"])
def test_the_portal_says_to_call_and_tells_nothing_of_the_coverage(style):
    desk = PhoneDesk(backlog_with(*RELIED_ON[2]))
    with closing(desk.attempt):
        with desk.world.transaction() as tx:
            tx.change(desk.payer, style=style)
        context = SolutionContext(desk.world, desk.records)
        desk.play(payer.check_coverage(context, desk.records["item"], desk.member.id))
        assert desk.payer.phone in desk.text
        assert not any(each in desk.text for each in (show_date(desk.member.end), "active", "ELIGIBLE"))


def test_only_the_providers_own_office_has_the_day_and_the_deadline_does_not_tell_it():
    desk = PhoneDesk(backlog_with(*RELIED_ON[3]))
    note, provider_id = desk.records["wish"].row, desk.records["item"].row.provider_id

    def ask(provider):
        desk.dial(provider.phone)
        desk.say("give_npi", desk.world.clinic.npi)
        desk.say("give_patient", desk.patient.id, show_date(desk.patient.born))
        return desk.say("ask_call_day")

    with closing(desk.attempt):
        assert show_date(note.call_on) not in note.text
        assert show_date(desk.item.due) in note.text
        assert show_date(note.call_on) in ask(desk.world.get(Provider, provider_id))
        assert "has not asked" in ask(next(each for each in desk.world.find(Provider) if each.id != provider_id))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("workflow", "outcome", "kind", "department", "verb"),
    [
        ("prior-auth", "Request authorization", AuthRequest, "authorizations", "ask_about_request"),
        ("appeal", "Ask for a reconsideration", Appeal, "claims", "ask_about_dispute"),
    ],
)
def test_only_the_representative_says_what_a_pend_is_for(workflow, outcome, kind, department, verb):
    desk = PhoneDesk(backlog_with(workflow, "pend", outcome, days=4))
    world, reviewer = desk.world, desk.records["reviewer"].given
    wanted = world.get(DocumentKind, reviewer.get("kind") or reviewer["asks"][0]).name
    with closing(desk.attempt):
        play_day(desk.built, REFERENCE, Site())
        while (case := world.find(kind, patient_id=desk.patient.id)[0]).status == "in-review":
            end_day(world)
        assert [CALL_US in each and wanted not in each for each in case.reasons] == [True]
        desk.reach(desk.payer, department)
        desk.give_member(desk.member)
        assert wanted in desk.say(verb, case.id)
        desk.play([Tab("phone"), Click("Hang up")])
        while not world.get(Desk, "desk").closed:
            play_day(desk.built, REFERENCE, Site())
            end_day(world)
        assert desk.finish().items[0]["status"] == "right"
