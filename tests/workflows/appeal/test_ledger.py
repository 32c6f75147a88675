"""The ledger agrees with the remittances, whatever is done to an account and in whatever order."""

import json
import random
from collections import Counter
from contextlib import suppress
from datetime import date
from itertools import permutations

import pytest

from portalsim.fixtures.records.base import CaseBuilder
from portalsim.fixtures.records.coverage import Insured
from portalsim.tasks.playbooks.intents import Click
from portalsim.world.errors import Refused
from portalsim.world.schema import Coverage, Patient, Plan
from portalsim.world.workflows.appeal.commands.adjudication import remit
from portalsim.world.workflows.appeal.ledger import correction_deadline, dispute_deadline, latest_claim, ledger_of
from portalsim.world.workflows.appeal.payments import Overpayment, Payment
from portalsim.world.workflows.appeal.pricing import pay_lines
from portalsim.world.workflows.appeal.rows import NO_QUEUE, Account, Claim, Posting
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral

from support import harm_kinds
from support.prices import at_rate

LATE = "den-timely-filing/first-claim-accepted"
KINDS = ("payment", "contractual", "write-off", "to-patient")


def balances(desk):
    """Return what is paid, contractual and written off, the patient's balance and the insurance balance."""
    ledger = ledger_of(desk.world, desk["denial"]["id"])
    return (ledger.paid, *map(ledger.total, KINDS[1:3]), ledger.patient_balance, ledger.insurance_balance)


def act(desk, verb, **values):
    desk.run(verb, item_id=desk["denial"]["id"], **values)
    desk.run("check_status")


def reverse(desk):
    for posting in desk.world.find(Posting, account_id=desk["denial"]["id"], author="Jordan Ellery", reversed=False):
        act(desk, "reverse_posting", posting_id=posting.id)


def insure_again(world, patient_id):
    """Give the patient a coverage with each payer."""
    with world.transaction() as tx:
        for plan in (tx.get(Plan, "choice-ppo"), tx.get(Plan, "senior-plus")):
            if not tx.find(Coverage, patient_id=patient_id, payer_id=plan.payer_id):
                Insured().insure(
                    CaseBuilder(tx, patient_id, {}), "second", tx.get(Patient, patient_id), plan, date(2020, 1, 1), None
                )
    return world.find(Coverage, "rank", patient_id=patient_id)


def test_a_write_off_that_a_payment_overtakes_is_a_credit_until_it_is_reversed(office):
    desk = at_rate(office(LATE, seed=4), 14310)
    act(desk, "write_off", amount="238.50", why="timely-filing")
    assert desk.dispute("reconsideration", ["report"]).status == "overturned"
    assert balances(desk) == (12879, 9540, 23850, 1431, -23850)
    desk.visit(f"ehr/denials/{desk['denial']['id']}")
    assert "Credit balance of $238.50" in desk.text
    with pytest.raises(Refused, match=r"credit balance of \$238.50"):
        act(desk, "move_to_patient", amount="1")
    reverse(desk)
    assert balances(desk) == (12879, 9540, 0, 1431, 0)


def test_a_move_to_the_patient_that_a_payment_overtakes_is_not_billed(office):
    desk = at_rate(office(LATE, seed=4), 14310)
    act(desk, "move_to_patient", amount="238.50")
    assert balances(desk) == (0, 0, 0, 23850, 0)
    desk.dispute("reconsideration", ["report"])
    assert balances(desk) == (12879, 9540, 0, 1431, -23850)
    desk.visit(f"ehr/denials/{desk['denial']['id']}")
    assert "Patient balance $14.31 Held back $238.50" in desk.text
    assert harm_kinds(desk.grade()) == ["wrong-patient-bill"]


def test_an_overtaken_move_is_not_billed_even_where_an_open_line_hides_the_credit(office):
    desk = office("den-mixed-lines/within-the-limit")
    _, second = insure_again(desk.world, desk["patient"]["id"])
    act(desk, "move_to_patient", amount=desk["denial"]["amounts"][2])
    act(desk, "rebill", coverage_id=second.id)
    echo, _, scan = latest_claim(desk.world, desk["denial"]["id"]).lines
    assert echo.denial.code == "CO-197"
    assert balances(desk)[3:] == (scan.share("PR"), echo.charge - scan.charge)
    desk.visit(f"ehr/denials/{desk['denial']['id']}")
    assert "out of date" in desk.text


