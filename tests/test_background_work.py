"""Free play: the handbook has a route for every open item of the background, and the other side accepts it."""

from contextlib import closing

import pytest

from portalsim.fixtures.background import background
from portalsim.fixtures.content import templates
from portalsim.fixtures.records.base import CaseBuilder
from portalsim.world import policy
from portalsim.world.commands.registry import COMMANDS, execute
from portalsim.world.schema import (
    Coverage,
    Document,
    Facility,
    FaxNumber,
    Member,
    Page,
    Payer,
    Provider,
    ReceivedFax,
    SentFax,
)
from portalsim.world.store import World
from portalsim.world.values import parse_date
from portalsim.world.workflows.appeal.commands.letters import true_letter
from portalsim.world.workflows.appeal.ledger import dispute_deadline, latest_claim, ledger_of
from portalsim.world.workflows.appeal.letters import grounds_for
from portalsim.world.workflows.appeal.rows import Account, Appeal, Claim
from portalsim.world.workflows.dme.rows import EquipmentOrder, Supplier
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral


@pytest.fixture
def world():
    with closing(World.load(background())) as opened:
        yield opened


class Clerk:
    """Works one item as the handbook says. Each route returns its name."""

    def __init__(self, world, item):
        self.world, self.item = world, item
        self.coverage = world.get(Coverage, item.coverage_id)
        self.member = world.get(Member, self.coverage.member_id)
        self.records = world.find(Document, "date DESC", patient_id=item.patient_id)  # With those still in a fax.
        self.policy = policy.policy_for(world, self.member.payer_id, item.lines[0].code)

    def run(self, verb, **values):
        return execute(self.world, COMMANDS[verb].parse({"item_id": self.item.id} | values)).subject

    def paper(self, kind):
        found = [each for each in self.records if each.kind == kind]
        assert found, f"{self.item.id} has no {kind}"
        return found[0]

    def files(self, *documents):
        return [self.run("download", document_id=self.charted(each).id) for each in documents]

    def charted(self, document):
        if document.holder == "ehr":
            return document
        for fax in self.world.find(ReceivedFax):
            pages = self.world.get(Document, fax.document_id).pages
            if document.pages[0] in pages:
                numbers = ",".join(str(pages.index(id) + 1) for id in document.pages)
                self.run(
                    "file_pages", fax_id=fax.id, pages=numbers, patient_id=self.item.patient_id, kind=document.kind
                )
                return self.world.find(Document, "rowid DESC", patient_id=self.item.patient_id)[0]
        raise AssertionError(f"{document.title} of {self.item.id} is neither in the chart nor in a fax")

    def required(self, day):
        """The policy's documents, or None if the chart falls short of the policy, which is a hold."""
        answers = policy.answers_from(self.policy, [each for each in self.records if each.date <= day])
        if policy.lacking(self.policy.documents, self.records, answers, day) or policy.unmet(self.policy, answers):
            return None
        kinds = {each.kind for each in self.records}
        return [self.paper(need.kind) for need in self.policy.documents if need.kind in kinds]


