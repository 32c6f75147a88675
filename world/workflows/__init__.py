"""The list of workflows. A workflow is registered here alone: the other folders find their parts of it by name."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pkgutil import walk_packages
from types import ModuleType

from ..schema import WorkItem
from . import appeal, clinical, dme, prior_auth, remittance

WORKFLOWS = {each.WORKFLOW.name: each.WORKFLOW for each in (prior_auth, appeal, dme, remittance, clinical)}
BACK_OFFICE = [each for each in WORKFLOWS.values() if issubclass(each.item, WorkItem)]
"""The workflows of a billing clerk. The EHR opens on the first one's queue."""
WORK_ITEMS: dict[str, type[WorkItem]] = {
    each.item_kind: each.item for each in WORKFLOWS.values() if issubclass(each.item, WorkItem)
}
"""The rows of a clerk's queues, by the kind that a scenario file calls each. A clinician's request is not one."""
PATIENT_ITEMS = [name for name, kind in WORK_ITEMS.items() if kind.model_fields["patient_id"].is_required()]
"""The kinds of work item that are about one patient. A payment's batch is about many."""


@cache
def workflow_modules(package: str, part: str = "") -> dict[str, ModuleType]:
    """Import one part of every workflow that has it, and return the modules by the workflow's `item_kind`.

    For example, `workflow_modules("portalsim.verifiers", "harms")` imports `verifiers/workflows/NAME/harms.py`.
    """
    found = {}
    for workflow in WORKFLOWS.values():
        own = f"{package}.workflows.{workflow.module}"
        name = f"{own}.{part}" if part else own
        if find_spec(own) and find_spec(name):
            found[workflow.item_kind] = import_module(name)
    return found


def modules_under(*packages: ModuleType) -> list[ModuleType]:
    """Import and list each of these modules and every module below it."""
    found = []
    for package in packages:
        below = walk_packages(getattr(package, "__path__", []), f"{package.__name__}.")
        found += [package, *(import_module(each.name) for each in below)]
    return found
