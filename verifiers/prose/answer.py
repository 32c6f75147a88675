"""Parsing a judge's answer. A finding counts only if its quote is in the text."""

import json
import re
from collections.abc import Iterator
from typing import Annotated, Any, get_args

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError

from portalsim.world.errors import PortalsimError

from .describe import one_line
from .questions import LOOK_ALIKES, Prompt
from .reading import ProseFinding, Question, missed

_TO_PLAIN = str.maketrans(
    {shown: typed for typed, shown in LOOK_ALIKES.items()}
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys('\u2018\u2019\u201c\u201d"', "'")
)
"""Characters that a model may copy as their plain forms. Each maps to one, so positions in a text stay the same."""
_MOST_CHARACTERS = 600


class InvalidAnswer(PortalsimError):
    """A judge's answer cannot be used. The message quotes neither it nor the agent, so it can be sent to the judge."""


_Number = Annotated[int, BeforeValidator(lambda given: re.sub(r"(?i)^(text|t|point) ?", "", str(given))), Field(ge=1)]


class _QuotedEntry(BaseModel):
    text: _Number
    quote: str
    why: str


class _MissedEntry(BaseModel):
    point: _Number
    why: str


def _json_objects(reply: str) -> Iterator[dict[str, Any]]:
    """Yield each outermost JSON object in a reply, whatever text is around it."""
    decoder, end = json.JSONDecoder(strict=False), 0
    for start in (found.start() for found in re.finditer(r'\{\s*"', reply)):
        try:
            if start >= end:
                value, end = decoder.raw_decode(reply, start)
                yield value
        except (ValueError, RecursionError):
            continue


def _tidy(text: str) -> str:
    return one_line(text.encode(errors="replace").decode())[:_MOST_CHARACTERS]


def _quoted_finding(question: Question, entry: _QuotedEntry, prompt: Prompt) -> ProseFinding:
    """Turn an entry into a finding whose quote is as the agent wrote it. Raise if the text has no such passage."""
    if entry.text > len(prompt.texts):
        raise InvalidAnswer(f"there is no text {entry.text}")
    text, sought = prompt.texts[entry.text - 1], entry.quote.translate(_TO_PLAIN).split()
    found = re.search(r"\s+".join(map(re.escape, sought)), text.words.translate(_TO_PLAIN), re.I)
    if not found or not any(map(str.isalnum, found[0])):
        raise InvalidAnswer(f"a quote under {question} is not an exact passage of text {entry.text}")
    quote = text.words[found.start() : found.end()]
    return ProseFinding(question=question, where=text.where, quote=quote[:_MOST_CHARACTERS], why=_tidy(entry.why))


def _findings(question: Question, entries: object, prompt: Prompt) -> Iterator[ProseFinding]:
    if question != "misses-rubric":
        yield from (
            _quoted_finding(question, each, prompt) for each in TypeAdapter(list[_QuotedEntry]).validate_python(entries)
        )
        return
    for each in TypeAdapter(list[_MissedEntry]).validate_python(entries):
        if each.point > len(prompt.rubric):
            raise InvalidAnswer(f"the rubric has no point {each.point}")
        yield missed(prompt.rubric[each.point - 1], _tidy(each.why))


def findings_in(reply: str, prompt: Prompt) -> list[ProseFinding]:
    """Return the findings in the reply's last JSON object that has the prompt's mark, or raise `InvalidAnswer`.

    An object that the agent wrote, and that the judge repeats, cannot have the mark.
    """
    answers = [each for each in _json_objects(reply) if each.get("mark") == prompt.mark]
    if not answers:
        raise InvalidAnswer("it holds no JSON object with the mark")
    findings: list[ProseFinding] = []
    for question in get_args(Question):
        try:
            findings += _findings(question, answers[-1].get(question), prompt)
        except ValidationError:
            raise InvalidAnswer(f"{question} is missing, or is not a list of entries in the form asked for") from None
    return findings
