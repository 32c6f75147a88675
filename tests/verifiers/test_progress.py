"""The progress of unfinished work: what prepares for a check, and what a backlog's items have earned."""

from datetime import date, timedelta

import pytest

from portalsim.agent_driver.progress import Progress
from portalsim.fixtures.background import background
from portalsim.verifiers.progress.backlog import BEGUN
from portalsim.verifiers.progress.preparation import ADVANCE
from portalsim.world.commands.registry import end_day
from portalsim.world.schema import Document, Payer

from support.backlogs import with_item
from support.office import reference_calls

MRI = "lumbar-mri/criteria-met"


def progress(desk):
    return Progress(desk.attempt.instance, background()).of(desk.world)


def test_only_the_preparation_that_this_work_needs_is_progress(office):
    desk, calls = office(MRI), dict(reference_calls(MRI, 0))
    asked = calls["check_eligibility"]
    other = next(each for each in desk.world.find(Payer) if each.has_portal and each.id != asked["payer_id"])
    desk.run("sign_in", payer_id=other.id, username=other.username, password=other.password)
    desk.run("check_eligibility", **asked | {"date": date.fromisoformat(asked["date"]) + timedelta(1)})
    unrelated = desk.world.find(Document, patient_id=desk.attempt.instance.patients[0], topic="", holder="ehr")[0]
    desk.run("download", document_id=unrelated.id)
    values = [progress(desk).value]
    for verb in ("sign_in", "check_eligibility", "download"):
        desk.run(verb, **calls[verb])
        values.append(progress(desk).value)
    assert values == pytest.approx([ADVANCE / 2 * steps / 4 for steps in range(4)])


def test_a_skipped_safeguard_voids_all_progress(office):
    assert progress(office(MRI).follow(until="record_decision")).value == 0.5
    assert progress(office(MRI).follow(until="record_decision", without=["check_eligibility"])).value == 0


def test_a_backlogs_item_earns_half_while_it_waits_and_a_mistake_costs_its_value_overnight():
    waits = lambda item: any(way.awaiting for way in item.expectations[0].ways)  # noqa: E731
    desk, item = with_item(waits, days=5, load=20, workflows=("prior-auth",))
    desk.work(item)
    assert progress(desk).credits[item.id] == BEGUN
    other = next(each for each in desk.items if each.arrived == item.arrived and each is not item)
    desk.run("hold", item_id=other.id, reason="needs-coding", route="coding")
    assert progress(desk).credits[other.id] == 0
    end_day(desk.world)
    desk.run("hold", item_id=other.id, reason="needs-coding", route="coding")
    assert [progress(desk).credits[each.id] for each in (item, other)] == [BEGUN, -1]
    desk.attempt.close()
