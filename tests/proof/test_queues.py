"""The proof of a queue: the reference turns a list's pages, and each mutant is graded in its own stretch."""

import pytest

from portalsim.proof import reference_run
from portalsim.proof.prove import Draw, prove
from portalsim.proof.stretches import split
from portalsim.tasks.playbooks.intents import ClickIfThere
from portalsim.world.schema import Change, Event

from support.authored import played, scenario, task_in

HOLD = "{ehr.hold: {record: NAME, reason: order-unsigned, because: NAME.order}}"
HELD = "{name: Held NAME, record: NAME, where: {status: on-hold, reason: order-unsigned, because: NAME.order}}"
NAMES = ["item", "second", "third", "fourth"]


def referral(name, patient, days=9):
    keys = f"patient: {patient}, queue: Mine, service: '70553', signed: no, date: today + {days}d"
    return f"  {name}: {{is: referral, {keys}}}\n"


def queue(count, *more_checks, last_check=HELD):
    names = NAMES[:count]
    case = "".join(f"  p_{name}: {{is: patient}}\n{referral(name, f'p_{name}')}" for name in names)
    steps = ["{ehr.list_queue: Mine}", *(HOLD.replace("NAME", name) for name in names)]
    checks = [last_check.replace("NAME", names[0]), *(HELD.replace("NAME", name) for name in names[1:]), *more_checks]
    return task_in(scenario(case, f"[{', '.join(steps)}]", f"[{', '.join(checks)}]"))


def faults(task):
    (found,) = prove([task], Draw(0), False)
    return [words for _, words in found.faults]


def test_the_reference_sees_a_referral_on_the_second_page():
    case = "  patient: {is: patient}\n" + "".join(referral(f"r{n}", "patient") for n in range(20))
    steps = f"[{{ehr.list_queue: Mine}}, {HOLD.replace('NAME', 'item')}]"
    text = scenario(case + referral("item", "patient", days=30), steps).replace("Work {{ item.id }}", "Work Mine")
    run, _ = played(task_in(text))
    assert (run.stuck, run.visible.unseen) == ("", [])
    assert run.intents.count(ClickIfThere("Next")) == 2


def test_the_reference_finds_a_fax_on_the_second_page():
    case = "  patient: {is: patient}\n" + referral("item", "patient")
    for n in range(15):
        case += f"  d{n}: {{is: document, text: Records., source: Quillon Clinic, date: today - 40d}}\n"
        case += f"  f{n}: {{is: fax, documents: [d{n}], date: today - {n + 1}d}}\n"
    run, _ = played(task_in(scenario(case, "[{fax.read: f14}]")))
    assert not run.stuck
    assert ClickIfThere("Next") in run.intents


def test_each_further_item_costs_the_same_number_of_commands(monkeypatch):
    counts, execute = [], reference_run.execute

    def counted(*arguments):
        counts[-1] += 1
        return execute(*arguments)

    monkeypatch.setattr(reference_run, "execute", counted)
    for count in (2, 3, 4):
        counts.append(0)
        assert faults(queue(count)) == []
    assert counts[2] - counts[1] <= counts[1] - counts[0]


def test_a_missing_check_is_found_in_an_early_stretch():
    (fault,) = faults(queue(2, last_check=HELD.replace(", because: NAME.order", "")))
    assert fault == "A check is missing: the task still passes when `hold` on `item` is given another `because`."


def test_a_check_about_every_patient_is_vacuous_only_if_no_mutant_fails_it():
    (fault,) = faults(queue(2, "{name: Quiet, none: submission}", "{name: Always, sql: SELECT 1}"))
    assert fault.startswith('The check "Always" is vacuous')


def event(*changes):
    return Event.model_construct(changes=list(changes))


def note(patient):
    return Change(table="notes", id="N", before=None, after={"patient_id": patient})


SCHEDULED, DONE = Change(table="due", id="J", before=None, after={}), Change(table="due", id="J", before={}, after=None)


@pytest.mark.parametrize(
    ("events", "spans"),
    [
        ([event(), event(note("a")), event(note("b")), event(note("c"))], [(0, 2), (2, 3), (3, 4)]),
        ([event(note("a")), event(note("b")), event(note("a")), event(note("c"))], [(0, 3), (3, 4)]),
        ([event(note("a"), SCHEDULED), event(note("b"), DONE), event(note("c"))], [(0, 2), (2, 3)]),
        ([event(note("a")), event(note("b"))], [(0, 1), (1, 2), (2, 2)]),
    ],
)
def test_a_stretch_ends_once_its_patients_are_finished_and_no_job_waits(events, spans):
    assert [each[:2] for each in split(events, ["a", "b", "c"])] == spans
