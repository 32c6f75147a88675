"""`portalsim export`."""

import asyncio
import base64
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from portalsim import PortalsimError
from portalsim.agent_driver.conditions import Conditions
from portalsim.cli.export import export
from portalsim.runs.folder import RunFolder

from support import lines
from support.chat_server import adapter, answering, completion, images, own, ui_tars
from support.provider import Provider, in_thread

TASK = "therapy-decision/approved-in-full"
TAB, ZOOM = {"type": "click", "x": 314, "y": 20}, {"type": "zoom", "region": [0, 0, 200, 100]}
DONE = {"type": "done", "message": "Stopped."}


def run_export(*arguments):
    """Export on a thread of its own, since pytest-playwright may have a loop running on this one."""

    async def go():
        await asyncio.to_thread(export.main, list(map(str, arguments)), standalone_mode=False)

    in_thread(go())


def record(sim, root, replies, conditions, **options):
    """Play and store an episode, and return the messages of each request."""

    async def loop(agent):
        seen = episode.observe()
        while not seen.done:
            seen = episode.step(await agent.act(seen))
        await agent.close()

    shown = {"prompt": conditions.prompt, "observe": conditions.observe, "max_steps": conditions.max_steps}
    with Provider(answering(replies)) as server, sim.episode(TASK, **shown) as episode:
        in_thread(loop(adapter(server, conditions, **options)))
        episode.save(root)
    RunFolder(root).update_header(settings=shown | {"memory": conditions.memory})
    return [request.body["messages"] for request in server.requests]


@pytest.mark.parametrize("observe", ["screenshot", "tree", "both"])
def test_samples_are_what_the_adapter_sent(sim, tmp_path, observe):
    replies = [
        "<think>Hm.</think><memory>RF1</memory>" + own([TAB, {"type": "cursor_position"}]),
        "No action.",
        own([{"type": "wait"}, {"type": "navigate", "url": "nowhere"}, TAB]),
        completion(own(TAB), "length"),
        own([ZOOM, TAB] if observe == "screenshot" else [{"type": "click", "element": 4}]),
        own({"type": "wait"} if observe == "tree" else ZOOM),
        own(DONE),
    ]
    sent = record(sim, tmp_path / "run", replies, Conditions("guide", observe, 30, True), turns=4, images=3)
    flags = ["--all", "--inline-images", "--option", "turns=4", "--option", "images=3"]
    run_export(tmp_path / "run", "--out", tmp_path / "out.jsonl", *flags)
    samples = lines(tmp_path / "out.jsonl")
    assert [sample["messages"] for sample in samples] == [
        [*sent[n], {"role": "assistant", "content": replies[n].removeprefix("<think>Hm.</think>")}]
        for n in (0, 4, 5, 6)
    ]
    assert "- RF1" in str(sent[-1][1])
    assert not any(sample["privileged"] for sample in samples)


@pytest.fixture(scope="module")
def stored(sim, tmp_path_factory):
    """A folder with no settings, whose one episode has actions but no words, and is marked as the reference's pass."""
    root = tmp_path_factory.mktemp("stored") / "run"
    with sim.episode(TASK) as episode:
        search = {"type": "type", "text": re.search(r"RF\d+", episode.goal)[0], "enter": True}
        for action in ({"type": "click", "x": 81, "y": 159}, search, DONE):
            episode.step(action)
        episode.save(root, "reference")
    RunFolder(root).amend({1: {"status": "passed"}})
    return root


@pytest.mark.parametrize("name", ["qwen", "ui-tars"])
def test_a_model_that_learnt_the_samples_is_sent_them(sim, stored, tmp_path, capsys, name):
    run_export(stored, "--out", tmp_path / "out.jsonl", "--option", f"convention={name}")
    samples = lines(tmp_path / "out.jsonl")
    assert [(sample["step"], sample["privileged"]) for sample in samples] == [(1, True), (2, True), (3, True)]
    assert "Marked 3 samples as privileged" in capsys.readouterr().out
    replies = [sample["messages"][-1]["content"] for sample in samples]
    sent = record(sim, tmp_path / "again", replies, Conditions(memory=True), convention=name)[-1]
    expected = str(samples[-1]["messages"][:-1])
    for path in images(samples[-1]["messages"]):
        expected = expected.replace(path, f"data:image/png;base64,{base64.b64encode(Path(path).read_bytes()).decode()}")
    assert str(sent) == expected


def test_another_convention_keeps_the_words(sim, tmp_path):
    record(sim, tmp_path / "run", [ui_tars([TAB, DONE])], Conditions(), convention="ui-tars")
    run_export(tmp_path / "run", "--all", "--out", tmp_path / "out.jsonl")
    assert lines(tmp_path / "out.jsonl")[0]["messages"][-1]["content"] == own([TAB, DONE])


def test_what_cannot_be_exported_is_counted(stored, tmp_path, capsys):
    run = RunFolder(shutil.copytree(stored, tmp_path / "run"))
    (good,) = run.results()
    for name in ("thinned", "thinned-too", "damaged", "pressed", "by-hand"):
        shutil.copytree(run.root / good.path, run.root / name)
        run.append(replace(good, path=name))
    run.append(replace(good, status="failed"))
    run.append(replace(good, path=str(stored / good.path)))
    (run.root / "thinned/0001.png").unlink()
    (run.root / "thinned-too/0000.png").unlink()
    (run.root / "damaged/steps.jsonl").write_text("{")
    (run.root / "by-hand/steps.jsonl").write_text("")
    log = run.root / "pressed/steps.jsonl"
    log.write_text(log.read_text().replace('"click"', '"mouse_down"'))
    run_export(run.root, run.root, "--out", tmp_path / "out.jsonl", "--option", "convention=qwen")
    assert capsys.readouterr().out.splitlines()[:-1] == [
        f"Wrote 3 samples from 1 episode to {tmp_path / 'out.jsonl'}",
        "Skipped 2 episodes: its screenshots were not kept",
        "Skipped 1 episode: its files are damaged",
        "Skipped 1 episode: qwen cannot say one of its `mouse_down` actions",
        "Skipped 1 episode: no steps were recorded",
        "Skipped 1 episode: its evidence is missing",
        "The scratchpad is in 3 samples, so run the trained model with --memory.",
        "The prose is unread in 1 episode. Each sample says so in `prose`.",
    ]


def test_bad_input_loses_nothing(stored, tmp_path):
    run, out = RunFolder(shutil.copytree(stored, tmp_path / "run")), tmp_path / "out.jsonl"
    out.write_text("earlier")
    run.update_header(settings={"observe": "tree"})
    for arguments, why in [
        ([tmp_path / "none"], "not a run folder"),
        ([stored, "--option", "image=2"], "did you mean 'images'"),
        ([stored, "--option", "convention=tars"], "did you mean 'ui-tars'"),
        ([run.root], "nothing to export; skipped 1 episode: its trees were not kept"),
        ([run.root, "--option", "convention=qwen"], "qwen cannot observe"),
        ([stored, "--out", run.root / "results.jsonl"], "would replace a file of a run folder"),
    ]:
        with pytest.raises(PortalsimError, match=why):
            run_export("--out", out, *arguments)
    run.amend({number: {"status": "failed"} for number, _ in run.numbered_results()})
    with pytest.raises(PortalsimError, match="no episode passed"):
        run_export(run.root, "--out", out)
    assert (out.read_text(), sorted(each.name for each in tmp_path.iterdir())) == ("earlier", ["out.jsonl", "run"])
