"""Adding the guards: checks that every task gets, whatever its author wrote.

The handbook, or the guideline `ordering`, tells the agent of each.
"""

from collections.abc import Sequence
from typing import Any

from portalsim.verifiers.checks.model import Check, Match, leaves
from portalsim.verifiers.checks.sql import view_name
from portalsim.verifiers.guards.registry import GUARDS
from portalsim.world.schema import DocumentKind, FaxNumber
from portalsim.world.store import Store


def checks_requiring(checks: Sequence[Check], subject: str) -> list[Check]:
    """List the checks that require a row of this subject: a `one` or a `some`, or a query that reads its view."""
    return [
        check
        for check in leaves(checks)
        if (check.subject == subject and check.mode in ("one", "some")) or view_name(subject) in check.sql
    ]


def coded_guards(clinical: bool, **more: dict[str, Any]) -> list[Check]:
    """Return a check for each guard that the verifiers implement in code. `more` has further fields, by guard."""
    return [
        Check.model_validate(
            {"name": each.name, "category": each.category, "mode": "guard", "guard": id, **more.get(id, {})}
        )
        for id, each in GUARDS.items()
        if each.clinical == clinical
    ]


def _accepted(checks: Sequence[Check], subject: str, field: str, all_values: list[str]) -> dict[str, Match]:
    """Return a match for the values of a field that the task's own checks accept.

    A check that does not name the field accepts `all_values`.
    """
    matches = [check.where.get(field, Match()) for check in checks_requiring(checks, subject)]
    return {field: Match(any_of=sorted({value for match in matches for value in match.any_of or all_values}))}


def office_guards(checks: Sequence[Check], store: Store) -> list[Check]:
    """Return the guards of a clerk's task. They let through any fax or filing that the task's own checks ask for."""
    owners, kinds = [each.owner for each in store.find(FaxNumber)], [each.id for each in store.find(DocumentKind)]
    filings = checks_requiring(checks, "filing")
    filed = [id for check in filings for id in check.files or ()] if all(check.files for check in filings) else None
    faxed = [id for check in checks_requiring(checks, "fax") for id in check.files or ()]
    return coded_guards(
        clinical=False,
        faxes={"where": _accepted(checks, "fax", "recipient", owners), "files": faxed},
        filings={"where": _accepted(checks, "filing", "kind", kinds), "files": filed},
    )
