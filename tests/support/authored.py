"""Loading a scenario that a test writes, and playing its reference solution with no browser."""

from contextlib import closing

from portalsim.proof.reference_run import ReferenceRun
from portalsim.tasks import catalog
from portalsim.tasks.format.loader import load
from portalsim.tasks.instance import build


def task_in(text):
    """Returns the first task of a scenario file's text."""
    return catalog.tasks_of(load("mine", "mine.yaml", text.encode()))[0]


def scenario(case, solution="[{ehr.review: item}]", checks="[{name: Held, record: item, where: {status: on-hold}}]"):
    """Returns the text of a scenario with one variant. `case` has a line for each record, indented by two spaces."""
    head = "format: 2\ntitle: Mine\nworkflow: prior-auth\ndifficulty: easy\ngoal: Work {{ item.id }}.\n"
    return f"{head}case:\n{case}\nvariants:\n  only:\n    solution: {solution}\n    checks: {checks}\n"


def played(task, seed=0):
    """Returns the run of a task's reference solution, and its verdict."""
    run = ReferenceRun(build(task, seed))
    with closing(run.built.world), closing(run.play()) as final:
        return run, run.grade(final)
