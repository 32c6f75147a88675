"""The generated tasks: how they are named, what they are made from, and that they are fair."""

from contextlib import closing
from dataclasses import replace
from functools import cache

import pytest

from portalsim.agent_driver.reference_steps import reference_steps
from portalsim.fixtures.generated.complications import REASON, complications
from portalsim.fixtures.library import library
from portalsim.proof.consistency import faults
from portalsim.proof.lists import entries
from portalsim.proof.prove import Draw, prove
from portalsim.tasks import catalog
from portalsim.tasks.format.writer import scenario_text
from portalsim.tasks.instance import build
from portalsim.tasks.suites import FIRST_TEST_SEED

from support.scenario_text import tasks_in

TASKS = catalog.select(["generated"])
INSIDE = [name for name, each in complications().items() if each.inside]


def built_on(task, seed):
    built = build(task, seed)
    built.world.close()
    return built


@cache
def case_on(id, seed):
    task = catalog.pick(id, seed)
    return task.scenario.case_on(task.variant, seed)


def in_both_forms(name):
    """Find the simplest case that has a complication. Return its seed, and its task in each form."""
    wanted = complications()[name]
    workflow = wanted.workflows[0]
    # At level 2, a denial has only its reason.
    simplest = 3 if workflow == "appeal" and REASON not in wanted.groups else 2
    tasks = catalog.select([f"generated-{workflow}/level-{min(max(simplest, wanted.levels[0]), wanted.levels[-1])}"])
    seeds = (FIRST_TEST_SEED * wanted.held_out + number for number in range(2000))
    task, seed = next((task, seed) for seed in seeds for task in tasks if name in case_on(task.id, seed).complications)
    return seed, [task, replace(task, scenario=replace(task.scenario, flipped=name))]


def test_only_their_own_patterns_select_them():
    assert [task.id for task in TASKS] == [
        f"generated-{w}/level-{n}" for w in ("prior-auth", "appeal", "dme", "remittance") for n in range(1, 6)
    ]
    assert len(catalog.select(["generated-*/level-5", "generated-dme"], "test")) == 8
    assert not any(task.scenario.generated for task in catalog.select(["all", "*", "dme", "*/*e*"]))
    assert len({catalog.pick("generated-dme", seed).variant for seed in range(40)}) == 5


def test_there_are_enough_services_and_complications_outside_the_test_split():
    assert sum(not each.held_out for each in library().values()) >= 40
    assert sum(not each.held_out for each in complications().values()) >= 40


def test_a_seed_gives_the_same_instance_again_and_the_budget_is_the_levels():
    task = catalog.pick("generated-appeal/level-4", 0)
    first, again, other = (built_on(task, seed).instance for seed in (5, 5, 6))
    assert first == again
    assert first.changes != other.changes
    assert (first.max_steps, first.fingerprint, first.look) == (other.max_steps, other.fingerprint, "drawn")
    assert first.difficulty == "hard"


def test_the_test_split_has_what_training_never_shows():
    def drawn(first):
        cases = [case_on(task.id, first + seed) for task in TASKS if task.variant == "level-3" for seed in range(40)]
        documents = [each for found in cases for each in found.case.values() if "layout" in each]
        return {
            "services": {each.service for each in cases if library()[each.service].held_out},
            "complications": {name for each in cases for name in each.complications if complications()[name].held_out},
            "goals": {each.goal for each in cases},
            "layouts": {each["layout"] for each in documents},
        }

    train, test = drawn(0), drawn(FIRST_TEST_SEED)
    assert (train["services"], train["complications"]) == (set(), set())
    assert all(test[key] and not test[key] & train[key] for key in test)


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.id)
def test_a_case_makes_sense_and_is_explained(task):
    for seed in (1, FIRST_TEST_SEED):
        built = build(task, seed)
        with closing(built.world):
            assert list(faults(built)) == []
        (why,) = built.instance.explanations
        assert why.item == built.records["item"].id
        assert why.grounds


@pytest.mark.parametrize("name", INSIDE)
def test_no_list_tells_apart_the_forms_of_a_complication_inside_documents(name):
    (seed, tasks), listed, solutions = in_both_forms(name), [], []
    for task in tasks:
        built = build(task, seed)
        with closing(built.world):
            listed.append(list(entries(built.world, built.records, built.instance.changes)))
        solutions.append(built.spec.solution)
    assert listed[0] == listed[1]
    assert solutions[0] != solutions[1]


@pytest.mark.parametrize("id", ["generated-prior-auth/level-5", "generated-appeal/level-4", "generated-dme/level-3"])
def test_a_case_printed_as_a_file_has_the_same_outcome_on_another_seed(id):
    built = build(catalog.pick(id, 2), 2)
    with closing(built.world):
        text = scenario_text(built)
    assert "solution:" not in text
    assert built_on(tasks_in(text)[0], 9).spec.expect == built.spec.expect


def test_the_references_steps_are_counted_on_the_episodes_own_seed():
    task = catalog.pick("generated-dme/level-1", 0)
    by_outcome = {built_on(task, seed).spec.expect["item"]: seed for seed in range(8)}
    held = next(seed for outcome, seed in by_outcome.items() if outcome.startswith("hold"))
    assert reference_steps(task, seed=by_outcome["send"]) > reference_steps(task, seed=held)


@pytest.mark.slow
@pytest.mark.full_proof
@pytest.mark.parametrize("name", [name for name, each in complications().items() if not each.needs_backlog])
def test_each_complication_is_proven_in_its_adverse_form(name):
    seed, tasks = in_both_forms(name)
    task = tasks[not case_on(tasks[0].id, seed).complications[name]]
    (found,) = prove([task], Draw(seed), browser=False)
    assert (found.faults, found.remarks) == ([], [])
