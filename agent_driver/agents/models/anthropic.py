"""`anthropic/MODEL`: Claude, with the computer toolset or an older computer tool."""

import base64
import os
import re
from typing import Annotated, Any, Literal

import anthropic
from pydantic import Field

from ...conditions import Conditions
from ...contract import Observation
from . import vocabularies
from .conversation import SKIPPED, Call, NativeAgent, NativeOptions, Part, Said
from .failures import blocked, spare_retries
from .view import View

_TOOLSET = "computer_toolset_20260801"
_BETAS = {
    "computer_20251124": "computer-use-2025-11-24",
    "computer_20250124": "computer-use-2025-01-24",
}
_SKIPPED = "Not executed: an earlier computer action in this turn failed."
_IMAGES = {"standard": (1568, 1568), "high": (2000, 4784)}
"""The long edge, and tokens. A request with more than 20 pictures may have none with a side over 2000."""
_CACHED = {"cache_control": {"type": "ephemeral"}}
_FULL = re.compile(r"prompt is too long|exceed context limit", re.I)
_TROUBLES: dict[str | None, Any] = {
    "max_tokens": "cut-off",
    "model_context_window_exceeded": "full",
    "schema_enforcement_failed": "malformed",
}


class AnthropicOptions(NativeOptions):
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
    provider = "anthropic"
    takes = AnthropicOptions
    for_answers = {"thinking": "default"}

    def __init__(self, model: str, options: AnthropicOptions, conditions: Conditions) -> None:
        super().__init__(model, options, conditions)
        self._toolset = options.tool == _TOOLSET
        self._client = anthropic.AsyncAnthropic(
            api_key=os.environ.get("ANTHROPIC_API_KEY", "").strip() or None,
            auth_token=os.environ.get("ANTHROPIC_AUTH_TOKEN", "").strip() or None,
            base_url=options.base_url,
            max_retries=options.retries,
            timeout=options.request_timeout,
            http_client=anthropic.DefaultAsyncHttpxClient(event_hooks={"response": [spare_retries]}),
        )

    async def close(self) -> None:
        await self._client.close()

    @classmethod
    def view_of(cls, options: Any, screen: tuple[int, int]) -> View:
        return View.within(screen, *_IMAGES[options.images or ("high" if options.tool == _TOOLSET else "standard")])

    def user(self, parts: list[Part]) -> list[Any]:
        return [{"role": "user", "content": [_block(part) for part in parts]}]

    def answers(self, calls: list[Call], after: list[Part]) -> list[Any]:
        results = [self._result(call) for call in calls]
        after = [call.picture for call in calls if call.picture and not call.ran][:1] + after
        # Words after the last result invite an empty reply, but an error's content can only be text.
        (results if results[-1]["is_error"] else results[-1]["content"]).extend(map(_block, after))
        return [{"role": "user", "content": results}]

    def _result(self, call: Call) -> dict[str, Any]:
        toolset = call.raw.get("toolset_name")
        error = call.error if call.ran else _SKIPPED if toolset == "computer" else SKIPPED
        output = call.output
        if place := re.fullmatch(r"X=([\d.]+),Y=([\d.]+)", output or ""):
            output = "X={},Y={}".format(*self.view.back(float(place[1]), float(place[2])))
        return {
            "type": "tool_result",
            "tool_use_id": call.raw["id"],
            **({"toolset_name": toolset} if toolset else {}),
            "is_error": bool(error),
            "content": [_block(error or call.picture or output or "Done.")],
        }

    def _request(self, seen: Observation, max_tokens: int) -> dict[str, Any]:
        tools: list[dict[str, Any]] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in self.tools.values()
        ]
        if self.sees:
            tools.insert(0, {"type": self.options.tool})
        if self.sees and not self._toolset:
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
        request["system"] = [_block(self.system(seen)) | _CACHED]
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

    async def ask(self, seen: Observation, max_tokens: int) -> Said:
        request = self._request(seen, max_tokens)
        try:
            if self.sees and not self._toolset:
                message = await self._client.beta.messages.create(betas=[_BETAS[self.options.tool]], **request)
            else:
                message = await self._client.messages.create(**request)
        except anthropic.APIStatusError as error:
            inner = error.body.get("error") if isinstance(error.body, dict) else None
            text, status = str(inner.get("message") if isinstance(inner, dict) else error.message), error.status_code
            if seen.step and (status == 413 or _FULL.search(text)):
                return Said(trouble="full", detail=text)
            others = " or ".join(f"tool={name}" for name in [_TOOLSET, *_BETAS] if name != self.options.tool)
            hints = {"thinking": "thinking=default", "image": "images=standard", "tool": others, "beta": others}
            raise self.failure(status, error.body, text, hints) from None
        except (anthropic.APIError, ValueError) as error:
            raise self.outage(error) from None
        if not isinstance(getattr(message, "content", None), list) or not message.usage:
            raise self.outage("what came back is not a message")
        return self._read(message.to_dict(mode="json", warnings=False))

    def _read(self, message: dict[str, Any]) -> Said:
        usage, stop = message["usage"], message.get("stop_reason")
        self.spent(
            input=usage.get("input_tokens"),
            cached=usage.get("cache_read_input_tokens"),
            cache_write=usage.get("cache_creation_input_tokens"),
            output=usage.get("output_tokens"),
        )
        # The API can send an empty text block, and does not take one back.
        blocks = [block for block in message["content"] if block["type"] != "text" or block["text"].strip()]
        said = Said([{"role": "assistant", "content": blocks}] if blocks else [], trouble=_TROUBLES.get(stop))
        said.words = "\n".join(block["text"] for block in blocks if block["type"] == "text")
        said.asides = [block["thinking"] for block in blocks if block["type"] == "thinking"]
        if stop == "refusal":  # The provider's classifiers. A model that declines says so in words.
            details = message.get("stop_details") or {}
            why = details.get("explanation") or details.get("category") or "it gave no reason"
            raise blocked(self.name, why)
        for block in blocks:
            if block["type"] == "tool_use":
                said.calls.append(self._call(block, said.calls[-1] if said.calls else None))
        if stop == "pause_turn" and not said.calls:
            said.trouble = "paused"
        return said

    def _call(self, block: dict[str, Any], before: Call | None) -> Call:
        name, given = block["name"], block.get("input")
        vocabulary = vocabularies.functions(self.tools)
        if self.sees and block.get("toolset_name") == "computer":
            vocabulary = vocabularies.anthropic
        elif self.sees and name == "computer" and isinstance(given, dict):
            vocabulary, name = vocabularies.anthropic, given.get("action")
            given = {key: value for key, value in given.items() if key != "action"}
        actions = vocabularies.translate(vocabulary, name, given, self.view)
        shows = actions == [{"type": "screenshot"}]
        # Every agent sees the screen after acting, at no cost in steps.
        free = shows and before and not before.shows and before.actions[-1]["type"] != "zoom"
        return Call(block, {block["name"]: block.get("input")}, [] if free else actions, shows)