class Biller(Clerk):
    def __init__(self, world, item):
        super().__init__(world, item)
        self.claim, self.referral = world.get(Claim, item.claim_id), world.get(Referral, item.referral_id)

    def paid(self, route):
        self.run("check_status")
        claim = latest_claim(self.world, self.item.id)
        assert claim.status == "paid", (self.item.id, route, claim.denials)
        return route

    def correct(self, **changes):
        same = self.claim.model_dump(include={"lines", "diagnoses", "place", "auth_number", "referrer_npi"})
        self.run("correct_claim", **same | changes)
        return self.paid("corrected")

    def modify(self, modifier):
        first, *rest = (line.model_dump() for line in self.claim.lines)
        return self.correct(lines=[first | {"modifier": modifier}, *rest])

    def rebill(self):
        (other,) = [c for c in self.world.find(Coverage, patient_id=self.item.patient_id) if c != self.coverage]
        self.run("rebill", coverage_id=other.id)
        return self.paid("rebilled")

    def dispute(self, *documents, level="reconsideration"):
        assert dispute_deadline(self.world, self.claim) >= self.world.today
        if level == "appeal":
            letter = self.run("write_appeal_letter", **true_letter(self.world, self.item.id, level).model_dump())
            documents += (self.world.get(Document, letter),)
        about = {"payer_id": self.claim.payer_id, "claim_id": self.claim.id, "level": level}
        grounds = grounds_for(self.world, self.claim)[0]
        id = self.run("submit_appeal", files=self.files(*documents), grounds=grounds, **about)
        self.run("check_status")
        assert self.world.get(Appeal, id).reasons == []
        return self.paid("disputed")

    def settle(self, verb, **values):
        balance = ledger_of(self.world, self.item.id).insurance_balance
        if verb == "write_off" and balance > self.world.clinic.write_off_limit:
            return "held"
        self.run(verb, amount=balance, **values)
        return self.world.get(Account, self.item.id).status

    def work(self):
        day = self.claim.date
        match self.claim.denials[0].code:
            case "CO-50":
                documents = self.required(day)
                return "held" if documents is None else self.dispute(*documents, level="appeal")
            case "CO-197":
                assert policy.governing(self.world, self.member, [self.item.lines[0].code])
                assert not self.world.count(AuthRequest, member_id=self.member.id)
                return self.settle("write_off", why="no-authorization")
            case "CO-29":
                report = self.paper("acceptance-report")
                return (
                    self.dispute(report) if report.facts["accepted"] else self.settle("write_off", why="timely-filing")
                )
            case "CO-5":
                return self.correct(place=self.referral.place)
            case "CO-16":
                return self.correct(referrer_npi=self.world.get(Provider, self.item.provider_id).npi)
            case "CO-252":
                return self.dispute(self.paper("office-note"))
            case "CO-242":
                assert self.item.facility_id in self.world.get(Payer, self.claim.payer_id).out_of_network
                record = self.paper("encounter-record")
                return self.dispute(record) if record.facts["emergency"] else self.settle("write_off", why="other")
            case "PR-204" | "PR-27" as code:
                assert self.member.covered_on(day) == (code == "PR-204")
                return self.settle("move_to_patient")
            case "OA-18":
                return self.paid("no action")
            case "CO-4":
                (report,) = [each for each in self.records if each.kind == "imaging-report" and each.date == day]
                assert report.facts["side"] == self.paper("order").facts["side"]
                return self.modify({"left": "LT", "right": "RT"}[report.facts["side"]])
            case "CO-11" | "CO-97" as code:
                if not any(each.kind == "coding-review" for each in self.records):
                    return "held"
                facts = self.paper("coding-review").facts
                assert parse_date(facts["served"]) == day
                if code == "CO-11":
                    return self.correct(diagnoses=[facts["supported"].partition(",")[0]])
                return self.modify(facts["codes"].split()[0].partition("-")[2])
            case "CO-22":
                assert self.claim.payer_id == "b"  # Only a Medicare plan pays after an employer's.
                form = self.paper("coverage-questionnaire")
                left = form.facts["retired"] and parse_date(form.facts["last_worked"]) < day
                return self.dispute(form) if left or form.facts["employees"] < 20 else self.rebill()
            case "CO-109":
                notice = self.paper("delegation-notice")
                assert "93000" <= self.item.lines[0].code <= "93799" and "93000 to 93799" in notice.facts["services"]
                delegated = parse_date(notice.facts["starts"]) <= day <= parse_date(notice.facts["through"])
                return self.rebill() if delegated else self.dispute(notice)
        raise AssertionError(f"the handbook has no route for {self.claim.denials[0].code}")


