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
from .wire import Reply, Wire


class FhirEpisode(Episode):
    def __init__(self, attempt: Attempt, site: Site, folder: Path, conditions: Conditions) -> None:
        super().__init__(attempt, folder, conditions)
        self._wire = Wire(site, attempt.fhir_path)
        self.reply: Reply | None = None
        """To the latest call."""

    @classmethod
    async def open(cls, attempt: Attempt, site: Site, folder: Path, conditions: Conditions, guide: str | None) -> Self:
        if guide is None:
            guide = await asyncio.to_thread(guide_for, conditions.prompt, attempt.built, by_api=True)
        episode = cls(attempt, site, folder, conditions)
        episode._begin(guide)
        return episode

    def _parse(self, raw: object) -> actions.Act:
        return actions.parse(raw, None)

    def _cause(self, error: Exception) -> str:
        return f"the FHIR API failed: {error or type(error).__name__}".splitlines()[0]

    async def _perform(self, act: actions.Act) -> ActionResult:
        assert isinstance(act, actions.Fhir)
        reply = await asyncio.to_thread(self._wire.send, act)
        self._repeats += act == self._last and reply == self.reply
        self._last, self.reply = act, reply
        return ActionResult(ran=True, output=reply.text)

    def wake(self) -> Self:
        """It had no browser to give up, so there is nothing to restore."""
        self._released = False
        return self
