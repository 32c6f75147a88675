"""The ways in which a provider can fail a request, and classifying its errors among them.

One list of phrases serves every provider, since a gateway such as OpenRouter passes on the errors of all of them.
"""

import json
import re
from contextlib import suppress
from typing import Any, Literal

from portalsim.world.errors import PortalsimError

from ...redact import redact

Cause = Literal["quota", "account", "filter", "temporary", "request"]
"""Why a request failed. `temporary` may be over by the next try. `request` is a fault in what was sent."""

_QUOTA = re.compile(
    r"insufficient.(quota|credit|balance|funds)|credit.balance|credits are depleted|out of credits|arrearage"
    r"|(spend|spending|usage|key).(limit|cap)|billing.(error|hard.limit|not.active|disabled)|enable billing"
    r"|budget.(has been )?exceeded",
    re.I,
)
"""The phrases for credit that is used up. `quota` or `billing` alone is not one: Gemini says both of a rate limit."""
_LONG_LIMIT = re.compile(r"per.?(day|month)|(daily|weekly|monthly) (\w+ )?(limit|quota|budget)|limit: 0\b", re.I)
"""The phrases for a rate limit that no retry will outlast."""
_ACCOUNT = re.compile(
    r"suspended|deactivated|access.(was.)?terminated|(organization|account|project|key) (has been|is|was) disabled"
    r"|api.key.(invalid|expired|not valid)|location is not supported|unsupported.country|in your (country|region)"
    r"|data_residency",
    re.I,
)
_FILTER = re.compile(
    r"invalid_prompt|(bio|cyber|content|usage).policy|policy.?violation|content.filter|flagged|moderation|guardrail"
    r"|request blocked|data.?inspection.?failed|content exists risk|prohibited.content",
    re.I,
)
_RESUME = "then run the same command again"
REMEDIES: dict[Cause, str] = {
    "quota": f"Add credit, raise the limit or wait until it resets, {_RESUME}",
    "account": f"Check the key, its account and its region in the provider's console, {_RESUME}",
    "filter": "Ask the provider whether its filter can be lifted for synthetic health records, or use another model",
    "temporary": "Check the network, any base_url and the provider's status, and try again",
    "request": "Check the model's name, that it takes this tool and pictures, and each --option",
}
_SDKS = ("anthropic", "openai", "google.genai")


class ProviderFault(PortalsimError):
    """A failure of the provider or the account, and never of the model. `remedy` says what the user can do."""

    def __init__(self, message: str, remedy: str = "") -> None:
        super().__init__(message)
        self.remedy = remedy

    @property
    def with_remedy(self) -> str:
        """The message and the remedy together, with any key hidden."""
        return redact(f"{str(self).removesuffix('.')}. {self.remedy}" if self.remedy else str(self))


class Outage(ProviderFault):
    """The provider gave no answer after every retry, or blocked one. The episode is an `error`, and the run goes on."""


class Rejected(ProviderFault):
    """The provider will not take this key, model or request, so no episode can run. The run stops."""


def one_line(text: object) -> str:
    """Return text as one short line, with any key hidden."""
    return " ".join(redact(str(text)).split())[:500]


def cause_of(status: int, body: object) -> Cause:
    """Classify an HTTP error. `body` is its JSON, or its text if it is not JSON."""
    # A filter quotes the input that it flagged, whose words say nothing of the account.
    text = re.sub(r'"flagged_input": "(?:[^"\\]|\\.)*"', "flagged", json.dumps(body, default=str))
    if status >= 500 or status in (408, 409, 499) or "in_flight_budget" in text:
        return "temporary"
    if status == 402 or _QUOTA.search(text) or (status in (403, 429) and _LONG_LIMIT.search(text)):
        return "quota"
    if status in (401, 451) or _ACCOUNT.search(text):
        return "account"
    if status == 429 or status < 400:
        return "temporary"
    if status != 404 and _FILTER.search(text):
        return "filter"
    # A 403 that is not JSON is a firewall's page, and may be about this request alone.
    return "account" if status == 403 and isinstance(body, dict | list) else "request"


def blocked(name: str, why: object) -> Outage:
    """Make the outage for a request that the provider's filter blocked."""
    return Outage(f"{name} was blocked by its provider's policy: {one_line(why)}", REMEDIES["filter"])


def no_answer(name: str, why: object) -> Outage:
    """Make the outage for a request that got no answer."""
    return Outage(f"{name} gave no answer: {one_line(why)}", REMEDIES["temporary"])


def http_failure(
    name: str, status: int, body: object, message: object, answered: bool, hint: str = ""
) -> ProviderFault:
    """Make the fault for an HTTP error. `answered` is whether this model has replied before."""
    cause, line = cause_of(status, body), one_line(message)
    if cause == "quota":
        return Rejected(f"{name}: the quota or credit is used up ({status}): {line}", REMEDIES[cause])
    if cause == "filter":
        return blocked(name, line)
    if cause == "temporary" or (cause == "request" and answered):
        return no_answer(name, f"{status}: {line}")
    return Rejected(f"{name} was rejected ({status}): {line}{hint}", REMEDIES[cause])


async def is_lasting(response: Any) -> bool:
    """Whether an `httpx2` response is a 429 that no retry will mend."""
    if response.status_code != 429:
        return False
    await response.aread()
    with suppress(ValueError):
        return cause_of(429, response.json()) != "temporary"
    return False


async def skip_futile_retries(response: Any) -> None:
    """Stop the retries of a lasting 429. This is a response hook: Anthropic's and OpenAI's SDKs obey its header."""
    if await is_lasting(response):
        response.headers["x-should-retry"] = "false"


def raised_by_sdk(name: str, error: BaseException) -> ProviderFault | None:
    """Return the provider's fault for an SDK's error in a user's own agent. A bad request is the agent's: None."""
    kinds = {kind.__name__ for kind in type(error).__mro__ if kind.__module__.startswith(_SDKS)}
    if "APIConnectionError" in kinds:
        return no_answer(name, error)
    status = getattr(error, "status_code", None) or getattr(error, "code", None)
    if "APIError" in kinds and isinstance(status, int):
        body = getattr(error, "body", None) or getattr(error, "details", None) or str(error)
        return None if cause_of(status, body) == "request" else http_failure(name, status, body, error, answered=True)
    return None
