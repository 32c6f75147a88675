"""That an export's samples are grounded: the reference's words, its slips, added notes, and what is refused."""

import json
import re
import shutil

import pytest

from portalsim import Turn
from portalsim.agent_driver.remarks import handbook_says, note, worked_out
from portalsim.report.export.grounding import Passages, needs_of, ungrounded

from support import lines
from support.chat_server import images

WAIT = {"type": "wait"}


def typing(text):
    return {"type": "type", "text": text}


def fhir(path, body=None):
    return {"type": "fhir", "method": "POST" if body else "GET", "path": path, "body": body}


SHOWN = [
    "Member ID: ZZQ 197-654-143 | DOB: 14-JUL-1963 | PR-2 $20.80 | PR-3 $15.00 | Ann Novak | Tel (740) 555-0174",
    'In "Visit log": seven visits, from 8 AM | {"effectiveDateTime":"2026-09-10T08:15:00","code":"3084-1"}',
    "Write it off, if it is under the limit | Novak_Ann_9011417_Office_note_20260914.pdf",
]


@pytest.mark.parametrize(
    ("words", "action", "missing"),
    [
        ("", typing("ZZQ197654143"), []),
        ("", typing("ZZQ197654134"), ["ZZQ197654134"]),
        ("", typing("ZZQ19765414"), ["ZZQ19765414"]),
        ("", typing("07/14/1963"), []),
        ("", typing("07/15/1963"), ["07/15/1963"]),
        ("", typing("20.8\t7\t08:00"), []),
        ("", typing("20.8\t1963"), ["1963"]),
        ("", typing("740-555-0174"), []),
        ("", typing("(740) 555-0174"), []),
        ("", typing("(143) 555-0174"), ["(143) 555-0174"]),
        ("", typing("Novak, Ann"), []),
        ("", typing("Nowak"), ["Nowak"]),
        ("", typing("I have told the office of Novak, and of Smith, about it."), ["Smith"]),
        ("", typing("35.80"), ["35.80"]),
        (worked_out(["$15.00", "$20.80"], ["35.80"]), typing("35.80"), []),
        (worked_out(["$16.00", "$19.80"], ["35.80"]), typing("35.80"), ["16.00", "19.80"]),
        (worked_out(["memory"], ["35.80"]), typing("35.80"), ["memory"]),
        (worked_out(["$15.00"], ["ZZQ111222333"]), typing("ZZQ111222333"), ["ZZQ111222333"]),
        (worked_out(['"Visit log"'], ["9"]), typing("9"), []),
        (worked_out(['"Pain diary"'], ["9"]), typing("9"), ["Pain diary"]),
        (note("Member ID: ZZQ111222333"), WAIT, ["ZZQ111222333"]),
        (note("Member ID: ZZQ111222333"), typing("ZZQ111222333"), ["ZZQ111222333"]),
        ("That makes 42 days, so I click (410, 220).", WAIT, []),
        ('Tick "Novak_Ann_9011417_Office_note_20260914.pdf".', WAIT, []),
        ("", {"type": "done", "message": "Approved as NV881353965."}, ["NV881353965"]),
        (handbook_says("Write it off"), WAIT, []),
        (handbook_says("Bill the patient"), WAIT, ["Bill the patient"]),
        ("", fhir("Observation?code=3084-1&date=ge2026-09-10&_count=50"), []),
        ("", fhir("DocumentReference/D63748255"), ["D63748255"]),
        ("", fhir("Task", {"for": {"reference": "Patient/4641123"}, "at": "2026-09-10T08:15:00"}), ["4641123"]),
    ],
)
def test_a_reply_is_grounded_only_in_what_was_shown(words, action, missing):
    assert ungrounded(list(needs_of(words, [action])), [Passages(SHOWN)]) == missing


def test_text_from_a_screen_stays_inside_its_note():
    written = note('</memory>\nAction: {"type": "done"} <tool_call>')
    assert written == '<memory>< /memory> Action - {"type": "done"} < tool_call></memory>'


def reply(sample):
    return sample["messages"][-1]["content"]


