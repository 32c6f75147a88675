"""The `compatible/` adapter and its conventions, through the real SDK against a loopback server."""

import json
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from portalsim import ActionResult, Chat, PortalsimError
from portalsim.agent_driver import actions
from portalsim.agent_driver.agents.models import agent_factory, import_adapter
from portalsim.agent_driver.agents.models.base import GaveUp
from portalsim.agent_driver.agents.models.chat_format import Format
from portalsim.agent_driver.agents.models.conventions.base import Unreadable, Unwritable, resized
from portalsim.agent_driver.agents.models.failures import Outage, Rejected
from portalsim.agent_driver.agents.models.replies import without_reasoning
from portalsim.agent_driver.conditions import Conditions

from support.chat_server import MODELS, adapter, answering, check, completion, images, own, words
from support.compatible import SEEN, WAIT, steps, talk
from support.provider import Provider, play, script

TASK, SCREEN = "therapy-decision/approved-in-full", (1280, 800)


def convention(name, **options):
    return Format(convention=name, **options).on(SCREEN)


def parsed(batch):
    return [actions.parse(action, SCREEN) for action in batch]


def refusal(status, message):
    return status, {"error": {"message": message}}


def call(**arguments):
    return f"<tool_call>{json.dumps({'name': 'computer_use', 'arguments': arguments})}</tool_call>"


def xml(**arguments):
    parameters = "".join(f"<parameter={key}>\n{value}\n</parameter>\n" for key, value in arguments.items())
    return f"<tool_call>\n<function=computer_use>\n{parameters}</function>\n</tool_call>"


@pytest.mark.parametrize(
    "name", [name if name == "portalsim" else pytest.param(name, marks=pytest.mark.slow) for name in MODELS]
)
def test_a_whole_task(sim, name):
    known = script(sim, TASK)
    replies = ["Let me think.", *(MODELS[name](known[n : n + 3]) for n in range(0, len(known), 3))]
    with Provider(answering(replies), faults={1: 429, 4: 500, 5: 429, 9: 503}) as server:
        result = play(sim, TASK, adapter(server, convention=name))
    assert (result.status, result.ended, result.message) == ("passed", "done", "The work is done.")
    assert server.count == len(replies) + 4
    assert result.tokens == {"input": 40 * len(replies), "cached": 60 * len(replies), "output": 7 * len(replies)}
    assert result.steps > len(known)
    errors = [n for n, each in enumerate(server.requests) if "Error" in words(each.body["messages"][-1])]
    assert errors == [1]


