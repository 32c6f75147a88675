"""The Inspect task, with Inspect's mock model."""

import asyncio
import threading

import pytest

from portalsim.agent_driver.screen_episode import ScreenEpisode
from portalsim.tasks import catalog

from support import lines
from support.inspect_eval import evaluate

pytestmark = pytest.mark.slow


def servers():
    """List the threads of the portals' HTTP servers that are running."""
    return [thread for thread in threading.enumerate() if thread.name.startswith("portalsim-http")]


def test_twins_run_at_once_on_one_simulator_and_the_model_cannot_tell_them_apart(tmp_path):
    before, running = servers(), set()
    barrier, requests, images = asyncio.Barrier(2), [], {}

    async def reply(messages, tools):
        await asyncio.wait_for(barrier.wait(), 120)
        running.update(set(servers()) - set(before))
        requests.append("\n".join([*(each.text for each in messages), *(tool.model_dump_json() for tool in tools)]))
        turn = (len(requests) - 1) // 2
        images[turn] = sum(part.type == "image" for each in messages for part in each.content_list)
        return {"type": "wait"} if turn < 4 else "I waited."

    twins = ["lumbar-mri/criteria-met", "lumbar-mri/therapy-too-short"]
    log, samples = evaluate(reply, tmp_path, tasks=twins, history=2)
    assert len(running) == 1
    assert servers() == before
    assert requests[0::2] == requests[1::2]
    assert "Task: Work referral" in requests[0]
    assert "Pixels from the left" in requests[0]
    assert list(images.values()) == [1, 2, 3, 1, 2]
    for sample in samples:
        verdict = sample.scores["verdict"]
        assert verdict.value == {"passed": 0, "score": 0, "harm": 0}
        assert "expected" in verdict.explanation
        assert (verdict.answer, verdict.metadata["steps"]) == ("I waited.", 5)
    assert {score.name: score.metrics["mean"].value for score in log.results.scores} == verdict.value
    assert sorted(line["task"] for line in lines(tmp_path / "run/results.jsonl")) == twins


def test_an_outage_is_its_own_samples_error_and_has_no_score(tmp_path, monkeypatch):
    perform, before = ScreenEpisode._perform, servers()

    async def crash(self, act):
        if self.attempt.instance.seed == 1:
            raise ConnectionError("gone")
        return await perform(self, act)

    async def reply(messages, tools):
        return {"type": "wait"}

    monkeypatch.setattr(ScreenEpisode, "_perform", crash)
    log, (sound, broken) = evaluate(reply, tmp_path, tasks="dme-cgm-order/unsigned", seeds="0-1", max_steps=2)
    assert sound.error is None
    assert sound.scores["verdict"].metadata["ended"] == "out-of-steps"
    assert "the browser failed" in broken.error.message
    assert not broken.scores
    assert log.results.completed_samples == 1
    assert servers() == before
    assert sorted(line["status"] for line in lines(tmp_path / "run/results.jsonl")) == ["error", "failed"]


def requests_sent_by(solver, tmp_path, turns, **arguments):
    """Have a solver's model wait for `turns` turns. Return the messages of each request, and the sample."""
    sent = []

    async def reply(messages, tools):
        sent.append(
            [(each.role, each.content_list and [part.model_dump() for part in each.content_list]) for each in messages]
        )
        return {"type": "wait", "seconds": len(sent)} if len(sent) < turns else "I waited."

    _, [sample] = evaluate(reply, tmp_path, {"solver": solver}, tasks="dme-cgm-order/unsigned", **arguments)
    return sent, sample


@pytest.mark.parametrize("default_solver", [True, False])
def test_the_history_only_grows_between_cuts(tmp_path, default_solver):
    from inspect_ai.solver import generate

    sent, sample = requests_sent_by(None if default_solver else generate(), tmp_path, 12, history=6)
    cuts = [n for n in range(1, 12) if sent[n][: len(sent[n - 1])] != sent[n - 1]]
    assert cuts == ([7] if default_solver else [7, 11])
    assert max(str(request).count("data:image/png") for request in sent) == 7
    assert sum(each.role == "assistant" for each in sample.messages) == 12
    if default_solver:  # A new conversation carries over no reply, and so no thinking.
        assert [role for role, _ in sent[7]] == ["system", "user"]
        assert all(words in str(sent[7]) for words in ("Task: ", "already begun", '"seconds": 7}} -> 7 of'))


CLINICAL = "patient-age/birthday-just-past"


def searches_then(last):
    """Return a model that searches once, and then stops for the reason `last`, or raises it if it is an exception."""

    async def reply(messages, tools):
        from inspect_ai.model import ModelOutput

        if last == "tool_calls" or not any(each.role == "assistant" for each in messages):
            return "search", {"type": "Patient", "query": "_count=1"}
        if isinstance(last, Exception):
            raise last
        return ModelOutput.from_content("mock", "Words.", stop_reason=last)

    return reply


@pytest.mark.parametrize(
    ("last", "options", "ended", "cause"),
    [
        ("stop", {"score": False}, "done", ""),
        ("tool_calls", {"message_limit": 5}, "finished", ""),
        ("content_filter", {}, "outage", "provider's policy"),
        ("max_tokens", {}, "gave-up", "cut off"),
        ("model_length", {}, "outage", "context is full"),
        (ConnectionError("no route"), {}, "outage", "no route"),
        (ConnectionError("no route"), {"score_on_error": True}, "outage", "no route"),
    ],
)
def test_however_a_sample_ends_it_leaves_one_line_and_no_outage_is_scored(tmp_path, last, options, ended, cause):
    _, [sample] = evaluate(searches_then(last), tmp_path, options, tasks=CLINICAL)
    [line] = lines(tmp_path / "run/results.jsonl")
    outage = ended == "outage"
    assert (line["ended"], line["status"]) == (ended, "error" if outage else "failed")
    assert cause in (line["error"] or "")
    assert line["message"] == ("Words." if ended == "done" else "")
    assert bool(sample.scores) == (not outage and options.get("score", True))
    assert cause in sample.error.message if outage else sample.error is None


def test_a_cut_off_reply_gets_more_room_and_a_full_context_a_new_conversation(tmp_path):
    from inspect_ai.model import ModelOutput

    search, sent = ("search", {"type": "Patient", "query": "_count=1"}), []
    cut, full = (
        ModelOutput.from_content("mock", "Half", stop_reason=cause) for cause in ("max_tokens", "model_length")
    )
    replies = [search, cut, search, full, "Finished."]

    async def reply(messages, tools):
        sent.append(list(messages))
        return replies.pop(0)

    _, [sample] = evaluate(reply, tmp_path, tasks=CLINICAL)
    assert [len(each) for each in sent] == [2, 4, 4, 6, 2]
    assert "Bundle" in sent[-1][1].text
    assert [event.config.max_tokens for event in sample.events if event.event == "model"][2:] == [8192] * 3
    assert sample.scores["verdict"].metadata["ended"] == "done"


def test_a_model_that_its_solver_gave_no_tools_is_not_scored_or_told_the_title(tmp_path):
    from inspect_ai.agent import react

    async def reply(messages, tools):
        return "submit", {"answer": "I have no way in."}

    _, [sample] = evaluate(reply, tmp_path, {"solver": react()}, tasks=CLINICAL)
    assert "did not give the model the tools" in sample.error.message
    assert not sample.scores
    assert catalog.scenarios()["patient-age"].title not in sample.input
