"""The EHR's queues, a work item's forms and its history, and the In Basket."""

import pytest

from portalsim.proof.leaks import leaks
from portalsim.tasks.playbooks.intents import Choose, Click, Fill
from portalsim.world.commands.work_items import citable_records
from portalsim.world.errors import Refused
from portalsim.world.item_history import history_of
from portalsim.world.schema import Document, Filing, Message, PastAction, Payer, ReceivedFax
from portalsim.world.values import show_date
from portalsim.world.workflows.appeal.ledger import claims_of, latest_claim
from portalsim.world.workflows.appeal.rows import Account, Claim
from portalsim.world.workflows.dme.rows import EquipmentOrder
from portalsim.world.workflows.prior_auth.rows import Referral

MRI, PATIENT_SHARE = "lumbar-mri/therapy-too-short", "den-patient-share/second-plan-active"


def table(desk, selector):
    """List a table's rows, each as its cells' texts by their headings."""
    rows = desk.forms.page.select_one(selector).select("tr")
    heads = [cell.get_text(strip=True) for cell in rows[0].select("th")]
    cells = ([" ".join(cell.get_text().split()) for cell in row.select("td")] for row in rows[1:])
    return [dict(zip(heads, row, strict=True)) for row in cells if len(row) == len(heads)]


def queue(desk, words, name="denials"):
    """Search a work queue, and list the rows found."""
    desk.visit(f"ehr/{name}?q={words}")
    return table(desk, "table.listing")


def history(desk, id):
    """List who did what in a work item's history, as its page shows it."""
    desk.visit(f"ehr/patients?q={id}")
    return [(row["Who"], row["What"]) for row in table(desk, "section:has(> h2:-soup-contains('History')) table")]


def chosen(desk, name):
    return desk.forms.page.select_one(f"select[name={name}] option[selected]")["value"]


def hold(desk, **changes):
    values = {"reason": "criteria-not-met", "because": desk["therapy"]["id"], "route": desk["mri"]["provider_id"]}
    desk.run("hold", item_id=desk["mri"]["id"], **values | changes)


def test_record_outcome_opens_with_what_was_saved_and_keeps_it(office):
    desk = office("den-dispute-follow-up/overturned")
    id, number = desk["denial"]["id"], desk["dispute"]["id"]
    desk.visit(f"ehr/denials/{id}/outcome")
    assert (chosen(desk, "status"), desk.value("Payer reference")) == ("disputed", number)
    desk.do(Choose("Outcome", "No action needed"), Click("Save"))
    assert desk.world.get(Account, id).reference == number
    desk.do(Click("Record outcome"), Fill("Payer reference", ""), Click("Save"))
    assert f"Status set to No action needed. Cleared reference {number}." in desk.text


def test_saving_any_reopened_form_unchanged_loses_nothing(office):
    desk = office(MRI)
    for kind, status, button, save in (
        (Referral, "authorized", "Record payer decision", "Save"),
        (Referral, "pending", "Record payer decision", "Save"),
        (Referral, "on-hold", "Place on hold", "Place on hold"),
        (EquipmentOrder, "sent", "Record as sent", "Save"),
        (Account, "disputed", "Record outcome", "Save"),
        (Account, "corrected", "Record outcome", "Save"),
    ):
        before = desk.world.find(kind, status=status)[0]
        desk.do(Fill("Find", before.id, enter=True), Click(button), Click(save))
        assert desk.forms.page.select_one("[role=status]")
        assert desk.world.get(kind, before.id) == before


def test_a_hold_names_the_approval_that_it_clears_before_and_after(office):
    desk = office(MRI)
    id, days = desk["mri"]["id"], {"auth_start": "9/15/2026", "auth_end": "10/15/2026"}
    desk.run("record_decision", item_id=id, status="authorized", auth_number="NV1", auth_units=1, **days)
    desk.visit(f"ehr/items/{id}/hold")
    assert "This clears authorization number NV1 , start date 09/15/2026" in desk.text
    hold(desk)
    assert "Cleared authorization number NV1, start date 09/15/2026" in history(desk, id)[0][1]


def test_the_denials_queue_follows_a_rebill_and_its_voiding(office):
    desk = office(PATIENT_SHARE, seed=1)
    id = desk["denial"]["id"]
    (first,) = queue(desk, id)
    assert (first["Payer"], first["Reason"]) == ("Northvale Health Plan", "PR-204, PR-3, PR-2")
    assert first["Dispute by"] == show_date(desk["denial"]["deadline"])
    desk.run("rebill", item_id=id, coverage_id=desk["second"]["id"])
    (sent,) = queue(desk, id)
    assert (sent["Payer"], sent["Reason"], sent["Dispute by"]) == ("Granite Ridge Senior Health", "Not yet decided", "")
    desk.run("check_status")
    claim = latest_claim(desk.world, id)
    (decided,) = queue(desk, claim.id)
    assert (decided["Account"], decided["Remit date"]) == (id, "09/15/2026")
    assert decided["Payer"] == sent["Payer"]
    desk.visit(f"ehr/denials?view=all&payer_id=a&q={id}")
    assert table(desk, "table.listing") == []
    desk.run("void_claim", item_id=id, claim_id=claim.id)
    assert queue(desk, id) == [first]