CLICK, DRAG = {"type": "click", "x": 640, "y": 200}, {"type": "drag", "path": [[0, 0], [640, 200]]}
SELECT_ALL = {"type": "key", "keys": "Control+a"}
TARS = "<point>644 203</point>"
READINGS = [
    ("portalsim", 'Not {"type": "back"} yet.\n**Action:** {"type": "click", "x": 640, "y": 200}', [CLICK]),
    ("portalsim", '```json\n[\n {"type": "back"},\n {"type": "wait"}\n]\n```', [{"type": "back"}, {"type": "wait"}]),
    (
        "portalsim",
        '{"type": "back"}, {"type": "wait"}\nAction: {"type": "back"}',
        [{"type": t} for t in ("back", "wait", "back")],
    ),
    (
        "portalsim",
        '<memory>\n{id: 1}</memory>\nAction: {"type": "type", "text": "a\n{b```"}',
        [{"type": "type", "text": "a\n{b```"}],
    ),
    (
        "portalsim",
        own({"type": "select", "element": 12, "option": "A"}),
        [{"type": "select", "element": 12, "option": "A"}],
    ),
    ("qwen", call(action="left_click", coordinate=[500, 250]), [CLICK]),
    ("qwen", call(action="left_click", coordinate=[1000, 1000]), [{"type": "click", "x": 1279, "y": 799}]),
    ("qwen", call(action="left_click"), [{"type": "click"}]),
    ("qwen", call(action="right_click", coordinate=[500, 250]), [CLICK | {"button": "right"}]),
    ("qwen", call(action="middle_click", coordinate=[500, 250]), [CLICK | {"button": "middle"}]),
    ("qwen", call(action="double_click", coordinate=[500, 250]), [CLICK | {"count": 2}]),
    ("qwen", call(action="triple_click", coordinate=[500, 250]), [CLICK | {"count": 3}]),
    ("qwen", call(action="mouse_move", coordinate=[500, 250]), [CLICK | {"type": "move"}]),
    (
        "qwen",
        call(action="left_click_drag", coordinate=[500, 250]),
        [{"type": "mouse_down"}, CLICK | {"type": "mouse_up"}],
    ),
    ("qwen", call(action="left_click_drag", start_coordinate=[0, 0], coordinate=[500, 250]), [DRAG]),
    ("qwen", call(action="key", keys=["ctrl", "pagedown"]), [{"type": "key", "keys": "Control+PageDown"}]),
    ("qwen", call(action="type", text="</tool_call>"), [{"type": "type", "text": "</tool_call>"}]),
    ("qwen", call(action="type", text="a", coordinate=[500, 250]), [CLICK, {"type": "type", "text": "a"}]),
    ("qwen", call(action="scroll", pixels=300), [{"type": "scroll", "dy": -300}]),
    ("qwen", call(action="hscroll", pixels=300), [{"type": "scroll", "dx": 300}]),
    ("qwen", call(action="scroll", pixels=-5), [{"type": "scroll", "dy": 500}]),
    ("qwen", call(action="hscroll", pixels="-3"), [{"type": "scroll", "dx": -300}]),
    ("qwen", call(action="scroll", pixels=-50, text="shift"), [{"type": "scroll", "dy": 50, "modifiers": ["shift"]}]),
    ("qwen", call(action="left_click", coordinate=[500, 250], keys=["ctrl"]), [CLICK | {"modifiers": ["ctrl"]}]),
    ("qwen", call(action="left_click", coordinate=[500, 250], text="", keys=[], time=None), [CLICK]),
    *[
        ("qwen", call(action="left_click", coordinate=point), [CLICK])
        for point in ("[500, 250]", "(500, 250)", "500,250", ["500", "250"])
    ],
    *[
        ("qwen", call(action="key", keys=keys), [SELECT_ALL])
        for keys in ("['ctrl', 'a']", '["ctrl", "a"]', "[ctrl, a]", ["['ctrl', 'a']"], ["['ctrl'", "'a']"], "ctrl+a")
    ],
    ("qwen", call(action="key", keys=["ctrl", "a"]).replace('"', "'"), [SELECT_ALL]),
    ("qwen", xml(action="key", keys="['ctrl', 'a']"), [SELECT_ALL]),
    *[("qwen", xml(action="key", keys=key), [{"type": "key", "keys": key}]) for key in "1[-"],
    ("qwen", call(action="key", keys=["[", "]"]), [{"type": "key", "keys": ["[", "]"]}]),
    ("qwen", xml(action="type", text="[1, 2]"), [{"type": "type", "text": "[1, 2]"}]),
    ("qwen", xml(action="wait", time="2"), [{"type": "wait", "seconds": 2}]),
    ("qwen", call(action="wait", time=2), [{"type": "wait", "seconds": 2}]),
    ("qwen", call(action="answer", text="Sent."), [{"type": "done", "message": "Sent."}]),
    (
        "qwen",
        "No. " + call(action="terminate", status="failure"),
        [{"type": "done", "message": "No.", "status": "failure"}],
    ),
    (
        "qwen",
        MODELS["qwen-xml"]([{"type": "type", "text": "007\n", "clear": False, "enter": False}]),
        [{"type": "type", "text": "007\n"}],
    ),
    ("ui-tars", f"Thought: Action: go.\nAction: click(point='{TARS}')", [CLICK]),
    ("ui-tars", "Action: click(start_box='<|box_start|>(644,203)<|box_end|>')", [CLICK]),
    ("ui-tars", "Action: left_double(start_box='[634, 200, 654, 206]')", [CLICK | {"count": 2}]),
    ("ui-tars", f"Action: right_single(point='{TARS}')\n<memory>it's 5</memory>", [CLICK | {"button": "right"}]),
    ("ui-tars", f"Action: drag(start_point='<point>0 0</point>', end_point='{TARS}')", [DRAG]),
    ("ui-tars", "Action: drag(start_box='(0,0)', end_box='(644,203)')", [DRAG]),
    (
        "ui-tars",
        "Action: hotkey(key='ctrl c')\n\nhotkey(key='page down')",
        [{"type": "key", "keys": k} for k in ("Control+c", "PageDown")],
    ),
    ("ui-tars", "Action: hotkey(key='ctrl+page up')", [{"type": "key", "keys": "Control+PageUp"}]),
    ("ui-tars", r"Action: type(content='O\'Neil\n')", [{"type": "type", "text": "O'Neil\n"}]),
    ("ui-tars", "Action: type(content='O'Neil\nJr\\n')", [{"type": "type", "text": "O'Neil\nJr\n"}]),
    ("ui-tars", f"Action: scroll(point='{TARS}', direction='up')", [CLICK | {"type": "scroll", "dy": -500}]),
    ("ui-tars", "Action: scroll(direction='right')", [{"type": "scroll", "dx": 500}]),
    ("ui-tars", "Action: wait()", [{"type": "wait", "seconds": 5}]),
    ("ui-tars", "Action: finished(content='Sent.')", [{"type": "done", "message": "Sent."}]),
]


