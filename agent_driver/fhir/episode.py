"""An episode whose actions are calls on its attempt's FHIR API."""

import asyncio
from pathlib import Path
from typing import Self

from portalsim.portals.site import Site

from .. import actions
from ..attempt import Attempt
from ..conditions import Conditions
from ..contract import ActionResult
from ..episode import Episode
from ..guides import guide_for
from .client import FhirClient, Reply


class FhirEpisode(Episode):
    """An episode with no screen. Each action is one call, whose reply is the action's output."""

    def __init__(self, attempt: Attempt, site: Site, folder: Path, conditions: Conditions) -> None:
        super().__init__(attempt, folder, conditions)
        self._client = FhirClient(site, attempt.fhir_path)
        self.reply: Reply | None = None
        """The reply to the latest call."""

    @classmethod
    async def open(cls, attempt: Attempt, site: Site, folder: Path, conditions: Conditions, guide: str | None) -> Self:
        """Make the first observation. With no `guide`, the conditions decide it."""
        if guide is None:
            guide = await asyncio.to_thread(guide_for, conditions.prompt, attempt.built, by_api=True)
        episode = cls(attempt, site, folder, conditions)
        episode._begin(guide)
        return episode

    def _parse(self, raw: object) -> actions.ParsedAction:
        return actions.parse(raw, None)

    def _describe_outage(self, error: Exception) -> str:
        return f"the FHIR API failed: {error or type(error).__name__}".splitlines()[0]

    async def _perform(self, action: actions.ParsedAction) -> ActionResult:
        assert isinstance(action, actions.Fhir)
        reply = await asyncio.to_thread(self._client.send, action)
        self._repeats += action == self._last_action and reply == self.reply
        self._last_action, self.reply = action, reply
        return ActionResult(ran=True, output=reply.text)

    def wake(self) -> Self:
        """End a rest. There was no browser to release, so there is nothing to restore."""
        self._released = False
        return self
