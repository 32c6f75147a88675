"""The card of an attempt: the JSON file that lies beside its world in the run folder's `open/`."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import BaseModel, FiniteFloat

from portalsim.agent_driver.contract import Result
from portalsim.runs.folder import write_whole
from portalsim.runs.stored_result import parse_result
from portalsim.tasks.instance import Instance


class Card(BaseModel):
    """What an unfinished attempt needs beside its world."""

    token: str
    began: FiniteFloat
    """When it started, put later by all the time since then for which no server was running."""
    resumed: FiniteFloat = 0
    """When a server last opened it."""
    about: dict[str, str]
    background: str
    title: str = ""
    instance: Instance


@dataclass(frozen=True)
class Finished:
    """What takes the card's place once the attempt is graded."""

    result: Result
    title: str = ""


def read_card(path: Path) -> Card | Finished:
    stored = json.loads(path.read_bytes())
    return read_finished(path) if "result" in stored else Card.model_validate(stored)


def read_finished(path: Path) -> Finished:
    stored = json.loads(path.read_bytes())
    return Finished(parse_result(stored["result"]), stored.get("title", ""))


def write_card(path: Path, card: Card | Finished) -> None:
    write_whole(path, json.dumps(card.model_dump(mode="json") if isinstance(card, Card) else asdict(card)).encode())
