"""The rule for news that overtakes a request, which the page "Your desk" of a backlog prints."""

from portalsim.world.attachments import usable_documents
from portalsim.world.schema import WorkItem
from portalsim.world.store import Store
from portalsim.world.workflows.prior_auth.rows import AuthRequest

from .acts import Withdraw
from .base import Ruling, rule, ruling
from .situation import AnySituation, Situation, cite


@rule(
    "your-desk/news",
    "A report is corrected",
    "If the earlier one went with a request of yours, withdraw that request, even if it is approved. Then work the "
    "referral as if it were new, by the corrected report. Do that too if the referral is on hold.",
)
def report_corrected(situation: AnySituation) -> Ruling | None:
    store, patient_id = situation.store, situation.item.patient_id
    for case in store.find(AuthRequest, patient_id=patient_id, contact=store.clinic.user):
        for sent in usable_documents(store, patient_id, case.files) if case.live else ():
            newer = situation.newest(sent.kind)
            if newer and newer.date > max(sent.date, case.submitted.date()):
                finding = f"{cite(newer)} replaces a report that went with case {case.id}."
                return ruling(finding, Withdraw(case.id), evidence=[newer.id])
    return None


def overtaken_request(store: Store, item: WorkItem) -> Ruling | None:
    """Return the ruling on a request of the user's that rests on a report which has since been corrected."""
    return report_corrected(Situation(store, item, store.today))
