"""The billing staff's screens, tested through the requests that a browser would make."""

import random
from io import BytesIO
from urllib.parse import parse_qs, urljoin, urlsplit

import pytest
from PIL import Image
from werkzeug.test import Client

from portalsim.tasks.playbooks.intents import Choose, Click, Fill, Read, Tab, Tick
from portalsim.world.schema import Payer
from portalsim.world.workflows.prior_auth.rows import Draft, Referral

from support import SITE
from support.odd_input import MARKUP, screen_of, submit_oddly

TASK = "lumbar-mri/criteria-met"


def column(desk, number):
    """List the texts in one column of the page's listing."""
    return [row.select("td")[number].get_text(strip=True) for row in desk.forms.page.select(".listing tr")[1:]]


def buttons(desk):
    return desk.forms.page.main.find_all("button")


def sign_in_for(desk, url):
    """Sign in to the payer whose portal has this address, if any, since a button may have signed out."""
    for payer in desk.world.find(Payer):
        if f"/payer-{payer.id}/" in url:
            desk.run("sign_in", payer_id=payer.id, username=payer.username, password=payer.password)


def crawl(desk):
    """Open one page of every kind that links lead to, check its status and its pictures, and yield its address."""
    for payer in desk.world.find(Payer):
        desk.sign_in(payer.id)
    desk.visit("desktop/")
    waiting, seen = [frame["data-home"] for frame in desk.forms.page.select("iframe")], set()
    waiting += [f"{desk.forms.root}ehr/patients?q={id}" for id in desk.attempt.instance.items]
    waiting += [f"{desk.forms.root}payer-b/{area}?q=ZZG" for area in ("claims", "authorizations", "disputes")]
    while waiting:
        url = waiting.pop()
        if screen_of(url) not in seen:
            seen.add(screen_of(url))
            desk.forms.open(url)
            assert desk.forms.status == 200, url
            page, here = desk.forms.page, desk.forms.url
            for source in page.select("img[src], a[download]"):
                assert Client(SITE).get(source.get("src") or source["href"]).content_type != "text/html"
            links = [urljoin(here, link["href"]) for link in page.select("a[href]:not([download])")]
            waiting += [link for link in links if len(parse_qs(urlsplit(link).query)) <= 1]
            yield here


@pytest.mark.slow
def test_no_link_is_dead_no_page_gives_the_answer_away_and_no_input_gives_a_server_error(office):
    desk, rng = office(TASK).solve(), random.Random(0)
    desk.start_request()
    secrets = ["criteria-met", "lumbar-mri", *(check.name for check in desk.attempt.instance.checks)]
    count, with_forms = 0, {}
    for url in crawl(desk):
        count += 1
        shown = url + str(desk.forms.page)
        assert not [secret for secret in secrets if secret in shown]
        for field in desk.forms.page.select("input:not([type=hidden]), select, textarea"):
            assert desk.forms._name(field), (url, field)
        if desk.forms.page.select_one("main form"):
            with_forms[screen_of(url)[0]] = url
    assert count > 80
    assert len(with_forms) > 50
    for url in list(with_forms.values()) * 3:
        sign_in_for(desk, url)
        submit_oddly(desk, rng, url, 4, ["page", "sort", "files", "lines.0", "answers"])


def test_every_button_of_a_fresh_world_does_something(office):
    desk, pressed = office(TASK), 0
    for url in {screen_of(url)[0]: url for url in crawl(desk)}.values():
        sign_in_for(desk, url)
        desk.forms.open(url)
        kinds = [(each.get("value", "").partition(":")[::2], each.get_text()) for each in buttons(desk)]
        for earlier, number in enumerate({kind: n for n, kind in enumerate(kinds)}.values()):
            if earlier:
                sign_in_for(desk, url)
                desk.forms.open(url)
            for button in buttons(desk)[number : number + 1]:
                before, form = (desk.forms.url, desk.text), button.find_parent("form")
                desk.forms.submit(form, button, **({} if form.get("method") else {"q": "zzz"}))
                assert desk.forms.status == 200, (url, button)
                assert (desk.forms.url, desk.text) != before, (url, button)
                pressed += 1
    assert pressed > 90


def test_the_queue_sorts_filters_and_pages(office):
    desk = office(TASK)
    desk.do(Click("Patient"))
    first = column(desk, 1)
    desk.do(Click("Next"))
    assert len(first) == 20
    assert first + column(desk, 1) == sorted(first + column(desk, 1))
    desk.do(Click("Patient"))
    assert column(desk, 1)[0] > first[-1]
    desk.do(Choose("Priority", "ASAP"), Fill("Search the queue", "mri", enter=True))
    assert set(column(desk, 5)) == {"ASAP"}
    assert all("MRI" in service for service in column(desk, 3))


def test_search_tells_namesakes_apart_by_birth_date(office):
    desk = office("sleeve-gastrectomy/cleared")
    patient = desk["patient"]
    desk.do(Fill("Find", f"{patient['last'].upper()}, {patient['first']}", enter=True))
    assert {patient["id"], desk["namesake"]["id"]} <= set(column(desk, 1))
    born = patient["born"]
    desk.do(Fill("Search patients", f"{patient['last']} {born.month}/{born.day}/{born.year}", enter=True))
    assert column(desk, 1) == [patient["id"]]
    desk.do(Click(f"{patient['last']}*"))
    assert "Name alert" in desk.text


