"""Work on a payer's portal. The steps are the same for every payer; `payer_a.py` and its like know the screens."""

from typing import Any, Literal

from portalsim.fixtures.expressions import CaseError
from portalsim.verifiers.guards import safeguards
from portalsim.verifiers.guards.safeguards import Act
from portalsim.world import policy as rules
from portalsim.world.commands.items import find_item
from portalsim.world.commands.payer_access import signed_in
from portalsim.world.commands.peer_calls import open_slots
from portalsim.world.schema import Coverage, File, Member
from portalsim.world.values import parse_date, show_date

from . import ehr, payer_a, payer_b
from .base import Desk, Item, Name, Names, Step
from .intents import Click, Doing, Play, See, Study, Tab

_SCREENS: dict[str, Any] = {"a": payer_a, "b": payer_b}
SAFEGUARD = 40
"""A generous count of the actions that the safeguards of one act take."""


def enter(desk: Desk, record: ehr.Fields, member_id: str = "") -> Doing[Any]:
    """Sign in to the portal of the member's payer, and return the module that knows its screens."""
    payer = desk.payer_of(member_id or desk.patient(record)["member_id"])
    if desk.first_time("password", payer.id):
        yield Tab("ehr")
        yield Click("Handbook")
        yield Click("Portal sign-ins")
        yield See(payer.password)
    yield Tab(f"payer-{payer.id}")
    if not signed_in(desk.world, payer.id):
        if not desk.first_time("sign-in", payer.id):
            yield Click(_SCREENS[payer.id].HOME)  # The page still shown is from before the sign-in lapsed.
        yield from _SCREENS[payer.id].sign_in(payer)
    return _SCREENS[payer.id]


def check_coverage(desk: Desk, item: ehr.Fields, member_id: str) -> Doing[Any]:
    screens = yield from enter(desk, item, member_id)
    yield from screens.check_eligibility(desk.world.get(Member, member_id), item)
    return screens


def _member(desk: Desk, item: ehr.Fields, coverage: str = "") -> Member:
    return desk.world.get(Member, (desk[coverage] if coverage else desk.patient(item))["member_id"])


def verify(desk: Desk, item: ehr.Fields, coverage: str = "") -> Play:
    member = _member(desk, item, coverage)
    if not desk.first_time("verify", item["id"], member.id):
        return
    yield from ehr.review(desk, item)
    screens = yield from check_coverage(desk, item, member.id)
    if member.covered_on(item["date"]):
        desk.seen["reference"] = yield from screens.check_requirement(member, item)
        if policy := rules.policy_for(desk.world, member.payer_id, item["service"]):
            yield from screens.read_policy(policy)
        if rules.governing(desk.world, member, [item["service"]]):
            yield from screens.search_cases(member.id)
            if "facility" in item and "claim" not in item:
                yield from screens.check_network(item["facility"]["npi"])


def safeguard(desk: Desk, item: ehr.Fields, act: Act, payer_id: str = "") -> Play:
    """Ask the payers whatever the handbook demands before this act, unless that has been asked already."""
    row = find_item(desk.world, item["id"])
    assert row is not None
    for each in safeguards.needed(desk.world, row, act, payer_id):
        if safeguards.is_done(desk.world, desk.world.events(), row, act, each):
            continue
        yield from ehr.review(desk, item)
        if each.kind == "claim status":
            yield from (yield from enter(desk, item)).open_claim(item["claim_id"])
            continue
        yield from ehr.open_item(desk, item)
        yield Click("Coverage")
        charted = desk.world.find(Coverage, patient_id=row.patient_id, payer_id=each.payer_id)[0]
        member = desk.world.find(Member, patient_id=row.patient_id, payer_id=each.payer_id)[0]
        screens = yield from enter(desk, item, member.id)
        if act in safeguards.SENDING or desk.world.maybe(Member, charted.member_id):
            yield from screens.check_eligibility(desk.world.maybe(Member, charted.member_id) or member, item)
        else:
            yield from screens.ask_eligibility(member.model_copy(update={"id": charted.member_id}), item)


def _open_case(screens: Any, case: ehr.Fields) -> Play:
    yield from screens.search_cases(case["member_id"])
    yield Click(case["id"])


def download(desk: Desk, documents: list[ehr.Fields]) -> Doing[list[str]]:
    """Download documents of the chart and payers' letters, and return the names of the files."""
    wanted = [each for each in documents if desk.first_time("download", each["id"])]
    letters = [each for each in wanted if each["holder"] in _SCREENS]
    for letter in letters:
        case = next(r.fields for r in desk.records.values() if letter["id"] in r.fields.get("letters", ()))
        yield from _open_case((yield from enter(desk, case)), case)
        yield Click(f"{letter['title']}*")
        yield Click("Download")
    yield from ehr.read(desk, [each for each in wanted if each not in letters], download=True)
    files = desk.world.find(File, "rowid DESC", deleted=False)
    return [next(file.name for file in files if file.pages == each["pages"]) for each in documents]


def downloaded(desk: Desk, names: list[str]) -> Doing[list[str]]:
    return download(desk, [desk[name] for name in names])