def test_a_new_denial_brings_its_own_reason_and_deadline(office):
    desk = office("den-patient-share/second-plan-ended", seed=1)
    desk.run("rebill", item_id=desk["denial"]["id"], coverage_id=desk["second"]["id"])
    desk.run("check_status")
    (row,) = queue(desk, desk["denial"]["id"])
    assert (row["Reason"], row["Dispute by"]) == ("PR-27", "11/19/2026")


def test_each_queue_finds_the_numbers_that_were_recorded(office):
    desk = office(MRI)
    account, order = desk.world.find(Account, status="corrected")[0], desk.world.find(EquipmentOrder, status="sent")[0]
    referral, disputed = (
        desk.world.find(Referral, status="authorized")[0],
        desk.world.find(Account, status="disputed")[0],
    )
    first, second = claims_of(desk.world, account.id)
    for number in (first.id, second.id):
        (row,) = queue(desk, number)
        assert (row["Account"], row["Reason"], row["Dispute by"]) == (account.id, "Paid", "")
        assert "New (0) Follow-up (1)" in desk.text
    assert [row["Account"] for row in queue(desk, disputed.reference)] == [disputed.id]
    assert [row["Order"] for row in queue(desk, order.reference, "equipment")] == [order.id]
    for number in (referral.reference, referral.auth_number):
        assert [row["Referral"] for row in queue(desk, number, "referrals")] == [referral.id]
    desk.do(Fill("Find", second.id, enter=True))
    assert f"Account {account.id}" in desk.text


def test_the_queue_shows_the_duplicate_that_was_rejected_and_not_the_claim_before_it(office):
    desk = office(MRI)
    rejected = desk.world.find(Claim, status="rejected")[0]
    (row,) = queue(desk, rejected.account_id)
    assert (row["Reason"], row["Payer"]) == ("OA-18", desk.world.get(Payer, rejected.payer_id).name)


def test_the_ehr_does_not_know_a_claim_that_only_the_payer_has(office):
    desk, twin = office("den-dispute-follow-up/overturned"), office("den-dispute-follow-up/reconsideration-upheld")
    id, (paid,) = desk["denial"]["id"], desk.world.find(Claim, channel="payer")
    assert queue(desk, paid.id) == []
    assert queue(desk, id) == queue(twin, id)
    desk.do(Fill("Find", paid.id, enter=True))
    assert id not in desk.text
    assert history(desk, id) == history(twin, id)
    assert history(desk, id)[1] == (
        "Morgan Tisdale",
        f"Status set to Dispute filed. Saved reference {desk['dispute']['id']}.",
    )


def test_the_proof_of_twins_compares_histories(office):
    mine, other = (office(f"den-dispute-follow-up/{name}").attempt.built for name in ("overturned", "pended"))
    assert leaks(mine, other) == []
    with other.world.transaction() as tx:
        tx.change(tx.find(PastAction, item_id=other.records["denial"].id)[0], words="Appeal sent with two records.")
    assert "in the history of `denial`" in leaks(mine, other)[0]


def test_a_reversed_posting_is_struck_through_and_the_history_says_who_did_what(office):
    desk = office(PATIENT_SHARE)
    id = desk["denial"]["id"]
    desk.run("write_off", item_id=id, amount="10.00", why="other", note="In error")
    with pytest.raises(Refused):
        desk.run("write_off", item_id=id, amount="99999.00", why="other")
    desk.do(Fill("Find", id, enter=True))
    assert not desk.forms.page.select("s")
    desk.do(Click("Reverse"), Click("Yes, reverse"))
    assert [each.get_text() for each in desk.forms.page.select("s")][3:] == ["Jordan Ellery", "-$10.00"]
    assert history(desk, id) == [
        ("Jordan Ellery", "Reversed $10.00."),
        ("Jordan Ellery", "Note added."),
        ("Jordan Ellery", "Written off: $10.00 on line 1."),
        ("Billing", f"Claim {desk['denial']['claim_id']} sent to Northvale Health Plan."),
    ]


def test_every_item_that_a_colleague_worked_says_so(office):
    world = office(MRI).world
    worked = [each for kind in (Referral, Account, EquipmentOrder) for each in world.find(kind)]
    for item in (each for each in worked if each.queue and each.status not in ("new", "performed")):
        acts = [each for each in history_of(world, item) if each.who == "Morgan Tisdale"]
        assert acts, item.id
        assert all(each.at < world.now for each in acts), item.id
        assert item.reference in " ".join(each.what for each in acts)


