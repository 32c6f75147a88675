"""A provider's policy, account or quota is never a model's failure: the run stops, or the episode has no grade."""

import pytest

from portalsim import PortalsimError
from portalsim.agent_driver.agents import AgentKind, load
from portalsim.agent_driver.agents.models import cautions
from portalsim.agent_driver.agents.models.failures import Outage, Rejected
from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.episode_loop import AgentHooks, run_episode
from portalsim.agent_driver.judge import Judge, ask

from support import chat_server
from support.compatible import SEEN, WAIT, steps, talk
from support.judges import PROMPT
from support.native_adapters import Talk, adapter, click, failing, guarded, incomplete, keys  # noqa: F401
from support.native_providers import KEY, MODELS, Odd, Raw
from support.provider import Provider, in_thread

TASK = "patient-age/birthday-just-past"
OPENAI_QUOTAS = ["credit_balance_exhausted", "organization_usage_limit_exceeded", "billing_not_active"]
OPENAI_QUOTAS += [f"{whose}_spend_limit_exceeded" for whose in ("organization", "project", "api_key")]
GEMINI_QUOTA = "You exceeded your current quota, please check your plan and billing details."
SUSPENDED = Odd("", {"finish_reason": "PUP_LIMITED_DISABLED"})


def quota_id(name):
    return failing(429, GEMINI_QUOTA, details=[{"violations": [{"quotaId": name}]}])


def failed(code):
    """Return a 200 of OpenAI's that holds an error."""
    return Raw(200, {"output": [], "status": "failed", "error": {"code": code, "message": "No."}})


STOPS = [
    ("anthropic", failing(402, "No.", type="billing_error")),
    ("anthropic", failing(400, "You have reached your specified workspace API usage limits.")),
    ("anthropic", failing(429, "No.", details={"error_code": "enforced_spend_limit_reached"})),
    ("anthropic", failing(400, "This organization has been disabled.")),
    ("anthropic", failing(401, "invalid x-api-key")),
    ("anthropic", failing(403, "Request not allowed")),
    *[("openai", failing(429, "No.", code=code)) for code in OPENAI_QUOTAS],
    ("openai", failing(429, "No.", type="insufficient_quota", code="a_new_code")),
    ("openai", failing(429, "Rate limit reached on requests per day (RPD)", code="rate_limit_exceeded")),
    ("openai", failing(429, "Your access was terminated due to violation of our policies", code="access_terminated")),
    ("openai", failing(403, "No.", code="unsupported_country_region_territory")),
    ("openai", failed("credit_balance_exhausted")),
    ("google", SUSPENDED),
    ("google", failing(403, "Consumer has been suspended.", details=[{"reason": "CONSUMER_SUSPENDED"}])),
    ("google", failing(400, "API key expired. Please renew the API key.")),
    ("google", failing(400, "User location is not supported for the API use.")),
    ("google", failing(429, "Your project has exceeded its monthly spending cap.")),
    ("google", quota_id("GenerateRequestsPerDayPerProjectPerModel")),
]
BLOCKS = [
    ("anthropic", Odd("", {"stop_reason": "refusal", "stop_details": {"type": "refusal", "category": "bio"}})),
    ("anthropic", failing(400, "Output blocked by content filtering policy")),
    ("openai", Odd("", incomplete("content_filter"))),
    *[("openai", failing(400, "No.", code=code)) for code in ("invalid_prompt", "cyber_policy", "content_filter")],
    ("openai", failing(403, "No.", code="misalignment_policy_violation")),
    ("openai", failed("bio_policy")),
    ("openai", [guarded("openai")]),
    *[("google", Odd("", {"finish_reason": why})) for why in ("SPII", "IMAGE_SAFETY", "RECITATION", "MODEL_ARMOR")],
    ("google", Odd("", {"candidates": None, "prompt_feedback": {"block_reason": "OTHER"}})),
    ("google", [("click", {"x": 1, "y": 1, "safety_decision": {"decision": "blocked", "explanation": "No."}})]),
]


@pytest.mark.parametrize(("name", "reply"), STOPS)
def test_an_account_or_a_quota_stops_the_run_even_in_mid_episode_and_is_not_retried(name, reply):
    done = Talk(name, [[click(name)], reply])
    assert type(done.raised) is Rejected
    assert done.server.count == 2
    assert "same command" in done.raised.with_remedy
    assert "\n" not in done.raised.with_remedy


@pytest.mark.parametrize(("name", "reply"), BLOCKS)
def test_a_providers_filter_costs_one_episode_its_grade(name, reply):
    raised = Talk(name, [reply]).raised
    assert type(raised) is Outage
    assert "provider's policy" in str(raised)


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("anthropic", failing(429, "This would exceed your rate limit of 30,000 input tokens per minute.")),
        ("openai", failing(429, "Limit 3 per min. Add a payment method at /account/billing.", code="slow_down")),
        ("google", quota_id("GenerateRequestsPerMinutePerProjectPerModel")),
    ],
)
def test_a_limit_for_the_minute_is_retried(name, reply):
    assert Talk(name, [reply, "Finished."]).raised is None


def error_body(code, message):
    return {"error": {"code": code, "message": message}}


