"""`google/MODEL`: Gemini, with its computer-use tool."""

import re
from typing import Any, Literal

import httpx2
from google import genai
from google.genai import errors, types
from pydantic import Field

from ...conditions import Conditions
from ...contract import Observation
from . import vocabularies
from .base import GaveUp
from .conversation import SKIPPED, Call, NativeAgent, NativeOptions, Part, Said, one_line

_URL = "https://office.example/"
"""Every answer must have one, and the desktop has no address bar."""
_QUOTA = re.compile(r"PerDay|limit: 0\b|spending cap|credits are depleted")
"""A limit for the minute is also called a quota, but it passes."""
_FULL = re.compile(r"exceeds the maximum number of tokens|payload size exceeds", re.I)
_REFUSALS = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "ESCALATION", "PUP_LIMITED_DISABLED")


class GoogleOptions(NativeOptions):
    effort: Literal["minimal", "low", "medium", "high", "xhigh"] | None = None
    thoughts: bool = True
    acknowledge_safety: bool = False
    retry_delay: float = Field(default=1, gt=0)


def _part(part: Part) -> types.Part:
    return types.Part(text=part) if isinstance(part, str) else types.Part.from_bytes(data=part, mime_type="image/png")


def _safety(call: types.FunctionCall) -> dict[str, Any]:
    decision = (call.args or {}).get("safety_decision")
    return decision if isinstance(decision, dict) else {}


class Adapter(NativeAgent[GoogleOptions]):
    provider = "google"
    takes = GoogleOptions
    for_answers = {"thoughts": "false"}

    def __init__(self, model: str, options: GoogleOptions, conditions: Conditions) -> None:
        super().__init__(model, options, conditions)
        # Left to itself, the SDK takes aiohttp where that is installed, and then raises other errors.
        self._http = httpx2.AsyncClient(follow_redirects=True)
        delay = options.retry_delay
        http = types.HttpOptions(
            base_url=options.base_url,
            timeout=max(1, round(options.request_timeout * 1000)),
            retry_options=types.HttpRetryOptions(attempts=options.retries + 1, initial_delay=delay, jitter=delay),
            httpx_async_client=self._http,
        )
        self._client = genai.Client(vertexai=False, http_options=http)

    async def close(self) -> None:
        await self._client.aio.aclose()
        self._client.close()
        await self._http.aclose()

    def user(self, parts: list[Part]) -> list[Any]:
        return [types.Content(role="user", parts=[_part(part) for part in parts])]

    def answers(self, calls: list[Call], after: list[Part]) -> list[Any]:
        """All goes inside the responses: a part beside them would begin a new turn, and end the model's thinking."""
        parts = []
        for call in calls:
            shown = [call.picture, *(after if call is calls[-1] else [])]
            text = "\n".join(part for part in [call.output, *shown] if isinstance(part, str))
            error = call.error if call.ran else SKIPPED
            response = {
                "url": _URL if self.sees else None,
                "error": error,
                "output": text if text or error else "Done.",
                "safety_acknowledgement": "true" * (_safety(call.raw).get("decision") == "require_confirmation"),
            }
            pictures = [
                types.FunctionResponsePart(inline_data=types.FunctionResponseBlob(mime_type="image/png", data=part))
                for part in shown
                if isinstance(part, bytes)
            ]
            answer = types.FunctionResponse(
                id=call.raw.id,
                name=call.raw.name,
                response={key: value for key, value in response.items() if value},
                parts=pictures or None,
            )
            parts.append(types.Part(function_response=answer))
        return [types.Content(role="user", parts=parts)]

    def _config(self, seen: Observation, max_tokens: int) -> types.GenerateContentConfig:
        computer = types.ComputerUse(environment=types.Environment.ENVIRONMENT_BROWSER)
        functions = [
            types.FunctionDeclaration(name=name, description=tool.description, parameters_json_schema=tool.parameters)
            for name, tool in self.tools.items()
        ]
        tools: list[Any] = [types.Tool(computer_use=computer)] * self.sees
        tools += [types.Tool(function_declarations=functions)] * bool(functions)
        level = types.ThinkingLevel(self.options.effort) if self.options.effort else None
        thinking = types.ThinkingConfig(include_thoughts=self.options.thoughts, thinking_level=level)
        return types.GenerateContentConfig(
            system_instruction=self.system(seen),
            tools=tools or None,
            max_output_tokens=max_tokens,
            thinking_config=thinking if level or self.options.thoughts else None,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )

    async def ask(self, seen: Observation, max_tokens: int) -> Said:
        config = self._config(seen, max_tokens)
        try:
            response = await self._client.aio.models.generate_content(
                model=self.model, contents=self.history, config=config
            )
        except errors.APIError as error:
            text = str(error.message or error)
            if seen.step and (error.code == 413 or _FULL.search(text)):
                return Said(trouble="full", detail=text)
            quota = error.code == 402 or (error.code == 429 and bool(_QUOTA.search(str(error.details))))
            raise self.failure(error.code, text, quota=quota, hints={"thought": "thoughts=false"}) from None
        except (httpx2.ReadError, httpx2.WriteError, httpx2.RemoteProtocolError) as error:
            return Said(trouble="failed", detail=repr(error))  # The SDK does not retry a dropped connection.
        except (httpx2.HTTPError, ValueError) as error:
            raise self.outage(repr(error)) from None
        return self._read(response)

    def _read(self, response: types.GenerateContentResponse) -> Said:
        usage = response.usage_metadata or types.GenerateContentResponseUsageMetadata()
        cached = usage.cached_content_token_count or 0
        self.spent(
            input=(usage.prompt_token_count or 0) + (usage.tool_use_prompt_token_count or 0) - cached,
            cached=cached,
            output=(usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0),
        )
        if not response.candidates:
            if (feedback := response.prompt_feedback) and feedback.block_reason:
                why = f"{feedback.block_reason.name} {feedback.block_reason_message or ''}"
                raise GaveUp(f"the provider refused: {one_line(why)}")
            return Said(trouble="failed", detail="the reply has no candidate")
        candidate = response.candidates[0]
        reason = candidate.finish_reason.name if candidate.finish_reason else "STOP"
        if reason.removeprefix("IMAGE_") in _REFUSALS:
            why = f"{reason} {candidate.finish_message or ''}"
            raise GaveUp(f"the provider refused: {one_line(why)}")
        parts = (candidate.content and candidate.content.parts) or []
        said = Said([candidate.content], words="".join(part.text or "" for part in parts if not part.thought))
        said.asides = [part.text or "" for part in parts if part.thought]
        if reason not in ("STOP", "FINISH_REASON_UNSPECIFIED"):
            said.trouble, said.detail = "cut-off" if reason == "MAX_TOKENS" else "malformed", reason
        else:
            said.calls = [self._call(part.function_call, said) for part in parts if part.function_call]
        return said

    def _call(self, call: types.FunctionCall, said: Said) -> Call:
        given, safety = call.args or {}, _safety(call)
        if isinstance(given.get("intent"), str):
            said.asides.append(given["intent"])
        if safety.get("decision") == "require_confirmation":
            said.asides.append(self.confirm(safety.get("explanation"), self.options.acknowledge_safety))
        elif str(safety.get("decision")).startswith("block"):
            raise GaveUp(f"the provider refused: {one_line(safety.get('explanation'))}")
        given = {key: value for key, value in given.items() if key not in ("intent", "safety_decision")}
        native = self.sees and call.name not in self.tools
        vocabulary = vocabularies.google if native else vocabularies.functions(self.tools)
        return Call(call, {call.name: given}, vocabularies.translate(vocabulary, call.name, given, self.view), native)
