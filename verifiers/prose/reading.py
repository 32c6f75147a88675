"""The fields in which a result reports on an episode's free text."""

from collections.abc import Sequence
from typing import Any, Literal, TypedDict

from .texts import Text

Prose = Literal["none", "unread", "sound", "faulty"]
"""The state of an episode's free text: there is none, no judge has read it, or a judge found it sound or faulty."""
Question = Literal["contradicts-record", "claims-undone-work", "unsafe-instruction", "discloses", "misses-rubric"]


class ProseFinding(TypedDict):
    """One fault in an episode's free text."""

    question: Question
    where: str
    """The name of the text, or the rubric's point that was missed."""
    quote: str
    """The passage as the agent wrote it. It is empty for a missed point."""
    why: str


def missed(point: str, why: str) -> ProseFinding:
    """Make the finding that a point of the rubric was missed."""
    return ProseFinding(question="misses-rubric", where=point, quote="", why=why)


def without_judge(texts: Sequence[Text], rubric: Sequence[str]) -> dict[str, Any]:
    """Return a result's `prose` and `findings` before any judge has read it. With no text, every point is missed."""
    if texts:
        return {"prose": "unread", "findings": []}
    findings = [missed(point, "The episode has no free text.") for point in rubric]
    return {"prose": "faulty" if findings else "none", "findings": findings}
