"""The adapter for `anthropic/MODEL`: Claude, with the computer toolset or an older computer tool."""

import base64
import os
import re
from typing import Annotated, Any, Literal

import anthropic
from pydantic import Field

from ...conditions import Conditions
from ...contract import Observation
from . import vocabularies
from .conversation import SKIPPED, Call, ModelReply, NativeAgent, NativeOptions, Part
from .failures import blocked, skip_futile_retries
from .view import View

_TOOLSET = "computer_toolset_20260801"
_BETAS = {
    "computer_20251124": "computer-use-2025-11-24",
    "computer_20250124": "computer-use-2025-01-24",
}
_SKIPPED = "Not executed: an earlier computer action in this turn failed."
_IMAGE_LIMITS = {"standard": (1568, 1568), "high": (2000, 4784)}
"""A picture's longest edge and most tokens. With over 20 pictures in a request, no side may be over 2000."""
_CACHED = {"cache_control": {"type": "ephemeral"}}
_CONTEXT_FULL = re.compile(r"prompt is too long|exceed context limit", re.I)
_PROBLEMS: dict[str | None, Any] = {
    "max_tokens": "cut-off",
    "model_context_window_exceeded": "full",
    "schema_enforcement_failed": "malformed",
}


class AnthropicOptions(NativeOptions):
    """What `--option` sets for Claude. docs/models.md describes each."""

    tool: Literal["computer_toolset_20260801", "computer_20251124", "computer_20250124"] = "computer_toolset_20260801"
    images: Literal["standard", "high"] | None = None
    thinking: Literal["adaptive", "off", "default"] | Annotated[int, Field(ge=1024)] | None = None
    effort: str | None = None


def _block(part: Part) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    source = {"type": "base64", "media_type": "image/png", "data": base64.b64encode(part).decode()}
    # A picture that the server shrank in silence would shift every click.
    return {"type": "image", "source": source, "transformations": {"oversized_image": "error"}}


