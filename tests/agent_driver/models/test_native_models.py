"""The anthropic/, openai/ and google/ adapters, through their real SDKs, against loopback servers."""

import copy
import io
import json
import random
import socket
from dataclasses import replace
from itertools import pairwise
from typing import get_args

import pytest
from PIL import Image

from portalsim import Observation, PortalsimError
from portalsim.agent_driver import actions
from portalsim.agent_driver.agents.models import agent_factory, vocabularies
from portalsim.agent_driver.agents.models.base import GaveUp
from portalsim.agent_driver.agents.models.failures import Outage, Rejected
from portalsim.agent_driver.agents.models.tools import PAGE_TOOLS
from portalsim.agent_driver.agents.models.view import View
from portalsim.agent_driver.conditions import Conditions

from support.native_adapters import (
    SAFETY,
    SCREEN,
    Talk,
    adapter,
    click,
    failing,
    guarded,
    incomplete,
    keys,  # noqa: F401
    png,
)
from support.native_providers import MODELS, Odd, Raw, size_of
from support.provider import Provider, in_thread, play, script

TASK = "therapy-decision/approved-in-full"
each_provider = pytest.mark.parametrize("name", MODELS)


def as_calls(name, action, older):
    """Write one of the reference's actions as a provider's model would."""
    kind, x, y = action["type"], round(action.get("x", 640)), round(action.get("y", 400))
    dy = action.get("dy", 0)
    way, text = "down" if dy > 0 else "up", action.get("text", "") + "\n" * action.get("enter", False)
    if kind == "done":
        return action.get("message") or "Finished."
    if name == "google":
        x, y = round(x / 1.28), round(y / 0.8)
    if kind == "click":
        return [("click_at", {"x": x, "y": y}) if name == "google" and older else click(name, x, y)]
    if kind == "type":
        select = {
            "anthropic": ("key", {"text": "ctrl+a"}),
            "openai": ("keypress", {"keys": ["CTRL", "A"]}),
            "google": ("key_combination", {"keys": "Control+A"}) if older else ("hotkey", {"keys": ["control", "a"]}),
        }
        return [select[name]] * action.get("clear", False) + [("type", {"text": text})]
    assert kind == "scroll"
    return {
        "anthropic": [("scroll", {"coordinate": [x, y], "scroll_direction": way, "scroll_amount": abs(dy) / 100})],
        "openai": [("scroll", {"x": x, "y": y, "scroll_x": 0, "scroll_y": round(dy)})],
        "google": [("scroll", {"x": x, "y": y, "direction": way, "magnitude_in_pixels": abs(dy)})],
    }[name]


@pytest.mark.parametrize(
    ("name", "observe", "options"),
    [
        ("anthropic", "screenshot", {"history_images": 8}),
        pytest.param("openai", "both", {"history_images": 8}, marks=pytest.mark.slow),
        pytest.param("google", "screenshot", {"history_images": 8}, marks=pytest.mark.slow),
    ],
)
def test_a_whole_task_passes_through_rate_limits_and_outages(sim, name, observe, options):
    model = MODELS[name]([as_calls(name, action, n % 2) for n, action in enumerate(script(sim, TASK))])
    with Provider(model, {1: 429, 2: 500, 5: 429, 7: 500}) as server:
        agent = adapter(name, server.url, Conditions(observe=observe), **options)
        result = play(sim, TASK, agent, observe=observe)
    assert (result.status, result.ended) == ("passed", "done")
    assert server.count == model.count + 4
    assert (result.tokens["cached"], result.tokens["output"]) == (20 * model.count, 30 * model.count)
    assert result.tokens.get("cache_write", 0) == (name != "google") * 5 * model.count
    assert sum(result.tokens.values()) == sum(model.inputs) + 30 * model.count


