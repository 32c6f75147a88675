"""The adapter for `google/MODEL`: Gemini, with its computer-use tool."""

import re
from typing import Any, Literal

import httpx2
from google import genai
from google.genai import errors, types
from pydantic import Field, field_validator

from portalsim.world.errors import unknown_name_message

from ...conditions import Conditions
from ...contract import Observation
from . import vocabularies
from .conversation import SKIPPED, Call, ModelReply, NativeAgent, NativeOptions, Part
from .failures import REMEDIES, Rejected, blocked, is_lasting, one_line

_URL = "https://office.example/"
"""A stand-in for the page's address, which every function response must have. The desktop has no address bar."""
_CONTEXT_FULL = re.compile(r"exceeds the maximum number of tokens|payload size exceeds", re.I)
_FILTERS = ("SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "ESCALATION", "MODEL_ARMOR")
_PROBLEMS: dict[str, Any] = dict.fromkeys(["MAX_TOKENS", "CONTINUATION"], "cut-off") | dict.fromkeys(
    ["MALFORMED_FUNCTION_CALL", "MALFORMED_RESPONSE", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS"], "malformed"
)
"""The finish reasons that are the model's doing. Any other is the provider's."""
_POLICIES = [each.name.lower() for each in types.SafetyPolicy if each.name != "SAFETY_POLICY_UNSPECIFIED"]
_SAFETY_ADVICE = (
    "If your terms with Google allow it, add --option disabled_safety_policies=all to turn those policies off, "
    "or --option acknowledge_safety=true to confirm each time"
)


class GoogleOptions(NativeOptions):
    """What `--option` sets for Gemini. docs/models.md describes each."""

    effort: Literal["minimal", "low", "medium", "high", "xhigh"] | None = None
    thoughts: bool = True
    acknowledge_safety: bool = False
    retry_delay: float = Field(default=1, gt=0)
    disabled_safety_policies: tuple[str, ...] = ()

    @field_validator("disabled_safety_policies", mode="before")
    @classmethod
    def _check_policies(cls, text: str) -> list[str]:
        names = text.lower().replace(",", " ").split()
        for name in sorted(set(names) - {"all", *_POLICIES}):
            raise ValueError(unknown_name_message("policy", name, _POLICIES))
        return _POLICIES if "all" in names else names

    @property
    def has_safety_choice(self) -> bool:
        """Whether the user has chosen what to do about Gemini's safety prompts."""
        return self.acknowledge_safety or bool(self.disabled_safety_policies)


def _part(part: Part) -> types.Part:
    return types.Part(text=part) if isinstance(part, str) else types.Part.from_bytes(data=part, mime_type="image/png")


def _safety(call: types.FunctionCall) -> dict[str, Any]:
    decision = (call.args or {}).get("safety_decision")
    return decision if isinstance(decision, dict) else {}


class Adapter(NativeAgent[GoogleOptions]):
    """A conversation over Gemini's API."""

    provider = "google"
    options_model = GoogleOptions
    judge_defaults = {"thoughts": "false"}

    def __init__(self, model: str, options: GoogleOptions, conditions: Conditions) -> None:
        super().__init__(model, options, conditions)
        # Left to itself, the SDK takes aiohttp where that is installed, and then raises other errors.
        self._http = httpx2.AsyncClient(follow_redirects=True, event_hooks={"response": [self._skip_futile_retries]})
        delay = options.retry_delay
        http = types.HttpOptions(
            base_url=options.base_url,
            timeout=max(1, round(options.request_timeout * 1000)),
            retry_options=types.HttpRetryOptions(attempts=options.retries + 1, initial_delay=delay, jitter=delay),
            httpx_async_client=self._http,
        )
        self._client = genai.Client(vertexai=False, http_options=http)

    @classmethod
    def cautions(cls, options: Any, conditions: Conditions) -> list[str]:
        if not conditions.has_pictures or options.acknowledge_safety:
            return []
        if options.has_safety_choice:
            return ["If Gemini still asks a person to confirm an action, that episode is an error, with no grade."]
        return [
            "Gemini asks a person to confirm changes to health records and the sending of messages, which most tasks "
            f"need. The run stops the first time that it asks. {_SAFETY_ADVICE}."
        ]

    @classmethod
    def picture_tokens(cls, size: tuple[int, int]) -> int:
        return 1120  # At any size.

    async def _skip_futile_retries(self, response: httpx2.Response) -> None:
        """Raise at a lasting 429. The SDK retries every 429, but lets any other exception through."""
        if await is_lasting(response):
            error = errors.APIError(429, response.json())
            raise self.failure(429, error.details, error.message or error, {})

    async def close(self) -> None:
        await self._client.aio.aclose()
        self._client.close()
        await self._http.aclose()

    def user_message(self, parts: list[Part]) -> list[Any]:
        return [types.Content(role="user", parts=[_part(part) for part in parts])]

    def tool_results(self, calls: list[Call], after: list[Part]) -> list[Any]:
        """Put everything inside the responses: a part beside them would begin a new turn, and end the thinking."""
        parts = []
        for call in calls:
            shown = [call.picture, *(after if call is calls[-1] else [])]
            text = "\n".join(part for part in [call.output, *shown] if isinstance(part, str))
            error = call.error if call.ran else SKIPPED
            response = {
                "url": _URL if self.has_pictures else None,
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

    def _config(self, observation: Observation, max_tokens: int) -> types.GenerateContentConfig:
        computer = types.ComputerUse(
            environment=types.Environment.ENVIRONMENT_BROWSER,
            disabled_safety_policies=list(map(types.SafetyPolicy, self.options.disabled_safety_policies)) or None,
        )
        functions = [
            types.FunctionDeclaration(name=name, description=tool.description, parameters_json_schema=tool.parameters)
            for name, tool in self.tools.items()
        ]
        tools: list[Any] = [types.Tool(computer_use=computer)] * self.has_pictures
        tools += [types.Tool(function_declarations=functions)] * bool(functions)
        level = types.ThinkingLevel(self.options.effort) if self.options.effort else None
        thinking = types.ThinkingConfig(include_thoughts=self.options.thoughts, thinking_level=level)
        return types.GenerateContentConfig(
            system_instruction=self.system(observation),
            tools=tools or None,
            max_output_tokens=max_tokens,
            thinking_config=thinking if level or self.options.thoughts else None,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )

    async def ask(self, observation: Observation, max_tokens: int) -> ModelReply:
        config = self._config(observation, max_tokens)
        try:
            response = await self._client.aio.models.generate_content(
                model=self.model, contents=self.history, config=config
            )
        except errors.APIError as error:
            text = str(error.message or error)
            if observation.has_begun and (error.code == 413 or _CONTEXT_FULL.search(text)):
                return ModelReply(problem="full", detail=text)
            raise self.failure(error.code, error.details, text, {"thought": "thoughts=false"}) from None
        except (httpx2.ReadError, httpx2.WriteError, httpx2.RemoteProtocolError) as error:
            return ModelReply(problem="failed", detail=repr(error))  # The SDK does not retry a dropped connection.
        except (httpx2.HTTPError, ValueError) as error:
            raise self.outage(repr(error)) from None
        return self._read_reply(response)

    def _read_reply(self, response: types.GenerateContentResponse) -> ModelReply:
        usage = response.usage_metadata or types.GenerateContentResponseUsageMetadata()
        cached = usage.cached_content_token_count or 0
        self.count_tokens(
            input=(usage.prompt_token_count or 0) + (usage.tool_use_prompt_token_count or 0) - cached,
            cached=cached,
            output=(usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0),
        )
        if not response.candidates:
            if (feedback := response.prompt_feedback) and feedback.block_reason:
                raise blocked(self.name, f"{feedback.block_reason.name} {feedback.block_reason_message or ''}")
            return ModelReply(problem="failed", detail="the reply has no candidate")
        candidate = response.candidates[0]
        reason = candidate.finish_reason.name if candidate.finish_reason else "STOP"
        why = one_line(f"{reason} {candidate.finish_message or ''}")
        if reason == "PUP_LIMITED_DISABLED":
            raise Rejected(f"{self.name}: Google has limited or suspended this account: {why}", REMEDIES["account"])
        if reason.removeprefix("IMAGE_") in _FILTERS:
            raise blocked(self.name, why)
        parts = (candidate.content and candidate.content.parts) or []
        model_reply = ModelReply(
            [candidate.content], text="".join(part.text or "" for part in parts if not part.thought)
        )
        model_reply.log_lines = [part.text or "" for part in parts if part.thought]
        if reason not in ("STOP", "FINISH_REASON_UNSPECIFIED"):
            model_reply.problem, model_reply.detail = _PROBLEMS.get(reason, "failed"), reason
        else:
            model_reply.calls = [
                self._read_call(part.function_call, model_reply) for part in parts if part.function_call
            ]
        return model_reply

    def _read_call(self, call: types.FunctionCall, model_reply: ModelReply) -> Call:
        arguments, safety = call.args or {}, _safety(call)
        if isinstance(arguments.get("intent"), str):
            model_reply.log_lines.append(arguments["intent"])
        if safety.get("decision") == "require_confirmation":
            if not self.options.has_safety_choice:  # Going on would pay for episodes of which few could be graded.
                raise Rejected(
                    f"{self.name} asks a person to confirm: {one_line(safety.get('explanation'))}", _SAFETY_ADVICE
                )
            model_reply.log_lines.append(self.confirm(safety.get("explanation"), self.options.acknowledge_safety))
        elif str(safety.get("decision")).startswith("block"):
            raise blocked(self.name, safety.get("explanation"))
        arguments = {key: value for key, value in arguments.items() if key not in ("intent", "safety_decision")}
        native = self.has_pictures and call.name not in self.tools
        vocabulary = vocabularies.google if native else vocabularies.functions(self.tools)
        return Call(
            call, {call.name: arguments}, vocabularies.translate(vocabulary, call.name, arguments, self.view), native
        )
