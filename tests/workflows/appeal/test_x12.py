"""A payment's remittance: the X12 835 as pyx12 judges it, the portals' pages, and the downloads."""

import runpy
from datetime import date

import pytest

from portalsim.tasks.playbooks.intents import Click, Tab
from portalsim.tasks.workflows.appeal.payment_steps import open_overpayment, open_payment
from portalsim.world.attachments import documents_of_pages
from portalsim.world.commands.downloads import attachment_problem
from portalsim.world.documents import content, files
from portalsim.world.errors import NotFound, Refused
from portalsim.world.schema import File, Member, Payer
from portalsim.world.workflows.appeal.payments import Overpayment, Payment, ProviderAdjustment
from portalsim.world.workflows.appeal.rows import Adjustment, Claim, ClaimLine
from portalsim.world.workflows.appeal.x12 import write_835

from support import ROOT

TOOL = runpy.run_path(str(ROOT / "tools" / "remittances.py"))
TASK = "den-patient-share/second-plan-active"


def line(code, charge, paid, *adjustments, **more):
    parts = [Adjustment(group=code[:2], reason=code[3:], amount=cents) for code, cents in adjustments]
    return ClaimLine(code=code, charge=charge, paid=paid, adjustments=parts, **more)


def add_payment(desk, payer_id="a", **fields):
    """Add a payment with a reversal, a paid, a secondary and a denied claim, a recoupment and interest."""
    with desk.world.transaction() as tx:
        by_patient = {each.patient_id: each for each in tx.find(Claim, payer_id=payer_id)}
        first, second, third = list(by_patient.values())[:3]
        days = {"date": first.date, "through": date(2026, 9, 14)}
        shares = ("CO-45", 6000), ("PR-3", 3000), ("PR-1", 5050), ("PR-2", 1190)
        decided = (
            (first, [line("99214", 20000, 4760, *shares, modifier="25"), line("20610", 19600, 19600, **days)]),
            (second, [line("93306", 48760, 6000, ("OA-23", 42760), modifier="59 76")]),
            (third, [line("93000", 5800, 0, ("CO-97", 5800), remarks=["M15", "N130"])]),
            (first, [line("99214", 20000, 1000, ("CO-45", 19000))]),
        )
        *claims, reversal = (claim.model_copy(update={"lines": lines}) for claim, lines in decided)
        about = {"payer_id": payer_id, "patient_id": third.patient_id, "claim_id": third.id, "noticed": tx.today}
        tx.add(Overpayment(id="OP77", amount=2500, cause="Paid <b>twice</b>.", status="recouped", **about))
        adjustments = [ProviderAdjustment(code="WO", reference="OP77", amount=2500)]
        adjustments.append(ProviderAdjustment(code="L6", amount=-105))
        usual = {"claims": claims, "reversals": [reversal], "adjustments": adjustments}
        return tx.add(Payment(id="EFT77", payer_id=payer_id, issued=tx.today, **usual | fields))


def test_pyx12_accepts_every_kind_of_payment_whatever_the_names_and_each_balances(office):
    desk = office(TASK)
    payment = add_payment(desk)
    kinds = [{}, {"method": "check"}, {"claims": payment.claims[2:], "reversals": [], "adjustments": []}]
    texts = [write_835(desk.world, payment.model_copy(update=each | {"id": f"T{n}"})) for n, each in enumerate(kinds)]
    with desk.world.transaction() as tx:
        tx.change(tx.get(Member, payment.claims[0].member_id), last="Øst*e~r:n^ü\nß" * 9, first="李")
        tx.change(tx.get(Payer, "a"), name="*~", address="Box~9", phone="(800) 555-0110")
    texts.append(write_835(desk.world, payment))
    tampered = write_835(desk.world, payment.model_copy(update={"id": "T9"})).replace("CAS*OA", "CAS*ZZ")
    (objection,) = TOOL["objections"]("".join([*texts, tampered]))  # One call, since pyx12 is slow to start.
    assert "ZZ" in objection
    assert [each for text in texts for each in TOOL["imbalances"](text)] == []
    assert [text.splitlines()[3].split("*")[1:5] for text in texts[:3]] == [
        ["I", "269.65", "C", "ACH"],
        ["I", "269.65", "C", "CHK"],
        ["H", "0", "C", "NON"],
    ]
    assert [each.split("*")[2] for each in texts[0].splitlines() if each.startswith("CLP")] == ["22", "1", "2", "4"]
    for segment in (
        "CAS*PR*3*30**1*50.5**2*11.9~",
        "CAS*CO*45*-190~",
        "SVC*HC:93306:59:76*",
        "*WO:OP77*25*L6*-1.05~",
        "*M15~",
    ):
        assert segment in texts[0]
    assert "NM1*QC*1*OST E R N U SSOST" in texts[3]
    assert len(texts[3].splitlines()) == len(texts[0].splitlines()) == texts[3].count("~")


def test_the_tool_finds_a_tampered_file(office):
    desk = office(TASK)
    text = write_835(desk.world, add_payment(desk))
    for right, wrong, words in (
        ("*3*30*", "*3*31*", "line 1 of claim"),
        ("*2*487.6*60*", "*2*488.6*61*", "its lines do not add up"),
        ("*92.4*", "*92.5*", "the patient's share"),
        ("OP77*25*", "OP77*24*", "payment's total"),
    ):
        assert words in " ".join(TOOL["imbalances"](text.replace(right, wrong)))


def test_a_negative_payment_and_another_payers_are_refused(office):
    desk = office(TASK)
    add_payment(desk, claims=[])
    with pytest.raises(Refused, match="cannot be negative"):
        desk.run("download_remittance", payer_id="a", payment_id="EFT77", format="835")
    with pytest.raises((NotFound, Refused), match="no record"):
        desk.run("download_remittance", payer_id="b", payment_id="EFT77", format="835")


@pytest.mark.parametrize("payer_id", ["a", "b"])
def test_a_portal_shows_a_payment_and_its_overpayment_and_downloading_does_no_harm(office, payer_id):
    desk = office(TASK)
    payment, payer = add_payment(desk, payer_id), desk.world.get(Payer, payer_id)
    desk.solve().sign_in(payer_id)
    desk.visit(f"payer-{payer_id}/payments?q={payment.claims[1].account_id}")
    assert "$269.65" in desk.text
    desk.do(*open_overpayment(payer, "OP77"))
    assert all(each in desk.text for each in ("Paid <b>twice</b>.", "$25.00", payment.claims[2].account_id, "EFT77"))
    desk.do(*open_payment(payer, "EFT77"))
    assert all(each in desk.text for each in ("$269.65", "PR-1 $50.50", "CO-45 -$190.00", "OP77 -$25.00", "$1.05"))
    desk.do(Click("Download 835"), Click("Download PDF"))
    x12, pdf = desk.world.find(File, "rowid DESC")[1::-1]
    desk.do(Tab("downloads"), Click(x12.name))
    assert "TRN*1*EFT77*" in desk.text
    assert "Allowed: PDF" in attachment_problem(desk.world, [x12.id], ["PDF"], 10)
    patients = [each.document.patient_id for each in documents_of_pages(desk.world, pdf.pages)]
    assert patients == [None, *(claim.patient_id for claim in payment.claims)]
    assert any("$269.65" in text for _, text in content.text_lines(files.bytes_of(desk.world, pdf)))
    assert desk.grade().status == "passed"
