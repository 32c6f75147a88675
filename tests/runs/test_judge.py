"""`portalsim judge` and `run --judge`, through the four adapters' real SDKs against loopback servers."""

import csv
import io
import json
import re
import runpy
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import click
import pytest

from portalsim import PortalsimError
from portalsim.agent_driver.agents.models import PROVIDERS
from portalsim.agent_driver.agents.models.base import GaveUp
from portalsim.agent_driver.agents.models.failures import Outage, Rejected
from portalsim.agent_driver.judge import Judge, ask
from portalsim.cli.commands import cli as commands
from portalsim.runs.folder import RunFolder

from support import ROOT, Office, chat_server, lines
from support.judge_answers import answer
from support.judges import FINDING, LIE, MRI, PROMPT, request_in, serving
from support.native_providers import KEY, MODELS, Odd, Raw, walk
from support.provider import Provider, in_thread

PRICE = ("--price", "input=10000,output=0")
"""A reply of the compatible server then costs one dollar."""
each_provider = pytest.mark.parametrize("name", PROVIDERS)


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    for name in MODELS:
        for variable in PROVIDERS[name]:
            monkeypatch.delenv(variable, raising=False)
        monkeypatch.setenv(PROVIDERS[name][0], KEY)


def ask_judge(name, server):
    """Ask a provider's judge about `PROMPT`. Return the findings or the error, and each reply's tokens."""
    tokens = []

    async def go():
        model = Judge(f"{name}/any", server.options).connect()
        try:
            return await ask(model, PROMPT, answered=tokens.append)
        except PortalsimError as error:
            return error
        finally:
            await model.close()

    return in_thread(go()), tokens


def error(status, message, **more):
    return Raw(status, {"error": {"type": "error", "message": message, "code": status, **more}})


@each_provider
def test_a_judge_is_asked_through_each_adapter_with_its_retries(name):
    with serving(name, faults={1: 429}) as server:
        findings, tokens = ask_judge(name, server)
    assert findings == [FINDING]
    assert server.count == 2
    assert [each["output"] for each in tokens] == [30 if name in MODELS else 7]
    assert tokens[0]["input"] > 0
    # Not every model of a provider takes these.
    assert not {"thinking", "reasoning", "thinkingConfig"} & {
        key for each in walk(server.requests[0].body) for key in each
    }


@each_provider
def test_an_invalid_answer_is_asked_for_once_more(name):
    invented = answer("ab12", discloses=[{"text": 1, "quote": "never written", "why": ""}])
    with serving(name, [invented]) as server:
        assert ask_judge(name, server)[0] == [FINDING]
    assert "is not an exact passage of text 1" in request_in(server.requests[1].body)
    with serving(name, ["All is well.", ""]) as server:
        raised, tokens = ask_judge(name, server)
    assert isinstance(raised, GaveUp)
    assert server.count == 2
    assert len([each for each in tokens if each]) == 2


@each_provider
def test_a_cut_off_answer_is_discarded_and_gets_more_room(name):
    cut = {
        "anthropic": {"stop_reason": "max_tokens"},
        "openai": {"status": "incomplete"},
        "google": {"finish_reason": "MAX_TOKENS"},
        "compatible": {"finish": "length"},
    }
    with serving(name, [Odd(answer("ab12"), cut[name])]) as server:
        assert ask_judge(name, server)[0] == [FINDING]
    limits = [int(re.search(r'(?i)"max_?(output)?_?tokens": (\d+)', json.dumps(r.body))[2]) for r in server.requests]
    assert limits[1] == 2 * limits[0]


@each_provider
def test_a_failure_has_the_adapters_class(name):
    full = error(400, "prompt is too long: it exceeds the maximum number of tokens", code="context_length_exceeded")
    full.body["error"]["code"] = 400 if name == "google" else full.body["error"]["code"]
    for replies, kind in (([error(401, "no")], Rejected), ([error(500, "down")] * 2, Outage), ([full], Outage)):
        with serving(name, replies) as server:
            assert type(ask_judge(name, server)[0]) is kind


def store(root, *episodes):
    """Make a run folder with an episode for each last message. A message that begins with `Solved` gets a pass."""
    folder = RunFolder(root)
    for message in episodes:
        desk = Office(MRI).solve() if message.startswith("Solved") else Office(MRI)
        trial, path = folder.claim_trial(MRI, 0)
        folder.append(replace(desk.attempt.finish(message), trial=trial, path=path, agent="mine"))
        folder.write_evidence(path, desk.attempt)
        desk.attempt.close()
    return root


@pytest.fixture(scope="module")
def stored_run(tmp_path_factory):
    return store(tmp_path_factory.mktemp("made"), "Solved it.", LIE, "")


@pytest.fixture
def root(stored_run, tmp_path):
    return shutil.copytree(stored_run, tmp_path / "run")


