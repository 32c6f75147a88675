"""One interface to all that a server has open, whichever browser it is worked in."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from flask import request

from portalsim.agent_driver.attempt import Attempt
from portalsim.agent_driver.conditions import DEFAULT_CONDITIONS, Conditions
from portalsim.agent_driver.contract import Result
from portalsim.agent_driver.driver import Driver
from portalsim.simulator import Episode
from portalsim.tasks.catalog import check_seed
from portalsim.tasks.suites import Split, seeds_in
from portalsim.world.errors import PortalsimError

from .attempt_store import AttemptStore, is_graded
from .backlogs import clock_in
from .episodes import Episodes, Limits
from .scenario_cache import ScenarioCache


class Sessions:
    """A server's attempts and episodes, by id.

    An attempt is worked in an outside browser, and is kept on disk. An episode is worked in portalsim's browser, and is
    stored when it is finished or the server stops.
    """

    def __init__(self, driver: Driver, out: Path, scenario_cache: ScenarioCache, limits: Limits) -> None:
        self.scenario_cache = scenario_cache
        self._portals = driver.server
        self.attempts = AttemptStore(driver.site, out)
        self.episodes = Episodes(self.attempts, limits)

    def _origin(self) -> str:
        """Return the portals' origin, on the host by which this request reached the server."""
        host = urlsplit(request.host_url).hostname or "127.0.0.1"
        return f"http://{f'[{host}]' if ':' in host else host}:{self._portals.port}"

    def work_page_values(self, attempt: Attempt) -> dict[str, Any]:
        """Return the values for `work.html`, which frames an attempt's desktop. None differs between twins."""
        return {
            "goal": attempt.instance.goal,
            "graded": is_graded(attempt.instance),
            "clock": clock_in(attempt),
            "clinic": attempt.world.clinic,
            "url": self.url_of(attempt),
        }

    def url_of(self, attempt: Attempt) -> str:
        return self._origin() + attempt.mount.path

    def fhir_url_of(self, attempt: Attempt) -> str | None:
        return attempt.fhir_path and self._origin() + attempt.fhir_path

    def start(
        self,
        name: str,
        seed: int,
        browser: bool,
        agent: str,
        conditions: Conditions = DEFAULT_CONDITIONS,
        after: int = 0,
        split: Split | None = None,
        screen: tuple[int, int] | None = None,
    ) -> str:
        """Start an episode in portalsim's browser if `browser`, and otherwise an attempt. Return its id."""
        [seed] = seeds_in(split, [check_seed(seed)])
        task = self.scenario_cache.pick(name, seed)
        if split and task.split not in (split, None):
            raise PortalsimError(f"{name} is not in the {split} split")
        if browser:
            conditions = conditions.for_task(task)
            if screen and conditions.observe == "fhir":
                raise PortalsimError('this episode would have no screen; for one, give "observe": "screenshot"')
            id = self.episodes.start(task, seed, agent, conditions, after, screen)
            if after or conditions.gives_solution or conditions.reward == "milestones":
                self._record_shown(task.id, seed)
            return id
        if replace(conditions, look=None) not in (DEFAULT_CONDITIONS, Conditions(observe=None)) or after:
            raise PortalsimError("reward, after, prompt, observe and max_steps do not apply to an external browser")
        return self.attempts.start(task, seed, look=conditions.look, screen=screen, agent=agent)

    def get(self, id: str) -> Attempt | Episode:
        return self.attempts.get(id) if id in self.attempts else self.episodes.get(id)

    def finish(self, id: str, message: str = "") -> Result:
        return self.attempts.finish(id, message) if id in self.attempts else self.episodes.finish(id)

    def mark_shown(self, result: Result) -> Result:
        """Record that a result is shown, and return it. Every result that goes to a client passes through here."""
        self._record_shown(result.task, result.seed)
        return result

    def _record_shown(self, task: str, seed: int) -> None:
        """Record an answer as shown to every client, since they share the token and choose their own names."""
        with self.attempts.lock:
            self.attempts.shown.add(task, seed, None)

    def discard(self, id: str) -> None:
        (self.attempts if id in self.attempts else self.episodes).discard(id)

    def close(self) -> None:
        with closing(self._portals), closing(self.attempts):
            self.episodes.close()
