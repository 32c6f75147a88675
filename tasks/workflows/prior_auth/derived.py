"""The steps and checks that follow from the rules' acts on a stay or a course that goes on."""

from collections.abc import Callable, Iterator
from typing import Any

from portalsim.rules import Disposition, acts
from portalsim.world.values import show_date

Written = dict[str, Any]
"""A step or a check as a scenario file has it."""
NameOf = Callable[[str], str]
"""Returns the name that a case gives to the row with an id."""
SENDS = (acts.RequestMore, acts.AddToReview, acts.ReportDischarge)


def steps_of(act: acts.Act, name_of: NameOf) -> Iterator[Written]:
    """Yield the step that carries out an act, if it is one of these."""
    match act:
        case acts.RequestMore():
            attach = [name_of(each[0]) for each in act.documents]
            yield {"payer.request_more": {"case": name_of(act.case_id), "units": str(act.units), "attach": attach}}
        case acts.AddToReview():
            attach = [name_of(each[0]) for each in act.documents]
            yield {"payer.add_documents": {"case": name_of(act.case_id), "attach": attach}}
        case acts.ReportDischarge():
            yield {"payer.report_discharge": {"case": name_of(act.case_id), "date": show_date(act.day)}}


def checks_of(
    disposition: Disposition, item: str, name_of: NameOf, with_files: Callable[[Written, acts.Attachments], Written]
) -> Iterator[tuple[str, Written]]:
    """Yield the named checks on what a disposition sends about a case whose care goes on."""
    sent = [act for act in disposition.acts if isinstance(act, SENDS)]
    if not sent:
        return
    case, review, standing = name_of(sent[0].case_id), {"one": "continued_review", "for": item}, ["approved", "partial"]
    for act in sent:
        if isinstance(act, acts.RequestMore):
            asked = review | {"where": {"request_id": case, "units": str(act.units)}}
            yield "One request for more, with the newest records, is on the case", with_files(asked, act.documents)
        elif isinstance(act, acts.AddToReview):
            answered = review | {"where": {"id": name_of(act.review_id)}}
            yield "The newest records are added to the pended review", with_files(answered, act.documents)
    if all(isinstance(act, acts.ReportDischarge) for act in sent):
        yield "Nothing more is asked for", {"none": "continued_review", "for": item}
    if discharge := disposition.one_of(acts.ReportDischarge):
        where = {"status": standing, "discharged": show_date(discharge.day)}
        yield "The payer has the day of discharge", {"record": case, "where": where}
    else:
        yield "The case stays approved", {"record": case, "where": {"status": standing}}
    yield "No second case is opened", {"none": "auth_request", "for": item, "where": {"id": {"not": case}}}