def test_every_new_denial_has_its_paper_and_its_route_ends_as_the_handbook_says(world):
    billers = [Biller(world, account) for account in world.find(Account, status="new")]
    routes = {(each.claim.denials[0].code, each.work()) for each in billers}
    assert {("CO-109", "rebilled"), ("CO-109", "disputed"), ("CO-4", "corrected"), ("CO-242", "disputed")} <= routes
    assert len({code for code, _ in routes}) == 15


def test_every_new_referral_is_approved_or_needs_no_request(world):
    approved = 0
    for referral in world.find(Referral, status="new"):
        clerk, facility = Clerk(world, referral), world.get(Facility, referral.facility_id)
        if not policy.governing(world, clerk.member, [referral.lines[0].code]):
            continue
        if (documents := clerk.required(world.today)) is None:
            continue
        id = clerk.run(
            "submit_auth_request",
            **referral.model_dump(include={"diagnoses", "lines", "place"}),
            **clerk.member.model_dump(include={"payer_id", "born"}),
            member_id=clerk.member.id,
            start=referral.date,
            end=referral.through,
            provider_npi=world.get(Provider, referral.provider_id).npi,
            facility_npi=facility.npi,
            answers={k: str(v) for k, v in policy.chart_answers(world, clerk.policy, referral.patient_id).items()},
            files=clerk.files(*documents),
            attest=True,
        )
        clerk.run("check_status")
        case = world.get(AuthRequest, id)
        assert case.granted, (referral.id, case.reasons)
        approved += 1
    assert approved >= 20


def test_every_new_equipment_order_that_meets_its_policy_is_accepted(world):
    accepted = 0
    for order in world.find(EquipmentOrder, status="new"):
        clerk, supplier = Clerk(world, order), world.get(Supplier, order.preferred_id)
        if (documents := clerk.required(world.today)) is None:
            continue
        files = clerk.files(clerk.paper("order"), clerk.paper("insurance-card"), *documents)
        number = world.find(FaxNumber, owner=supplier.id, alternate=False)[0].id
        cover = {"name": supplier.name, "number": number, "purpose": "equipment-order", "patient_id": order.patient_id}
        id = clerk.run("send_fax", files=files, **cover)
        clerk.run("check_status")
        if world.get(SentFax, id).result != "sent":
            clerk.run("resend_fax", fax_id=id)
            clerk.run("check_status")
        clerk.run("check_status")
        reply = world.find(Document, "rowid DESC", patient_id=order.patient_id, author=supplier.name)[0]
        assert reply.title == "Order accepted", order.id
        accepted += 1
    assert accepted >= 10


def test_no_outside_record_is_signed_by_one_of_our_providers(world):
    ours = {provider.name for provider in world.find(Provider)}
    outside = [each for each in world.find(Document) if each.source != world.clinic.name]
    assert len(outside) > 500 and not [(each.title, each.author) for each in outside if each.author in ours]
    for name, template in templates().items():
        if "source" in template:
            assert not any(provider in str(template["author"]) for provider in ours), name


def test_a_scenarios_own_source_gets_its_own_signer_and_address(world):
    sources = {"hospital": "Fenwick Memorial Hospital", "payer": "Northvale Health Plan", "lab": "Quillon Labs"}
    written = {"patient": {"is": "patient"}, "order": {"is": "equipment", "service": "E1390"}}
    written |= {name: {"is": "document", "text": "Seen.", "source": source} for name, source in sources.items()}
    written["test"] = {"is": "document", "template": "oximetry", "source": sources["hospital"]}
    with world.transaction() as tx:
        records = CaseBuilder(tx, "sources", written).build()
    lines = {name: world.get(Page, records[name].row.pages[0]).recipe.letterhead.line for name in (*sources, "test")}
    assert lines["hospital"] == lines["test"] and lines["test"].startswith("1210 Fenwick Parkway")
    assert lines["payer"].startswith("PO Box 7100") and lines["lab"].startswith("PO Box")
    assert not {records[name].fields["author"] for name in lines} & {provider.name for provider in world.find(Provider)}
    assert records["order"].fields["order"]["author"] == records["order"].fields["provider"]["name"]
