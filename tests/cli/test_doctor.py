"""`portalsim doctor`, against loopback servers."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from portalsim.agent_driver.install import install_command
from portalsim.cli.commands import cli

from support import chat_server
from support.native_adapters import click, failing, keys  # noqa: F401
from support.native_providers import KEY, MODELS, size_of
from support.provider import Provider


def doctor(*arguments):
    """Run the command in this process, and return its exit code and output."""
    with ThreadPoolExecutor(1) as thread:  # Playwright's fixtures leave a loop running on this one.
        done = thread.submit(CliRunner().invoke, cli, ["doctor", *arguments], standalone_mode=False).result()
    assert done.exception is None
    assert KEY not in done.output
    return done.return_value, done.output


@pytest.fixture
def no_browser(monkeypatch):
    async def fail(*arguments):
        raise OSError("it crashed")

    monkeypatch.setattr("portalsim.cli.doctor._first_observation", fail)


def test_a_sound_setup_makes_one_call_with_the_runs_tool_and_a_real_screenshot():
    model = MODELS["anthropic"]([[click("anthropic")]])
    with Provider(model) as server:
        code, output = doctor("--agent", "anthropic/any", "--option", f"base_url={server.url}", "--screen", "1024x768")
    (request,) = server.requests
    assert code == 0
    assert "screenshot of 1024 by 768" in output
    assert "ANTHROPIC_API_KEY is set" in output
    assert request.body["tools"] == [{"type": "computer_toolset_20260801"}]
    assert '"type": "click"' in output
    assert [size_of(each) for each in model.pictures(request.body)] == [(1024, 768)]


@pytest.mark.parametrize(
    ("name", "reply", "advice"),
    [
        ("openai", failing(429, "No.", code="credit_balance_exhausted"), "Add credit"),
        ("openai", failing(401, f"Incorrect API key provided: {KEY}"), "Check the key"),
        ("anthropic", failing(400, "no such tool"), "try --option tool=computer_20251124"),
        ("google", failing(404, "no such model"), "disabled_safety_policies=all"),
        ("google", failing(503, "down"), "provider's status"),
    ],
)
def test_each_fault_has_its_remedy_and_a_broken_browser_hides_no_other(no_browser, name, reply, advice):
    with Provider(MODELS[name]([reply])) as server:
        code, output = doctor("--agent", f"{name}/any", "--option", f"base_url={server.url}")
    assert (code, server.count) == (1, 1)
    assert advice in output
    assert "PORTALSIM_BROWSER" in output
    assert "2 faults" in output


def test_a_model_that_does_not_speak_the_convention_is_a_fault(no_browser):
    with Provider(chat_server.answering(["I would click it."])) as server:
        output = doctor("--agent", "compatible/small", "--option", f"base_url={server.url}/v1")[1]
    assert "FAULT call" in output
    assert "--option convention" in output


def test_a_missing_extra_and_key_are_faults_only_for_the_agent_that_is_named(no_browser, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")
    monkeypatch.setitem(sys.modules, "portalsim.agent_driver.agents.models.google", None)
    output = doctor("--agent", "google/any")[1]
    assert install_command("google") in output
    assert "set GEMINI_API_KEY" in output
    assert "3 faults" in output
    output = doctor()[1]
    assert install_command("google") in output
    assert "OPENAI_API_KEY is set" in output
    assert "1 fault." in output


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        ("return {'type': 'fhir', 'path': 'Patient'}", 0, "replied in"),
        ("return {'type': 'fhri'}", 1, "did you mean 'fhir'"),
        ("return 1 / 0", 1, "ZeroDivisionError"),
    ],
)
def test_a_users_own_agent_is_asked_once(tmp_path, body, code, words):
    (tmp_path / "mine.py").write_text(f"class Mine:\n    def act(self, seen):\n        {body}\n", "utf-8")
    found, output = doctor("--agent", f"{tmp_path / 'mine.py'}:Mine", "--observe", "fhir")
    assert found == code
    assert words in output
    assert "needs no browser" in output
