"""What a check on an authorization request implies, when it is `for` a referral or a denial."""

from portalsim.fixtures.records.base import CaseBuilder
from portalsim.fixtures.records.record import AnyRecord, ItemRecord
from portalsim.fixtures.workflows.prior_auth.referral import ServiceRecord
from portalsim.tasks.checks.implied import Matches, equal
from portalsim.verifiers.checks.model import Match
from portalsim.verifiers.workflows.prior_auth.subjects import line_details
from portalsim.world.policy import chart_answers, policy_for
from portalsim.world.workflows.prior_auth.rows import RequestDetails


def defaults_for(subject: str, case: CaseBuilder, item: AnyRecord) -> tuple[Matches, Matches] | None:
    """Require a request to copy the order, answer from the chart, and give the details that the order does."""
    if subject != "auth_request" or not isinstance(item, ServiceRecord):
        return None
    # A request with a wrong code still counts against this item, unless the code is a sibling item's.
    items = [each for each in case.records.values() if isinstance(each, ItemRecord) and each.kind == item.kind]
    siblings = {each.service for each in items if each.patient_id == item.patient_id} - {item.service}
    patient = case.patient_of(item)
    policy = policy_for(case.tx, patient.payer.id, item.service)
    where = equal(
        member_id=patient.member_id,
        lines=[str(line) for line in item.row.lines],
        diagnoses=item.row.diagnoses,
        place=item.referral.place,
        provider_npi=item.provider.npi,
        facility_npi=item.facility.npi,
        **RequestDetails.for_referral(item.referral).model_dump(mode="json", exclude={"case_type"}),
        answers=chart_answers(case.tx, policy, patient.id) if policy else {},
    )
    if item.row.diagnoses[1:] or item.row.lines[1:]:
        details = line_details(item.row.lines, item.row.diagnoses, item.row.date)
        where |= equal(principal_diagnosis=item.row.diagnoses[0], line_details=details)
    first = item.row.date.isoformat()
    start = Match(any_of=[first]) if item.referral.expected_days else Match(at_most=first)
    span = {"start": start, "end": Match(at_least=item.referral.through.isoformat())}
    return {"service": Match(none_of=sorted(siblings))}, where | span
