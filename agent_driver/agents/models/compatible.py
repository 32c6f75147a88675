"""`compatible/MODEL`: any server that speaks OpenAI's chat completions, such as vLLM, Ollama or llama.cpp."""

import json
import os
import re
from typing import Any, Self
from urllib.parse import urlsplit

import openai
from openai.types.chat import ChatCompletion
from pydantic import Field, Json, model_validator

from portalsim.world.errors import PortalsimError

from ...actions import INVALID
from ...conditions import Conditions
from ...contract import Observation, Turn
from . import chat
from .base import GaveUp, Outage, Rejected
from .conventions.base import Unreadable
from .conventions.qwen import tool_call

KEY = "COMPATIBLE_API_KEY"
_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|maximum (model )?length|(prompt|input)\b.{0,40}too long|at most [1-9]\d* image",
    re.I,
)
_BLIND = "image input is not supported"
"""llama.cpp says this, with a 500, when it has no projector."""


class Options(chat.Options):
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


class Adapter(chat.Chat[Options]):
    takes = Options

    def __init__(self, model: str, options: Options, conditions: Conditions) -> None:
        super().__init__(model, options, conditions)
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
        self._wasted = 0

    @classmethod
    def check(cls, options: Any, conditions: Conditions) -> None:
        super().check(options, conditions)
        if not re.fullmatch(r"[ -~]*", _key()):
            raise PortalsimError(f"{KEY} holds a character that no key has")

    async def close(self) -> None:
        await self._client.close()

    async def reply(self, seen: Observation) -> Turn:
        self.show(seen)
        choice = (await self._ask(seen)).choices[0]
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise GaveUp(f"the model refused: {self._line(choice.message.refusal or 'content_filter')}")
        text = _text(choice.message.to_dict(warnings=False))
        try:
            if choice.finish_reason == "length":
                raise Unreadable("the reply was cut off; be briefer")
            if not chat.spoken(text):
                raise Unreadable("the reply was empty")
            _, actions = self.options.on(seen.screen).read(chat.spoken(text))
        except Unreadable as fault:
            self._wasted += 1
            if self._wasted >= self.options.patience:
                raise GaveUp(f"{self._wasted} replies in a row were unusable; the last: {fault}") from None
            self.said(text, str(fault))
            return Turn([{"type": INVALID, "why": str(fault)}], text)
        self._wasted = 0
        self.said(text)
        return Turn(actions, text)

    async def _ask(self, seen: Observation) -> ChatCompletion:
        options = self.options
        while True:
            try:
                answer = await self._client.chat.completions.create(
                    model=self.model,
                    messages=self.messages(),  # type: ignore[arg-type]
                    max_tokens=options.max_tokens,
                    temperature=openai.omit if options.temperature is None else options.temperature,
                    extra_body=options.extra_body,
                    extra_headers=self._headers,
                )
            except openai.APIStatusError as error:
                status = error.status_code
                why = str(error.body.get("message") or error.body if isinstance(error.body, dict) else error.body)
                full = status == 413 or (status != 429 and bool(_OVERFLOW.search(why)))
                if full and self.shrink(seen):
                    continue
                passing = status in (408, 409, 429) or (status >= 500 and not full and _BLIND not in why)
                hint = f" (the key is read from {KEY})" if status in (401, 403) else ""
                raise self._failure(f"answered {status}: {self._line(why)}{hint}", passing) from None
            except openai.APIConnectionError as error:
                raise self._failure(f"gave no answer: {self._line(error)}", passing=True) from None
            except (openai.APIError, ValueError):
                raise self._failure("answered with something that is not JSON", passing=False) from None
            return self._counted(answer)

    def _counted(self, answer: ChatCompletion) -> ChatCompletion:
        """The SDK does not validate what comes back."""
        choices = getattr(answer, "choices", None)
        if not (isinstance(choices, list) and choices and hasattr(getattr(choices[0], "message", None), "refusal")):
            raise self._failure(f"sent no chat completion: {self._line(answer)}", passing=False)
        self._answered = True
        if usage := answer.usage:
            cached = (usage.prompt_tokens_details and usage.prompt_tokens_details.cached_tokens) or 0
            fresh = max(0, (usage.prompt_tokens or 0) - cached)
            self.used.update(input=fresh, cached=cached, output=usage.completion_tokens or 0)
        return answer

    def _failure(self, what: str, passing: bool) -> PortalsimError:
        kind = Outage if passing or self._answered else Rejected
        # The rest of the address is left out, since it may hold a key and this line is stored.
        return kind(f"compatible/{self.model}: {urlsplit(self.options.base_url or '').netloc} {what}")

    @staticmethod
    def _line(words: object) -> str:
        """One short line, without the key, which a server may quote."""
        return " ".join((str(words).replace(_key(), "[key]") if _key() else str(words)).split())[:300]


def _text(message: dict[str, Any]) -> str:
    """The reply as the model wrote it, before the server took out its reasoning and its calls."""
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    reasoning = message.get("reasoning_content") or message.get("reasoning")
    parts = [f"<think>{reasoning}</think>" if reasoning else "", str(content).strip()]
    functions = [call.get("function") or {} for call in message.get("tool_calls") or []]
    for function in functions if "<tool_call>" not in parts[1] else []:
        given = function.get("arguments")
        parts.append(tool_call(function.get("name"), given if isinstance(given, str) else json.dumps(given)))
    # Half of a surrogate pair could not be sent back.
    return "\n".join(filter(None, parts)).encode(errors="replace").decode()