def ending(reason):
    reply = chat_server.completion("")
    reply["choices"][0]["finish_reason"] = reason
    return reply


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        ((402, error_body(402, "This request requires more credits, or fewer max_tokens.")), Rejected),
        ((403, error_body(403, "Key limit exceeded")), Rejected),
        ((429, error_body(429, "Rate limit exceeded: free-models-per-day")), Rejected),
        ((401, error_body(401, "User not found.")), Rejected),
        (error_body(402, "Insufficient credits"), Rejected),
        ((402, {"error": {"message": "Wait.", "metadata": {"limit_source": "openrouter_in_flight_budget"}}}), Outage),
        ((403, {"error": {"message": "No.", "metadata": {"flagged_input": 'one "per day"; suspended'}}}), Outage),
        ((400, error_body("data_inspection_failed", "Input data may contain inappropriate content.")), Outage),
        (error_body(502, "Provider returned error"), Outage),
        *[(ending(reason), Outage) for reason in ("content_filter", "error", "insufficient_system_resource")],
    ],
)
@pytest.mark.parametrize("before", [0, 1])
def test_a_compatible_servers_account_filter_or_upstream_is_not_the_model(reply, kind, before):
    with Provider(chat_server.answering([*[WAIT] * before, reply])) as server, pytest.raises(kind):
        talk(chat_server.adapter(server, retries=0), *steps(2))


def test_a_failure_inside_a_200_is_sent_again():
    with Provider(chat_server.answering([error_body(502, "Provider returned error"), WAIT])) as server:
        assert talk(chat_server.adapter(server), SEEN)[0].actions == [{"type": "wait"}]


def test_geminis_confirmations_are_foretold_and_its_policies_are_turned_off_only_by_choice():
    (caution,) = cautions("google/any", {}, Conditions())
    assert "The run stops" in caution
    assert "disabled_safety_policies=all" in caution
    assert not cautions("google/any", {"acknowledge_safety": "true"}, Conditions())
    assert not cautions("google/any", {}, Conditions(observe="fhir"))
    assert "isabled" not in str(Talk("google", ["Finished."]).bodies[0]["tools"])
    chosen = Talk("google", [[guarded("google")]], disabled_safety_policies="communication_tool, DATA_MODIFICATION")
    assert "['COMMUNICATION_TOOL', 'DATA_MODIFICATION']" in str(chosen.bodies[0]["tools"])
    assert type(chosen.raised) is Outage
    assert chosen.steps == 0
    assert len(adapter("google", "", disabled_safety_policies="all").options.disabled_safety_policies) == 7
    with pytest.raises(PortalsimError, match="did you mean 'communication_tool'"):
        cautions("google/any", {"disabled_safety_policies": "communication"}, Conditions())


class Counting(AgentHooks):
    tokens = 0

    def after_request(self, tokens):
        self.tokens += tokens.get("output", 0)


def played(sim, kind, watch=None):
    with sim.episode(TASK) as episode:
        return sim._wait(run_episode(episode._episode, kind, watch))


def test_a_blocked_episode_is_an_error_and_a_suspended_account_leaves_no_result(sim):
    watch = Counting()
    with Provider(MODELS["google"]([Odd("", {"finish_reason": "SAFETY"}), SUSPENDED])) as server:
        kind = load("google/any", {"base_url": server.url})
        result = played(sim, kind, watch)
        with pytest.raises(Rejected, match=r"suspended this account.*same command"):
            played(sim, kind, watch)
    assert (result.status, result.harms, watch.tokens) == ("error", [], 60)
    assert "SAFETY" in result.error


def gemini_error(status, message):
    from google.genai import errors

    return errors.ClientError(status, {"error": {"message": message}})


def openai_error(status, **body):
    import httpx2
    import openai

    response = httpx2.Response(status, request=httpx2.Request("POST", "http://127.0.0.1"))
    return openai.APIStatusError("No.", response=response, body=body)


@pytest.mark.parametrize(
    ("make_error", "status"),
    [
        (lambda: openai_error(429, code="insufficient_quota"), None),
        (lambda: openai_error(503), "error"),
        (lambda: gemini_error(429, GEMINI_QUOTA), "error"),
        (lambda: openai_error(400, code="unknown_parameter"), "failed"),
        (lambda: KeyError("insufficient_quota"), "failed"),
    ],
)
def test_a_users_own_agent_is_not_failed_for_its_provider_either(sim, make_error, status):
    class Own:
        def act(self, seen):
            raise RuntimeError("the call failed") from make_error()

    kind = AgentKind("own.py:Own", lambda episode: Own())
    if status:
        assert played(sim, kind).status == status
    else:
        with pytest.raises(Rejected, match="used up"):
            played(sim, kind)


@pytest.mark.parametrize(
    ("name", "reply", "kind"), [("google", SUSPENDED, Rejected), (*STOPS[6], Rejected), (*BLOCKS[0], Outage)]
)
def test_the_judge_meets_the_same_faults(name, reply, kind):
    async def go(model):
        try:
            await ask(model, PROMPT)
        finally:
            await model.close()

    with Provider(MODELS[name]([reply])) as server, pytest.raises(kind):
        in_thread(go(Judge(f"{name}/any", {"base_url": server.url}).connect()))


@pytest.mark.parametrize("name", MODELS)
def test_a_key_from_a_windows_file_works_and_a_mangled_one_is_named(name, monkeypatch):
    variable = {"google": "GEMINI_API_KEY"}.get(name, f"{name.upper()}_API_KEY")
    monkeypatch.setenv(variable, f"{KEY}\r")
    assert Talk(name, ["Finished."]).raised is None
    monkeypatch.setenv(variable, f"\u201c{KEY}\u201d")
    with pytest.raises(PortalsimError, match=f"^{variable} holds a character"):
        load(f"{name}/any")
