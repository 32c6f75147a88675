"""Adapters for `PROVIDER/MODEL`. Each is a module with a class `Adapter`, imported only when it is asked for."""

import importlib
import os
from collections.abc import Callable, Mapping
from typing import Any

from pydantic import ValidationError

from portalsim.world.errors import PortalsimError, unknown

from ...conditions import Conditions
from .base import ModelAgent

PROVIDERS = {
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "openai": ("OPENAI_API_KEY",),
    "google": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    "compatible": (),
}
"""For each, the variables of which one must hold a key. The extra that installs its SDK has its name."""
PLUMBING = ("base_url", "retries", "request_timeout", "retry_delay")
"""Options that change no answer. They may differ on resuming, and are never stored: an address can hold a key."""


def adapter_of(provider: str, model: str) -> type[ModelAgent[Any]]:
    """Import a provider's adapter, and check that there is a key for it."""
    if not model.strip():
        raise PortalsimError(f"name the model: {provider}/MODEL")
    try:
        adapter: type[ModelAgent[Any]] = importlib.import_module(f"{__name__}.{provider}").Adapter
    except ImportError as error:
        raise PortalsimError(f"{provider}/ needs an extra: pip install 'portalsim[{provider}]' ({error})") from None
    variables = PROVIDERS[provider]
    if variables and not any(os.environ.get(name, "").strip() for name in variables):
        raise PortalsimError(f"{provider}/ needs an API key: set {variables[0]}")
    return adapter


def maker(
    provider: str, model: str, given: Mapping[str, str], conditions: Conditions
) -> Callable[..., ModelAgent[Any]]:
    """Check all that can be checked without a request, and return what makes an agent under an episode's conditions."""
    adapter = adapter_of(provider, model)
    try:
        options = adapter.takes.model_validate(given)
    except ValidationError as error:
        first = max(error.errors(), key=lambda each: each["type"] == "extra_forbidden")
        name, why = "".join(map(str, first["loc"][:1])), first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            raise PortalsimError(f"{provider}/: {unknown('option', name, adapter.takes.model_fields)}") from None
        raise PortalsimError(f"{provider}/: {f'--option {name}: ' * bool(name)}{why}") from None
    adapter.check(options, conditions)
    return lambda own=conditions: adapter.make(model, options, own)