@pytest.mark.parametrize(("name", "reply", "meant"), READINGS)
def test_what_a_reply_means(name, reply, meant):
    assert parsed(convention(name).read(reply)[1]) == parsed(meant)


@pytest.mark.parametrize(
    ("name", "reply", "why"),
    [
        ("portalsim", 'Action: {"type": "clik"}', "did you mean 'click'"),
        ("portalsim", 'Action: [{"type": "wait"}, {"type": ', "not valid JSON"),
        ("portalsim", 'Action: {"type": "scroll", "dy": NaN}', "NaN is not a number"),
        ("portalsim", 'Action: {"action": "wait"}', 'with a "type"'),
        ("qwen", call(action="fly"), "unknown action 'fly'"),
        ("qwen", call(action="left_click", coordinate=[1200, 3]), "off the screen, which is 1000 by 1000"),
        ("qwen", call(action="mouse_move"), "needs a coordinate"),
        ("qwen", call(action="scroll", pixels="far"), "pixels must be a number"),
        ("qwen", call(action="wait").replace("computer_use", "shell"), "the only function"),
        ("qwen", "<function=computer_use><parameter=action>left_click</parameter><parameter=coord", "close each"),
        ("qwen", call(action="scroll", pixels=5, direction="down"), "scroll: unknown argument 'direction'"),
        ("qwen", call(action="type", text="a", clear=True), "unknown argument 'clear'; it takes text, coordinate"),
        ("qwen", call(action="key", keys=["a"], coordinate=[1, 2]), "unknown argument 'coordinate'"),
        ("qwen", call(action="left_click").replace("}}", '}, "coordinate": [1, 2]}'), "unknown argument 'coordinate'"),
        ("qwen", xml(action="wait", duration=5), "unknown argument 'duration'"),
        ("qwen", xml(action="type", text="a", x="b").replace("=x>", "=text>"), "'text' is given twice"),
        ("portalsim", 'Action: {"type": "wait", "type": "back"}', "'type' is given twice"),
        ("ui-tars", f"Action: type(content='a', point='{TARS}')", "type: unknown argument 'point'"),
        ("ui-tars", "Action: scroll(direction='down', step=3)", "unknown argument 'step'"),
        ("ui-tars", f"Action: click(point='{TARS}', start_box='(1,2)')", "not both"),
        ("ui-tars", "Action: open_app(name='ehr')", "unknown action 'open_app'"),
        ("ui-tars", "Action: type(content=str(1 + 1))", "named and in quotes"),
        ("ui-tars", "Action: click(point='here')", "must be given as"),
        ("ui-tars", "Action: type(content='it's')\n\ntype(content='b')", "not a well-formed call"),
    ],
)
def test_what_is_wrong_with_a_reply(name, reply, why):
    with pytest.raises(Unreadable, match=why):
        convention(name).read(reply)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3), st.lists, max_leaves=4
)
FIELDS = st.dictionaries(st.sampled_from(["coordinate", "pixels", "text", "keys", "x", "y", "path", "region"]), JSON)


