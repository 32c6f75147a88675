"""Amended policies: which limit holds on a day, who applies it, and how the portals publish it."""

from datetime import date, timedelta

import pytest
import yaml

from portalsim.tasks.playbooks.intents import Click
from portalsim.tasks.playbooks.portal_styles import classic, modern
from portalsim.verifiers.prose.rules import _describe_policy
from portalsim.world.schema import Member, Policy
from portalsim.world.workflows.appeal.letters import disputed_policy
from portalsim.world.workflows.appeal.rows import Claim
from portalsim.world.workflows.dme import suppliers

WEEKS = {"fact": "weeks", "document": "therapy-summary", "says": "Weeks of therapy", "at_least": 6}
AMENDMENTS = [
    {"kind": "bulletin", "issued": "2026-05-01", "effective": "2026-09-25", "fact": "weeks", "at_least": 10},
    {"kind": "version", "issued": "2026-06-01", "effective": "2026-08-01", "fact": "weeks", "at_least": 4},
    {
        "kind": "bulletin",
        "issued": "2026-05-01",
        "effective": "2026-07-01",
        "document": "office-note",
        "within_days": 200,
    },
]


@pytest.fixture
def amended(office, tmp_path):
    """Return a function that opens a case of one work item, under a policy with `AMENDMENTS`."""

    def open_case(item, payer="a", weeks=7):
        policy = {
            "is": "policy",
            "payer": payer,
            "title": "Our policy",
            "services": [item["service"]],
            "diagnoses": ["M54.16"],
            "criteria": [WEEKS],
            "documents": [{"kind": "office-note", "within_days": 90}, "therapy-summary"],
            "amendments": AMENDMENTS,
        }
        case = {
            "policy": policy,
            "patient": {"is": "patient", "payer": payer},
            "item": item | {"diagnosis": "M54.16"},
            "visit": {"is": "document", "template": "office-note"},
            "therapy": {"is": "document", "template": "therapy-summary", "weeks": weeks},
        }
        only = {"solution": [{"payer.verify": "item"}], "checks": [{"name": "Nothing", "none": "submission"}]}
        about = {"format": 2, "title": "Amended", "workflow": "prior-auth", "difficulty": "easy", "goal": "Work it."}
        (tmp_path / "amended.yaml").write_text(
            yaml.dump(about | {"case": case, "variants": {"only": only}}, sort_keys=False)
        )
        return office(str(tmp_path / "amended.yaml"))

    return open_case


def referral(day="2026-09-25"):
    return {"is": "referral", "service": "72148", "date": day}


def test_each_amendment_applies_from_its_effective_date_and_the_later_one_wins(amended):
    desk = amended(referral())
    policy = desk.world.get(Policy, desk["policy"]["id"])
    limits = {
        date(2026, 6, 30): (6, 90),
        date(2026, 7, 1): (6, 200),
        date(2026, 8, 1): (4, 200),
        date(2026, 9, 24): (4, 200),
        date(2026, 9, 25): (10, 200),
    }
    stands = {day: policy.on(day) for day in limits}
    assert {day: (p.criteria[0][0].at_least, p.documents[0].within_days) for day, p in stands.items()} == limits
    assert policy.on(date(2027, 1, 1)).documents[1] == policy.documents[1]
    assert [each.name for each in policy.amendments] == ["Bulletin 2026-121", "Bulletin 2026-122", "Version 2"]
    assert "must be at least 4." in _describe_policy(desk.world, policy, date(2026, 9, 1))


@pytest.mark.parametrize(("day", "status"), [("2026-09-24", "approved"), ("2026-09-25", "denied")])
def test_a_request_is_decided_as_of_its_start_date(amended, day, status):
    case = amended(referral(day)).request("item", ["visit", "therapy"])
    assert case.status == status
    assert ("at least 10" in " ".join(case.reasons)) == (status == "denied")


@pytest.mark.parametrize(("day", "status", "limit"), [("2026-07-31", "upheld", 6), ("2026-08-03", "overturned", 4)])
def test_a_dispute_and_its_letter_go_by_the_claims_date(amended, day, status, limit):
    desk = amended({"is": "denial", "service": "72148", "reason": "CO-50", "date": day}, weeks=5)
    claim = desk.world.get(Claim, desk["item"]["claim"]["id"])
    assert disputed_policy(desk.world, claim).criteria[0][0].at_least == limit
    assert desk.dispute("appeal", ["visit", "therapy"], "item", letter={}).status == status


def test_a_supplier_goes_by_the_day_needed(amended):
    desk = amended({"is": "equipment", "service": "K0001", "date": "2026-09-25"})
    order = desk.records["item"].row
    sooner = order.model_copy(update={"date": order.date - timedelta(1)})
    assert [suppliers.policy_of(desk.world, each).criteria[0][0].at_least for each in (sooner, order)] == [4, 10]


@pytest.mark.parametrize(("payer", "screens"), [("a", modern), ("b", classic)])
def test_the_base_page_gives_the_old_limit_and_the_solution_opens_every_amendment(amended, payer, screens):
    desk = amended(referral(), payer)
    policy = desk.world.get(Policy, desk["policy"]["id"])
    desk.sign_in(payer)
    desk.do(Click(screens.HOME))
    desk.forms.play(
        screens.check_eligibility(desk.world.get(Member, desk["patient"]["member_id"]), desk["item"]["date"])
    )
    desk.forms.play(screens.check_requirement("72148"))
    texts = []
    for intent in screens.read_policy(policy):
        desk.do(intent)
        texts += [desk.text] if isinstance(intent, Click) else []
    first, document, limit, version = texts
    assert all(words in first for words in ("at least 6.", "last 90 days", "later effective date governs"))
    assert not any(words in first for words in ("changes to", "at least 4", "at least 10", "200 days"))
    assert 'The minimum for "Weeks of therapy" changes to 10.' in limit
    assert '"Office note" must now be dated within the last 200 days.' in document
    assert "must be at least" not in limit + document
    assert all(words in version for words in ("at least 4.", "signed and dated within the last 200 days"))
    desk.do(Click("Version 1"))
    assert desk.text == first


def test_a_policy_that_is_left_with_no_services_is_not_listed(amended):
    desk = amended({"is": "equipment", "service": "K0001"})
    (emptied,) = (each for each in desk.world.find(Policy, payer_id="a") if not each.services)
    desk.sign_in("a")
    desk.do(Click("Policies"))
    assert desk["policy"]["id"] in desk.text
    assert emptied.id not in desk.text