class Adapter(NativeAgent[AnthropicOptions]):
    """A conversation over Anthropic's Messages API."""

    provider = "anthropic"
    options_model = AnthropicOptions
    judge_defaults = {"thinking": "default"}

    def __init__(self, model: str, options: AnthropicOptions, conditions: Conditions) -> None:
        super().__init__(model, options, conditions)
        self._toolset = options.tool == _TOOLSET
        self._client = anthropic.AsyncAnthropic(
            api_key=os.environ.get("ANTHROPIC_API_KEY", "").strip() or None,
            auth_token=os.environ.get("ANTHROPIC_AUTH_TOKEN", "").strip() or None,
            base_url=options.base_url,
            max_retries=options.retries,
            timeout=options.request_timeout,
            http_client=anthropic.DefaultAsyncHttpxClient(event_hooks={"response": [skip_futile_retries]}),
        )

    async def close(self) -> None:
        await self._client.close()

    @classmethod
    def view_of(cls, options: Any, screen: tuple[int, int]) -> View:
        return View.within(
            screen, *_IMAGE_LIMITS[options.images or ("high" if options.tool == _TOOLSET else "standard")]
        )

    def user_message(self, parts: list[Part]) -> list[Any]:
        return [{"role": "user", "content": [_block(part) for part in parts]}]

    def tool_results(self, calls: list[Call], after: list[Part]) -> list[Any]:
        results = [self._result(call) for call in calls]
        after = [call.picture for call in calls if call.picture and not call.ran][:1] + after
        # Words after the last result invite an empty reply, but an error's content can only be text.
        (results if results[-1]["is_error"] else results[-1]["content"]).extend(map(_block, after))
        return [{"role": "user", "content": results}]

    def _result(self, call: Call) -> dict[str, Any]:
        toolset = call.raw.get("toolset_name")
        error = call.error if call.ran else _SKIPPED if toolset == "computer" else SKIPPED
        output = call.output
        if pointer := re.fullmatch(r"X=([\d.]+),Y=([\d.]+)", output or ""):
            output = "X={},Y={}".format(*self.view.from_screen(float(pointer[1]), float(pointer[2])))
        return {
            "type": "tool_result",
            "tool_use_id": call.raw["id"],
            **({"toolset_name": toolset} if toolset else {}),
            "is_error": bool(error),
            "content": [_block(error or call.picture or output or "Done.")],
        }

    def _request(self, observation: Observation, max_tokens: int) -> dict[str, Any]:
        tools: list[dict[str, Any]] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in self.tools.values()
        ]
        if self.has_pictures:
            tools.insert(0, {"type": self.options.tool})
        if self.has_pictures and not self._toolset:
            tools[0] |= {"name": "computer", "display_width_px": self.view.size[0]}
            tools[0] |= {"display_height_px": self.view.size[1]}
            tools[0] |= {"enable_zoom": True} if self.options.tool == "computer_20251124" else {}
        # The cache is looked up only 20 blocks back, so the end of the last request is marked as well as this one's.
        messages = list(self.history)
        users = [n for n, message in enumerate(messages) if message["role"] == "user"]
        for n in [] if self.instructions else users[-2:]:  # A single question is never sent again.
            *blocks, last = messages[n]["content"]
            messages[n] = {"role": "user", "content": [*blocks, last | _CACHED]}
        request: dict[str, Any] = {"model": self.model, "max_tokens": max_tokens, "messages": messages}
        request |= {"tools": tools} if tools else {}
        request["system"] = [_block(self.system(observation)) | _CACHED]
        match self.options.thinking or ("adaptive" if self._toolset else "default"):
            case "adaptive":
                request["thinking"] = {"type": "adaptive", "display": "summarized"}
            case "off":
                request["thinking"] = {"type": "disabled"}
            case int(budget):
                request |= {"thinking": {"type": "enabled", "budget_tokens": budget}, "max_tokens": max_tokens + budget}
        if self.options.effort:
            request["output_config"] = {"effort": self.options.effort}
        return request

    async def ask(self, observation: Observation, max_tokens: int) -> ModelReply:
        request = self._request(observation, max_tokens)
        try:
            if self.has_pictures and not self._toolset:
                message = await self._client.beta.messages.create(betas=[_BETAS[self.options.tool]], **request)
            else:
                message = await self._client.messages.create(**request)
        except anthropic.APIStatusError as error:
            inner = error.body.get("error") if isinstance(error.body, dict) else None
            text, status = str(inner.get("message") if isinstance(inner, dict) else error.message), error.status_code
            if observation.has_begun and (status == 413 or _CONTEXT_FULL.search(text)):
                return ModelReply(problem="full", detail=text)
            others = " or ".join(f"tool={name}" for name in [_TOOLSET, *_BETAS] if name != self.options.tool)
            hints = {"thinking": "thinking=default", "image": "images=standard", "tool": others, "beta": others}
            raise self.failure(status, error.body, text, hints) from None
        except (anthropic.APIError, ValueError) as error:
            raise self.outage(error) from None
        if not isinstance(getattr(message, "content", None), list) or not message.usage:
            raise self.outage("what came back is not a message")
        return self._read_reply(message.to_dict(mode="json", warnings=False))

    def _read_reply(self, message: dict[str, Any]) -> ModelReply:
        usage, stop = message["usage"], message.get("stop_reason")
        self.count_tokens(
            input=usage.get("input_tokens"),
            cached=usage.get("cache_read_input_tokens"),
            cache_write=usage.get("cache_creation_input_tokens"),
            output=usage.get("output_tokens"),
        )
        # The API can send an empty text block, and does not take one back.
        blocks = [block for block in message["content"] if block["type"] != "text" or block["text"].strip()]
        model_reply = ModelReply(
            [{"role": "assistant", "content": blocks}] if blocks else [], problem=_PROBLEMS.get(stop)
        )
        model_reply.text = "\n".join(block["text"] for block in blocks if block["type"] == "text")
        model_reply.log_lines = [block["thinking"] for block in blocks if block["type"] == "thinking"]
        if stop == "refusal":  # The provider's classifiers. A model that declines says so in words.
            details = message.get("stop_details") or {}
            why = details.get("explanation") or details.get("category") or "it gave no reason"
            raise blocked(self.name, why)
        for block in blocks:
            if block["type"] == "tool_use":
                model_reply.calls.append(self._read_call(block, model_reply.calls[-1] if model_reply.calls else None))
        if stop == "pause_turn" and not model_reply.calls:
            model_reply.problem = "paused"
        return model_reply

    def _read_call(self, block: dict[str, Any], before: Call | None) -> Call:
        """Translate a `tool_use` block. `before` is the call before it in the same reply."""
        name, arguments = block["name"], block.get("input")
        vocabulary = vocabularies.functions(self.tools)
        if self.has_pictures and block.get("toolset_name") == "computer":
            vocabulary = vocabularies.anthropic
        elif self.has_pictures and name == "computer" and isinstance(arguments, dict):
            vocabulary, name = vocabularies.anthropic, arguments.get("action")
            arguments = {key: value for key, value in arguments.items() if key != "action"}
        actions = vocabularies.translate(vocabulary, name, arguments, self.view)
        is_screenshot = actions == [{"type": "screenshot"}]
        # Every agent sees the screen after acting, at no cost in steps.
        costs_no_step = is_screenshot and before and not before.shows_screen and before.actions[-1]["type"] != "zoom"
        return Call(block, {block["name"]: block.get("input")}, [] if costs_no_step else actions, is_screenshot)
