"""The reference solution with its reasons, played with no browser."""

from contextlib import closing

import pytest

from portalsim import PortalsimError
from portalsim.agent_driver import agents
from portalsim.agent_driver.attempt import Attempt
from portalsim.agent_driver.executors import explained_solution
from portalsim.agent_driver.executors.forms import FormExecutor
from portalsim.portals.site import Site
from portalsim.proof.visibility import shown_by
from portalsim.tasks import catalog
from portalsim.tasks.instance import build
from portalsim.tasks.playbooks.intents import SeeIfThere
from portalsim.world.commands.registry import end_day

SITE = Site()


class Listener:
    """Keeps each finding with the pages that had been read by then, and each conclusion."""

    def __init__(self):
        self.findings, self.conclusions, self.evidence, self.read, self.passages = [], [], {}, set(), []

    def look_for(self, phrases):
        pass

    def work_out(self, value, inputs):
        pass

    def look_in(self, document, finding, asked, is_worked_out):
        self.evidence.setdefault(finding, set()).update(document.pages)

    def find(self, finding):
        assert self.evidence.get(finding, set()) <= self.read, finding
        self.findings.append(finding)

    def conclude(self, item, rule, outcome):
        assert not rule or any(rule in each for each in self.passages), rule
        self.conclusions.append(outcome)

    def play(self, attempt):
        executor, intents, text = FormExecutor(SITE, attempt.mount), explained_solution(attempt.built, self), None
        while (intent := send(intents, text)) is not None:
            text = executor.do(intent)
            shown = shown_by(executor)
            self.read.update(page.id for page in shown.papers)
            if isinstance(intent, SeeIfThere):
                assert any(intent.text in line for line in shown.text), intent
                self.passages.append(intent.text)


def send(intents, text):
    try:
        return intents.send(text)
    except StopIteration:
        return None


@pytest.mark.parametrize(
    ("task", "seed", "outcomes"),
    [
        ("lumbar-mri/therapy-too-short", 0, ["Put it on hold: Payer criteria not met"]),
        ("den-necessity/therapy-came-first", 0, ["Appeal"]),
        ("dme-cpap/qualifies", 0, ["Fax the order to a supplier"]),
        ("generated-remittance/level-1", 0, ["", "Refund the credit", "Post the payment, and close its batch"]),
    ],
)
def test_evidence_and_rule_are_read_before_each_conclusion_and_the_task_still_passes(task, seed, outcomes):
    listener = Listener()
    with closing(Attempt.of(build(catalog.pick(task, seed), seed), SITE)) as attempt:
        listener.play(attempt)
        grounds = [ground.finding for each in attempt.instance.explanations for ground in each.grounds]
        assert attempt.finish().status == "passed"
    assert listener.conclusions == outcomes
    assert set(grounds) <= set(listener.findings)
    assert listener.passages


def test_a_hold_for_other_insurance_is_concluded_only_once_the_payer_has_been_asked():
    listener = Listener()
    with closing(Attempt.of(build(catalog.pick("generated-appeal/level-1", 0), 0), SITE)) as attempt:
        asked = []
        listener.find = lambda finding: asked.append([each.command for each in attempt.world.events()])
        listener.play(attempt)
    assert listener.conclusions == ["Put it on hold: Other insurance not in the chart"]
    assert "check_eligibility" in asked[0]


def test_a_backlog_with_time_to_spare_is_passed_with_the_handbook_read():
    with closing(Attempt.of(build(catalog.pick("backlog/level-1", 0), 0), SITE)) as attempt:
        for _ in range(2):
            listener = Listener()
            listener.play(attempt)
            assert listener.conclusions
            end_day(attempt.world)
        assert attempt.finish().status == "passed"


@pytest.mark.parametrize(("options", "why"), [({"slip": "0.1"}, "did you mean 'slips'"), ({"slips": "1"}, "0.5")])
def test_a_bad_option_of_the_reference_is_named(options, why):
    with pytest.raises(PortalsimError, match=why):
        agents.load("reference", options)
