"""Whether a sample is grounded: whether its request holds every value that its reply types or relies on."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from portalsim.agent_driver.agents.models.replies import without_reasoning
from portalsim.agent_driver.agents.models.scratchpad import NOTE
from portalsim.agent_driver.contract import Action
from portalsim.agent_driver.remarks import rules_quoted_in, workings_in
from portalsim.agent_driver.screen_text import sentences
from portalsim.agent_driver.values import Value, figures_in, likeness, names_in, shows, values_sent

_PASSAGE_CHARACTERS = 400
_JSON_MARKUP = re.compile(r'"https?://[^"]*"|,?"\w+":|,(?=[{"])|[{}\[\]"]')


class Need(NamedTuple):
    """A value that a reply uses."""

    value: Value
    about: str
    """The reply's words about it, by which the passage that it came from is told from one that has it by chance."""
    is_required: bool = True
    """Whether the reply is ungrounded without it. A figure in a thought may be the model's own count or estimate."""


def needs_of(words: str, actions: Sequence[Action]) -> Iterator[Need]:
    """Yield what a reply needs: what it types, what that is worked out from, the rule and the values in its words."""
    words = without_reasoning(words)
    thought, workings = re.sub(NOTE, " ", words, flags=re.S), workings_in(words)
    results = " | ".join(result for _, result in workings)

    def not_worked_out(values: list[Value]) -> list[Value]:
        return [value for value in values if not (value.can_be_worked_out and shows(results, value))]

    for inputs, _ in workings:
        titles = [Value(title, "word") for title in re.findall(r'"([^"]+)"', inputs)]
        yield from (Need(value, thought) for value in titles or figures_in(inputs) or [Value(inputs, "word")])
    yield from (Need(Value(rule, "word"), rule) for rule in rules_quoted_in(words))
    for action in (each for each in actions if isinstance(each, dict)):
        about = f"{thought} {action.get('text', '')}"
        yield from (Need(value, about) for value in not_worked_out(values_sent(action)))
        words += f"\n{action.get('message', '')}"
    for sentence in (each for line in re.split(r"\n|</?memory>", words) for each in sentences(line)):
        said = [*not_worked_out(figures_in(sentence)), *names_in(sentence)]
        yield from (Need(each, sentence, each.kind == "identifier") for each in said)


class Passages:
    """Some text that was shown, such as one screen or one message, in which a value's source can be looked for."""

    def __init__(self, passages: Sequence[str]) -> None:
        self.passages, self._whole = passages, " | ".join(passages)

    def shows(self, value: Value) -> bool:
        return shows(self._whole, value)

    def source_of(self, need: Need) -> tuple[int, str] | None:
        """Return the passage that shows a value and is most like the words about it, after how alike they are."""
        if not self.shows(need.value):
            return None
        found = [(likeness(each, need.about), each) for each in self.passages if shows(each, need.value)]
        return max(found, key=lambda each: (each[0], -len(each[1])), default=None)


def passages_of(text: str) -> Passages:
    """Split a message, a tree or a FHIR reply into passages that are short enough to note."""
    pieces = re.split(r"\n|</?memory>", text)
    if '{"resourceType"' in text:  # A resource's values are enough, and a reply may be cut off partway.
        resources = (each for piece in pieces for each in re.split(r'\{"fullUrl"|\\n', piece))
        pieces = [" ".join(_JSON_MARKUP.sub(" ", each).split()).strip(": ") for each in resources]
    wrapped = (textwrap.wrap(each, _PASSAGE_CHARACTERS, break_on_hyphens=False) for each in pieces)
    return Passages([part for each in wrapped for part in each])


def ungrounded(needs: Sequence[Need], context: Sequence[Passages]) -> list[str]:
    """List the required values that a request does not show."""
    missing = (need for need in needs if need.is_required and not any(each.shows(need.value) for each in context))
    return list(dict.fromkeys(need.value.text for need in missing))
