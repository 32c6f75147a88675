"""Running the three providers' adapters against their mock servers, with no browser."""

import io
import json
from dataclasses import replace
from functools import cache

import pytest
from PIL import Image

from portalsim import ActionResult, Observation, PortalsimError
from portalsim.agent_driver import actions
from portalsim.agent_driver.agents.models import PROVIDERS, agent_factory
from portalsim.agent_driver.conditions import Conditions

from support.native_providers import KEY, MODELS, Raw
from support.provider import Provider, in_thread

SCREEN = (1280, 800)


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    """Give each provider the key that its mock expects, and no other."""
    for name in MODELS:
        for variable in PROVIDERS[name]:
            monkeypatch.delenv(variable, raising=False)
        monkeypatch.setenv(PROVIDERS[name][0], KEY)


def adapter(name, url, conditions=None, **options):
    """Make a provider's agent that talks to the server at `url`."""
    options = {"base_url": url, **({"retry_delay": 0.001} if name == "google" else {}), **options}
    return agent_factory(
        name, "any-model", {key: str(value) for key, value in options.items()}, conditions or Conditions()
    )()


@cache
def png(size, shade=0):
    file = io.BytesIO()
    Image.new("L", size, shade).save(file, "PNG")
    return file.getvalue()


def click(name, x=10, y=10):
    """Return a click as a provider's model would call for it."""
    return ("left_click", {"coordinate": [x, y]}) if name == "anthropic" else ("click", {"x": x, "y": y} | BUTTON[name])


BUTTON = {"openai": {"button": "left"}, "google": {}}


class Talk:
    """An adapter's whole conversation with scripted replies, and made-up observations in place of a browser."""

    def __init__(self, name, replies, conditions=None, screen=SCREEN, tree=None, padding=b"", faults=(), **options):
        self.model, self.turns, self.steps, self.raised = MODELS[name](replies), [], 0, None
        self.screen, self.padding, self.tree = screen, padding, tree
        with Provider(self.model, faults) as self.server:
            self.agent = adapter(name, self.server.url, conditions, **options)
            in_thread(self.loop())
        self.bodies = [request.body for request in self.server.requests]

    def screenshot(self):
        return b"" if self.agent.conditions.observe == "tree" else png(self.screen, self.steps % 4) + self.padding

    async def loop(self):
        seen = Observation("File the letter.", self.screenshot(), 0, 999, False, screen=self.screen, tree=self.tree)
        try:
            while not self.turns or self.turns[-1].actions[0]["type"] != "done":
                self.turns.append(await self.agent.act(seen))
                results = []
                for action in self.turns[-1].actions:
                    stopped = results and (results[-1].error or not results[-1].ran)
                    results.append(ActionResult(ran=False) if stopped else self.perform(action))
                screenshot = [result for result in results if result.ran][-1].image or self.screenshot()
                seen = replace(seen, screenshot=screenshot, step=self.steps, results=tuple(results))
        except PortalsimError as error:
            self.raised = error
        finally:
            await self.agent.close()

    def perform(self, action):
        self.steps += 1
        try:
            act = actions.parse(action, self.screen)
        except actions.BadAction as error:
            return ActionResult(ran=True, error=str(error))
        output = f"X={self.screen[0] - 1},Y=0" if act.type == "cursor_position" else None
        output = "No field has the focus." if action.get("text") == "lost" else output
        return ActionResult(True, output=output, image=png((self.screen[0], 300)) if act.type == "zoom" else None)

    def sent(self, n=-1):
        """Return the history in a request, as JSON text."""
        return json.dumps(self.model.history(self.bodies[n]))


def incomplete(reason):
    """Return the changes that mark one of OpenAI's responses as incomplete."""
    return {"status": "incomplete", "incomplete_details": {"reason": reason}}


SAFETY = {
    "openai": {"checks": [{"id": "sc", "code": "sensitive_domain", "message": "Health records."}]},
    "google": {"safety_decision": {"decision": "require_confirmation", "explanation": "Health records."}},
}


def guarded(name):
    """Return a click that comes with the provider's safety prompt."""
    verb, given = click(name)
    return verb, given | SAFETY.get(name, {})


def failing(status, message, **more):
    """Return a reply that is an HTTP error."""
    return Raw(status, {"error": {"message": message, **more}})