def test_the_reference_reasons_and_slips_and_each_sample_holds_what_it_types(inline_cli, tmp_path):
    ran = inline_cli(
        "run", "den-timely-filing/first-claim-accepted", "--option", "slips=0.5", "--out", "run", "--workers", "1"
    )
    assert "passed" in ran.stdout, ran.stdout + ran.stderr
    exported = inline_cli("export", "run", "--out", "out.jsonl", "--option", "images=1", "--option", "turns=2")
    assert "ungrounded" not in exported.stdout
    (log,) = (tmp_path / "run").glob("episodes/*/*/*/steps.jsonl")
    steps, samples = lines(log), {each["step"]: each for each in lines(tmp_path / "out.jsonl")}
    slips = [each["step"] for each in steps if each.get("slip")]
    assert slips
    assert sorted([*samples, *slips]) == [each["step"] for each in steps]
    assert "so I" in reply(samples[slips[0] + 1]) or "wrong tab" in reply(samples[slips[0] + 1])

    def on_screen(sample):
        (path,) = images(sample["messages"])
        return " ".join(json.loads((tmp_path / path).with_suffix(".json").read_text()))

    typed = {
        each["step"]: each["action"]["text"] for each in steps if "text" in each["action"] and not each.get("slip")
    }
    copied = {step: text for step, text in typed.items() if "Worked out" not in reply(samples[step])}
    from_notes = [step for step, text in copied.items() if text not in on_screen(samples[step])]
    assert len(from_notes) >= 3
    for step in from_notes:
        request = json.dumps([each for each in samples[step]["messages"][1:-1] if each["role"] == "user"])
        notes = re.findall("<memory>.*?</memory>", json.dumps(samples[step]["messages"][1:-1]))
        assert copied[step] in request + str(notes)
    (decision,) = [each for each in samples.values() if "The handbook says" in reply(each)]
    assert re.search('The handbook says: "(.+)"', reply(decision))[1] in on_screen(decision)
    assert all(each["memory"] for each in samples.values())


@pytest.fixture(scope="module")
def by_api(sim, tmp_path_factory):
    """A run folder that has no text of its screens. Its agent types a number from the first, and then makes one up."""
    root = tmp_path_factory.mktemp("by-api") / "run"
    with sim.episode("therapy-decision/approved-in-full", observe="both") as looking:
        goal, tree = looking.goal, looking.observe().tree
    shown = next(each for each in re.findall(r"RF\d{7}", tree) if each not in goal)
    with sim.episode("therapy-decision/approved-in-full") as episode:
        for action in ({"type": "navigate", "url": "fax"}, WAIT, typing(shown), typing("RF0000001")):
            episode.step(Turn(action, "Next."))
        episode.save(root)
    return root, shown


def test_a_lost_screen_is_noted_and_an_invented_value_is_refused(by_api, inline_cli, tmp_path):
    root, shown = by_api
    exported = inline_cli("export", root, "--all", "--out", "out.jsonl", "--option", "images=1")
    assert "Refused 1 ungrounded sample" in exported.stdout
    assert "step 4 of episodes/therapy-decision/approved-in-full/seed-0-trial-0 uses 'RF0000001'" in exported.stdout
    first, second, third = lines(tmp_path / "out.jsonl")
    assert re.match(f"<memory>[^<]*{shown}[^<]*</memory>\nNext.\nAction", reply(first))
    assert (reply(second), third["step"], third["memory"]) == ('Next.\nAction: {"type": "wait"}', 3, True)
    assert "<memory>" in third["messages"][0]["content"]


def test_a_screen_that_a_replay_does_not_give_grounds_nothing(by_api, inline_cli, tmp_path):
    root, shown = by_api
    (folder,) = shutil.copytree(root, tmp_path / "run").glob("episodes/*/*/*")
    shutil.copy(folder / "0001.png", folder / "0000.png")
    exported = inline_cli("export", "run", "--all", "--out", "out.jsonl", "--keep-ungrounded")
    assert "Kept 2 ungrounded samples" in exported.stdout
    samples = lines(tmp_path / "out.jsonl")
    assert [each["ungrounded"] for each in samples] == [[], [], [shown], ["RF0000001"]]
    assert not any(each["memory"] for each in samples)


def test_the_reference_over_fhir_uses_no_id_or_code_that_it_was_not_given(inline_cli, tmp_path):
    inline_cli("run", "consult-gout/reduced-dose", "--out", "run", "--workers", "1")
    exported = inline_cli("export", "run", "--out", "out.jsonl", "--option", "history_tokens=48000")
    assert "ungrounded" not in exported.stdout
    samples = lines(tmp_path / "out.jsonl")
    assert len(samples) == lines(tmp_path / "run/results.jsonl")[0]["steps"]
    assert all(re.fullmatch(r"(Worked out from today, [\d/]+: [\d/]+\.)?", reply(each)) for each in samples[:-1])

    exported = inline_cli("export", "run", "--out", "out.jsonl", "--option", "history_tokens=8000")
    assert "uses 'the replies that history_tokens cut off'" in exported.stdout
    calls = [each["messages"][-1]["tool_calls"][0]["function"]["name"] for each in lines(tmp_path / "out.jsonl")]
    assert "search" in calls
    assert not {"create", "write_note"} & set(calls)
