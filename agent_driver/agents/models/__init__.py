"""The adapters behind `PROVIDER/MODEL`. An adapter is a module with a class `Adapter`, imported only on demand."""

import importlib
import os
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from portalsim.world.errors import PortalsimError, unknown_name_message

from ...conditions import Conditions
from ...install import install_command
from .base import ModelAgent, Options

PROVIDERS = {
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "openai": ("OPENAI_API_KEY",),
    "google": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    "compatible": (),
}
"""The variables that may hold each provider's key. The extra that installs a provider's SDK has its name."""
CONNECTION_OPTIONS = ("base_url", "retries", "request_timeout", "retry_delay")
"""The options that change no answer. They may differ on resuming, and are never stored: an address can hold a key."""
OptionsT = TypeVar("OptionsT", bound=BaseModel)


def import_adapter(provider: str) -> type[ModelAgent[Any]]:
    """Import a provider's adapter, or raise with the command that installs its SDK."""
    try:
        adapter: type[ModelAgent[Any]] = importlib.import_module(f"{__name__}.{provider}").Adapter
    except ImportError as error:
        raise PortalsimError(f"{provider}/ needs an extra ({error}): {install_command(provider)}") from None
    return adapter


def key_variables(provider: str) -> list[str]:
    """List a provider's variables that hold a key. Raise if a key is needed and missing, or is mangled."""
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
    adapter = import_adapter(provider)
    key_variables(provider)
    return adapter


def parse_options(kind: type[OptionsT], raw_options: Mapping[str, str], agent: str) -> OptionsT:
    """Check the values of `--option` against what an agent takes. `agent` names it in an error."""
    try:
        return kind.model_validate(raw_options)
    except ValidationError as error:
        first = max(error.errors(), key=lambda each: each["type"] == "extra_forbidden")
        name, why = "".join(map(str, first["loc"][:1])), first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            raise PortalsimError(f"{agent}: {unknown_name_message('option', name, kind.model_fields)}") from None
        raise PortalsimError(f"{agent}: {f'--option {name}: ' * bool(name)}{why}") from None


def options_of(provider: str, raw_options: Mapping[str, str]) -> Options:
    """Check the values of `--option` against what a provider's adapter takes."""
    return parse_options(import_adapter(provider).options_model, raw_options, f"{provider}/")


def cautions(spec: str, raw_options: Mapping[str, str], conditions: Conditions) -> list[str]:
    """List warnings about what is likely to stop a run of `PROVIDER/MODEL`, or to leave its episodes ungraded."""
    provider = spec.partition("/")[0]
    return import_adapter(provider).cautions(options_of(provider, raw_options), conditions)


def agent_factory(
    provider: str, model: str, raw_options: Mapping[str, str], conditions: Conditions
) -> Callable[..., ModelAgent[Any]]:
    """Check all that can be checked without a request, and return a function that makes an agent.

    The function may be given an episode's own conditions, in place of `conditions`.
    """
    adapter, options = adapter_of(provider, model), options_of(provider, raw_options)
    adapter.check(options, conditions)
    return lambda episode_conditions=conditions: adapter(model, options, episode_conditions)
