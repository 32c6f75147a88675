"""Requests to a server that speaks OpenAI's chat completions, and what its failures mean."""

import asyncio
import os
import re
from collections import Counter
from typing import Any, Self
from urllib.parse import urlsplit

import openai
from openai.types.chat import ChatCompletion
from pydantic import Field, Json, model_validator

from portalsim.world.errors import PortalsimError

from . import chat
from .base import GaveUp
from .failures import REMEDIES, Cause, Outage, ProviderFault, Rejected, blocked, cause_of

KEY = "COMPATIBLE_API_KEY"
_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|maximum (model )?length|(prompt|input)\b.{0,40}too long|at most [1-9]\d* image",
    re.I,
)
_BLIND = "image input is not supported"
"""llama.cpp says this, with a 500, when it has no projector."""
_FILTERED = ("content_filter", "sensitive")
_BROKEN = ("error", "abort", "network_error", "insufficient_system_resource")
"""These two are finish reasons that the server, and not the model, is behind."""
_MOST_RESENDS = 3
"""Of a request whose failure came inside a 200, where the SDK does not see it."""


class Options(chat.Options):
    max_tokens: int = Field(default=2048, ge=1)
    temperature: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    extra_body: Json[dict[str, Any]] | None = None
    history_tokens: int = Field(default=24_000, ge=4000)
    patience: int = Field(default=5, ge=1)

    @model_validator(mode="after")
    def _has_a_server(self) -> Self:
        url = urlsplit(self.base_url or "")
        if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
            raise ValueError("name the server, such as --option base_url=http://localhost:8000/v1")
        if "@" in url.netloc:
            raise ValueError(f"base_url must hold no password; set {KEY}")
        return self


def _key() -> str:
    return os.environ.get(KEY, "").strip()


def check_key() -> None:
    if not re.fullmatch(r"[ -~]*", _key()):
        raise PortalsimError(f"{KEY} holds a character that no key has")


class Overflow(Exception):
    """The request is more than the model can take. `failure` is what that means if it cannot be made smaller."""

    def __init__(self, failure: PortalsimError) -> None:
        self.failure = failure


class _FailedInside(Exception):
    """A 200 holds a failure that may pass."""

    def __init__(self, failure: PortalsimError) -> None:
        self.failure = failure