@each_provider
def test_history_stays_within_limits_for_500_steps(name):
    first = ["Noted. <memory>auth A-4471</memory>", click(name)]
    five = {
        "anthropic": [click(name), click(name), ("hold_key", {"text": "Tab", "duration": 1})],
        "openai": [("actions", {"actions": [{"type": "wait"}] * 5})],
        "google": [click(name), *[("type_text_at", {"x": 1, "y": 1, "text": "a"})] * 2],
    }
    rest = [five[name]] * 100
    talk = Talk(name, [first, *rest, "Finished."], Conditions(memory=True))
    assert talk.steps == 502
    assert not talk.raised
    assert max(len(talk.model.pictures(body)) for body in talk.bodies) in (38, 39, 40)
    histories = [talk.model.history(body) for body in talk.bodies]
    cuts = [new for old, new in pairwise(histories) if new[: len(old)] != old]
    assert len(cuts) == (7 if name == "google" else 2)
    for cut in map(json.dumps, cuts):
        assert "File the letter." in cut
        assert "scratchpad:\\n- auth A-4471" in cut
        assert "-> done" in cut
    unchanging = {
        json.dumps([body.get(key) for key in ("system", "instructions", "systemInstruction", "tools")])
        for body in talk.bodies
    }
    assert len(unchanging) == 1


@each_provider
def test_large_trees_and_pictures_cut_the_history_sooner(name):
    page = [("page", {"action": "click", "element": 3})]
    trees = Talk(name, [page] * 8 + ["Finished."], Conditions(observe="tree"), tree="[3] link\n" * 50_000)
    assert len(trees.turns) == 9
    assert 50_000 < max(trees.model.inputs) <= 100_000
    assert "The rest is cut off" in trees.sent()
    pictures = Talk(name, [[click(name)]] * 5 + ["Finished."], padding=bytes(2_700_000))
    assert len(pictures.turns) == 6
    assert 14e6 < max(request.size for request in pictures.server.requests) < 17e6


def test_a_noisy_picture_is_made_small_enough():
    file = io.BytesIO()
    Image.frombytes("RGB", (1500, 900), random.Random(0).randbytes(1500 * 900 * 3)).save(file, "PNG", compress_level=0)
    fitted = View((1500, 900), (1500, 900)).fit(file.getvalue())
    assert len(fitted) < 3_500_000 < len(file.getvalue())
    assert Image.open(io.BytesIO(fitted)).size == (1500, 900)


@each_provider
@pytest.mark.parametrize("observe", ["tree", "both"])
def test_the_tree_comes_with_its_tool(name, observe):
    replies = [[("page", {"action": "type", "element": 3, "text": "a"}), ("page", {"action": "done"})], "Finished."]
    talk = Talk(name, replies, Conditions(observe=observe), tree="[3] textbox Member ID")
    assert talk.turns[0].actions[0] == {"type": "type", "element": 3, "text": "a", "clear": True}
    tools = json.dumps(talk.bodies[0]["tools"])
    assert '"page"' in tools
    assert ("computer" in tools) == (observe == "both")
    assert len(talk.model.pictures(talk.bodies[1])) == 2 * (observe == "both")
    assert talk.sent().count("[3] textbox Member ID") == 2
    assert "unknown action 'done'" in talk.sent()


