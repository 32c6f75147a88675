"""`portalsim.Chat`, and that evaluation and export give the very same messages."""

import asyncio
import io
import json
import pickle
from dataclasses import replace

import pytest
from PIL import Image

from portalsim import ActionResult, Chat, PortalsimError
from portalsim.agent_driver.agents.models.conventions import CONVENTIONS
from portalsim.agent_driver.conditions import Conditions
from portalsim.cli.export import export
from portalsim.runs.folder import RunFolder

from support import lines
from support.chat_server import Calling, adapter, answering, completion, images, own, qwen, words
from support.compatible import SEEN, WAIT, steps
from support.provider import Provider, in_thread

CLICK = {"type": "click", "x": 320, "y": 20}
BY_API = replace(SEEN, screenshot=b"", observe="fhir", workflow="clinical")


def call(name, **arguments):
    return f"<tool_call>\n{json.dumps({'name': name, 'arguments': arguments})}\n</tool_call>"


def shown(seen=SEEN, **options):
    chat = Chat(**options)
    chat.show(seen)
    return chat


def three_ways(sim, root, task, answer, observe, **options):
    """Play an episode with `compatible/`. Return the requests as it sent them, as a chat gives them, and exported."""
    chat, public, answers = Chat(memory=True, **options), [], []

    def recording(request):
        answers.append(answer(request))
        return answers[-1]

    async def play(agent):
        seen = episode.observe()
        while not seen.done:
            chat.show(seen)
            public.append([chat.messages(), chat.tools])
            turn = await agent.act(seen)
            # A trainer has only the raw text, where `compatible/` had the server's message.
            assert chat.read(turn.text) == replace(turn, tokens={})
            seen = episode.step(turn)
        await agent.close()
        episode.save(root / "run")
        RunFolder(root / "run").update_header(settings={"observe": observe, "memory": True})
        flags = ["--all", "--inline-images", *(f"--option={name}={value}" for name, value in options.items())]
        await asyncio.to_thread(export.main, [f"{root}/run", f"--out={root}/out", *flags], standalone_mode=False)

    with Provider(recording) as server, sim.episode(task, observe=observe) as episode:
        in_thread(play(adapter(server, Conditions(observe=observe, memory=True), **options)))
    sent = [[request.body["messages"], request.body.get("tools")] for request in server.requests]
    return sent, public, [[sample["messages"][:-1], sample.get("tools")] for sample in lines(root / "out")]


def test_evaluation_export_and_the_class_give_the_same_bytes_on_the_screen(sim, tmp_path):
    replies = [
        "<think><memory>idea</memory></think><memory>RF1 é</memory>" + qwen([CLICK]),
        "No action.",
        qwen([CLICK, CLICK]),
        call("computer_use", action="key", keys=["ctrl", "t"]) + qwen([CLICK]),
        call("computer_use", action="wait", time=1).replace("1", "1e999"),
        completion(qwen([{"type": "done", "message": "Done."}]), reasoning_content="So."),
    ]
    task, options = "therapy-decision/approved-in-full", {"convention": "qwen", "turns": 4, "images": 2}
    sent, public, exported = three_ways(sim, tmp_path, task, answering(replies), "screenshot", **options)
    assert json.dumps(public) == json.dumps(sent)
    assert json.dumps(exported) == json.dumps([sent[0], sent[2], sent[5]])
    assert words(sent[5][0][1]).count("Your scratchpad:\n- RF1 é\n") == 1


def test_evaluation_export_and_the_class_give_the_same_bytes_over_fhir(sim, tmp_path):
    replies = [
        "<memory>Keep 4711</memory>\n" + call("find_code", kind="drugs", text="potassium"),
        [("read", {"path": "Patient"})],
        "",
        [("search", {"type": "Patient", "query": "_count=50"}), ("read", {"path": "Task?_count=1"})],
        [("create", {"resource": "{"}), ("search", {"type": "Task"})],
        [("read", {"raw": "{bad"})],
        "<function=search>\n<parameter=type>\nTask\n</parameter>\n</function>",
        "Done.",
    ]
    task = "replace-potassium/low"
    sent, public, exported = three_ways(sim, tmp_path, task, Calling(replies), "fhir", history_tokens=12_000)
    assert json.dumps(public) == json.dumps(sent)
    assert json.dumps(exported) == json.dumps([sent[n] for n in (0, 1, 3, 6, 7)])
    assert "Your scratchpad:\n- Keep 4711" in sent[-1][0][1]["content"]
    assert sent[1][0][2]["tool_calls"][0]["function"]["name"] == "find_code"


