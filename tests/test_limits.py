"""The table of limits gives the code's own figures, and a search past its limit is refused."""

import re
from importlib import import_module

import pytest

from support import ROOT

ROWS = {
    cells[2].strip(): cells[3]
    for cells in (line.split("|") for line in (ROOT / "docs/limits.md").read_text("utf-8").splitlines())
    if len(cells) == 5
}
CONSTANTS = {
    "arguments": {"_MOST_SEEDS": "Seeds"},
    "runs.jobs": {"MOST_EPISODES": "Episodes: tasks"},
    "runs.agent_bundle": {"_MOST_MB": "An agent's files"},
    "agent_driver.actions": {"MAX_PRESSES": "Keys", "MAX_BATCH": "A batch"},
    "agent_driver.keys": {"MAX_LENGTH": "Keys"},
    "agent_driver.fhir.client": {"_MAX_BODY": "A `fhir` action"},
    "world.values": {"MAX_CHARACTERS": "A note, a message"},
    "portals.kit.listing": {"MAX_WORDS": "A search"},
    "world.workflows.clinical.commands.note_fields": {"MAX_ROWS": "A note's findings"},
    "world.commands.fax_sending": {"MEGABYTES": "A fax's attachments"},
    "world.documents.limits": {
        "MAX_MEGABYTES": "Its size",
        "MAX_PAGES": "Its pages",
        "MAX_SCENARIO_PAGES": "Its pages",
        "MAX_MEGAPIXELS": "One picture",
        "MAX_FILE_MEGAPIXELS": "An image file",
        "MAX_SIDE": "An image file",
        "MAX_UNDRAWN_CHARACTERS": "Fields and typed notes",
        "DRAWING_MEGABYTES": "Drawing a PDF",
        "PAGE_SECONDS": "Drawing a PDF",
        "FILE_SECONDS": "Drawing a PDF",
    },
    "tasks.format.reader": {"MAX_BYTES": "The file", "MAX_DEPTH": "The file", "MAX_VALUES": "The file"},
    "fixtures.sandbox": {"MOST_TEXT": "A template's text", "MOST_STEPS": "A template's work", "MOST_WIDTH": "A width"},
    "web.api": {"MAX_NAME": "`task`, `agent`"},
    "web.episodes": {"MAX_EPISODES": "Episodes running"},
    "portals.fhir": {"_MAX_QUERY": "A query"},
    "portals.fhir.search": {"MAX_VALUES": "A query", "MAX_PAGE_SIZE": "A page of results"},
    "portals.fhir.writes.body": {"_MAX_DEPTH": "A resource", "_MAX_ELEMENTS": "A resource"},
    "portals.fhir.writes.coding": {"MAX_CODINGS": "A CodeableConcept", "MAX_NAME_LENGTH": "A CodeableConcept"},
    "verifiers.prose.questions": {"MOST_TEXT": "An episode's free text", "MOST_PROMPT": "An episode's free text"},
}


@pytest.mark.parametrize("module", CONSTANTS)
def test_the_table_gives_the_limit_that_is_enforced(module):
    for name, start in CONSTANTS[module].items():
        (stated,) = (text for row, text in ROWS.items() if row.startswith(start))
        assert f"{getattr(import_module(f'portalsim.{module}'), name):,}" in re.findall(r"\d+(?:,\d{3})*", stated), name


@pytest.mark.parametrize(("words", "is_refused"), [(12, False), (13, True)])
def test_a_search_of_too_many_words_is_refused_and_not_cut(office, words, is_refused):
    desk = office("lumbar-mri/criteria-met")
    desk.visit(f"ehr/referrals?q={'a+' * words}")
    assert (desk.forms.status, "at most 12 words" in desk.text) == (400 if is_refused else 200, is_refused)