class ChatClient:
    def __init__(self, model: str, options: Options) -> None:
        self.model, self.options, self.name = model, options, f"compatible/{model}"
        # The SDK would fill these headers from OPENAI_* variables, which are not meant for this server.
        custom = re.findall(r"(?m)^\s*([^:\n]+?)\s*:", os.environ.get("OPENAI_CUSTOM_HEADERS", ""))
        names = [name for name in ("OpenAI-Organization", "OpenAI-Project", *custom) if name.lower() != "authorization"]
        self._headers: dict[str, str | openai.Omit] = dict.fromkeys(names, openai.omit)
        key = _key() or "none"
        self._client = openai.AsyncOpenAI(
            base_url=options.base_url,
            api_key=key,
            default_headers={"Authorization": f"Bearer {key}"},
            max_retries=options.retries,
            timeout=options.request_timeout,
        )
        self._answered = False

    async def close(self) -> None:
        await self._client.close()

    async def ask(
        self, messages: list[Any], used: Counter[str], tools: list[Any] | None = None, max_tokens: int | None = None
    ) -> tuple[dict[str, Any], str]:
        """The model's message, and why it ended. Its tokens are added to `used`.

        It ended by `length` if it reached `max_tokens`, and by `room` if the server cut it off sooner.
        """
        for resend in range(min(self.options.retries, _MOST_RESENDS) + 1):
            await asyncio.sleep(resend / 2)
            try:
                return await self._ask(messages, used, tools, max_tokens or self.options.max_tokens)
            except _FailedInside as inside:
                failure = inside.failure
        raise failure

    async def _ask(
        self, messages: list[Any], used: Counter[str], tools: list[Any] | None, max_tokens: int
    ) -> tuple[dict[str, Any], str]:
        options = self.options
        try:
            answer = await self._client.chat.completions.create(
                model=self.model,
                messages=messages,
                temperature=openai.omit if options.temperature is None else options.temperature,
                extra_body=options.extra_body,
                extra_headers=self._headers,
                max_tokens=max_tokens,
                tools=tools or openai.omit,
            )
        except openai.APIStatusError as error:
            raise self._http_failure(error.status_code, error.body) from None
        except openai.APIConnectionError as error:
            raise self._failure(f"gave no answer: {self._line(error)}", "passing") from None
        except (openai.APIError, ValueError):
            raise self._failure("answered with something that is not JSON", "request") from None
        self._raise_inside(getattr(answer, "error", None))
        choice = self._counted(answer, used).choices[0]
        ending = str(choice.finish_reason)
        self._raise_inside(getattr(choice, "error", None) or (ending in _BROKEN and {"message": ending}))
        if ending.startswith(_FILTERED):
            raise blocked(self.name, self._line(choice.message.refusal or ending))
        if choice.message.refusal:
            raise GaveUp(f"the model refused: {self._line(choice.message.refusal)}")
        if ending == "length" and answer.usage and 0 < (answer.usage.completion_tokens or 0) < 0.9 * max_tokens:
            ending = "room"
        return choice.message.to_dict(warnings=False), ending

    def _raise_inside(self, error: object) -> None:
        """A gateway that has already sent its 200 puts the error, with its status, in the body."""
        if not error:
            return
        code = error.get("code") if isinstance(error, dict) else None
        status = code if isinstance(code, int) else 502 if cause_of(400, error) == "request" else 400
        failure = self._http_failure(status, error)
        raise (
            _FailedInside(failure) if isinstance(failure, Outage) and cause_of(status, error) == "passing" else failure
        )

    def _http_failure(self, status: int, body: object) -> Exception:
        why = str(body.get("message") or body if isinstance(body, dict) else body)
        cause, said = cause_of(status, body), f"{status}: {self._line(why)}"
        if cause == "filter":
            return blocked(self.name, said)
        full = cause in ("request", "passing") and (status == 413 or (status != 429 and bool(_OVERFLOW.search(why))))
        hint = f" (the key is read from {KEY})" if status in (401, 403) else ""
        what = (
            f"says that the quota or credit is used up, with {said}" if cause == "quota" else f"answered {said}{hint}"
        )
        failure = self._failure(what, "request" if full or _BLIND in why else cause)
        return Overflow(failure) if full else failure

    def _counted(self, answer: ChatCompletion, used: Counter[str]) -> ChatCompletion:
        """The SDK does not validate what comes back."""
        choices = getattr(answer, "choices", None)
        if not (isinstance(choices, list) and choices and hasattr(getattr(choices[0], "message", None), "refusal")):
            raise self._failure(f"sent no chat completion: {self._line(answer)}", "request")
        self._answered = True
        if usage := answer.usage:
            cached = (usage.prompt_tokens_details and usage.prompt_tokens_details.cached_tokens) or 0
            fresh = max(0, (usage.prompt_tokens or 0) - cached)
            used.update(input=fresh, cached=cached, output=usage.completion_tokens or 0)
        return answer

    def _failure(self, what: str, cause: Cause) -> ProviderFault:
        kind = Outage if cause == "passing" or (cause == "request" and self._answered) else Rejected
        # The rest of the address is left out, since it may hold a key and this line is stored.
        return kind(f"{self.name}: {urlsplit(self.options.base_url or '').netloc} {what}", REMEDIES[cause])

    @staticmethod
    def _line(words: object) -> str:
        """One short line, without the key, which a server may quote."""
        return " ".join((str(words).replace(_key(), "[key]") if _key() else str(words)).split())[:300]


def words_of(message: dict[str, Any]) -> tuple[str, str]:
    """What the model wrote, and the reasoning that the server took out of it."""
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    reasoning = message.get("reasoning_content") or message.get("reasoning") or ""
    return str(content).strip(), str(reasoning)


def sendable(text: str) -> str:
    """Half of a surrogate pair could not be sent back."""
    return text.encode(errors="replace").decode()