@pytest.mark.parametrize("seen", [SEEN, BY_API])
@pytest.mark.parametrize("reply", ["", "<think>Action: {}", "<tool_call>{", "<tool_call>{'name': {1}, 'arguments': {"])
def test_an_unreadable_reply_is_a_refused_action_whose_cause_the_model_is_told(seen, reply):
    chat = shown(seen)
    [action] = chat.read(reply).actions
    assert (action, chat.unreadable) == ({"type": "invalid", "why": chat.fault}, 1)
    chat.show(replace(seen, step=1, results=(ActionResult(True, chat.fault),)))
    assert f"Error: {chat.fault}. Nothing was done." in str(chat.messages()[-1]).replace("\\'", "'")
    chat.read(chat.write({"type": "done", "message": "Done."}))
    assert (chat.unreadable, chat.fault) == (0, None)


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_forty_notes_are_always_in_the_request(convention):
    chat, written = Chat(memory=True, convention=convention, turns=6, images=2), []
    for seen in steps(120):
        chat.show(seen)
        request = json.dumps(chat.messages())
        assert all(note in request for note in written)
        written += [f"Fact {seen.step}, and no Action: wait() or <tool_call>."] * (seen.step % 3 == 0)
        reply = chat.write(CLICK, f"Next. <memory>{written[-1]}</memory>")
        assert [action["type"] for action in chat.read(reply).actions] == ["click"]
    assert chat.notes == written


def test_the_scratchpad_takes_no_reasoning_and_drops_its_oldest_notes():
    chat = shown(memory=True)
    chat.read("<think><memory>idea</memory></think>I use <memory> tags: <memory> a </memory><memory></memory>" + WAIT)
    assert chat.notes == ["a"]
    chat.show(replace(SEEN, step=1))
    chat.read(f"<memory>b</memory><memory>{'c' * 7999}</memory>")
    assert chat.notes == ["b", "c" * 7999]
    without = shown()
    without.read("<memory>a</memory>" + WAIT)
    assert without.notes == []


def test_each_morning_begins_afresh():
    chat, morning = shown(replace(SEEN, day=1, days=2), memory=True), replace(SEEN, step=1, day=2, days=2, day_start=1)
    chat.read("<memory>Secret</memory>" + own({"type": "end_day"}))
    chat.show(replace(morning, results=(ActionResult(True, output="Day 1 has ended."),)))
    assert (chat.messages(), chat.notes) == (shown(morning, memory=True).messages(), [])
    assert "This is day 2 of 2." in words(chat.messages()[1])


@pytest.mark.parametrize("seen", [SEEN, BY_API])
def test_a_copy_and_the_messages_are_independent(seen):
    chat = shown(seen, memory=True)
    before = json.dumps(chat.messages())
    for other in (chat.copy(), pickle.loads(pickle.dumps(chat))):
        other.read("<memory>Mine</memory>" + WAIT)
        assert (other.notes, len(other.messages())) == (["Mine"], 3)
    chat.messages()[1].clear()
    assert (json.dumps(chat.messages()), chat.notes) == (before, [])


@pytest.mark.parametrize("kind", ["png", "jpeg", "webp"])
def test_pictures_come_in_the_form_asked_for(kind):
    Image.new("L", (8, 5)).save(file := io.BytesIO(), kind)
    chat = shown(replace(SEEN, screenshot=file.getvalue()))
    assert images(chat.messages())[0].startswith(f"data:image/{kind};base64,")
    assert images(chat.messages(lambda picture: str(len(picture)))) == [str(file.tell())]
    assert chat.messages("bytes")[1]["content"][1] == {"type": "image", "image": file.getvalue()}
    system, user = chat.messages("pil")
    assert system["content"] == [{"type": "text", "text": chat.messages()[0]["content"]}]
    assert (user["content"][1]["image"].mode, user["content"][1]["image"].size) == ("RGB", (8, 5))


def test_misuse_is_refused_and_loses_nothing():
    waiting, replied = shown(replace(SEEN, step=3)), shown()
    replied.read(WAIT)
    before = waiting.messages(), replied.messages()
    for misuse, why in [
        (lambda: Chat(image=2), "did you mean 'images'"),
        (lambda: Chat(convention="tars"), "did you mean 'ui-tars'"),
        (lambda: Chat(turns=0), "turns: "),
        (lambda: Chat(memory="no"), "True or False"),
        (lambda: Chat().messages(), "call show"),
        (lambda: Chat().show({"goal": ""}), "not a dict"),
        (lambda: shown(replace(SEEN, observe="both"), convention="qwen"), "no actions on elements"),
        (lambda: shown(convention="qwen").write({"type": "mouse_down"}), "cannot say"),
        (lambda: waiting.messages("png"), "unknown form of images"),
        (lambda: waiting.read(None), "a reply is text"),
        (lambda: waiting.show(replace(SEEN, step=4)), "step 3 has no reply"),
        (lambda: waiting.show(SEEN), "a new chat for each episode"),
        (lambda: replied.show(SEEN), "step the episode with each turn"),
        (lambda: replied.show(replace(SEEN, step=9, goal="Another.")), "a new chat for each episode"),
        (lambda: replied.read(WAIT), "already has a reply"),
    ]:
        with pytest.raises(PortalsimError, match=why):
            misuse()
    waiting.show(replace(SEEN, step=3))
    assert (waiting.messages(), replied.messages()) == before
