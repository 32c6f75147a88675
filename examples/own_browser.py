"""Work a task with your own Playwright browser: python examples/own_browser.py [PATH_TO_CHROMIUM]

It reads what it needs off the pages, saves the office note to disk, and uploads it from there.
"""

import re
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import portalsim


def work(page, url, goal, folder):
    """Read the referral in the EHR, request the authorization from the payer, and record the decision."""
    page.goto(url)
    ehr, payer, downloads = (page.frame_locator(f"[name={tab}]") for tab in ("ehr", "payer-a", "downloads"))

    def tab(name):
        page.get_by_role("tab", name=name).click()

    def press(frame, name):
        frame.get_by_role("button", name=name, exact=True).or_(frame.get_by_role("link", name=name, exact=True)).click()
        frame.locator("html:not([aria-busy])").wait_for()

    def read(frame, label):
        return frame.locator(f"dt:text-is('{label}') + dd").first.inner_text()

    def fill(frame, values):
        for label, value in values.items():
            frame.get_by_label(label, exact=True).fill(value)

    def open_referral():
        ehr.get_by_label("Find", exact=True).fill(re.search(r"RF\d+", goal)[0])
        ehr.get_by_label("Find", exact=True).press("Enter")

    press(ehr, "Handbook")
    press(ehr, "Portal sign-ins")
    _, username, password, *_ = ehr.get_by_role("row", name="Northvale").locator("td").all_inner_texts()
    open_referral()
    labels = (
        "Member ID",
        "Date of birth",
        "Diagnosis",
        "Date of service",
        "Place of service",
        "Ordering provider",
        "Facility",
    )
    member, born, diagnosis, day, place, provider, facility = (read(ehr, label) for label in labels)
    press(ehr, "Neurology office note")
    press(ehr, "Download")

    tab("Downloads")
    with page.expect_download() as saving:
        downloads.get_by_role("link", name="Save to your own disk").click()
    saving.value.save_as(folder / "any name.pdf")

    tab("Northvale")
    fill(payer, {"User name": username, "Password": password})
    press(payer, "Sign in")
    press(payer, "Eligibility")
    fill(payer, {"Member ID": member, "Date of birth": born, "Date of service": day})
    payer.get_by_role("button", name="Check eligibility").click()
    payer.get_by_role("heading", name="Eligibility result").wait_for()
    press(payer, "Home")
    press(payer, "New request")
    fill(payer, {"Member ID": member, "Date of birth": born})
    press(payer, "Continue")
    fill(payer, {"Primary diagnosis": diagnosis.split()[0], "Procedure code": "70553", "Units": "1"})
    fill(payer, {"Start date": day, "End date": day})
    payer.get_by_label("Place of service").select_option(label=place)
    press(payer, "Continue")
    fill(payer, {"Ordering provider NPI": provider[-10:], "Facility NPI": facility[-10:]})
    press(payer, "Continue")
    payer.get_by_role("group", name="first seizure").get_by_label("Yes").check()
    payer.get_by_role("group", name="deficit").get_by_label("No").check()
    press(payer, "Continue")
    press(payer, "Choose files")
    payer.locator("input[type=file]").set_input_files(folder / "any name.pdf")
    press(payer, "Attach")
    press(payer, "Continue")
    payer.get_by_label("I attest").check()
    press(payer, "Submit request")
    press(payer, "Check status")
    approval = {
        label: read(payer, label) for label in ("Authorization number", "Valid from", "Valid through", "Units approved")
    }

    tab("EHR")
    press(ehr, "Close")
    press(ehr, "Record payer decision")
    ehr.get_by_label("Status").select_option(label="Authorized")
    fill(ehr, approval)
    press(ehr, "Save")


if __name__ == "__main__":
    with (
        portalsim.Simulator() as sim,
        sim.attempt("brain-mri-eligibility/covered", seed=1) as attempt,
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as folder,
    ):
        browser = playwright.chromium.launch(executable_path=sys.argv[1] if sys.argv[1:] else None)
        work(browser.new_page(), attempt.url, attempt.goal, Path(folder))
        result = attempt.finish()
    print(result.status, result.score)