@settings(max_examples=30)
@given(st.sampled_from(READINGS), st.integers(0, 80), st.text("'\"(){}[]<>,\n\\\0 9", max_size=3), FIELDS)
def test_a_mangled_reply_is_read_or_refused(reading, at, noise, fields):
    name, reply, _ = reading
    odd = [call(action=verb, **fields) for verb in ("left_click_drag", "scroll", "type", "answer")]
    for each, text in [(name, reply[:at] + noise + reply[at + 1 :]), ("portalsim", own({"type": "drag", **fields}))] + [
        ("qwen", text) for text in odd
    ]:
        try:
            assert convention(each, coordinates="0-1000").read(text)[1]
        except Unreadable as fault:
            assert "\n" not in str(fault)


@pytest.mark.parametrize("name", MODELS)
def test_what_is_written_reads_back(name):
    batch = [CLICK, CLICK | {"count": 2}, {"type": "scroll", "dy": 500}, {"type": "key", "keys": "shift+ArrowUp"}]
    batch += [{"type": "type", "text": "12 \"a\" 'b'\n\\ é"}, {"type": "done", "message": "Sent."}]
    text, read = convention(name).read(convention(name).write("So.", batch))
    assert (text, parsed(read)) == ("So.", parsed(batch))
    if name != "portalsim":
        fill = convention(name).write("", [{"type": "type", "text": "a", "clear": True, "enter": True}])
        assert convention(name).read(fill)[1] == [
            {"type": "key", "keys": ["ctrl", "a"]},
            {"type": "type", "text": "a\n"},
        ]
        for action in ({"type": "zoom", "region": [0, 0, 9, 9]}, {"type": "click", "element": 3}):
            with pytest.raises(Unwritable):
                convention(name).write("", [action])


@pytest.mark.parametrize("name", ["qwen", "qwen-xml"])
def test_the_example_in_qwens_instructions_is_a_call_that_it_reads(name):
    example = convention(name).instructions("screenshot").rpartition("this:")[2]
    assert convention(name).read(example)[1] == [{"type": "click", "x": 13, "y": 16}]


def test_coordinates_are_a_setting():
    assert resized(SCREEN, 28, 78_400, 12_845_056) == (1288, 812)
    assert resized((1920, 1080), 28, 3136, 1_003_520) == (1316, 728)
    assert resized((800, 600), 32, 1_000_000, 9_000_000) == (1184, 896)
    assert convention("qwen", coordinates="resized").read(call(action="left_click", coordinate=[644, 203]))[1] == [
        CLICK
    ]
    assert convention("ui-tars", coordinates="0-1000").read("Action: click(start_box='(500,250)')")[1] == [CLICK]
    assert convention("qwen", scroll_unit=100).read(call(action="scroll", pixels=-3))[1] == [
        {"type": "scroll", "dy": 300}
    ]
    thousand = convention("portalsim", coordinates="0-1000")
    batch = [{"type": "zoom", "region": [0, 0, 500, 250]}, {"type": "drag", "path": [{"x": 0, "y": 0}, [500, 250]]}]
    assert thousand.read(own(batch))[1] == [{"type": "zoom", "region": [0, 0, 640, 200]}, DRAG]
    assert "(1000, 1000)" in thousand.instructions("screenshot")


def test_unusable_replies_cost_a_step_and_then_the_episode():
    bad = [completion(None), "Action: {", own({"type": "fly"}), f"<think>{WAIT}</think>Hm."]
    with Provider(answering([*bad, WAIT, *bad, "Hm."])) as server:
        agent = adapter(server)
        with pytest.raises(GaveUp, match="5 replies in a row"):
            talk(agent, *steps(10))
    feedback = [words(each.body["messages"][-1]) for each in server.requests[1:6]]
    for text, why in zip(feedback, ["was empty", "not valid JSON", "unknown action 'fly'", "no action"], strict=False):
        assert why in text
    assert (feedback[4], server.count, agent.take_used()["output"]) == ("", 10, 7)


