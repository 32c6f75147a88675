"""The estimate that `portalsim run` prints before a paid run."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from portalsim import Result
from portalsim.agent_driver.agents import models
from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.reference_steps import reference_steps
from portalsim.cli.commands import cli
from portalsim.runs import estimate
from portalsim.runs.runner import Run
from portalsim.runs.settings import Settings
from portalsim.tasks import catalog

from support.native_adapters import Talk, click, keys  # noqa: F401
from support.native_providers import MODELS

TASK = "lumbar-mri/criteria-met"


def input_tokens(tokens):
    return tokens.total() - tokens["output"]


def test_the_estimate_is_near_what_the_requests_hold_across_cuts_of_the_history():
    talk = Talk("anthropic", [[click("anthropic")]] * 29 + ["Finished."], history_images=12)
    footprint = models.import_adapter("anthropic").footprint(talk.agent.options, Conditions(), (1280, 800))
    tokens = estimate.episode_tokens(footprint, 300, footprint.picture, 100, 30)
    # The mock counts nothing for the provider's own tool.
    assert (input_tokens(tokens) - 30 * footprint.preamble) / sum(talk.model.inputs) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(("name", "by_api"), [(TASK, False), ("consult-diabetes/past-ketoacidosis", True)])
def test_the_steps_are_near_the_references(name, by_api):
    (task,) = catalog.select([name])
    assert 0.6 < estimate.likely_steps(task, by_api) / reference_steps(task, by_api) < 1.6


@pytest.mark.parametrize("provider", [*MODELS, "compatible"])
def test_it_follows_the_episodes_the_screen_the_history_and_the_budget(provider):
    def low(count=1, options=None, **more):
        settings = Settings(f"{provider}/any", {"base_url": "http://127.0.0.1:9", **(options or {})}, **more)
        found = estimate.for_model(settings, [(catalog.select([TASK])[0], count)])
        assert input_tokens(found.low) <= input_tokens(found.high) <= input_tokens(found.most)
        return input_tokens(found.low)

    assert low(3) == 3 * low()
    assert (low(screen=(1920, 1080)) > low()) == (provider != "google")
    assert low(options={"images": "2"} if provider == "compatible" else {"history_images": "4"}) < low()
    assert low(conditions=Conditions(max_steps=5)) < low() / 5
    assert low(conditions=Conditions(max_steps=10**9)) == pytest.approx(low(), rel=0.01)


def printed(monkeypatch, out, *arguments):
    """Return what a run prints, when it is stopped after one episode."""

    def execute(plan, workers, report, place):
        job = plan.jobs.take()
        plan.folder.append(Result(*job.key[:2], "failed", agent=plan.kind.name, fingerprint=job.task.fingerprint))
        raise KeyboardInterrupt

    monkeypatch.setattr(Run, "execute", execute)
    with ThreadPoolExecutor(1) as thread:
        command = ["run", TASK, "--seeds", "0-1", "--out", str(out), *arguments]
        return thread.submit(CliRunner().invoke, cli, command, standalone_mode=False).result().output


def test_a_run_prices_only_what_is_left(monkeypatch, tmp_path):
    flags = "--agent", "anthropic/any", "--price", "input=3,output=15"
    first, second = (printed(monkeypatch, tmp_path, *flags) for _ in range(2))
    whole, half = (float(re.search(r"Estimate: \$([\d.]+) to \$", output)[1]) for output in (first, second))
    assert half == pytest.approx(whole / 2, rel=0.1)
    assert "It assumes" in first
    assert "cached=" in first


def test_with_no_price_it_gives_tokens_and_a_free_run_has_none(monkeypatch, tmp_path):
    output = printed(monkeypatch, tmp_path / "a", "--agent", "google/any", "--judge", "openai/any")
    assert re.search(r"Estimate: [\d.]+M to [\d.]+M input", output)
    assert "--price input=" in output
    assert "$" not in output
    assert "Gemini asks a person to confirm" in output
    assert "Estimate for the judge" in output
    assert "stimate" not in printed(monkeypatch, tmp_path / "b", "--agent", "noop")
