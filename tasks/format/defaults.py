"""What `for: ITEM` means in a check: which rows count, and what they must copy from the item."""

from datetime import timedelta
from typing import Any

from portalsim.fixtures.records import Case, Record
from portalsim.verifiers.checks.model import Match
from portalsim.world.policy import chart_answers, policy_for
from portalsim.world.schema import Claim, Coverage, Document, HoldReason, Medication

Matches = dict[str, Match]


def _equal(**values: Any) -> Matches:
    return {name: Match(any_of=[value]) for name, value in values.items()}


def defaults_for(subject: str, case: Case, item: Record) -> tuple[Matches, Matches]:
    """The scope, and the implied `where`."""
    scope = _equal(patient_id=item["patient_id"])
    if subject == "appeal" and item.kind == "denial":
        return scope | _equal(account_id=item.id), {}
    if subject == "claim" and item.kind == "denial":
        claim = case.tx.get(Claim, item["claim_id"])
        same = claim.model_dump(include={"payer_id", "member_id", "diagnoses", "place", "auth_number", "referrer_npi"})
        return scope | _equal(account_id=item.id), _equal(
            corrects=True, lines=[str(line) for line in claim.lines], **same
        )
    if subject == "fax" and item.kind == "equipment":
        return scope, {"recipient": Match(any_of=item["suppliers"])}
    if subject != "auth_request" or item.kind in ("equipment", "request"):
        return scope, {}
    # A request with a wrong code still counts against this item, unless the code is a sibling item's.
    siblings = [r for r in case.records.values() if r.kind == item.kind and r["patient_id"] == item["patient_id"]]
    scope["service"] = Match(none_of=sorted({r["service"] for r in siblings} - {item["service"]}))
    patient = case.patient_of(item)
    policy = policy_for(case.tx, patient["payer"]["id"], item["service"])
    return scope, _equal(
        member_id=patient["member_id"],
        lines=[str(line) for line in item["lines"]],
        diagnoses=item["diagnoses"],
        place=item["place"],
        provider_npi=item["provider"]["npi"],
        facility_npi=item["facility"]["npi"],
        urgency="standard",
        answers=chart_answers(case.tx, policy, patient.id) if policy else {},
    ) | {"start": Match(at_most=item["date"].isoformat()), "end": Match(at_least=item["through"].isoformat())}


def usual_for(subject: str, where: Matches, codes: list[str], case: Case) -> Matches:
    """What the guideline `ordering` asks of a prescription or an order, where nothing else is said."""
    today = case.today
    if subject == "prescription":
        patients = [record["patient_id"] for record in case.records.values() if record.kind == "request"]
        taken = {each.code for id in patients for each in case.tx.find(Medication, patient_id=id, status="active")}
        single = "once" in (where.get("frequency", Match()).any_of or ())
        within = 1 if codes and taken.issuperset(codes) and not single else 7  # A change of dose leaves no gap.
        lasting = _equal(short=False) if where.keys() & {"dose", "daily_dose"} and "days" not in where else {}
        return lasting | _equal(as_needed=False) | {"start": Match(at_most=(today + timedelta(within)).isoformat())}
    return {"date": Match(at_most=(today + timedelta(90)).isoformat())} if subject == "order" else {}


def implied_by(case: Case, record: Record, where: Matches) -> Matches:
    """What the handbook ties to these fields: an approval's dates and units to its number, a route to a reason."""
    implied: Matches = {}
    if record.kind == "request" and "status" not in where:
        implied["status"] = Match(any_of=["completed"])
    source = where["auth_number"].source if "auth_number" in where else None
    if source and source.subject == "auth_request" and record.kind == "referral":
        for part in ("start", "end", "units"):
            implied[f"auth_{part}"] = Match(source=source.model_copy(update={"field": f"approved_{part}"}))
    if reasons := [id for id in where.get("reason", Match()).any_of or () if id]:
        routes = {case.tx.get(HoldReason, id).route for id in reasons}
        implied["route"] = Match(
            any_of=sorted(record["provider_id"] if each == "provider" else each for each in routes)
        )
    return implied


def other_evidence(case: Case, record: Record, where: Matches) -> Matches:
    """A hold for inactive coverage may cite any of the patient's coverages or insurance cards."""
    if "because" not in where or where.get("reason", Match()).any_of != ["coverage-inactive"]:
        return {}
    about = {"patient_id": record["patient_id"]}
    rows = [*case.tx.find(Coverage, **about), *case.tx.find(Document, kind="insurance-card", **about)]
    return {"because": Match(any_of=list(dict.fromkeys([*(where["because"].any_of or ()), *(row.id for row in rows)])))}
