"""Making requests to a server that speaks OpenAI's chat completions, and classifying its failures."""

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

from . import base
from .base import GaveUp
from .chat_format import Format
from .failures import REMEDIES, Cause, Outage, ProviderFault, Rejected, blocked, cause_of

KEY = "COMPATIBLE_API_KEY"
_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|maximum (model )?length|(prompt|input)\b.{0,40}too long|at most [1-9]\d* image",
    re.I,
)
_NO_IMAGES = "image input is not supported"
"""What llama.cpp says, with a 500, when it has no projector for images."""
_FILTERED = ("content_filter", "sensitive")
"""The finish reasons of a provider's content filter."""
_SERVER_FAULTS = ("error", "abort", "network_error", "insufficient_system_resource")
"""The finish reasons of a failure in the server, and not in the model."""
_MAX_RESENDS = 3
"""How often a request is sent again when its failure came inside a 200, where the SDK does not see it."""


class Options(Format, base.Options):
    """What `--option` sets for `compatible/`. docs/open-models.md describes each."""

    max_tokens: int = Field(default=2048, ge=1)
    temperature: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    extra_body: Json[dict[str, Any]] | None = None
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
    """Raise if the key holds a character that cannot be sent in a header."""
    if not re.fullmatch(r"[ -~]*", _key()):
        raise PortalsimError(f"{KEY} holds a character that no key has")


class Overflow(Exception):
    """The request is too large for the model. `failure` is what to raise if it cannot be made smaller."""

    def __init__(self, failure: PortalsimError) -> None:
        self.failure = failure


class _FailureInBody(Exception):
    """The body of a 200 response holds a failure that may be temporary."""

    def __init__(self, failure: PortalsimError) -> None:
        self.failure = failure


class ChatClient:
    """A client for one model on one chat completions server."""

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
        """Return the model's message and its finish reason, and add its tokens to `used`.

        The reason is `length` if the reply reached `max_tokens`, and `room` if the server cut it off sooner.
        """
        for resend in range(min(self.options.retries, _MAX_RESENDS) + 1):
            await asyncio.sleep(resend / 2)
            try:
                return await self._ask(messages, used, tools, max_tokens or self.options.max_tokens)
            except _FailureInBody as error:
                failure = error.failure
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
            raise self._failure(f"gave no answer: {self._one_line(error)}", "temporary") from None
        except (openai.APIError, ValueError):
            raise self._failure("answered with something that is not JSON", "request") from None
        self._raise_error_in_body(getattr(answer, "error", None))
        choice = self._check_and_count(answer, used).choices[0]
        finish_reason = str(choice.finish_reason)
        self._raise_error_in_body(
            getattr(choice, "error", None) or (finish_reason in _SERVER_FAULTS and {"message": finish_reason})
        )
        if finish_reason.startswith(_FILTERED):
            raise blocked(self.name, self._one_line(choice.message.refusal or finish_reason))
        if choice.message.refusal:
            raise GaveUp(f"the model refused: {self._one_line(choice.message.refusal)}")
        if finish_reason == "length" and answer.usage and 0 < (answer.usage.completion_tokens or 0) < 0.9 * max_tokens:
            finish_reason = "room"
        return choice.message.to_dict(warnings=False), finish_reason

    def _raise_error_in_body(self, error: object) -> None:
        """Raise the error in a response's body, if any. A gateway that has already sent its 200 puts it there."""
        if not error:
            return
        code = error.get("code") if isinstance(error, dict) else None
        status = code if isinstance(code, int) else 502 if cause_of(400, error) == "request" else 400
        failure = self._http_failure(status, error)
        raise (
            _FailureInBody(failure)
            if isinstance(failure, Outage) and cause_of(status, error) == "temporary"
            else failure
        )

    def _http_failure(self, status: int, body: object) -> Exception:
        why = str(body.get("message") or body if isinstance(body, dict) else body)
        cause, summary = cause_of(status, body), f"{status}: {self._one_line(why)}"
        if cause == "filter":
            return blocked(self.name, summary)
        full = cause in ("request", "temporary") and (status == 413 or (status != 429 and bool(_OVERFLOW.search(why))))
        hint = f" (the key is read from {KEY})" if status in (401, 403) else ""
        what = (
            f"says that the quota or credit is used up, with {summary}"
            if cause == "quota"
            else f"answered {summary}{hint}"
        )
        failure = self._failure(what, "request" if full or _NO_IMAGES in why else cause)
        return Overflow(failure) if full else failure

    def _check_and_count(self, answer: ChatCompletion, used: Counter[str]) -> ChatCompletion:
        """Check that an answer is a chat completion, which the SDK does not do, and add its tokens to `used`."""
        choices = getattr(answer, "choices", None)
        if not (isinstance(choices, list) and choices and hasattr(getattr(choices[0], "message", None), "refusal")):
            raise self._failure(f"sent no chat completion: {self._one_line(answer)}", "request")
        self._answered = True
        if usage := answer.usage:
            cached = (usage.prompt_tokens_details and usage.prompt_tokens_details.cached_tokens) or 0
            uncached = max(0, (usage.prompt_tokens or 0) - cached)
            used.update(input=uncached, cached=cached, output=usage.completion_tokens or 0)
        return answer

    def _failure(self, what: str, cause: Cause) -> ProviderFault:
        kind = Outage if cause == "temporary" or (cause == "request" and self._answered) else Rejected
        # The rest of the address is left out, since it may hold a key and this line is stored.
        return kind(f"{self.name}: {urlsplit(self.options.base_url or '').netloc} {what}", REMEDIES[cause])

    @staticmethod
    def _one_line(text: object) -> str:
        """Return text as one short line, without the key, which a server may quote."""
        return " ".join((str(text).replace(_key(), "[key]") if _key() else str(text)).split())[:300]