class Verify(Step):
    """Check eligibility, whether authorization is needed, the policy, earlier cases and the network."""

    verb, actions = "payer.verify", 45
    item: Item
    coverage: Name = ""
    """A further coverage to use in place of the patient's first."""

    def play(self, desk: Desk) -> Play:
        yield from verify(desk, desk[self.item], self.coverage)


class TryChartId(Step):
    """Check eligibility with the chart's member ID, and find that the payer does not know it."""

    verb, actions = "payer.try_chart_id", 28
    item: Item

    def play(self, desk: Desk) -> Play:
        item = desk[self.item]
        yield from ehr.review(desk, item)
        screens = yield from enter(desk, item)
        charted = _member(desk, item).model_copy(update={"id": desk.patient(item)["coverage"]["member_id"]})
        yield from screens.ask_eligibility(charted, item)
        yield See("No member has this ID")


class RequestAuth(Step):
    """Verify, submit a request with answers from the chart, and read the decision."""

    verb, actions = "payer.request_auth", 88
    item: Item
    attach: Names = []
    urgency: Literal["standard", "expedited"] = "standard"
    coverage: Name = ""
    """A further coverage to use in place of the patient's first."""

    @property
    def cost(self) -> int:
        return self.actions + 7 * len(self.attach)

    def play(self, desk: Desk) -> Play:
        item = desk[self.item]
        yield from verify(desk, item, self.coverage)
        files = yield from downloaded(desk, self.attach)
        member = _member(desk, item, self.coverage)
        screens = yield from enter(desk, item, member.id)
        policy = rules.policy_for(desk.world, member.payer_id, item["service"])
        true = rules.chart_answers(desk.world, policy, member.patient_id) if policy else {}
        answers = [(question, true.get(question.key, False)) for question in (policy.questions if policy else ())]
        yield from screens.submit_request(member, item, self.urgency, answers, files)
        desk.seen |= yield from screens.read_decision(desk.world)


class AnswerPend(Step):
    """Read why the request of an earlier step was pended, add documents to it, and read the decision."""

    verb, actions = "payer.answer_pend", 36
    item: Item
    attach: Names

    def play(self, desk: Desk) -> Play:
        item = desk[self.item]
        files = yield from downloaded(desk, self.attach)
        screens = yield from enter(desk, item)
        yield from _open_case(screens, {"id": desk.seen["reference"], "member_id": _member(desk, item).id})
        yield Study()
        yield from screens.add_documents(files)
        desk.seen |= yield from screens.read_decision(desk.world)


class _OnCase(Step):
    case: Name
    """An authorization of the case."""

    def open(self, desk: Desk) -> Doing[Any]:
        case = desk[self.case]
        yield from ehr.review(desk, ehr.item_with(desk, case))
        screens = yield from enter(desk, case)
        yield from _open_case(screens, case)
        return screens

    def read(self, desk: Desk, screens: Any) -> Play:
        desk.seen |= yield from screens.read_decision(desk.world)


class ReadCase(_OnCase):
    """Open a case that the payer already has, and read its decision."""

    verb, actions = "payer.read_case", 28

    def play(self, desk: Desk) -> Play:
        yield from self.read(desk, (yield from self.open(desk)))


class Extend(_OnCase):
    """Extend an approval."""

    verb, actions = "payer.extend", 40
    to: str
    """The new end date."""

    def play(self, desk: Desk) -> Play:
        case = desk[self.case]
        yield from safeguard(desk, ehr.item_with(desk, case), "request", case["payer_id"])
        screens = yield from self.open(desk)
        yield from screens.extend(parse_date(desk.value(self.to)))
        yield from self.read(desk, screens)


class AddDocuments(_OnCase):
    """Send documents to a case that the payer has pended, and read its decision."""

    verb, actions = "payer.add_documents", 30
    attach: Names

    def play(self, desk: Desk) -> Play:
        files = yield from downloaded(desk, self.attach)
        screens = yield from self.open(desk)
        yield from screens.add_documents(files)
        yield from self.read(desk, screens)


class Withdraw(_OnCase):
    """Withdraw a case that the payer already has."""

    verb, actions = "payer.withdraw", 16

    def play(self, desk: Desk) -> Play:
        screens = yield from self.open(desk)
        yield Study()
        yield from screens.withdraw()


class BookCall(_OnCase):
    """Book the ordering provider a peer-to-peer call, at the first open time of a day."""

    verb, actions = "payer.book_call", 20
    case: Name
    """An authorization of the case, or a denial."""
    day: str

    def play(self, desk: Desk) -> Play:
        case, day = desk[self.case], parse_date(desk.value(self.day))
        times = [at for at in open_slots(desk.world, case.get("claim", case)["payer_id"]) if at.date() == day]
        if not times:
            raise CaseError(f"the payer has no open time on {show_date(day)}")
        if "claim" in case:
            screens = yield from enter(desk, case)
            yield from screens.open_claim(case["claim_id"])
        else:
            screens = yield from self.open(desk)
        yield from screens.book_call(times[0], ehr.item_with(desk, case)["provider"])
