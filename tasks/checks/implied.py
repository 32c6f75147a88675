"""The conditions that a check implies without stating them, such as those that `for: ITEM` stands for."""

from typing import Any

from portalsim.fixtures.records.base import CaseBuilder
from portalsim.fixtures.records.record import AnyRecord, ItemRecord
from portalsim.rules.holds import coverage_records, route_of
from portalsim.verifiers.checks.model import Match
from portalsim.world.workflows import workflow_modules
from portalsim.world.workflows.appeal.by_line import amounts_on_lines, total_on_lines
from portalsim.world.workflows.appeal.ledger import ledger_of

Matches = dict[str, Match]
"""What each of some fields must hold, by the field's name."""


def equal(**values: Any) -> Matches:
    """Return matches that require each field to have exactly this value."""
    return {name: Match(any_of=[value]) for name, value in values.items()}


def defaults_for(subject: str, case: CaseBuilder, item: AnyRecord) -> tuple[Matches, Matches]:
    """Return what `for: ITEM` means for a subject: which rows count (the scope), and the implied `where`.

    Only the item's patient's rows count. A workflow's `checks.defaults_for` may say more.
    """
    scope = equal(patient_id=item.patient_id)
    for module in workflow_modules("portalsim.tasks", "checks").values():
        if hasattr(module, "defaults_for") and (found := module.defaults_for(subject, case, item)):
            return scope | found[0], found[1]
    return scope, {}


def implied_by(case: CaseBuilder, record: AnyRecord, where: Matches) -> Matches:
    """Return the conditions that the handbook ties to the fields in a check on a record.

    An approval's number implies its dates and units, and a hold's reason its route. A request must be completed.
    """
    implied: Matches = {}
    if record.kind == "request" and "status" not in where:
        implied["status"] = Match(any_of=["completed"])
    source = where["auth_number"].source if "auth_number" in where else None
    if source and source.subject == "auth_request" and record.kind == "referral":
        for part in ("start", "end", "units"):
            implied[f"auth_{part}"] = Match(source=source.model_copy(update={"field": f"approved_{part}"}))
    if reasons := [id for id in where.get("reason", Match()).any_of or () if id]:
        provider_id = record.provider.id if isinstance(record, ItemRecord) else ""
        implied["route"] = Match(any_of=sorted({route_of(case.tx, id, provider_id) for id in reasons}))
    return implied | (_implied_by_postings(case, record.id, where) if record.kind == "denial" else {})


def _implied_by_postings(case: CaseBuilder, account_id: str, where: Matches) -> Matches:
    """Return the total that amounts by line imply, or the lines that a total does: those whose balances make it up."""
    implied: Matches = {}
    for name, kind in (("written_off", "write-off"), ("billed_patient", "to-patient")):
        if ways := where.get(f"{name}_by_line", Match()).any_of:
            implied[name] = Match(any_of=sorted(set(map(total_on_lines, ways))))
        elif totals := where.get(name, Match()).any_of:
            ledger = ledger_of(case.tx, account_id)
            found = [ledger.lines_adding_up(kind, total) for total in totals]
            if len(ledger.open_lines) > 1 and all(found) and not ledger.standing(kind, by_clerk=True):
                implied[f"{name}_by_line"] = Match(any_of=[amounts_on_lines(way) for ways in found for way in ways])
    return implied


def other_evidence(case: CaseBuilder, record: AnyRecord, where: Matches) -> Matches:
    """Widen `because` on a hold for inactive coverage, which may cite any of the patient's coverages or cards."""
    if "because" not in where or where.get("reason", Match()).any_of != ["coverage-inactive"]:
        return {}
    cited = [*(where["because"].any_of or ()), *coverage_records(case.tx, record.patient_id)]
    return {"because": Match(any_of=list(dict.fromkeys(cited)))}
