"""The async API, and the sync one inside a running loop."""

import asyncio
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import portalsim
from portalsim import async_simulator
from portalsim.agent_driver import attempt, driver
from portalsim.agent_driver.browser.screen import Screen
from portalsim.runs.folder import RunFolder

from support import ROOT, lines

TASK = "lumbar-mri/therapy-too-short"


def run(work):
    """Run a coroutine on a new thread, since Playwright's test plugin may have a loop running on this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()


def test_the_sync_api_works_inside_a_running_loop(sim):
    async def cell():
        with sim.episode(TASK) as episode:
            return episode.step({"type": "done"}).done, episode.finish().status

    assert run(cell()) == (True, "failed")


def test_both_apis_work_where_the_loop_cannot_start_a_subprocess(monkeypatch):
    """Jupyter on Windows has such a loop, since its policy makes selector loops."""

    class WindowsSelectorLoop(asyncio.SelectorEventLoop):
        async def _make_subprocess_transport(self, *arguments, **options):
            raise NotImplementedError

    async def cell():
        with portalsim.Simulator() as sim, sim.episode(TASK) as episode:
            assert isinstance(sim._loop, WindowsSelectorLoop)
            seen = [episode.step({"type": "key", "keys": "ctrl+2"})]
        async with portalsim.AsyncSimulator() as sim, await sim.episode(TASK, observe="both", after=1) as episode:
            seen.append(await episode.step({"type": "navigate", "url": "ehr/handbook"}))
            assert (await episode.finish()).status == "failed"
        return seen

    monkeypatch.setattr(asyncio, "new_event_loop", WindowsSelectorLoop)
    monkeypatch.setattr(asyncio.events, "new_event_loop", WindowsSelectorLoop)
    first, second = run(cell())
    assert (first.error, second.error, second.step) == (None, None, 2)
    assert first.screenshot.startswith(b"\x89PNG")
    assert 'page "Prior authorization' in second.tree
    assert "portalsim-browsers" not in [thread.name for thread in threading.enumerate()]


@pytest.mark.slow
def test_the_loop_runs_while_a_world_is_built_graded_and_saved(tmp_path, monkeypatch):
    async def main():
        loop, served = asyncio.get_running_loop(), []

        def needs_the_loop(owner, name):
            original = getattr(owner, name)

            def wrapped(*arguments, **keywords):
                answered = threading.Event()
                loop.call_soon_threadsafe(answered.set)
                served.append((name, answered.wait(20)))
                return original(*arguments, **keywords)

            monkeypatch.setattr(owner, name, wrapped)

        for each in ((driver, "build"), (attempt, "grade_fields"), (RunFolder, "write_evidence")):
            needs_the_loop(*each)
        async with portalsim.AsyncSimulator() as sim:
            for open in (sim.attempt, sim.episode):
                async with await open(TASK, 1) as opened:
                    assert await opened.save(tmp_path, "mine") == await opened.save(tmp_path, "mine")
        with pytest.raises(portalsim.PortalsimError, match="closed"):
            await sim.attempt(TASK)
        return served

    assert run(main()) == [("build", True), ("grade_fields", True), ("write_evidence", True)] * 2
    assert [(line["agent"], line["trial"]) for line in lines(tmp_path / "results.jsonl")] == [("mine", 0), ("mine", 1)]


@pytest.mark.slow
def test_cancelling_leaves_nothing_behind_and_no_step_half_done(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    screens, capture = [], Screen.capture

    async def cancel_at_the_capture(work):
        task = asyncio.create_task(work)

        async def cancelling(screen, *arguments):
            screens.append(screen)
            task.cancel()
            return await capture(screen, *arguments)

        monkeypatch.setattr(Screen, "capture", cancelling)
        with pytest.raises(asyncio.CancelledError):
            await task

    async def main():
        async with portalsim.AsyncSimulator() as sim:
            await cancel_at_the_capture(sim.episode(TASK))
            await asyncio.gather(*sim._running)
            assert screens[0].page.is_closed()
            assert not sim._open
            assert not list(tmp_path.glob("portalsim-*"))
            episode = await sim.episode(TASK)
            await cancel_at_the_capture(episode.step({"type": "key", "keys": "Tab"}))
            assert (await episode.step({"type": "wait"})).step == 2
            assert [line["step"] for line in lines(episode._episode.folder / "steps.jsonl")] == [1, 2]
        assert not list(tmp_path.glob("portalsim-*"))

    run(main())


@pytest.mark.slow
def test_the_example_plays_several_episodes_at_once(tmp_path):
    command = [sys.executable, "-P", ROOT / "examples/many_at_once.py", "3"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=200)
    assert (done.returncode, done.stderr) == (0, "")
    saved = lines(tmp_path / "runs/many/results.jsonl")
    assert sorted((line["seed"], line["steps"]) for line in saved) == [(0, 3), (1, 3), (2, 3)]


def test_a_cancelled_call_shows_whole_or_not_at_all_and_a_cancelled_save_is_kept(sim, tmp_path):
    async def cancelled(work):
        task = asyncio.create_task(work)
        for _ in range(2):  # For the call, and for the task that it starts.
            await asyncio.sleep(0)
        assert task.cancel()
        await asyncio.wait([task])

    async def main():
        async with await sim._inner.episode("replace-potassium") as episode:
            first, call = episode.observe(), {"type": "fhir", "path": "Task"}
            await cancelled(episode.step([call] * 20))
            assert episode.observe() == first
            await cancelled(episode.save(tmp_path))

    sim._wait(main())
    assert [line["steps"] for line in lines(tmp_path / "results.jsonl")] == [20]


def test_a_step_in_a_closed_episode_ends_the_callers_loop(sim):
    with sim.episode("replace-potassium") as episode:
        pass
    seen = episode.step({"type": "fhir", "path": "Task"})
    assert (seen.done, seen.error, seen.step) == (True, "the episode is over", 0)


def test_closing_answers_another_threads_call(monkeypatch):
    sim, picking, errors = portalsim.Simulator(), threading.Event(), []
    pick, close = async_simulator._pick, sim._driver.server.close
    closed = threading.Event()

    def slow_pick(*arguments):
        picking.set()
        closed.wait(20)
        sim._thread.join(0.2)
        return pick(*arguments)

    def open():
        with pytest.raises(portalsim.PortalsimError) as error:
            sim.episode(TASK)
        errors.append(str(error.value))

    monkeypatch.setattr(async_simulator, "_pick", slow_pick)
    monkeypatch.setattr(sim._driver.server, "close", lambda: (close(), closed.set()))
    opener = threading.Thread(target=open, daemon=True)
    opener.start()
    assert picking.wait(20)
    sim.close()
    opener.join(20)
    assert errors == ["this simulator is closed"]