def test_a_hold_notifies_its_recipient_until_it_is_replaced_or_released(office):
    desk = office(MRI)
    id = desk["mri"]["id"]

    def sent():
        desk.visit("ehr/messages?view=sent")
        return [(row["To"], row["Subject"], row[""]) for row in table(desk, "table.listing")]

    hold(desk, reason="over-limit", because="", route="supervisor")
    wrong = "Revenue cycle supervisor", f"{id} is on hold: Over the write-off limit"
    assert sent() == [(*wrong, "")]
    hold(desk)
    assert [row[2] for row in sent()] == ["", "Replaced"]
    desk.do(Click(f"{id} is on hold: Payer criteria not met"))
    assert "Deciding record: Physical therapy summary" in desk.text
    assert history(desk, id)[0][1].endswith("The recipient was notified.")
    assert "Revenue cycle supervisor was told so" in history(desk, id)[0][1]
    desk.run("reset", item_id=id)
    assert [row[2] for row in sent()] == ["Released", "Replaced"]
    desk.do(Click(wrong[1]))
    assert "This hold was replaced on" in desk.text


def test_the_notice_of_a_hold_is_no_message_to_a_grade_or_a_judge(office):
    desk = office(MRI)
    before = desk.world.find(Message)
    result = desk.solve().grade()
    assert (result.status, result.prose) == ("passed", "none")
    assert not [change for event in desk.world.events() for change in event.changes if change.table == "messages"]
    assert desk.world.find(Message) == before


def test_documents_of_one_title_and_date_are_told_apart(office):
    desk = office("den-duplicate/other-knee")
    account, other, patient = desk["denial"], desk["other"], desk["patient"]["id"]
    for _ in range(2):
        desk.letter("reconsideration")
    options = citable_records(desk.world, patient)
    assert len(set(options.values())) == len(options)
    assert "Reconsideration letter (written 8:31 AM), 09/15/2026" in options.values()
    assert options[other["order_id"]].endswith(f" ({other['referral_id']}), {show_date(other['ordered'])}")
    assert options[account["eob"]["id"]] == f"Explanation of benefits, {show_date(account['denied'])}"
    desk.visit(f"ehr/items/{account['id']}/hold")
    desk.do(Choose("Deciding record", options[other["order_id"]]))
    desk.visit(f"ehr/denials/{account['id']}")
    rows = table(desk, "section:has(> h2:-soup-contains('Documents')) table")
    assert len({(row["Date"], row["Document"]) for row in rows}) == desk.world.count(
        Document, patient_id=patient, holder="ehr"
    )


def test_filed_pages_name_their_fax_and_other_lookalikes_their_number(office):
    desk = office(MRI)
    patient = desk["patient"]["id"]
    fax = next(
        each for each in desk.world.find(ReceivedFax) if desk.world.get(Document, each.document_id).page_count > 1
    )
    for pages in ("1", "2"):
        desk.run("file_pages", fax_id=fax.id, pages=pages, patient_id=patient, kind="other")
    filed = desk.world.find(Filing, "rowid", patient_id=patient)
    with desk.world.transaction() as tx:
        for each in filed:
            tx.change(tx.get(Document, each.document_id), title="Other (fax)", date=tx.today)
        tx.add(tx.get(Document, desk["therapy"]["id"]).model_copy(update={"id": "D1"}))
    options = citable_records(desk.world, patient)
    assert [options[each.document_id] for each in filed] == [
        f"Other (fax) ({fax.id} p. {n}), 09/15/2026" for n in (1, 2)
    ]
    assert options["D1"].startswith("Physical therapy summary (no. D1), ")


def test_two_remittances_of_one_day_name_their_claims(office):
    desk = office("den-side-modifier/keyed-wrongly").follow()
    todays = [
        each for each in citable_records(desk.world, desk["patient"]["id"]).values() if each.endswith("09/15/2026")
    ]
    claims = claims_of(desk.world, desk["denial"]["id"])[1:]
    assert sorted(todays) == sorted(f"Explanation of benefits (claim {each.id}), 09/15/2026" for each in claims)


@pytest.mark.parametrize(
    ("sender", "to"), [("Scheduling", "scheduling"), ("Owen Mbeki, MD", "mbeki"), ("Front desk", "Front desk")]
)
def test_a_reply_goes_to_its_sender_about_the_same_patient(office, sender, to):
    desk = office(MRI).solve()
    asked = desk.world.find(Message, sender=sender)[0]
    desk.visit(f"ehr/messages/{asked.id}")
    desk.do(Click("Reply"))
    assert asked.text in desk.text
    desk.do(Fill("Message", "Still with the plan."), Click("Send"))
    (reply,) = desk.world.find(Message, reply_to=asked.id)
    assert (reply.to, reply.patient_id, reply.subject) == (to, asked.patient_id, f"Re: {asked.subject}")
    assert reply.text == "Still with the plan."
    desk.visit(f"ehr/messages?q={asked.patient_id}")
    assert "Replied" in desk.text
    desk.visit("ehr/messages?view=sent")
    assert reply.subject in desk.text
    assert desk.grade().status == "passed"


def test_only_a_plain_reply_can_go_to_someone_outside_the_directory(office):
    desk = office(MRI)
    asked = desk.world.find(Message, sender="Front desk")[0]
    notice = {"kind": "denied", "reference": "CS1", "patient_id": asked.patient_id, "reply_to": asked.id}
    for values in ({"subject": "Hello", "text": "Hello"}, notice):
        with pytest.raises(Refused, match="Choose a recipient"):
            desk.run("send_message", to="Front desk", **values)