AT, XY, THOUSANDTHS = {"coordinate": [64, 40]}, {"x": 64, "y": 40}, {"x": 50, "y": 50}
CLICK, ORIGIN = {"type": "click", **XY}, {"x": 0, "y": 0}
CLICKS = {"right_click": {"button": "right"}, "middle_click": {"button": "middle"}}
CLICKS |= {"double_click": {"count": 2}, "triple_click": {"count": 3}}
DRAG, SELECT_ALL = {"type": "drag", "path": [ORIGIN, XY]}, {"type": "key", "keys": "Control+a"}
DOWN, UP = {"type": "key_down", "keys": "Shift"}, {"type": "key_up", "keys": "Shift"}
TRANSLATIONS = {
    "anthropic": [
        ("left_click", AT | {"text": "ctrl+shift"}, CLICK | {"modifiers": ["Control", "Shift"]}),
        ("left_click", {}, {"type": "click"}),
        *[(verb, AT, CLICK | more) for verb, more in CLICKS.items()],
        ("left_click_drag", AT | {"start_coordinate": [0, 0]}, DRAG),
        ("mouse_move", AT, {"type": "move", **XY}),
        ("left_mouse_down", {}, {"type": "mouse_down"}),
        ("left_mouse_up", {}, {"type": "mouse_up"}),
        ("scroll", AT | {"scroll_direction": "up", "scroll_amount": 3}, {"type": "scroll", **XY, "dy": -300}),
        ("scroll", {"scroll_direction": "right", "scroll_amount": 1}, {"type": "scroll", "dx": 100}),
        ("type", {"text": "é\n"}, {"type": "type", "text": "é\n"}),
        ("key", {"text": "super+A"}, SELECT_ALL),
        ("key", {"text": "Page_Down", "repeat": 2}, {"type": "key", "keys": "PageDown", "repeat": 2}),
        ("hold_key", {"text": "Shift_L", "duration": 2}, DOWN, {"type": "wait", "seconds": 2}, UP),
        ("wait", {"duration": 3}, {"type": "wait", "seconds": 3}),
        ("zoom", {"region": [0, 0, 1280, 800]}, {"type": "zoom", "region": [0, 0, 1280, 800]}),
        ("screenshot", {}, {"type": "screenshot"}),
        ("cursor_position", {}, {"type": "cursor_position"}),
    ],
    "openai": [
        *[("click", XY | {"button": b}, CLICK | {"button": b}) for b in ("left", "right", "wheel", "back", "forward")],
        ("double_click", XY | {"keys": ["SHIFT"]}, CLICK | {"count": 2, "modifiers": ["Shift"]}),
        ("move", XY | {"keys": None}, {"type": "move", **XY}),
        ("move", XY | {"keys": ["SHIFT"]}, DOWN, {"type": "move", **XY}, UP),
        ("drag", {"path": [ORIGIN, XY]}, DRAG),
        ("scroll", XY | {"scroll_x": -5, "scroll_y": 70}, {"type": "scroll", **XY, "dx": -5, "dy": 70}),
        ("keypress", {"keys": ["CMD", "A"]}, SELECT_ALL),
        ("keypress", {"keys": ["ARROWUP"]}, {"type": "key", "keys": "ArrowUp"}),
        ("type", {"text": "a"}, {"type": "type", "text": "a"}),
        ("wait", {}, {"type": "wait"}),
        ("screenshot", {}, {"type": "screenshot"}),
    ],
    "google": [
        *[(verb, THOUSANDTHS, CLICK | more) for verb, more in (CLICKS | {"click": {}, "click_at": {}}).items()],
        *[(verb, THOUSANDTHS, {"type": verb, **XY}) for verb in ("move", "mouse_down", "mouse_up")],
        ("hover_at", THOUSANDTHS, {"type": "move", **XY}),
        ("type", {"text": "a"}, {"type": "type", "text": "a"}),
        ("type", {"text": "a", "press_enter": True}, {"type": "type", "text": "a", "enter": True}),
        (
            "type_text_at",
            THOUSANDTHS | {"text": "a"},
            CLICK,
            {"type": "type", "text": "a", "clear": True, "enter": True},
        ),
        (
            "type_text_at",
            THOUSANDTHS | {"text": "a", "press_enter": False, "clear_before_typing": False},
            CLICK,
            {"type": "type", "text": "a"},
        ),
        ("scroll", THOUSANDTHS | {"direction": "down"}, {"type": "scroll", **XY, "dy": 300}),
        ("scroll", THOUSANDTHS | {"direction": "left", "magnitude": 500}, {"type": "scroll", **XY, "dx": -640}),
        ("scroll_at", THOUSANDTHS | {"direction": "up"}, {"type": "scroll", **XY, "dy": -640}),
        ("scroll_document", {"direction": "down"}, {"type": "scroll", "x": 640, "y": 400, "dy": 640}),
        ("drag_and_drop", {"start_x": 0, "start_y": 0, "end_x": 50, "end_y": 50}, DRAG),
        ("drag_and_drop", ORIGIN | {"destination_x": 50, "destination_y": 50}, DRAG),
        ("hotkey", {"keys": ["control", "a"]}, SELECT_ALL),
        ("key_combination", {"keys": "Control+A"}, SELECT_ALL),
        ("press_key", {"key": "return"}, {"type": "key", "keys": "Enter"}),
        ("key_down", {"key": "shift"}, DOWN),
        ("key_up", {"key": "shift"}, UP),
        ("wait", {"seconds": 2}, {"type": "wait", "seconds": 2}),
        ("wait_5_seconds", {}, {"type": "wait", "seconds": 5}),
        *[(verb, {}, {"type": "screenshot"}) for verb in ("take_screenshot", "open_web_browser")],
        ("navigate", {"url": "ehr"}, {"type": "navigate", "url": "ehr"}),
        ("go_back", {}, {"type": "back"}),
        ("go_forward", {}, {"type": "forward"}),
    ],
}