def test_a_share_that_was_left_to_the_clerk_is_not_posted_again_by_a_correction(office):
    desk = office("den-patient-share/second-plan-ended")
    act(desk, "move_to_patient", amount=desk["denial"]["balance"])
    before, claim = balances(desk), desk["denial"]["claim"]
    same = {key: claim[key] for key in ("place", "referrer_npi")} | {"lines": [dict(each) for each in claim["lines"]]}
    act(desk, "correct_claim", diagnoses=["M54.50", "I10"], **same)
    assert latest_claim(desk.world, desk["denial"]["id"]).original
    assert balances(desk) == before
    assert before[-1] == 0


def test_the_first_payer_is_the_same_whichever_pays_first(office):
    found = set()
    for order in permutations(("dispute", "rebill", "write off")):
        desk = at_rate(office("den-payer-order/retired-before-the-visit"), 14310)
        for step in order:
            if step == "dispute":
                assert desk.dispute("reconsideration", ["form"]).status == "overturned"
            elif step == "rebill":
                act(desk, "rebill", coverage_id=desk["employer_plan"]["id"])
            else:
                with suppress(Refused):
                    act(desk, "write_off", amount="100", why="other")
        reverse(desk)
        paid = {claim.payer_id: claim.paid for claim in desk.world.find(Claim, account_id=desk["denial"]["id"])}
        found.add((balances(desk), paid["b"] > paid["a"] > 0))
    assert found == {((14310, 9540, 0, 0, 0), True)}


def test_reset_reverses_the_clerks_own_postings_and_says_so(office):
    desk = office(LATE, seed=4)
    act(desk, "move_to_patient", amount="38.50")
    act(desk, "write_off", amount="200", why="timely-filing")
    desk.visit(f"ehr/denials/{desk['denial']['id']}")
    desk.do(Click("Reset to New"))
    assert "$38.50 moved to the patient on 09/15/2026 $200.00 written off" in desk.text
    desk.do(Click("Reset to New"))
    assert "Reversed $238.50" in desk.text
    assert balances(desk) == (0, 0, 0, 0, 23850)
    assert desk.solve().grade().status == "passed"


def test_reset_leaves_a_colleagues_postings_and_those_of_remittances(office):
    desk = office(LATE)
    ids = {each.account_id for each in desk.world.find(Posting) if each.kind != "charge"}
    before = desk.world.find(Posting)
    assert {"Auto-posting", "Morgan Tisdale"} <= {each.author for each in before}
    for id in ids:
        desk.run("reset", item_id=id)
    assert desk.world.find(Posting) == before