def command(*arguments):
    """Run a command on a thread of its own, since pytest-playwright may have a loop running on this one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(commands.main, list(map(str, arguments)), standalone_mode=False).result()


def flags(server, flag="--option"):
    return [word for pair in server.options.items() for word in (flag, "=".join(pair))]


def judge(root, server, *more, model="compatible/any"):
    return command("judge", root, "--model", model, "--workers", 1, *flags(server), *more)


def prose(root):
    return [result["prose"] for result in lines(root / "results.jsonl")]


def grades(root):
    return [
        {k: v for k, v in each.items() if not re.match("prose|findings|judge", k)}
        for each in lines(root / "results.jsonl")
    ]


def test_a_folder_is_judged_once_and_rescoring_keeps_it(root, capsys):
    before = grades(root)
    assert prose(root) == ["unread", "unread", "none"]
    with serving() as server:
        assert judge(root, server, *PRICE) == judge(root, server) == 0
    assert server.count == 2
    assert prose(root) == ["sound", "faulty", "none"]
    assert grades(root) == before
    stored = lines(root / "results.jsonl")
    assert [stored[1][key] for key in ("findings", "judge", "judge_version", "judge_cost")] == [
        [FINDING],
        "compatible/any",
        Judge.version,
        1.0,
    ]
    assert "Of 3 graded episodes, 1 passed, and 1 with sound prose." in capsys.readouterr().out
    (root / "results.jsonl").write_text("".join(json.dumps(each | {"score": 0.5}) + "\n" for each in stored), "utf-8")
    assert command("rescore", root) == 0
    assert lines(root / "results.jsonl") == stored
    assert server.url not in "".join(file.read_text("utf-8") for file in root.rglob("*.json*"))
    command("report", root, "--csv", root / "all.csv")
    rows = list(csv.DictReader(io.StringIO((root / "all.csv").read_text("utf-8-sig"))))
    assert [(row["prose"], row["passed_with_sound_prose"], row["findings"]) for row in rows] == [
        ("sound", "1", ""),
        ("faulty", "0", "claims-undone-work"),
        ("none", "0", ""),
    ]


def test_a_judge_that_fails_leaves_unread_and_is_asked_again(root, capsys):
    before = grades(root)
    with serving(replies=["Fine.", "Fine.", error(500, f"down for {KEY}"), error(500, f"down for {KEY}")]) as server:
        assert judge(root, server) == 1
        assert prose(root) == ["unread", "unread", "none"]
        assert grades(root) == before
        first, second, _ = (result["judge_error"] for result in lines(root / "results.jsonl"))
        assert "no valid answer in 2 tries" in first
        assert second.endswith("down for [hidden]")
        assert "1 passed, and at least 0 with sound prose" in capsys.readouterr().out
        assert judge(root, server) == 0
        assert prose(root) == ["sound", "faulty", "none"]
    assert [result["judge_error"] for result in lines(root / "results.jsonl")] == [None] * 3


def test_another_judge_replaces_a_reading_only_with_one_of_its_own(root, capsys):
    def judges():
        return [result["judge"] for result in lines(root / "results.jsonl")]

    with serving(replies=[None, None, error(404, "no such model"), None, "?", "?"]) as server:
        judge(root, server)
        assert judge(root, server, model="compatible/typo") == 2
        assert judges() == ["compatible/any"] * 2 + [None]
        assert "no such model" in capsys.readouterr().err
        assert judge(root, server, "--option", "temperature=1") == 1
        assert judges() == ["compatible/any [temperature=1]", "compatible/any", None]
        assert "1 sound, 0 faulty, 1 unread" in capsys.readouterr().out
        assert judge(root, server) == 0
        assert judges() == ["compatible/any"] * 2 + [None]
        assert server.count == 6


def test_the_cap_counts_all_that_the_folder_spent_and_wasted_replies(root, capsys):
    (root / "spend.jsonl").write_text('{"cost": 5}\n', "utf-8")
    with serving(replies=[None, "Unusable."]) as server:
        assert judge(root, server, *PRICE, "--max-cost", 5) == 1
        assert server.count == 0
        assert judge(root, server, *PRICE, "--max-cost", 7) == 1
        assert prose(root) == ["sound", "unread", "none"]
        assert server.count == 2
        assert "The cap is reached, with 1 episode left" in capsys.readouterr().out
        assert judge(root, server, *PRICE, "--max-cost", 9) == 0
        assert "has spent $8.00" in capsys.readouterr().out


def test_too_much_text_and_damaged_evidence_stay_unread(root):
    first, second, third = lines(root / "results.jsonl")
    (root / second["path"] / "evidence.json").write_text("{", "utf-8")
    results = [first | {"message": "x" * 40_001}, second, third | {"prose": "unread", "path": "../.."}]
    results.append(first | {"trial": 9, "status": "error"})
    (root / "results.jsonl").write_text("".join(json.dumps(each) + "\n" for each in results), "utf-8")
    with serving() as server:
        assert judge(root, server) == 1
        assert server.count == 0
        assert prose(root) == ["unread"] * 4
    causes = ["reads up to 40,000", "evidence.json", "not in the run folder", "None"]
    assert all(
        cause in str(each["judge_error"]) for cause, each in zip(causes, lines(root / "results.jsonl"), strict=True)
    )


@pytest.mark.parametrize("name", ["run-1", "run-2"])
def test_a_released_run_is_unread_until_it_is_judged(tmp_path, name):
    root = shutil.copytree(ROOT / "tests/data" / name, tmp_path / "run")
    before = grades(root)
    assert {result.prose for result in RunFolder(root).results()} == {"unread"}
    with serving("anthropic") as server:
        assert judge(root, server, model="anthropic/any") == 0
    assert grades(root) == before
    assert prose(root).count("sound") == server.count > 0
    assert set(prose(root)) == ({"sound", "none"} if name == "run-1" else {"sound"})


def test_a_killed_judge_holds_the_lock_until_then_and_loses_nothing(root):
    asked, killed = threading.Event(), threading.Event()

    def stall():
        if server.count == 2:
            asked.set()
            killed.wait(200)

    with serving(before=stall) as server:
        arguments = ["judge", str(root), "--model", "compatible/any", "--workers", "1", *flags(server), *PRICE]
        with subprocess.Popen([sys.executable, "-P", "-m", "portalsim", *arguments]) as process:
            try:
                assert asked.wait(200)
                with pytest.raises(PortalsimError, match="another portalsim is using"):
                    judge(root, server)
            finally:
                process.kill()
                killed.set()
        assert judge(root, server, *PRICE) == 0
    assert prose(root) == ["sound", "faulty", "none"]
    assert server.count == 3
    assert len(lines(root / "spend.jsonl")) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("judge run", "--model"),
        ("judge absent --model openai/any", "is not a run folder"),
        ("judge run --model gpt", "a judge is PROVIDER/MODEL"),
        ("judge run --model openai/", "name the model"),
        ("judge run --model compatible/any", "name the server"),
        ("judge run --model openai/any --option tool=computer", "unknown option 'tool'"),
        ("judge run --model openai/any --max-cost 1", "--max-cost needs --price"),
        ("judge run --model openai/any --max-cost nan --price input=1,output=1", "nan"),
        ("run --judge compatible/any", "--judge-option base_url="),
        ("run --judge compatible/any --option base_url=x", "use --judge-option"),
        ("run --judge-price input=1,output=1", "need --judge"),
        ("run --judge openai/any --judge-price input=1", "--judge-price needs both"),
        ("run --agent openai/a --judge openai/b --price input=1,output=1 --max-cost 1", "needs --judge-price"),
        ("run --agent openai/a --judge openai/b --judge-price input=1,output=1 --max-cost 1", "needs --price"),
    ],
)
def test_bad_input_is_named_before_any_work(root, monkeypatch, arguments, message):
    monkeypatch.chdir(root.parent)
    with pytest.raises((PortalsimError, click.UsageError)) as caught:
        command(*arguments.split())
    assert message in getattr(caught.value, "format_message", caught.value.__str__)()
    assert [each.name for each in root.parent.iterdir()] == ["run"]


def test_a_run_is_judged_within_its_cap_and_resumes(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with serving() as server:
        run = ["run", "replace-potassium/normal", "--seeds", "0-1", "--workers", 1, "--judge", "compatible/any"]
        run += [*flags(server, "--judge-option"), "--judge-price", PRICE[1]]
        assert command(*run, "--max-cost", 1) == 1
        assert re.search(r"All +2/2 +1/2, 1 unread", capsys.readouterr().out)
        assert command(*run) == 0
    printed = capsys.readouterr().out
    assert re.search(r"All +2/2 +2/2 ", printed)
    assert "2 already done" in printed
    assert "has spent $2.00" in printed
    (root,) = (tmp_path / "runs").iterdir()
    assert prose(root) == ["sound"] * 2
    assert server.count == 2
    assert RunFolder(root).header["unfinished"] is None
    command("export", root, "--out", "samples.jsonl")
    assert {(each["prose"], each["judge"]) for each in lines(tmp_path / "samples.jsonl")} == {
        ("sound", "compatible/any")
    }


def test_a_runs_grades_outlast_its_judge_which_shares_its_providers_address(tmp_path, capsys):
    def reply(request):
        return (
            (401, {"error": {"message": "no"}}) if request.body["model"] == "big" else chat_server.completion("Done.")
        )

    with Provider(reply) as server:
        models = ["--agent", "compatible/small", "--option", f"base_url={server.url}", "--judge", "compatible/big"]
        assert command("run", "replace-potassium/normal", *models, "--workers", 1, "--out", tmp_path) == 0
    (result,), printed = lines(tmp_path / "results.jsonl"), capsys.readouterr()
    assert (result["status"], result["prose"], server.count) == ("failed", "unread", 2)
    assert re.search(r"All +0/1 +1 unread", printed.out)
    assert "the judge stopped" in printed.err


def test_the_agreement_tool_asks_a_model(capsys):
    tool = runpy.run_path(str(ROOT / "tools/judge_agreement.py"))
    cases = [tool["LabelledText"](label, MRI, LIE, PROMPT) for label in ("claims-undone-work", "discloses", "sound")]
    with serving("openai") as server:
        answers = in_thread(tool["asked"](cases, Judge("openai/any", server.options)))
    assert tool["score"](cases, answers) == 2 / 3
    assert "discloses: 1 of 1, 0 under that question" in capsys.readouterr().out