def translated(name, verb, given, view=None):
    return vocabularies.translate(getattr(vocabularies, name), verb, given, view or View(SCREEN, SCREEN))


@each_provider
def test_every_action_is_translated(name):
    from anthropic.types import ComputerMemberName

    for verb, given, *expected in TRANSLATIONS[name]:
        found = [actions.parse(action, SCREEN) for action in translated(name, verb, given)]
        assert found == [actions.parse(action, SCREEN) for action in expected], verb
    assert {row[0] for row in TRANSLATIONS["anthropic"]} == set(get_args(ComputerMemberName))


@each_provider
def test_no_argument_can_make_a_translation_raise_or_come_to_nothing(name):
    for verb, given, *_ in TRANSLATIONS[name]:
        for key in given:
            assert translated(name, verb, {other: given[other] for other in given if other != key})
            for junk in (None, True, "x", [], [[]], {}, -1, 10**400, float("nan"), [1, "2"], [1, 2, 3]):
                assert translated(name, verb, given | {key: junk})


@each_provider
def test_an_argument_is_obeyed_or_refused(name):
    """Each action is given each argument of every other action, and one that none has."""
    known = {key: value for _, given, *_ in TRANSLATIONS[name] for key, value in given.items() if value}
    others = {"press_enter": True, "clear_before_typing": True, "button": "right", "magnitude": 123, "x": 7, "y": 9}
    for verb, given, *_ in TRANSLATIONS[name]:
        before = translated(name, verb, given)
        assert "unknown argument 'speed'" in translated(name, verb, given | {"speed": 2})[0]["why"]
        assert translated(name, verb, given | {"speed": None}) == before
        for key, value in (known | others).items():
            if key not in given and verb != "type_text_at":  # Whose defaults are those values.
                assert translated(name, verb, given | {key: value}) != before, (verb, key)


def test_arguments_that_clash_or_come_as_text():
    assert "not both" in translated("google", "drag_and_drop", ORIGIN | {"start_x": 1, "end_x": 2})[0]["why"]
    assert translated("anthropic", "left_click", {"coordinate": "[64, 40]"}) == [CLICK]
    page = vocabularies.functions(PAGE_TOOLS)
    assert "unknown argument" in vocabularies.translate(page, "page", {"action": "back", "type": "key"}, None)[0]["why"]


@pytest.mark.parametrize(("name", "tool"), [("openai", "computer_use_preview"), ("anthropic", "computer_20241022")])
def test_a_retired_tool_is_refused_and_never_advised(name, tool):
    with pytest.raises(PortalsimError, match="--option tool: Input should be 'computer"):
        agent_factory(name, "any-model", {"tool": tool}, Conditions())
    raised = Talk(name, [failing(400, "this model does not support the tool")]).raised
    assert type(raised) is Rejected
    assert tool not in raised.with_remedy