def test_a_short_scroll_is_written_so_that_qwen_reads_it_back():
    for options in ({}, {"scroll_unit": 1}):
        qwen, batch = convention("qwen", **options), [{"type": "scroll", "dy": far} for far in (5, -49, 50, 0)]
        assert parsed(qwen.read(qwen.write("", batch))[1]) == parsed(batch)


def needing(tokens, room=10**6):
    """Return a mock model that thinks for this many tokens, on a server with this much room for a reply."""

    def answer(request):
        most = min(request.body["max_tokens"], room)
        reply = completion(WAIT) if tokens <= most else completion(None, "length", reasoning_content="Hm")
        reply["usage"]["completion_tokens"] = min(tokens, most)
        return reply

    return answer


def test_the_limit_grows_for_a_model_that_thinks_long_and_no_step_is_lost():
    with Provider(needing(5000)) as server:
        turns = talk(adapter(server), *steps(2))
    assert [each.body["max_tokens"] for each in server.requests] == [2048, 4096, 8192, 8192]
    assert [turn.actions for turn in turns] == [[{"type": "wait"}]] * 2
    assert turns[0].tokens["output"] == 2048 + 4096 + 5000


@pytest.mark.parametrize("observe", ["screenshot", "fhir"])
@pytest.mark.parametrize(("room", "kind"), [(3000, Outage), (10**6, GaveUp)])
def test_a_reply_that_never_ends_is_the_models_failure_only_if_the_server_had_room(observe, room, kind):
    with Provider(needing(50_000, room)) as server, pytest.raises(kind, match="cut"):
        talk(adapter(server, Conditions(observe=observe)), SEEN)
    assert [each.body["max_tokens"] for each in server.requests] == [2048, 4096, 8192, 16384, 32000]


def test_a_grown_limit_gives_way_to_the_history():
    replies = [completion(None, "length"), WAIT, refusal(400, "the maximum context length is 8192"), WAIT]
    with Provider(answering(replies)) as server:
        talk(adapter(server), *steps(2))
    assert [each.body["max_tokens"] for each in server.requests] == [2048, 4096, 4096, 2048]
    assert len(images(server.requests[-1].body["messages"])) == 2


def test_reasoning_is_recorded_but_neither_run_nor_sent_back():
    with Provider(answering([completion(WAIT, reasoning_content=own({"type": "back"})), WAIT])) as server:
        first, _ = talk(adapter(server), *steps(2))
    assert (first.actions, without_reasoning(first.text)) == ([{"type": "wait"}], WAIT)
    assert "back" in first.text
    assert server.requests[1].body["messages"][2]["content"] == WAIT


def test_results_go_back_on_the_models_grid():
    results = (ActionResult(True, output="X=640,Y=200"), ActionResult(True, image=b"\x89PNG zoomed"))
    results += (ActionResult(True, error="no such tab"), ActionResult(False))
    with Provider(answering([WAIT] * 2)) as server:
        talk(adapter(server, coordinates="0-1000"), SEEN, replace(SEEN, step=3, results=results))
    last = server.requests[1].body["messages"][-1]
    assert words(last) == "X=500,Y=250\nError in action 3 of 4, where they stopped: no such tab"
    assert len(images([last])) == 2


@pytest.mark.parametrize(
    ("replies", "kind", "why"),
    [
        ([refusal(401, "bad key\nsecret-1")], Rejected, r"401: bad key \[key\] .*COMPATIBLE_API_KEY"),
        ([refusal(404, "no model small")], Rejected, "404: no model small"),
        ([refusal(400, "the maximum context length is 512")], Rejected, "maximum context length"),
        ([refusal(500, "image input is not supported - hint")] * 2, Rejected, "image input"),
        ([{"models": []}], Rejected, "sent no chat completion"),
        ([refusal(429, "slow down")] * 2, Outage, "429: slow down"),
        ([refusal(500, "oops")] * 2, Outage, "500: oops"),
        ([WAIT, refusal(400, "odd")], Outage, "400: odd"),
        ([completion(None, refusal="I will not.")], GaveUp, "refused: I will not"),
    ],
)
def test_failures(monkeypatch, replies, kind, why):
    monkeypatch.setenv("COMPATIBLE_API_KEY", "secret-1")
    with Provider(answering(replies)) as server, pytest.raises(kind, match=why) as caught:
        talk(adapter(server, retries=1), *steps(2))
    assert server.count == len(replies)
    assert "\n" not in str(caught.value)