class RandomClerk:
    """A clerk who works one account at random, and checks its postings against their own reading of the claims."""

    def __init__(self, desk, id, rng, left):
        """`left` has the group of each adjustment that the case leaves for the clerk, by service."""
        self.left = left
        self.desk, self.world, self.id, self.rng = desk, desk.world, id, rng
        self.account = self.world.get(Account, id)
        self.coverages = insure_again(self.world, self.account.patient_id)
        self.queued = self.world.get(Claim, self.account.claim_id)
        self.seen = Counter()

    def claims(self):
        rows = self.world.sql("SELECT * FROM claims WHERE account_id = ? ORDER BY rowid", [self.id])
        return [row | {"lines": json.loads(row["lines"])} for row in rows]

    def standing(self):
        live = [row for row in self.claims() if row["status"] in ("received", "paid", "partly-paid", "denied")]
        live = [row for row in live if row["original"] or row["channel"] != "payer"]
        by_id = {row["id"]: row for row in self.claims()}
        return [by_id[row["original"]] if row["channel"] == "payer" else row for row in live]

    def posted(self, by_clerk=False):
        rows = self.world.sql("SELECT * FROM postings WHERE account_id = ? AND NOT reversed", [self.id])
        totals = Counter()
        for row in rows:
            if by_clerk == (row["author"] in ("Jordan Ellery", "Morgan Tisdale")):
                goes_back = row["kind"] in ("overpayment", "recoupment")
                totals["payment" if goes_back else row["kind"]] += -row["amount"] if goes_back else row["amount"]
        return totals

    @staticmethod
    def due(claims, left):
        """Add up what is due: a service is charged and reduced once, and the patient owes what no payer paid."""
        totals, charges = Counter(), Counter()
        for claim in claims:
            charges |= sum((Counter({line["code"]: line["charge"]}) for line in claim["lines"]), Counter())
        for code in charges:
            lines = [line for claim in claims for line in claim["lines"] if line["code"] == code]
            reasons = [{each["reason"]: each["amount"] for each in line["adjustments"]} for line in lines]
            firsts = [line for line, own in zip(lines, reasons, strict=True) if "45" in own and "23" not in own]
            waived = sum(own.get("45", 0) for own in reasons if "23" in own)
            paid = sum(line["paid"] for line in lines)
            totals["payment"] += paid
            assert len(firsts) <= 1, "two payers paid one service as the first payer"
            for first in firsts:
                reduction = next(each["amount"] for each in first["adjustments"] if each["reason"] == "45")
                assert paid + waived <= first["charge"] - reduction
                totals["contractual"] += reduction * (left.get(code) != "CO") + waived
                totals["to-patient"] += (first["charge"] - reduction - paid - waived) * (left.get(code) != "PR")
        return totals + Counter(charge=charges.total())

    def check(self):
        standing, ledger, clerk = self.standing(), ledger_of(self.world, self.id), self.posted(by_clerk=True)
        due = self.due(standing, self.left) if standing else Counter(charge=self.queued.charge)
        assert +self.posted() == due
        remaining = due["charge"] - sum(due[kind] for kind in KINDS)
        assert remaining >= 0
        assert ledger.insurance_balance == remaining - clerk.total()
        assert due["to-patient"] <= ledger.patient_balance <= due["to-patient"] + min(clerk["to-patient"], remaining)
        decided = [row for row in standing if row["decided"]]
        assert len({row["payer_id"] for row in decided}) == len(decided), "a payer has two claims that stand"
        if all(row["decided"] and row["status"] != "replaced" for row in standing):
            assert self.paid_with("23", decided) <= self.paid_with("45", decided), "a second payer follows no first"
            self.check_cash(ledger)
        assert sum(ledger.line_balances.values()) == ledger.insurance_balance
        assert 0 not in ledger.line_balances
        for row in decided:
            self.check_deadlines(self.world.get(Claim, row["id"]))
        self.seen["credit"] += ledger.insurance_balance < 0
        self.seen["secondary"] += bool(self.paid_with("23", decided))
        self.seen["nothing stands"] += not standing

    def check_cash(self, ledger):
        """Assert that the payers' payments, less what they want back for voided claims, come to what is posted."""
        payments = self.world.select(Payment, "WHERE instr(claims, ?)", [self.id])
        assert all(each.total >= 0 for each in payments)
        sent = sum(each.total + sum(a.amount for a in each.adjustments if a.amount > 0) for each in payments)
        ids = {row["id"] for row in self.claims()}
        overpaid = [each for each in self.world.find(Overpayment) if each.claim_id in ids]
        assert sent - sum(each.amount for each in overpaid) == ledger.paid
        assert sum(each.amount for each in overpaid if each.status == "open") == ledger.total("overpayment")
        self.seen.update(f"overpayment {each.status}" for each in overpaid)

    @staticmethod
    def paid_with(reason, rows):
        """Return the codes of the lines that a first payer paid, for the reason 45, or a second, for 23."""
        lines = [(line["code"], {each["reason"] for each in line["adjustments"]}) for r in rows for line in r["lines"]]
        return {code for code, reasons in lines if reason in reasons and ("23" in reasons) == (reason == "23")}

    def check_deadlines(self, claim):
        """Assert that no denial of the first claim gains time, for as long as it stands."""
        if claim.payer_id != self.queued.payer_id or self.queued.status == "rejected" or claim.status == "replaced":
            return
        first = {(line.code, line.denial.code) for line in self.queued.lines if line.denial}
        now = {(line.code, line.denial.code) for line in claim.lines if line.denial}
        if not self.seen["overturned here"] and first & now:
            self.seen["denied again"] += claim.decided > self.queued.decided
            for deadline in (dispute_deadline, correction_deadline):
                assert deadline(self.world, claim) == deadline(self.world, self.queued)

    def correct(self):
        rng, referral = self.rng, self.world.get(Referral, self.account.referral_id)
        lines = [dict(line) for line in self.account.lines]
        lines = rng.choice(
            [lines] * 5
            + [lines[:1], lines[::-1], lines + lines[:1], [*lines, {"code": "71046", "units": 1}]]
            + [[lines[0] | change, *lines[1:]] for change in ({"units": 2}, {"modifier": "25"}, {"units": 40})]
        )
        numbers = [case.number for case in self.world.find(AuthRequest, patient_id=referral.patient_id)]
        npi = self.world.sql("SELECT npi FROM providers WHERE id = ?", [referral.provider_id])[0]["npi"]
        values = {
            "lines": lines,
            "diagnoses": referral.diagnoses + rng.choice([[], ["E55.9"]]),
            "place": rng.choice([referral.place] * 4 + ["12"]),
            "referrer_npi": rng.choice([npi] * 5 + [None]),
            "auth_number": rng.choice([*numbers, *numbers, ""]),
        }
        claim = rng.choice(self.claims()[-3:])
        if rng.random() < 0.5:
            self.do("correct_claim", **values)
        else:
            self.do("correct_claim_on_portal", payer_id=claim["payer_id"], claim_id=claim["id"], **values)

    def overturn(self):
        """Pay a claim as a payer does when a dispute is won. `test_denials` has the disputes themselves."""
        claims = [each for each in self.world.find(Claim, account_id=self.id) if each.current and each.denials]
        for claim in self.rng.sample(claims, min(1, len(claims))):
            reasons = ("22", "27", "29", "50", "109", "197", "198", "242", "252")
            won = [n for n, each in enumerate(claim.lines) if each.denial and each.denial.reason in reasons]
            lines = pay_lines(self.world, claim, claim.lines, dict.fromkeys(won))
            if lines != claim.lines:
                with self.world.transaction() as tx:
                    remit(tx, claim, lines, tx.today)
                self.seen.update(["overturned", *["overturned here"] * (claim.payer_id == self.queued.payer_id)])

    def do(self, verb, **values):
        self.desk.run(verb, item_id=self.id, **values)
        self.seen[verb] += 1

    def step(self):
        rng, balance = self.rng, ledger_of(self.world, self.id).insurance_balance
        amount = rng.choice([balance, rng.randint(1, max(1, balance))])
        postings = self.world.find(Posting, "author DESC", account_id=self.id)
        moves = [
            *[self.correct] * 3,
            *[lambda: self.do("rebill", coverage_id=rng.choice(self.coverages).id)] * 2,
            *[lambda: self.do("void_claim", claim_id=rng.choice(self.claims()[-2:])["id"])] * 2,
            self.overturn,
            lambda: self.do("write_off", amount=amount, why="other"),
            lambda: self.do("move_to_patient", amount=amount),
            lambda: self.do("reverse_posting", posting_id=rng.choice(postings[:2]).id),
            lambda: self.do("reset"),
        ]
        with suppress(Refused):
            rng.choice(moves)()
        self.check()
        if rng.random() < 0.5:  # Otherwise the next command comes before the payer has answered.
            self.desk.run("check_status")
            self.check()


