"""The set forms in a turn's words that an export can check: a note, a value that is worked out, and a quoted rule."""

import re
from collections.abc import Sequence

_WORKED_OUT = re.compile(r"Worked out from (.+?): (.+?)\.(?:\s|$)")
_HANDBOOK_SAYS = re.compile(r'The handbook says: "(.+)"\.')
_NOTE_CHARACTERS = 1000


def note(text: str) -> str:
    """Write a note for the scratchpad. Text from a screen cannot end the note, or pass for an action."""
    plain = re.sub(r"<(?=[/A-Za-z|])", "< ", " ".join(text.split())).replace("Action:", "Action -")
    return f"<memory>{plain[:_NOTE_CHARACTERS]}</memory>"


def worked_out(inputs: Sequence[str], values: Sequence[str]) -> str:
    """Say that values are worked out, as in "Worked out from $15.00 and $20.80: 35.80."."""
    given = " and ".join(each.replace(": ", ", ").rstrip(".") for each in inputs)
    return f"Worked out from {given}: {' and '.join(values)}."


def workings_in(words: str) -> list[tuple[str, str]]:
    """List the inputs and the results of each `worked_out` sentence in a turn's words."""
    return _WORKED_OUT.findall(words)


def handbook_says(words: str) -> str:
    """Quote the rule on which a decision rests."""
    return f'The handbook says: "{words}".'


def rules_quoted_in(words: str) -> list[str]:
    """List what each `handbook_says` sentence in a turn's words quotes."""
    return _HANDBOOK_SAYS.findall(words)