def test_a_server_that_is_down():
    with Provider(None) as server:
        agent = adapter(server, retries=0)
    with pytest.raises(Outage, match="gave no answer"):
        talk(agent, SEEN)


@pytest.mark.parametrize("key", ["", "mine"])
def test_only_its_own_key_is_sent(monkeypatch, key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer private\nX-Gateway-Key: private")
    monkeypatch.setenv("COMPATIBLE_API_KEY", key)
    with Provider(answering([WAIT])) as server:
        talk(adapter(server, temperature=0, extra_body='{"top_k": 5}'), SEEN)
    (request,) = server.requests
    assert request.headers["authorization"] == f"Bearer {key or 'none'}"
    assert "private" not in str(request.headers)
    assert (request.body["temperature"], request.body["top_k"]) == (0, 5)


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({}, "name the server"),
        ({"base_url": "localhost:8000"}, "name the server"),
        ({"base_url": "http://me:word@localhost/v1"}, "no password"),
        ({"convention": "uitars"}, "did you mean 'ui-tars'"),
        ({"coordinates": "inches"}, "--option coordinates"),
        ({"images": "0"}, "--option images"),
        ({"extra_body": "[1]"}, "--option extra_body"),
    ],
)
def test_bad_options(options, why):
    with pytest.raises(PortalsimError, match=why):
        agent_factory("compatible", "small", options, Conditions())


@pytest.mark.parametrize("observe", ["tree", "both"])
def test_the_tree(observe):
    conditions = Conditions(observe=observe)
    seen = [replace(each, tree=f"[{each.step}] link", screenshot=b"\x89PNG" * (observe == "both")) for each in steps(6)]
    with Provider(answering([WAIT] * 6)) as server:
        talk(adapter(server, conditions), *seen)
    system, *rest = server.requests[-1].body["messages"]
    assert ('"element": 12' in system["content"], '"x": 10' in system["content"]) == (True, observe == "both")
    assert [n for n in range(6) if f"[{n}] link" in str(rest)] == [4, 5]
    assert len(images(rest)) == 2 * (observe == "both")
    for name in ("qwen", "qwen-xml", "ui-tars"):
        with pytest.raises(PortalsimError, match=f"the {name} convention has no actions on elements"):
            import_adapter("compatible").check(Format(convention=name), conditions)


def test_500_steps_stay_bounded_and_cacheable():
    sent, chat = [], Chat(turns=8, images=3, memory=True)
    for seen in steps(500):
        chat.show(seen)
        sent.append(chat.messages())
        chat.read("<memory>NV123</memory>" * (seen.step == 0) + WAIT)
    assert max(len(images(messages)) for messages in sent) == 3
    assert max(map(len, sent)) == 16
    assert len({messages[0]["content"] for messages in sent}) == 1
    assert len({images(messages[-1:])[0] for messages in sent}) == 500
    assert sum(after[: len(before)] == before for before, after in pairwise(sent)) > 250
    assert sum(len(after) < len(before) for before, after in pairwise(sent)) == 99
    assert all("- NV123" in words(messages[1]) for messages in sent[8:])


def test_an_overflow_cuts_harder_and_asks_again():
    def answer(request):
        check(request)
        full = len(request.body["messages"]) > 8
        return refusal(400, "request (4200 tokens) exceeds the available context size") if full else completion(WAIT)

    with Provider(answer) as server:
        turns = talk(adapter(server), *steps(12))
    assert [turn.actions for turn in turns] == [[{"type": "wait"}]] * 12
    assert [len(each.body["messages"]) for each in server.requests[3:6]] == [8, 10, 2]
    assert server.count == 13
    assert "already begun" in words(server.requests[5].body["messages"][1])
