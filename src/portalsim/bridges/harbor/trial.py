"""What a Harbor task tells its sidecar, and the files by which the sidecar and Harbor signal to each other."""

import hmac
from hashlib import sha256
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from portalsim.agent_driver.conditions import Conditions
from portalsim.tasks import catalog
from portalsim.world.errors import PortalsimError

AGENT = "harbor"
"""The agent's name in a result. A sidecar cannot know which of Harbor's agents it serves."""
SETTINGS_FILE = "settings.json"
RUN_FOLDER = "run"
READY_FILE = "ready"
"""The sidecar writes its port here once the task is open."""
COLLECT_FILE = "collect"
"""Harbor's collect command makes this file to have the work graded. No network address does that."""
COLLECTED_FILE = "collected"
"""The sidecar makes this file once the result is in the run folder."""
SOLUTION_PATH = "/solution"


def hash_key(key: str) -> str:
    return sha256(key.encode(errors="replace")).hexdigest()


class TrialSettings(BaseModel):
    """The one instance that a sidecar serves, and how."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    task: str
    """A built-in task, or `FILE.yaml/VARIANT` for a scenario file, whose path is from the settings' folder."""
    seed: int
    fingerprint: str
    conditions: Conditions
    screen: tuple[int, int]
    browser: Literal["portalsim", "external"]
    solution_key_hash: str
    """The hash of the key that opens the reference solution. The key itself is only in the task's `solution/`."""

    def load_task(self, folder: Path) -> catalog.Task:
        """Return the task, or raise if this portalsim would build or grade it otherwise than the exporting one."""
        is_file = self.task.count("/") > 1
        task = catalog.pick(str(folder / self.task) if is_file else self.task, self.seed)
        if task.fingerprint != self.fingerprint:
            raise PortalsimError(
                f"the task was exported as version {self.fingerprint}, and this portalsim has {task.fingerprint}; "
                "build the image from the export's folder `image`, or export again"
            )
        return task

    def opens_solution(self, authorization: str) -> bool:
        """Whether a request's Authorization header holds the solution's key."""
        return hmac.compare_digest(hash_key(authorization.removeprefix("Bearer ")), self.solution_key_hash)
