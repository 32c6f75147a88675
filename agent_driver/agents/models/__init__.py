"""Adapters for `PROVIDER/MODEL`. Each is a module with a class `Adapter`, imported only when it is asked for."""

import importlib
import os
import re
from collections.abc import Callable, Mapping
from typing import Any

from pydantic import ValidationError

from portalsim.world.errors import PortalsimError, unknown

from ...conditions import Conditions
from ...install import install_command
from .base import ModelAgent, Options

PROVIDERS = {
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "openai": ("OPENAI_API_KEY",),
    "google": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    "compatible": (),
}
"""For each, the variables of which one must hold a key. The extra that installs its SDK has its name."""
PLUMBING = ("base_url", "retries", "request_timeout", "retry_delay")
"""Options that change no answer. They may differ on resuming, and are never stored: an address can hold a key."""


def installed(provider: str) -> type[ModelAgent[Any]]:
    """Import a provider's adapter."""
    try:
        adapter: type[ModelAgent[Any]] = importlib.import_module(f"{__name__}.{provider}").Adapter
    except ImportError as error:
        raise PortalsimError(f"{provider}/ needs an extra ({error}): {install_command(provider)}") from None
    return adapter


def key_variables(provider: str) -> list[str]:
    """Those of a provider's variables that hold a key. It raises if one is needed and none does."""
    variables = PROVIDERS[provider]
    found = [name for name in variables if os.environ.get(name, "").strip()]
    if variables and not found:
        raise PortalsimError(f"{provider}/ needs an API key: set {variables[0]}")
    for name in found:
        if not re.fullmatch(r"[ -~]+", os.environ[name].strip()):
            raise PortalsimError(f"{name} holds a character that no key has; copy the key again")
    return found


def adapter_of(provider: str, model: str) -> type[ModelAgent[Any]]:
    """Import a provider's adapter, and check that there is a key for it."""
    if not model.strip():
        raise PortalsimError(f"name the model: {provider}/MODEL")
    adapter = installed(provider)
    key_variables(provider)
    return adapter


def options_of(provider: str, given: Mapping[str, str]) -> Options:
    adapter = installed(provider)
    try:
        return adapter.takes.model_validate(given)
    except ValidationError as error:
        first = max(error.errors(), key=lambda each: each["type"] == "extra_forbidden")
        name, why = "".join(map(str, first["loc"][:1])), first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            raise PortalsimError(f"{provider}/: {unknown('option', name, adapter.takes.model_fields)}") from None
        raise PortalsimError(f"{provider}/: {f'--option {name}: ' * bool(name)}{why}") from None


def cautions(spec: str, given: Mapping[str, str], conditions: Conditions) -> list[str]:
    """What is likely to stop a run of `PROVIDER/MODEL`, or to leave its episodes ungraded."""
    provider = spec.partition("/")[0]
    return installed(provider).cautions(options_of(provider, given), conditions)


def maker(
    provider: str, model: str, given: Mapping[str, str], conditions: Conditions
) -> Callable[..., ModelAgent[Any]]:
    """Check all that can be checked without a request, and return what makes an agent under an episode's conditions."""
    adapter, options = adapter_of(provider, model), options_of(provider, given)
    adapter.check(options, conditions)
    return lambda own=conditions: adapter.make(model, options, own)
