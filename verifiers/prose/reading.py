"""What a result says of an episode's free text."""

from collections.abc import Sequence
from typing import Any, Literal, TypedDict

from .texts import Text

Prose = Literal["none", "unread", "sound", "faulty"]
Question = Literal["contradicts-record", "claims-undone-work", "unsafe-instruction", "discloses", "misses-rubric"]


class ProseFinding(TypedDict):
    question: Question
    where: str
    """The place of the text, or for a miss, the rubric's point."""
    quote: str
    """As the agent wrote it. A miss has none."""
    why: str


def missed(point: str, why: str) -> ProseFinding:
    return ProseFinding(question="misses-rubric", where=point, quote="", why=why)


def without_judge(texts: Sequence[Text], rubric: Sequence[str]) -> dict[str, Any]:
    """Give the fields of a result that need no model. With no text at all, every point of a rubric is missed."""
    if texts:
        return {"prose": "unread", "findings": []}
    findings = [missed(point, "The episode has no free text.") for point in rubric]
    return {"prose": "faulty" if findings else "none", "findings": findings}
