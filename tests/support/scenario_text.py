"""Loading and proving a scenario that a test writes as text."""

from contextlib import closing

from portalsim.proof.prove import Draw, prove
from portalsim.rules import decide
from portalsim.tasks import catalog
from portalsim.tasks.format.loader import load
from portalsim.tasks.instance import build


def tasks_in(text):
    return catalog.tasks_of(load("mine", "FILE", text.encode()))


def proven(text):
    """Return what the quick proofs find for each variant."""
    return prove(tasks_in(text), Draw(0), browser=False)


def one_variant(workflow, case, variant):
    """Write a scenario with this case, which is given as its lines, and one variant."""
    records = "".join(f"  {line.strip()}\n" for line in case.strip().splitlines())
    head = f"format: 2\ntitle: Mine\nworkflow: {workflow}\ndifficulty: easy\ngoal: Work {{{{ item.id }}}}.\n"
    return f"{head}case:\n{records}variants:\n  only: {variant}\n"


def decided(case, at=None):
    """Return the dispositions of a case's `item`."""
    variant = "{solution: [ehr.review: item], checks: [{name: Held, record: item, where: {status: on-hold}}]}"
    built = build(tasks_in(one_variant("appeal", case, variant))[0], 0)
    with closing(built.world):
        return decide(built.world, built.records["item"].id, at)
