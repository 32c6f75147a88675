"""Scenario files that users write."""

import re

import pytest

from portalsim.tasks import catalog
from portalsim.tasks.format.loader import load
from portalsim.tasks.format.reader import Reader
from portalsim.tasks.instance import build
from portalsim.world.errors import PortalsimError

from support import ROOT

EXAMPLE = re.search(r"```yaml\n(format: 2.*?)```", (ROOT / "docs/scenarios.md").read_text("utf-8"), re.S)[1]
ACCENTED = EXAMPLE.replace("Work referral", "Jos\u00e9, \u201cwork\u201d referral")
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]


def problems(tmp_path, text):
    (tmp_path / "mine.yaml").write_text(text, "utf-8")
    with pytest.raises(PortalsimError) as caught:
        for task in catalog.select([str(tmp_path / "mine.yaml")]):
            build(task, 0).world.close()
    return str(caught.value).replace(str(tmp_path / "mine.yaml"), "FILE")


def test_the_example_in_the_docs_works(office, tmp_path):
    path = tmp_path / "caf\u00e9 [1]" / "My Case.yaml"
    path.parent.mkdir()
    path.write_text(ACCENTED, "utf-8")
    for task in catalog.select([str(path)]):
        desk = office(f"{path}/{task.variant}")
        assert desk.attempt.instance.goal.startswith("Jos\u00e9, \u201cwork\u201d")
        assert desk.solve().grade().status == "passed"


@pytest.mark.parametrize("encoding", [*ENCODINGS, "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_example_in_the_docs_loads_the_same_however_it_was_saved(encoding, line_end):
    saved, plain = (
        load("mine", "FILE", content)
        for content in (ACCENTED.replace("\n", line_end).encode(encoding), ACCENTED.encode())
    )
    assert saved.written.goal.startswith("Jos\u00e9, \u201cwork\u201d")
    assert (saved.written, saved.lines, saved.problems) == (plain.written, plain.lines, [])


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_short_text_with_one_accent_or_symbol_is_not_misread(encoding):
    for word in ("\u00e9", "Jos\u00e9", "Pe\u00f1a", "\u00c0", "O\u2019Neil", "\u00b15", "\u00b5g", "\u20ac5"):
        for end in ("", "\n"):
            assert Reader(f"a: {word}{end}".encode(encoding)).data == {"a": word}


def test_a_byte_that_windows_1252_lacks_does_not_stop_a_file_from_loading():
    assert Reader("a: Fran\u00e7ois and Jos\u00e9".encode("mac_roman")).data == {"a": "Fran\u00e7ois and Jos\u00e9"}


def test_yamls_traps_misread_nothing():
    read = Reader(b"a: 00170\nb: 1E10\nc: 250.00\nd: no\ne: 2026-01-02\nf: 12:30\ng: 'null'\nh: null\n").data
    assert list(read.values()) == ["00170", "1E10", "250.00", "no", "2026-01-02", "12:30", "null", None]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("difficulty:", "dificulty:", "unknown key 'dificulty'; did you mean 'difficulty'?"),
        ("workflow: prior-auth", "workflow: prior_auth", "did you mean 'prior-auth'?"),
        ("format: 2", "format: 3", "reads formats 1 to 2"),
        ("is: referral", "is: referal", "did you mean 'referral'?"),
        ("diagnosis: M54.16", "diagnoses: M54.16", "did you mean 'diagnosis'?"),
        ('service: "72148"', "service: 72184", "did you mean '72148'?"),
        ("template: office-note", "template: office_note", "did you mean 'office-note'?"),
        ("weeks: {between: [7, 10]}", "week: 8", "did you mean 'weeks'?"),
        ("weeks: {between: [7, 10]}", "weeks: many", "weeks is a number"),
        ("[7, 10]", "[10, 7]", "lower end first"),
        ("ehr.record_auth: mri", "ehr.record_auht: mri", "did you mean 'ehr.record_auth'?"),
        ("ehr.record_auth: mri", "ehr.record_auth: mir", "did you mean 'mri'?"),
        ("one: auth_request", "one: auth-request", "did you mean 'auth_request'?"),
        ("status: on-hold", "status: on hold", "did you mean 'on-hold'?"),
        ("status: on-hold", "state: on-hold", "did you mean 'status'?"),
        ("files: [visit, therapy]", "files: [visit, therpy]", "did you mean 'therapy'?"),
        ("{{ patient.name }}", "{{ patient.nmae }}", "did you mean 'name'?"),
        ("{{ patient.name }}", "{{ patient.name.__class__.__mro__ }}", "unsafe"),
        ('"{{ final.auth_request.number }}"', "{{ final.auth_request.number }}", "needs quotes"),
        ("ehr.read: therapy", "ehr.read: mri.date", "is not a record"),
        ("  visit:", "\tvisit:", "spaces, not tabs"),
        ("difficulty: medium", "title: Again", "'title' is repeated"),
    ],
)
def test_an_error_names_the_line_the_cause_and_the_nearest_name(tmp_path, old, new, cause):
    line = EXAMPLE[: EXAMPLE.index(old)].count("\n") + 1
    found = problems(tmp_path, EXAMPLE.replace(old, new, 1))
    assert any(each.startswith(f"FILE:{line}: ") and cause in each for each in found.splitlines()), found


def test_an_empty_list_of_checks_is_an_error(tmp_path):
    assert "`checks` has too few entries" in problems(tmp_path, EXAMPLE.rpartition("checks:")[0] + "checks: []\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "one mapping"),
        ("a: " + "[" * 100 + "]" * 100, "nested"),
        ("a0: &a0 [x, x, x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12)), "aliases"),
        ("#" * 600_000, "larger than"),
    ],
    ids=["empty", "deep", "aliases", "large"],
)
def test_a_file_past_the_limits_is_refused(tmp_path, text, cause):
    assert cause in problems(tmp_path, text)
