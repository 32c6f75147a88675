"""A task's spec can come from code as well as from a YAML file."""

from contextlib import closing
from dataclasses import dataclass

import pytest

from portalsim.proof.prove import Draw, prove
from portalsim.tasks.catalog import Task
from portalsim.tasks.checks.written import WrittenCheck
from portalsim.tasks.instance import build
from portalsim.tasks.spec import Scenario, ScenarioError, TaskSpec


@dataclass(frozen=True, kw_only=True)
class Unsigned(Scenario):
    """An unsigned order, for a service that depends on the seed."""

    services: tuple[str, ...] = ("72148", "70553")

    def spec(self, variant, seed=0):
        order = {"is": "referral", "service": self.services[seed % len(self.services)], "signed": "no"}
        held = {"status": "on-hold", "reason": "order-unsigned", "because": "mri.order"}
        return TaskSpec(
            goal="Work referral {{ mri.id }}.",
            case={"patient": {"is": "patient"}, "mri": order},
            solution=[{"ehr.hold": {"record": "mri", "reason": "order-unsigned", "because": "mri.order"}}],
            checks=[WrittenCheck(name="It is held", record="mri", where=held)],
        )


def task_of(**more):
    about = {"title": "Unsigned", "workflow": "prior-auth", "difficulty": "easy", "digest": "1"}
    return Task(Unsigned(id="in-code", variants=("only",), **about, **more), "only")


def test_a_scenario_written_in_code_is_built_for_each_seed_and_proven():
    for seed, service in enumerate(("72148", "70553")):
        built = build(task_of(), seed)
        with closing(built.world):
            assert built.records["mri"].service == service
    (found,) = prove([task_of()], Draw(1), browser=False)
    assert found.faults == []
    assert found.killed > 3


def test_its_errors_name_the_place_in_the_spec():
    with pytest.raises(ScenarioError, match=r"in-code: only\.case\.mri\.service: unknown service '7214'"):
        build(task_of(services=("7214",)), 0)
