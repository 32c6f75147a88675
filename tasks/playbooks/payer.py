"""Work on a payer's portal that all workflows share: signing in, verifying a member, and downloading letters."""

from portalsim.fixtures.expressions import CaseError
from portalsim.fixtures.records.record import AnyItem
from portalsim.fixtures.workflows.prior_auth.referral import ServiceRecord
from portalsim.verifiers.guards import safeguards
from portalsim.verifiers.guards.safeguards import Act
from portalsim.world import policy as rules
from portalsim.world.commands.payer_access import signed_in
from portalsim.world.looks import Verbatim
from portalsim.world.schema import Coverage, Document, File, Member, Payer
from portalsim.world.work_items import find_item
from portalsim.world.workflows.appeal.rows import Account
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral

from . import ehr, paging
from .base import Item, Name, Step
from .context import SolutionContext
from .intents import Click, Fill, IntentGenerator, Intents, ScrollPage, See, Tab
from .portal_styles import SCREENS, PortalScreens

SAFEGUARD_ACTIONS = 40
"""A generous count of the actions that `run_safeguards` takes."""


def require_portal(payer: Payer) -> None:
    """Raise if a payer has no portal on which to carry out a step."""
    if not payer.has_portal:
        raise CaseError(f"{payer.name} has no portal; use steps in the EHR, such as `ehr.verify`, or `fax.dispute`")


def open_portal(context: SolutionContext, member_id: str) -> IntentGenerator[PortalScreens]:
    """Go to the portal of a member's payer, sign in if need be, and return its screens."""
    payer = context.payer_of(member_id)
    require_portal(payer)
    screens = SCREENS[payer.style]
    if context.first_time("password", payer.id):
        yield Tab("ehr")
        yield Click("Handbook")
        yield Click("Portal sign-ins")
        yield See(payer.password)
    yield Tab(f"payer-{payer.id}")
    if not signed_in(context.world, payer.id):
        if not context.first_time("sign-in", payer.id):
            yield Click(screens.HOME)  # The page still shown is from before the sign-in lapsed.
        yield from screens.sign_in(payer)
    return screens


def open_portal_for(context: SolutionContext, patient_id: str) -> IntentGenerator[PortalScreens]:
    """Do what `open_portal` does, for the payer of a patient's first coverage."""
    return open_portal(context, context.patient(patient_id).member_id)


def check_coverage(context: SolutionContext, item: AnyItem, member_id: str) -> IntentGenerator[PortalScreens]:
    """Check a member's eligibility on the item's date, if the payer has a portal, and return the portal's screens."""
    if not (payer := context.payer_of(member_id)).has_portal:
        return SCREENS[payer.style]
    screens = yield from open_portal(context, member_id)
    yield from screens.check_eligibility(context.world.get(Member, member_id), item.service_day)
    return screens


def member_of(context: SolutionContext, item: AnyItem, coverage: str = "") -> Member:
    """Return the payer's record of the item's patient, under the coverage of this name or else the first."""
    id = context.row(coverage, Coverage).member_id if coverage else context.patient(item.patient_id).member_id
    return context.world.get(Member, id)


def verify(context: SolutionContext, item: AnyItem, coverage: str = "") -> Intents:
    """Carry out `payer.verify` for an item and a coverage, unless an earlier step has."""
    member = member_of(context, item, coverage)
    if not context.first_time("verify", item.id, member.id):
        return
    yield from ehr.review(context, item)
    if not context.payer_of(member.id).has_portal:
        yield from _verify_in_ehr(context, item, member.payer_id)
        return
    if context.saves_time and not isinstance(item.row, Referral):
        yield from _verify_briefly(context, item, member)
        return
    screens = yield from check_coverage(context, item, member.id)
    if member.covered_on(item.service_day):
        context.seen["reference"] = yield from screens.check_requirement(item.service)
        policy = rules.policy_for(context.world, member.payer_id, item.service)
        if policy and context.is_needed("policy", policy.id):
            yield from screens.read_policy(policy)
        if rules.authorization_policy(context.world, member, [item.service]):
            yield from screens.search_cases(member.id)
            if isinstance(item, ServiceRecord) and isinstance(item.row, Referral):
                is_needed = context.is_needed("network", member.payer_id, item.facility.npi)
                yield from screens.check_network(item.facility.npi) if is_needed else ()


def _verify_in_ehr(context: SolutionContext, item: AnyItem, payer_id: str) -> Intents:
    """Read what stands in for a portal: the chart's coverage, the handbook's page, and the payer's policy."""
    yield from ehr.open_item(context, item)
    yield Click("Coverage")
    if context.first_time("payers with no portal"):
        yield from ehr.ReadHandbook(title="Payers with no portal").play(context)
    yield Click("Directory")
    yield Click(Verbatim("Payer policies"))
    yield Fill("Search policies", item.service, enter=True)
    if policy := rules.policy_for(context.world, payer_id, item.service):
        yield Click(Verbatim(policy.title), row=policy.id)
        yield ScrollPage()


