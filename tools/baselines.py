"""Score strategies that ignore the case. They run commands with no browser, so they never slip on a screen.

- Hold: every work item of the task goes on hold with the catalogue's commonest reason, citing the newest document.
- Hold, citing rightly: the same, but it passes if any record that could be cited would pass.
- Attach everything: whatever is sent carries every document in the chart. Where the reference solution sends documents,
  this does all the rest as the reference does. Elsewhere it sends the workflow's usual submission for each item.

It exits with 1 if the first or the last passes a tenth of the tasks or more.
"""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import repeat

from portalsim.fixtures.background import background
from portalsim.fixtures.records.record import AnyItem
from portalsim.proof.mutants import usual_request
from portalsim.proof.reference_run import Call, ReferenceRun
from portalsim.runs.runner import WORKERS
from portalsim.tasks import catalog
from portalsim.tasks.instance import build
from portalsim.world.commands.work_items import citable_records
from portalsim.world.schema import Document, DocumentKind, File, HoldReason, Member

LIMIT = 0.1


def commonest_reason() -> str:
    """Return the hold reason that the catalogue's solutions use most."""
    steps = (step for task in catalog.built_in_tasks() for step in task.spec().steps)
    return Counter(getattr(step, "reason", "") for step in steps if step.verb == "ehr.hold").most_common(1)[0][0]


def passes(reference: ReferenceRun, calls: list[Call]) -> bool:
    with closing(reference.replay(calls)[0]) as world:
        return reference.grade(world).passed


def try_holding(reference: ReferenceRun, items: list[AnyItem], reason: str) -> list[bool]:
    """Return whether holding the items passes, for each choice of what to cite. The first is the newest document."""
    world = reference.built.world
    row = world.get(HoldReason, reason)

    def choices(item: AnyItem) -> list[dict[str, str]]:
        if row.names_missing_item:
            kinds = ["office-note", *(kind.id for kind in world.find(DocumentKind))]
            return [{"missing": kind} for kind in kinds]
        newest_first = sorted(
            citable_records(world, item.patient_id), key=lambda id: not world.get_or_none(Document, id)
        )
        return [{"because": id} for id in newest_first]

    def hold(item: AnyItem, cited: dict[str, str]) -> Call:
        route = item.provider.id if row.route == "provider" else row.route
        return Call("hold", {"item_id": item.id, "reason": reason, "route": route, **cited})

    tries = zip(*map(choices, items), strict=False)
    return [passes(reference, list(map(hold, items, cited))) for cited in tries]


def try_attaching_everything(reference: ReferenceRun, items: list[AnyItem]) -> bool:
    """Return whether attaching every document in the chart passes."""
    world, patients = reference.built.world, reference.built.instance.patients
    charts = [each for id in patients for each in world.find(Document, patient_id=id, holder="ehr")]
    downloads = [Call("download", {"document_id": each.id}) for each in charts]
    with closing(reference.replay(downloads)[0]) as after:
        files = [file.id for file in after.find(File, deleted=False)]
    with closing(reference.play(log_screens=False)):
        if any(call.arguments.get("files") for call in reference.calls):
            # The downloads come late, so that the ids of the reference's own files stay as they were.
            at = next(n for n, call in enumerate(reference.calls) if call.arguments.get("files"))
            calls = reference.calls[:at] + downloads
            with closing(reference.replay(calls)[0]) as after:
                files = [file.id for file in after.find(File, deleted=False)]
            rest = [
                call.with_arguments(files=files) if call.arguments.get("files") else call
                for call in reference.calls[at:]
            ]
            return passes(reference, calls + rest)
    sent = []
    for item in (each for each in items if each.patient_id):  # Nothing is submitted for a payment.
        member = world.find(Member, patient_id=item.patient_id)[0]
        if item.kind == "referral":
            sent.append(Call("submit_auth_request", usual_request(world, item, member) | {"files": files}))
        elif item.kind == "denial":
            dispute = {"payer_id": member.payer_id, "claim_id": item.claim.id, "level": "appeal"}
            sent.append(Call("submit_appeal", dispute | {"grounds": "medical-necessity", "files": files}))
        else:
            to = {"name": item.suppliers[0].name, "number": item.fax}
            cover = {"purpose": "equipment-order", "patient_id": item.patient_id}
            sent.append(Call("send_fax", to | cover | {"files": files}))
    return passes(reference, downloads + sent)


def score(task: catalog.Task, reason: str) -> tuple[bool, bool, bool]:
    """Return whether each of the three strategies passes a task on seed 0."""
    built = build(task, 0)
    with closing(built.world):
        items = [each for each in built.records.values() if each.stands_alone and each.id in built.instance.items]
        reference = ReferenceRun(built)
        held = try_holding(reference, items, reason)
        return held[0], any(held), try_attaching_everything(reference, items)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=["all"])
    tasks, reason = catalog.select(parser.parse_args().patterns), commonest_reason()
    background()
    with ProcessPoolExecutor(WORKERS) as pool:
        columns = list(zip(*pool.map(score, tasks, repeat(reason)), strict=True))
    for name, column in zip(
        (f"Hold as {reason}", "The same, citing rightly", "Attach everything"), columns, strict=True
    ):
        print(f"{name}: {sum(column)} of {len(tasks)} ({sum(column) / len(tasks):.1%})")
        print("".join(f"    {task.id}\n" for task, passed in zip(tasks, column, strict=True) if passed), end="")
    return int(max(sum(columns[0]), sum(columns[2])) >= LIMIT * len(tasks))


if __name__ == "__main__":
    sys.exit(main())
