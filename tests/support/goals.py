"""What must hold of every written task's goal. The slow tests that build each task assert it."""

import re


def assert_fair_goal(built, goals):
    """Assert that a goal names only records that are graded, and is its twins' too. `goals` collects them."""
    instance, faxes = built.instance, {each.id for each in built.records.values() if each.kind == "fax"}
    assert set(re.findall(r"\b[A-Z]{2}\d{7}\b", instance.goal)) <= {*instance.items, *faxes}, instance.task
    assert goals.setdefault(built.task.scenario.id, instance.goal) == instance.goal, instance.task