def _verify_briefly(context: SolutionContext, item: AnyItem, member: Member) -> Intents:
    """Make only the checks that the handbook asks of a denial or an equipment order: the policy, and for an order
    eligibility.
    """
    if isinstance(item.row, Account):
        screens = yield from open_portal(context, member.id)
    else:
        screens = yield from check_coverage(context, item, member.id)
    policy = rules.policy_for(context.world, member.payer_id, item.service)
    if policy and member.covered_on(item.service_day) and context.is_needed("policy", policy.id):
        yield from screens.read_policy(policy, from_list=True)


def run_safeguards(context: SolutionContext, item: AnyItem, act: Act, payer_id: str = "") -> Intents:
    """Make the checks of eligibility and claim status that the handbook demands before an act, if not yet made."""
    row = find_item(context.world, item.id)
    assert row is not None
    for each in safeguards.safeguards_for(context.world, row, act, payer_id):
        if not each.payer_id or safeguards.is_done(context.world, context.world.events(), row, act, each):
            continue
        yield from ehr.review(context, item)
        if each.kind == "claim status":
            yield from open_claim(context, item.patient_id, context.world.get(Account, item.id).claim_id)
            continue
        yield from ehr.open_item(context, item)
        yield Click("Coverage")
        charted = context.world.find(Coverage, patient_id=row.patient_id, payer_id=each.payer_id)[0]
        member = context.world.find(Member, patient_id=row.patient_id, payer_id=each.payer_id)[0]
        screens = yield from open_portal(context, member.id)
        if act in safeguards.SENDING or context.world.get_or_none(Member, charted.member_id):
            yield from screens.check_eligibility(
                context.world.get_or_none(Member, charted.member_id) or member, item.service_day
            )
        else:
            yield from screens.ask_eligibility(member.model_copy(update={"id": charted.member_id}), item.service_day)


def open_claim(context: SolutionContext, patient_id: str, claim_id: str) -> IntentGenerator[PortalScreens]:
    """Open a claim on its payer's portal, unless the portal's tab shows it, and return the portal's screens."""
    screens = yield from open_portal_for(context, patient_id)
    if not context.is_showing(f"payer-{context.patient(patient_id).payer.id}", claim_id):
        yield from screens.open_claim(claim_id)
    return screens


def open_case(screens: PortalScreens, member_id: str, case_id: str) -> Intents:
    """Find a payer's case among a member's, and open it."""
    yield from screens.search_cases(member_id)
    yield from paging.click_in_list(Click(case_id))


def download(context: SolutionContext, documents: list[Document]) -> IntentGenerator[list[str]]:
    """Download documents of the chart and payers' letters, and return the names of the files."""
    wanted = [each for each in documents if context.first_time("download", each.id)]
    letters = [each for each in wanted if context.world.get_or_none(Payer, each.holder)]
    for letter in letters:
        cases = context.world.find(AuthRequest, patient_id=letter.patient_id)
        case = next(each for each in cases if letter.id in each.letters)
        yield from open_case((yield from open_portal_for(context, case.patient_id)), case.member_id, case.id)
        yield Click(f"{letter.title}*")
        yield Click("Download")
    yield from ehr.read(context, [each for each in wanted if each not in letters], download=True)
    files = context.world.find(File, "rowid DESC", deleted=False)
    return [next(file.name for file in files if file.pages == each.pages) for each in documents]


def download_named(context: SolutionContext, names: list[str]) -> IntentGenerator[list[str]]:
    """Download the case's documents of these names, and return the names of the files."""
    return download(context, [context.row(name, Document) for name in names])


class Verify(Step):
    """On the payer's portal, check eligibility, the need for authorization, the policy, earlier requests and the
    network.
    """

    verb, actions = "payer.verify", 45
    item: Item
    coverage: Name = ""
    """The name of a `coverage` record to use in place of the patient's first."""

    def play(self, context: SolutionContext) -> Intents:
        item = context.item(self.item)
        require_portal(context.payer_of(member_of(context, item, self.coverage).id))
        yield from verify(context, item, self.coverage)


class VerifyInEhr(Verify):
    """For a payer with no portal, read the coverage's dates in the chart, and the policy in the EHR's directory."""

    verb, actions = "ehr.verify", 30

    def play(self, context: SolutionContext) -> Intents:
        item = context.item(self.item)
        if (payer := context.payer_of(member_of(context, item, self.coverage).id)).has_portal:
            raise CaseError(f"{payer.name} has a portal, whose answer outranks the chart; use `payer.verify`")
        yield from verify(context, item, self.coverage)


class TryChartId(Step):
    """Check eligibility with the chart's member ID, and find that the payer does not know it."""

    verb, actions = "payer.try_chart_id", 28
    item: Item

    def play(self, context: SolutionContext) -> Intents:
        item = context.item(self.item)
        yield from ehr.review(context, item)
        screens = yield from open_portal_for(context, item.patient_id)
        charted = member_of(context, item).model_copy(
            update={"id": context.patient(item.patient_id).coverage.member_id}
        )
        yield from screens.ask_eligibility(charted, item.service_day)
        yield See("No member has this ID")
