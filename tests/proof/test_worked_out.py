"""A fact that is declared `worked_out` needs its document read. Any other must have been on a screen."""

import pytest

from portalsim.proof.visibility import VisibilityLog
from portalsim.tasks.instance import build
from portalsim.tasks.playbooks.intents import Fill, Source
from portalsim.tasks.spec import ScenarioError

from support.authored import played, scenario, task_in

CASE = """
  policy:
    is: policy
    payer: PAYER
    title: Scans after drug treatment
    services: ["72148"]
    diagnoses: [M54.16]
    criteria: [{fact: covered, document: pharmacy-history, says: Days covered by fills, at_least: 100}]
    documents: [order]
  history: {is: document_kind, code: pharmacy-history, name: Pharmacy history}
  patient: {is: patient, payer: PAYER}
  item: {ITEM, service: "72148", diagnosis: M54.16}
  fills:
    is: document
    kind: pharmacy-history
    facts: {covered: 777}
    DECLARED
    text: Seven fills of naproxen, each for 111 days.
"""
FAXED = "  batch: {is: fax, documents: [fills]}"
REQUEST = "{payer.request_auth: {for: item, attach: [item.order]}}"
APPEAL = "{payer.dispute: {for: item, level: appeal, attach: [fills]}}"
FILE = "{fax.file: {fax: batch, document: fills}}"


def task(steps, payer="a", declared="worked_out: [covered]", more=""):
    item = "is: denial, reason: CO-50" if APPEAL in steps else "is: referral"
    case = CASE.replace("PAYER", payer).replace("ITEM", item).replace("DECLARED", declared)
    return task_in(scenario(case + more, f"[{', '.join(steps)}]"))


def unseen(*arguments, **options):
    run, _ = played(task(*arguments, **options))
    assert not run.stuck
    assert any(isinstance(each, Fill) and each.text == "777" for each in run.intents)
    return run.visible.unseen


@pytest.mark.parametrize("payer", ["a", "b"])
def test_a_request_may_give_it_only_after_reading_the_document(payer):
    assert unseen(["{ehr.read: fills}", REQUEST], payer) == []
    (fault,) = unseen([REQUEST], payer)
    assert 'had not read all of "Pharmacy history"' in fault


def test_a_letter_may_give_it_from_a_copy_that_was_filed_from_a_fax():
    assert unseen([FILE, APPEAL], more=FAXED) == []


@pytest.mark.parametrize("steps", [["{ehr.read: fills}", REQUEST], [APPEAL]])
def test_a_fact_that_is_not_declared_must_be_on_a_screen(steps):
    (fault,) = unseen(steps, declared="")
    assert fault.startswith("It types 777 into")
    assert fault.endswith("and had not seen it.")


def test_every_page_must_be_read():
    log = VisibilityLog()
    log.pages_read.add("first")
    log.intend(Fill("Days", "90", source=Source("Fills", ("first", "second"))))
    assert len(log.unseen) == 1


def test_it_must_name_a_fact_of_the_document():
    with pytest.raises(ScenarioError, match="unknown fact 'coverd'; did you mean 'covered'"):
        build(task([REQUEST], declared="worked_out: coverd"), 0)
