"""`portalsim tasks show` prints an instance as a scenario file that is the same case on any seed."""

import re
from contextlib import closing

import pytest
from PIL import Image

from portalsim.tasks import catalog
from portalsim.tasks.format.reader import Reader
from portalsim.tasks.format.writer import scenario_text
from portalsim.tasks.instance import build

from support.authored import played, scenario, task_in

CASE = "  patient: {is: patient}\n  item: {is: referral, service: '73721'}\n"


def printed(task, seed):
    built = build(task, seed)
    with closing(built.world):
        return built, scenario_text(built)


def facts(built):
    """Returns what each record says of the case, apart from ids."""
    keys = ("first", "last", "born", "date", "ordered", "lines", "diagnoses", "provider_id", "facility_id", "facts")
    return {name: [record.fields.get(key) for key in (*keys, "value")] for name, record in built.records.items()}


@pytest.mark.parametrize(
    "name", ["lumbar-mri/criteria-met", "den-no-auth/left-off-the-claim", "dme-cpap/qualifies", "replace-potassium/low"]
)
def test_the_printed_file_is_the_same_case_on_another_seed_and_its_solution_passes(name):
    original, text = printed(catalog.pick(name, 3), 3)
    assert text.startswith(f"# The task {name} on seed 3")
    assert not re.search("between:|one_of:", text)
    run, verdict = played(task_in(text), seed=11)
    assert (run.stuck, verdict.passed) == ("", True)
    assert facts(run.built) == facts(original)
    assert run.built.records["patient"].id != original.records["patient"].id


def test_text_comes_back_as_it_was_written_and_a_chosen_template_stays_one():
    note = "  note: {is: note, text: {one_of: ['{{ item.id }}']}}\n"
    texts = ["null", "~", "a: b # c", "007", "1e3", "- é\n\n  | x | \n", "word " * 40, "{'a': 1}", ""]
    case = "".join(
        f'  n{n}: {{is: referral, service: "73721", comment: "{each}"}}\n'.replace("\n", "\\n", each.count("\n"))
        for n, each in enumerate(texts)
    )
    _, text = printed(task_in(scenario(CASE + note.replace("note,", "note, for: item,") + case)), 0)
    records = Reader(text.encode()).data["case"]
    assert [records[f"n{n}"]["comment"] for n in range(len(texts))] == texts
    assert records["note"]["text"] == "{{ item.id }}"


def test_an_authors_own_file_stays_named(inline_cli, tmp_path):
    Image.new("L", (850, 1100), 255).save(tmp_path / "scan.png")
    (tmp_path / "mine.yaml").write_text(scenario(CASE + "  scan: {is: document, file: scan.png}"), "utf-8")
    text = inline_cli("tasks", "show", "mine.yaml").stdout
    assert "beside it: scan.png" in text.replace("\n# ", " ")
    (tmp_path / "copy.yaml").write_text(text, "utf-8")
    assert "scan.png" in catalog.load_file(tmp_path / "copy.yaml").files


def test_a_split_maps_the_seed_and_refuses_a_task_of_the_other(inline_cli):
    assert "on seed 1000000002" in inline_cli("tasks", "show", "shoulder-mri", "--seed", 2, "--split", "test").stdout
    refused = inline_cli("tasks", "show", "lumbar-mri", "--split", "test")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "not in the test split" in refused.stderr