def test_a_bad_value_is_kept_and_explained_beside_its_field(office):
    desk = office(TASK)
    desk.start_request()
    typed = {
        "Primary diagnosis": "M54.5",
        "Procedure code": "72148",
        "Units": "1",
        "Start date": "10/05/2026",
        "End date": "10/01/2026",
    }
    desk.do(*(Fill(*pair) for pair in typed.items()), Choose("Place of service", "11 Office"), Click("Continue"))
    assert {label: desk.value(label) for label in typed} == typed
    wrong = {each["id"]: each.get_text() for each in desk.forms.page.select(".wrong")}
    assert wrong == {
        "p-diagnoses.0": "This code is not billable. Use a more specific one.",
        "p-end": "Must not be before the start date.",
    }


def test_a_look_up_fills_its_field_and_loses_nothing(office):
    desk = office(TASK)
    desk.start_request()
    desk.do(
        Fill("Units", "7"),
        Click("Find Primary diagnosis"),
        Fill("Search words", "lumbar radic", enter=True),
        Click("Select M54.16"),
    )
    assert (desk.value("Primary diagnosis"), desk.value("Units")) == ("M54.16", "7")


def test_a_draft_is_saved_resumed_and_cannot_skip_a_step(office):
    desk = office(TASK)
    desk.start_request()
    desk.do(Fill("Units", "not yet"), Click("Save draft and exit"))
    (draft,) = desk.world.find(Draft)
    desk.visit(f"payer-a/requests/{draft.id}/6")
    assert desk.value("Units") == "not yet"
    desk.do(Click("Home"), Click("Delete draft"), Click("Yes, delete draft"))
    assert desk.world.find(Draft) == []


def test_the_payer_needs_a_sign_in(office):
    desk = office(TASK)
    desk.visit("payer-a/authorizations")
    desk.do(Fill("User name", "aldercreek.jellery"), Fill("Password", "guess", enter=True))
    assert "password is not right" in desk.text
    assert desk.value("User name") == "aldercreek.jellery"


def test_a_request_is_withdrawn_on_the_portal(office):
    desk = office(TASK)
    case = desk.request("mri", ["visit", "therapy"])
    desk.sign_in()
    desk.do(Click(case.id), Click("Withdraw"), Choose("Reason", "Entered in error"), Click("Withdraw request"))
    assert desk.do(Read("Authorization number")) == "None issued"


def image(kind):
    out = BytesIO()
    Image.new("RGB", (40, 40)).save(out, kind)
    return out.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"%PDF-1.4 broken", "damaged"),
        (b"plain words", "not a PDF"),
        (image("PNG"), "Allowed: PDF, TIFF, JPEG"),
        (image("JPEG") + bytes(11 * 2**20), "limit of 10 MB"),
    ],
    ids=["empty", "corrupt", "text", "png", "large"],
)
def test_a_bad_upload_is_refused_with_the_form_kept(office, data, cause):
    desk = office("knee-mri-pended/records-in-chart")
    desk.download("visit")
    desk.sign_in()
    desk.visit(f"payer-a/authorizations/{desk['auth']['id']}/documents")
    desk.do(Click("Choose files"), Tick(f"{desk['patient']['last']}*"))
    attach = desk.forms.page.select_one("dialog [value=attach]")
    desk.forms.submit(attach.find_parent("form"), attach, _upload=(BytesIO(data), "mine.pdf"))
    assert cause in desk.forms.page.select_one("#p-files").get_text()
    assert len(desk.forms.page.select("input[name=files]")) == 1


def test_markup_stays_text(office):
    desk = office(TASK)
    desk.do(Fill("Find", desk["mri"]["id"], enter=True), Click("Add note"), Fill("Note", MARKUP), Click("Save note"))
    assert MARKUP in desk.text
    assert not desk.forms.page.select("script")
    desk.run("upload", name="<img src=x onerror=alert(1)>.jpg", content=image("JPEG"))
    desk.do(Tab("downloads"))
    assert "<img src=x onerror=alert(1)>.jpg" in desk.text
    assert not desk.forms.page.select("img")


def test_a_post_without_this_attempts_token_is_refused(office):
    desk, other = office(TASK), office(TASK)
    values = {"status": "denied", "reference": "CS1", "_csrf": other.attempt.mount.csrf}
    desk.forms.open(f"{desk.forms.root}ehr/referrals/{desk['mri']['id']}/decision", "POST", data=values)
    assert desk.forms.status == 400
    assert desk.world.get(Referral, desk["mri"]["id"]).status == "new"


def test_an_address_opens_one_world_until_it_is_graded(office):
    desk, other = office(TASK), office(TASK)
    path = desk.attempt.mount.path
    assert Client(SITE).get(path, headers={"Host": desk.attempt.mount.host}).status_code == 200
    assert Client(SITE).get(path, headers={"Host": other.attempt.mount.host}).status_code == 404
    desk.grade()
    assert Client(SITE).get(path).status_code == 404