@pytest.mark.parametrize(
    ("name", "options", "screen", "size"),
    [
        ("anthropic", {}, (800, 600), (800, 600)),
        ("anthropic", {}, (1920, 1080), (1920, 1080)),
        ("anthropic", {}, (3840, 2160), (2000, 1125)),
        ("anthropic", {"tool": "computer_20250124", "thinking": 2000}, (1366, 768), (1366, 768)),
        ("anthropic", {"tool": "computer_20251124"}, (1440, 900), (1389, 868)),
        ("openai", {}, (3840, 2160), (3840, 2160)),
        ("google", {"effort": "low"}, (800, 600), (800, 600)),
        ("google", {}, (3840, 2160), (3840, 2160)),
    ],
)
def test_corners_land_in_corners_and_beyond_them_is_an_error(name, options, screen, size):
    width, height = (1000, 1000) if name == "google" else size
    talk = Talk(name, [[click(name, width - 1, height - 1)], "Finished."], screen=screen, **options)
    assert {size_of(data) for data in talk.model.pictures(talk.bodies[-1])} == {size}
    last, view = talk.turns[0].actions[0], talk.agent.view
    assert 0 < screen[0] - last["x"] <= -(-screen[0] // width)
    assert 0 < screen[1] - last["y"] <= -(-screen[1] // height)
    assert ORIGIN.items() <= translated(name, *click(name, 0, 0), view)[0].items()
    for beyond in ((width, 0), (0, height), (-1, 0)):
        assert "off the screen" in translated(name, *click(name, *beyond), view)[0]["why"]


def test_anthropic_answers_each_call_with_what_it_saw_and_scales_both_ways():
    calls = [click("anthropic"), ("screenshot", {}), ("cursor_position", {}), ("zoom", {"region": [0, 0, 2000, 125]})]
    talk = Talk("anthropic", [calls, [("screenshot", {})], "Finished."], screen=(2560, 1440))
    kinds = [[action["type"] for action in turn.actions] for turn in talk.turns]
    assert kinds == [["click"], ["cursor_position", "zoom"], ["screenshot"], ["done"]]
    assert talk.turns[1].actions[1]["region"] == [0, 0, 2560, 160]
    blocks = [block for result in talk.bodies[1]["messages"][-1]["content"] for block in result["content"]]
    shown = [block.get("text") or size_of(block["source"]["data"]) for block in blocks]
    assert shown == ["Done.", (2000, 1125), "X=1999,Y=0", (2000, 234)]
    assert all("cache_control" in talk.bodies[2]["messages"][n]["content"][-1] for n in (2, 4))


@each_provider
def test_an_unknown_action_costs_a_step_and_the_rest_are_skipped(name):
    calls = [click(name), ("teleport", {"unchecked": True}), click(name), ("screenshot", {})]
    talk = Talk(name, [calls, "Finished."])
    assert talk.steps == 3
    assert talk.turns[-1].actions == [{"type": "done", "message": "Finished."}]
    assert talk.turns[-1].text == "Thinking.\nFinished."
    assert talk.sent().count("teleport: there is no such action") == 1
    assert talk.sent().count(f"Not executed: an earlier {'computer ' * (name == 'anthropic')}action") == 2
    assert len(talk.model.pictures(talk.bodies[1])) > 1


def test_an_elements_number_is_refused_once_a_screenshot_has_renumbered_the_tree():
    element = ("page", {"action": "click", "element": 3})
    replies = [[element, ("screenshot", {}), element], "Finished."]
    talk = Talk("anthropic", replies, Conditions(observe="both"), tree="[3] link")
    assert [[action["type"] for action in turn.actions] for turn in talk.turns[:2]] == [["click"], ["invalid"]]


def test_openai_runs_a_batch_up_to_its_error_and_survives_broken_arguments():
    batch = [{"type": "wait"}, {"type": "screenshot"}, {"type": "keypress", "keys": ["WARP"]}, {"type": "wait"}]
    replies = [[("actions", {"actions": batch})], [("page", {"raw": "{"})], [("actions", {"actions": []})], "Finished."]
    talk = Talk("openai", replies, Conditions(observe="both"), tree="")
    assert talk.steps == 5
    assert "unknown key 'WARP'" in talk.sent(1)
    assert "the rest of this call was not run" in talk.sent(1)
    assert "must be a JSON object" in talk.sent(2)
    assert "no such action" in talk.sent(3)


def test_openai_is_told_of_input_that_went_nowhere():
    talk = Talk("openai", [[("actions", {"actions": [{"type": "type", "text": "lost"}]})], "Finished."])
    assert "No field has the focus." in talk.sent(1)


@pytest.mark.parametrize(
    ("name", "changes", "cause", "raised"),
    [
        ("anthropic", {"content": [], "stop_reason": "end_turn"}, "empty", GaveUp),
        ("anthropic", {"stop_reason": "max_tokens"}, "cut off", GaveUp),
        ("anthropic", {"stop_reason": "schema_enforcement_failed"}, "malformed", GaveUp),
        ("anthropic", {"stop_reason": "model_context_window_exceeded"}, "full", Outage),
        ("openai", {"output": []}, "empty", GaveUp),
        ("openai", incomplete("max_output_tokens"), "cut off", GaveUp),
        ("openai", {"status": "failed", "error": {"code": "server_error", "message": "oops"}}, "oops", Outage),
        ("google", {"content": None}, "empty", GaveUp),
        ("google", {"finish_reason": "MAX_TOKENS"}, "cut off", GaveUp),
        ("google", {"finish_reason": "MALFORMED_FUNCTION_CALL"}, "MALFORMED_FUNCTION_CALL", GaveUp),
        ("openai", incomplete("reasoning_deadline_exceeded"), "reasoning_deadline_exceeded", Outage),
        ("google", {"finish_reason": "OTHER"}, "OTHER", Outage),
        ("google", {"finish_reason": "CONTINUATION"}, "cut off", GaveUp),
        ("google", {"candidates": []}, "no candidate", Outage),
    ],
)
def test_an_unusable_reply_is_never_run_and_is_asked_for_again_within_bounds(name, changes, cause, raised):
    bad = Odd([] if cause in ("empty", "no candidate") else [click(name, 99, 99)], changes)
    talk = Talk(name, [bad, [click(name)], bad, bad, bad], reasks=2)
    assert talk.steps == 1
    assert talk.turns[0].actions[0]["x"] < 20
    assert cause in talk.turns[0].text
    assert type(talk.raised) is raised
    assert cause in str(talk.raised)
    assert len(talk.bodies) == 5
    assert (talk.turns[0].tokens["output"], talk.agent.take_used()["output"]) == (60, 90)
    assert ("Your reply was empty" in talk.sent(1)) == (cause == "empty")
    assert ('okens": 16384' in json.dumps(talk.bodies[1])) == (cause == "cut off")


@pytest.mark.parametrize(
    ("name", "changes"), [("anthropic", {"stop_reason": "pause_turn"}), ("openai", {"phase": "commentary"})]
)
def test_a_paused_reply_is_sent_back_to_be_continued(name, changes):
    talk = Talk(name, [Odd("One moment.", changes), "Finished."])
    assert talk.model.history(talk.bodies[1])[-1]["role"] == "assistant"
    assert talk.turns[0].actions == [{"type": "done", "message": "One moment.\nFinished."}]


REFUSAL = {"id": "m", "type": "message", "role": "assistant", "status": "completed"}
REFUSAL |= {"content": [{"type": "refusal", "refusal": "No."}]}


def test_the_models_own_refusal_ends_the_episode_at_once():
    talk = Talk("openai", [Odd("", {"output": [REFUSAL]})])
    assert type(talk.raised) is GaveUp
    assert "refused: No." in str(talk.raised)


@pytest.mark.parametrize("name", SAFETY)
def test_a_safety_prompt_is_acknowledged_only_by_choice(name):
    talk = Talk(name, [[guarded(name)]])
    assert type(talk.raised) is (Rejected if name == "google" else Outage)
    assert talk.steps == 0
    assert "Health records." in str(talk.raised)
    assert "acknowledge_safety=true" in talk.raised.with_remedy
    talk = Talk(name, [[guarded(name)], "Finished."], acknowledge_safety="true")
    assert talk.steps == 2
    assert "acknowledged automatically" in talk.turns[0].text
    assert "Health" in talk.turns[0].text


@each_provider
def test_http_failures_are_told_apart(name):
    def raised(*replies, **more):
        error = Talk(name, replies, retries=1, **more).raised
        assert "\n" not in str(error)
        return type(error), str(error)

    assert raised(failing(404, "no such\nmodel")) == (Rejected, f"{name}/any-model was rejected (404): no such model")
    assert raised([click(name)], failing(400, "bad")) == (Outage, f"{name}/any-model gave no answer: 400: bad")
    assert raised(faults={1: 500, 2: 429}) == (Outage, f"{name}/any-model gave no answer: 429: try again")
    assert raised(*[Raw(200, {"foo": 1})] * 4)[0] is Outage
    quota, full = {
        "anthropic": (failing(400, "Your credit balance is too low"), failing(400, "prompt is too long")),
        "openai": (failing(429, "Spent", code="insufficient_quota"), failing(400, "", code="context_length_exceeded")),
        "google": (
            failing(429, "Spent", details=[{"violations": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}]),
            failing(400, "The input token count exceeds the maximum number of tokens allowed"),
        ),
    }[name]
    kind, message = raised([click(name)], quota, quota)
    assert kind is Rejected
    assert "used up" in message
    talk = Talk(name, [[click(name)], full, "Finished."])
    assert not talk.raised
    assert len(talk.model.history(talk.bodies[-1])) == 1
    if name == "anthropic":
        assert "(try --option tool=computer_" in raised(failing(400, "this model does not support the tool"))[1]


@each_provider
@pytest.mark.parametrize("listening", [False, True])
def test_a_dead_or_silent_server_is_an_outage(name, listening):
    async def ask(agent):
        try:
            await agent.act(Observation("File it.", png(SCREEN), 0, 9, False))
        finally:
            await agent.close()

    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        agent = adapter(name, f"http://127.0.0.1:{port.getsockname()[1]}", retries=0, request_timeout=0.05)
        with pytest.raises(Outage, match="gave no answer"):
            in_thread(ask(agent))


def put(*path):
    """Return a function that sets the value at a path in a request's body, or removes it if the value is None."""
    *steps, key, value = path

    def change(body):
        for step in steps:
            body = body[step]
        if value is None:
            del body[key]
        else:
            body[key] = value

    return change


RESULT, ANSWER = ("messages", 2, "content", 0), ("contents", 2, "parts", 0, "functionResponse")
HUGE = "iVBORw0KGgoAAAANSUhEUgAADwAAAAhw"
BREACHES = {
    "anthropic": [
        ("unknown field", put("temperature", 0)),
        ("unknown field", put("tools", 0, "name", "computer")),
        ("needs its beta", put("tools", 0, "type", "computer_20250124")),
        ("has its result", put(*RESULT, "toolset_name", None)),
        ("has its result", put("messages", 2, None)),
        ("an error is text", put(*RESULT, "is_error", True)),
        ("status excludes", put(*RESULT, "status", "completed")),
        ("too large", put(*RESULT, "content", 1, "source", "data", HUGE)),
        ("bad signature", put("messages", 0, "content", 2, None)),
        ("content is empty", put(*RESULT, "content", 0, "text", "")),
        ("breakpoints", lambda body: body["system"].extend(body["system"] * 2)),
        ("too many pictures", lambda body: body["messages"].extend(body["messages"] * 50)),
    ],
    "openai": [
        ("unknown field", put("tools", 0, "display_width", 1280)),
        ("missing field", put("input", 3, "output", "type", None)),
        ("instructions", put("instructions", None)),
        ("replayed whole", put("input", 1, None)),
        ("replayed whole", put("input", 1, "encrypted_content", None)),
        ("has its output", put("input", 3, None)),
        ("has its call", put("input", 3, "call_id", "other")),
        ("acknowledged", put("input", 3, "acknowledged_safety_checks", None)),
        ("unknown field", put("input", 3, "error", "oops")),
    ],
    "google": [
        ("has a url", put(*ANSWER, "response", "url", None)),
        ("has its response", put(*ANSWER, "id", None)),
        ("has a screenshot", put(*ANSWER, "parts", None)),
        ("acknowledged", put(*ANSWER, "response", "safety_acknowledgement", None)),
        ("unchanged", put("contents", 1, "parts", 1, "thoughtSignature", None)),
        ("first and last", put("contents", 2, None)),
    ],
}


@each_provider
def test_the_servers_catch_a_broken_rule(name):
    talk = Talk(name, [[guarded(name)], "Finished."], **({"acknowledge_safety": True} if name in SAFETY else {}))
    good = talk.server.requests[1]
    talk.model.check(good)
    for rule, change in BREACHES[name]:
        request = copy.deepcopy(good)
        change(request.body)
        with pytest.raises(AssertionError, match=rule):
            talk.model.check(request)
    for size, rule in ((51_000_000, "request is too large"), (1_000_000, "context window")):
        with pytest.raises(AssertionError, match=rule):
            talk.model(replace(good, size=size))
