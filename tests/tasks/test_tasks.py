"""Building and finding tasks. `portalsim tasks check` proves each of them."""

from contextlib import closing

import pytest

from portalsim.tasks import catalog
from portalsim.tasks.instance import build
from portalsim.world.errors import PortalsimError
from portalsim.world.schema import Patient
from portalsim.world.workflows import WORKFLOWS

from support import Office
from support.goals import assert_fair_goal

TASKS = [task.id for task in catalog.select(["smoke"])]


@pytest.mark.parametrize("task", TASKS)
def test_the_reference_passes_and_doing_nothing_scores_0(office, task):
    idle = office(task, 5).grade()
    assert (idle.status, idle.score, idle.harms) == ("failed", 0, [])
    assert all(check["expected"] and check["found"] for check in idle.checks)
    result = office(task, 5).solve().grade()
    assert (result.status, result.score) == ("passed", 1), result


def test_twins_differ_only_in_what_they_declare(office):
    met, short = (office(f"lumbar-mri/{name}", 3) for name in ("criteria-met", "therapy-too-short"))
    rows = [{(c.table, c.id): c.after for c in desk.attempt.instance.changes} for desk in (met, short)]
    assert rows[0].keys() == rows[1].keys()
    therapy = met["therapy"]["id"]
    assert {id for (_, id), row in rows[0].items() if row != rows[1][_, id]} == {therapy, f"{therapy}-2"}


@pytest.mark.parametrize("task", TASKS)
def test_a_seed_repeats_and_another_draws_another_patient(task):
    built = [build(catalog.pick(task, 0), seed) for seed in (0, 0, 1, 2, 3)]
    assert built[0].instance == built[1].instance
    assert len({each.world.get(Patient, each.instance.patients[0]).listed for each in built}) == 4
    for each in built:
        each.world.close()


def test_a_scenarios_name_draws_each_of_its_variants():
    assert {catalog.pick("lumbar-mri", seed).id for seed in range(30)} == {
        task.id for task in catalog.select(["lumbar-mri"])
    }


def test_patterns():
    assert (
        catalog.select(["all", "smoke", "prior-auth", "clinical"]) == catalog.select(["*"]) == catalog.built_in_tasks()
    )
    assert {task.scenario.workflow for task in catalog.select(["all"])} == {"prior-auth", "appeal", "dme", "remittance"}
    assert [task.id for task in catalog.select(["lumbar*/*-met", "Lumbar-MRI/criteria-met"])] == [
        "lumbar-mri/criteria-met"
    ]


@pytest.mark.parametrize("seed", [-1, 1.5, "3", None, True, 2**70])
def test_a_bad_seed_is_named(seed):
    with pytest.raises(PortalsimError, match="a seed is a whole number"):
        catalog.pick("lumbar-mri", seed)


@pytest.mark.slow
@pytest.mark.parametrize("workflow", WORKFLOWS)
def test_every_reference_solution_passes(workflow):
    elsewhere = catalog.select(["all"])  # `test_the_rules_and_each_written_task_agree` plays and grades each of these.
    tasks, goals = catalog.select([workflow]), {}
    for task in [tasks[0], *(each for each in tasks[1:] if each not in elsewhere)]:
        desk = Office(task.id, seed=2)
        with closing(desk.attempt):
            assert_fair_goal(desk.attempt.built, goals)
            assert desk.solve().grade().status == "passed", task.id