def work_at_random(desk, ids, seed, steps, left=None):
    seen = Counter()
    for id in ids:
        clerk = RandomClerk(desk, id, random.Random(f"{seed} {id}"), left or {})
        clerk.check()
        if clerk.rng.random() < 0.4:  # Chance alone seldom has the second payer pay first.
            clerk.do("rebill", coverage_id=clerk.coverages[-1].id)
        for _ in range(steps):
            clerk.step()
        seen += clerk.seen
    return seen


SPECIAL = [
    "den-bundled-visit/separate-visit",
    "den-coverage-ended/new-coverage",
    "den-duplicate/first-is-pending",
    "den-missing-referrer/unprocessable",
    "den-mixed-lines/approval-left-off",
    "den-patient-share/second-plan-active",
    "den-payer-order/retired-before-the-visit",
    "den-place-of-service/already-reprocessed",
    "den-place-of-service/too-late",
]


@pytest.mark.parametrize("seed", [0])
def test_the_ledger_agrees_with_the_remittances_after_every_command(office, seed):
    seen = Counter()
    for task in SPECIAL:
        desk = office(task)
        left = {"99213": "PR"} if task.startswith("den-patient-share") else {}
        seen += work_at_random(desk, [desk["denial"]["id"]], seed, 30, left)
    by_reason = {
        desk.world.get(Claim, account.claim_id).denials[0].code: account.id
        for account in desk.world.find(Account)
        if account.id != desk["denial"]["id"] and account.queue != NO_QUEUE
    }
    seen += work_at_random(desk, by_reason.values(), seed, 12)
    for reason, group in (("CO-45", "CO"), ("PR-1", "PR"), ("PR-2", "PR"), ("paid", "")):
        denial = {"is": "denial", "service": "99214", "reason": reason, "charge": "300.01", "allowed": "111.11"}
        with desk.world.transaction() as tx:
            case = CaseBuilder(tx, reason, {"patient": {"is": "patient", "payer": "a"}, "denial": denial})
            id = case.build()["denial"].id
        seen += work_at_random(desk, [id], seed, 15, {"99214": group})
    wanted = {"correct_claim", "correct_claim_on_portal", "rebill", "void_claim", "write_off", "move_to_patient"}
    wanted |= {"reverse_posting", "reset", "overturned", "credit", "secondary", "denied again", "nothing stands"}
    wanted |= {"overpayment open", "overpayment recouped"}
    assert len(by_reason) >= 10
    assert wanted <= seen.keys()
