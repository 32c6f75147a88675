"""`portalsim doctor`, which checks the browser, an agent and its provider before a run."""

import asyncio
import io
import json
import platform
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_args

import click
from PIL import Image, ImageDraw

from portalsim.agent_driver import actions, agents
from portalsim.agent_driver.agents import models
from portalsim.agent_driver.agents.models.base import GaveUp
from portalsim.agent_driver.agents.models.failures import ProviderFault, one_line
from portalsim.agent_driver.conditions import Conditions, Observe
from portalsim.agent_driver.contract import Observation, Turn
from portalsim.agent_driver.driver import Driver
from portalsim.agent_driver.episode_loop import call_on_thread, provider_fault
from portalsim.agent_driver.redact import redact
from portalsim.arguments import parse_screen
from portalsim.tasks import catalog
from portalsim.world.errors import PortalsimError

from .values import parse_options

_BROWSER_SECONDS, _AGENT_SECONDS = 180, 600
_GOALS = {False: "Click the Fax tab at the top of the screen.", True: "Search for any one Patient."}
"""The goal that a model is given, by whether it works over FHIR."""
_CALL_REMEDY = "Check that the model can use this tool. For compatible/, try another --option convention"


class _Checklist:
    """The lines that the doctor prints, one for each thing checked, and the count of faults."""

    def __init__(self) -> None:
        self.faults = 0

    def report(self, state: str, subject: str, message: object, remedy: str = "") -> None:
        self.faults += state == "FAULT"
        line = f"{state:<6}{subject:<11}{one_line(message)}" + f"\n{'':<17}{redact(remedy)}." * bool(remedy)
        click.echo("".join(c if c.isprintable() or c == "\n" else " " for c in line))  # A model's reply is untrusted.

    @contextmanager
    def checking(self, subject: str, remedy: str = "") -> Iterator[Callable[[str], None]]:
        """Run one check: yield a function that reports success, and report any exception as a fault.

        portalsim's own errors mostly say what to do. `remedy` is the advice for any other.
        """
        try:
            yield lambda message: self.report("ok", subject, message)
        except ProviderFault as fault:
            self.report("FAULT", subject, fault, fault.remedy)
        except PortalsimError as error:
            self.report("FAULT", subject, error, remedy if isinstance(error, GaveUp | actions.BadAction) else "")
        except Exception as error:
            self.report("FAULT", subject, f"{type(error).__name__}: {error}".removesuffix(": "), remedy)


async def _first_observation(screen: tuple[int, int], conditions: Conditions) -> tuple[Observation, str]:
    """Open an episode as a run does, and return its first observation and the name of the browser."""
    by_api, driver = conditions.observe == "fhir", Driver(screen)
    task = next(each for each in catalog.select(["clinical" if by_api else "smoke"]) if each.by_api == by_api)
    try:
        with tempfile.TemporaryDirectory(prefix="portalsim-") as folder:
            async with asyncio.timeout(_BROWSER_SECONDS):
                episode = await driver.episode(task, 0, Path(folder), conditions)
            await episode.close()
            return episode.observe(), "" if by_api else driver.pool.executable or "Playwright's Chromium"
    finally:
        await driver.close()


def _fake_observation(screen: tuple[int, int], conditions: Conditions) -> Observation:
    """Draw an observation by hand, so that an agent can be checked where the browser cannot start."""
    image, file = Image.new("RGB", screen, "white"), io.BytesIO()
    ImageDraw.Draw(image).text((20, 10), "EHR      Fax      Downloads", "black", font_size=18)
    image.save(file, "PNG")
    png, tree = file.getvalue() * conditions.has_pictures, '[1] tab "Fax"' if conditions.has_tree else None
    return Observation(_GOALS[False], png, 0, 50, False, screen=screen, tree=tree, observe=str(conditions.observe))


def _check_browser(checklist: _Checklist, screen: tuple[int, int], conditions: Conditions) -> Observation:
    """Check that an episode opens, and return an observation to try the agent on."""
    subject = "episode" if conditions.observe == "fhir" else "browser"
    with checklist.checking(subject, "Set PORTALSIM_BROWSER to a Chrome, Chromium or Edge that starts here") as ok:
        observation, browser = asyncio.run(_first_observation(screen, conditions))
        if observation.screenshot:
            ok("{} took a screenshot of {} by {}".format(browser, *Image.open(io.BytesIO(observation.screenshot)).size))
        else:
            ok(f"{browser} gave an accessibility tree" if browser else "it opened over FHIR, which needs no browser")
        return observation
    return _fake_observation(screen, conditions)


