"""An attempt's metadata: the file `open/ID.json` in the run folder, beside the attempt's world."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from pydantic import BaseModel, FiniteFloat

from portalsim.agent_driver.contract import Result
from portalsim.runs.folder import write_atomically
from portalsim.runs.stored_result import parse_result
from portalsim.tasks.derived.explanations import Explanation
from portalsim.tasks.instance import Instance

from .backlogs import ItemDetails


class OpenAttempt(BaseModel):
    """What reopening an unfinished attempt needs, apart from its world."""

    token: str
    """The secret in the address of its portals."""
    began: FiniteFloat
    """When it started, moved later by all the time since then for which no server was running."""
    resumed: FiniteFloat = 0
    """When a server last opened it."""
    about: dict[str, str]
    """Who works it: the `agent`, and in a study the `participant`."""
    background: str
    title: str = ""
    screen: tuple[int, int] | None = None
    """The size of the screen, if the client gave one."""
    instance: Instance


@dataclass(frozen=True)
class FinishedAttempt:
    """What the file holds once the attempt is graded."""

    result: Result
    title: str = ""
    explanations: list[Explanation] = field(default_factory=list)
    """Why each work item's right outcome was right. Only the result page shows them."""
    items: list[ItemDetails] = field(default_factory=list)
    """For a backlog, what that page shows of each item beside its grade."""


def read_metadata(path: Path) -> OpenAttempt | FinishedAttempt:
    stored = json.loads(path.read_bytes())
    return read_finished(path) if "result" in stored else OpenAttempt.model_validate(stored)


def read_finished(path: Path) -> FinishedAttempt:
    stored = json.loads(path.read_bytes())
    result, explanations = parse_result(stored["result"]), stored.get("explanations", [])
    return FinishedAttempt(
        result,
        stored.get("title", ""),
        [Explanation.model_validate(each) for each in explanations],
        [ItemDetails.model_validate(each) for each in stored.get("items", [])],
    )


def write_metadata(path: Path, metadata: OpenAttempt | FinishedAttempt) -> None:
    write_atomically(
        path,
        json.dumps(
            metadata.model_dump(mode="json") if isinstance(metadata, OpenAttempt) else asdict(metadata),
            default=BaseModel.model_dump,
        ).encode(),
    )
