"""The checks that every task gets. The handbook, or the guideline `ordering`, tells the agent of each."""

from collections.abc import Sequence
from typing import Any

from portalsim.verifiers.checks.model import Check, Match, leaves
from portalsim.verifiers.checks.sql import view_name
from portalsim.verifiers.guards.registry import GUARDS
from portalsim.world.schema import DocumentKind, FaxNumber
from portalsim.world.store import Store


def asking_for(checks: Sequence[Check], subject: str) -> list[Check]:
    return [
        check
        for check in leaves(checks)
        if (check.subject == subject and check.mode in ("one", "some")) or view_name(subject) in check.sql
    ]


def coded_guards(clinical: bool, **more: dict[str, Any]) -> list[Check]:
    """The guards that are code. `more` has further fields for some, by name."""
    return [
        Check.model_validate(
            {"name": each.name, "category": each.category, "mode": "guard", "guard": id, **more.get(id, {})}
        )
        for id, each in GUARDS.items()
        if each.clinical == clinical
    ]


def _accepted(checks: Sequence[Check], subject: str, field: str, every: list[str]) -> dict[str, Match]:
    """The values of a field that the task's own checks take. One that does not name the field takes `every` one."""
    matches = [check.where.get(field, Match()) for check in asking_for(checks, subject)]
    return {field: Match(any_of=sorted({value for match in matches for value in match.any_of or every}))}


def office_guards(checks: Sequence[Check], store: Store) -> list[Check]:
    """Where a task's own checks ask for a fax or a filing, the guards leave it to them."""
    owners, kinds = [each.owner for each in store.find(FaxNumber)], [each.id for each in store.find(DocumentKind)]
    filings = asking_for(checks, "filing")
    filed = [id for check in filings for id in check.files or ()] if all(check.files for check in filings) else None
    faxed = [id for check in asking_for(checks, "fax") for id in check.files or ()]
    return coded_guards(
        clinical=False,
        faxes={"where": _accepted(checks, "fax", "recipient", owners), "files": faxed},
        filings={"where": _accepted(checks, "filing", "kind", kinds), "files": filed},
    )