async def _first_reply(kind: agents.AgentKind, observation: Observation) -> str:
    """Make the agent and ask it once. Return a description of its reply, or raise if the reply is unusable."""
    thread, agent, began = ThreadPoolExecutor(1, "portalsim-agent"), None, time.perf_counter()
    try:
        async with asyncio.timeout(_AGENT_SECONDS):
            agent = await call_on_thread(thread, kind.make, None)
            reply = await call_on_thread(thread, agent.act, observation)
    except Exception as error:
        raise provider_fault(kind, error) or error from None
    finally:
        thread.shutdown(wait=False)
        if agent and kind.is_model:
            with suppress(Exception):
                await agent.close()
    turn = reply if isinstance(reply, Turn) else Turn(reply)
    first: Any = turn.actions[0] if isinstance(turn.actions, list | tuple) and turn.actions else turn.actions
    actions.parse(first, None if observation.observe == "fhir" else observation.screen)
    tokens = f" and {sum(turn.tokens.values()):,} tokens" if turn.tokens else ""
    return f"{kind.name} replied in {time.perf_counter() - began:.1f} s{tokens}: {json.dumps(first, default=str):.200}"


def _check_model(
    checklist: _Checklist, spec: str, options: Mapping[str, str], conditions: Conditions, observation: Observation
) -> None:
    """Check a provider's extra and key, and if both are there, make one call to the model."""
    (provider, _, model), earlier_faults = spec.partition("/"), checklist.faults
    with checklist.checking("extra") as ok:
        models.import_adapter(provider)
        ok(f"{provider} is installed")
    with checklist.checking("key") as ok:
        found = models.key_variables(provider)
        ok(f"{' and '.join(found)} is set" if found else "none is needed, unless the server wants COMPATIBLE_API_KEY")
    if checklist.faults > earlier_faults:
        return checklist.report("-", "call", "not made")
    with checklist.checking("call", _CALL_REMEDY) as ok:
        make = models.agent_factory(provider, model, {"retries": "0", **options}, conditions)
        for caution in models.cautions(spec, options, conditions):
            checklist.report("note", "policy", caution)
        kind = agents.AgentKind(spec, lambda episode: make(), is_model=True)
        ok(asyncio.run(_first_reply(kind, replace(observation, goal=_GOALS[conditions.observe == "fhir"]))))
    return None


def _list_providers(checklist: _Checklist) -> None:
    """Print whether each provider is ready. One that is not is no fault, since none was asked for."""
    for provider in models.PROVIDERS:
        try:
            models.import_adapter(provider)
            keys = models.key_variables(provider)
        except PortalsimError as error:
            checklist.report("-", provider, error)
        else:
            checklist.report("ok", provider, "the extra is installed" + "".join(f", and {key} is set" for key in keys))


@click.command()
@click.option("--agent", help="PROVIDER/MODEL or FILE.py:CLASS, to ask for one action.")
@click.option("--option", "options", multiple=True, metavar="NAME=VALUE", help="For a model's adapter. It repeats.")
@click.option("--observe", default="screenshot", type=click.Choice(get_args(Observe)), help="What the agent is shown.")
@click.option("--screen", default="1280x800", show_default=True, help="The screen's width and height.")
def doctor(agent: str | None, options: tuple[str, ...], observe: Observe, screen: str) -> int:
    """Check that a run can start, and say what to do about each fault.

    It starts the browser and takes a screenshot. For a model it checks the extra and the key, and pays for one small
    call with the tool that a run uses. It exits with 1 if there is a fault.

    \b
    Example: portalsim doctor --agent anthropic/MODEL
    """
    adapter_options, size, conditions = parse_options(options), parse_screen(screen), Conditions(observe=observe)
    if adapter_options and agent is None:
        raise PortalsimError("--option needs --agent PROVIDER/MODEL")
    checklist = _Checklist()
    click.echo(f"portalsim {version('portalsim')}, Python {platform.python_version()}, {platform.system()}")
    observation = _check_browser(checklist, size, conditions)
    if agent is None:
        _list_providers(checklist)
    elif agents.split_spec(agent) is None and agent.partition("/")[0] in models.PROVIDERS:
        _check_model(checklist, agent, adapter_options, conditions, observation)
    else:
        with checklist.checking("agent", "Mend the class: `act` takes an observation, and returns an action") as ok:
            kind = agents.load(agent, adapter_options, conditions)
            if agents.split_spec(agent) is None:
                ok(f"{agent} is built in, and needs no key")
            else:
                ok(asyncio.run(_first_reply(kind, observation)))
    if checklist.faults:
        click.echo(f"{checklist.faults} {'fault' if checklist.faults == 1 else 'faults'}.")
    else:
        click.echo("No fault." + " To try a model: portalsim doctor --agent PROVIDER/MODEL" * (agent is None))
    return int(bool(checklist.faults))
