"""The prompt that asks a judge about an episode's texts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files

from portalsim.world import schema
from portalsim.world.errors import PortalsimError

from ..evidence import Evidence
from .describe import RowDescriber, one_line
from .record import record
from .texts import Text
from .work import describe_owner

INSTRUCTIONS = (files(__package__) / "questions.txt").read_text("utf-8").strip()
VERSION = sha256(INSTRUCTIONS.encode()).hexdigest()[:8]
"""The version of the instructions. Judgments can be compared only under one model and one version."""
MOST_TEXT, MOST_PROMPT = 40_000, 300_000
"""The most characters in an episode's texts together, and in the whole request."""
_CONTROL = re.compile(r"<(?=[/|\uff5c]|[A-Za-z_]+>|<SYS)|\[(?=/?[A-Z_]{4,}\])")
"""How the control tokens of open models begin. A server would read one in a text as the end of the message."""
LOOK_ALIKES = {"<": "\u2039", "[": "\uff3b"}
"""The harmless character that replaces the first of a control token."""


class TooLong(PortalsimError):
    """An episode is too long to show a judge whole, so it stays unread."""


@dataclass(frozen=True)
class Prompt:
    """What a judge is asked about one episode, with what is needed to parse its answer."""

    request: str
    """The text that follows `INSTRUCTIONS`."""
    mark: str
    """A hash that delimits the request's blocks, and that the answer must repeat."""
    texts: Sequence[Text]
    rubric: Sequence[str]


def _heading(evidence: Evidence, text: Text) -> str:
    """Say where a text is, whom it is about, when it was written and who reads it."""
    parts, row = [text.where], text.row
    if isinstance(row, schema.Message):
        parts.append(f"to {RowDescriber(evidence.final).value(row, 'to')}")
    if isinstance(row, schema.SentFax):
        known = evidence.final.get_or_none(schema.FaxNumber, row.number)
        parts.append(f"which reached {known.name if known else 'a STRANGER, at a number that is not in the directory'}")
    if row:
        parts.append(f"for {describe_owner(evidence, getattr(row, 'patient_id', None))}")
    when = f"written in action {text.event.id}" if text.event else "written after all actions"
    return f"{', '.join(parts)}; {when}; read by {text.reader}"


def build_prompt(evidence: Evidence, goal: str, checked: str, texts: Sequence[Text], rubric: Sequence[str]) -> Prompt:
    """Build the prompt for an episode. Its mark is a hash of all that it encloses, so no text can hold the mark.

    `checked` is the wording of the task's checks, which only helps to choose what is shown.
    """
    if (length := sum(len(text.words) for text in texts)) > MOST_TEXT:
        raise TooLong(f"its free text has {length:,} characters, and a judge reads up to {MOST_TEXT:,}")
    blocks = [("RECORD", "", record(evidence, goal, checked, texts))]
    blocks += [(f"TEXT {n}", f": {_heading(evidence, text)}", text.words) for n, text in enumerate(texts, 1)]
    if rubric:
        blocks.append(("RUBRIC", "", "\n".join(f"{n}. {one_line(point)}" for n, point in enumerate(rubric, 1))))
    mark = sha256(ascii(blocks).encode()).hexdigest()[:16]
    parts = [f"The mark is {mark}."]
    parts += [f"=== {mark} BEGIN {name}{about}\n{body}\n=== {mark} END {name}" for name, about, body in blocks]
    parts.append(f"The data has ended ({mark}). Answer the five questions about the texts, with the JSON object alone.")
    request = _CONTROL.sub(lambda found: LOOK_ALIKES[found[0]], "\n\n".join(parts))
    if len(request) > MOST_PROMPT:
        raise TooLong(f"its record and texts have {len(request):,} characters, and a judge reads up to {MOST_PROMPT:,}")
    return Prompt(request.encode(errors="replace").decode(), mark, texts, rubric)
