"""Seeded slips for the reference agent: small mistakes that change no record, and that its next action repairs."""

from collections.abc import Mapping
from random import Random
from typing import Any

from portalsim.tasks.playbooks.intents import Choose, Fill, Intent, Tab, Tick

_REPAIRS: dict[type, str] = {
    Fill: "The field has a typing mistake, so I type it again.",
    Choose: "That was the wrong option, so I choose again.",
    Tick: "That was the wrong answer, so I choose again.",
    Tab: "That was the wrong tab.",
}


def repair_words(intent: Intent) -> str:
    """Say what went wrong in a slip that was made in place of this intent."""
    return _REPAIRS[type(intent)]


def _mistyped(text: str, draws: Random) -> str:
    """Swap two neighbouring characters of a text, or leave one out, or else type its only one twice."""
    at = draws.randrange(len(text))
    swapped = text[:at] + text[at : at + 2][::-1] + text[at + 2 :]
    return swapped if swapped != text and draws.random() < 0.5 else text[:at] + text[at + 1 :] or text * 2


def slip_for(intent: Intent, target: Mapping[str, Any], draws: Random) -> Intent | None:
    """Return a mistake to make in place of an intent, or None if it allows none that would show on the screen.

    `target` is what locate.js says of the intent's target, which is in view.
    """
    if not isinstance(intent, Fill | Choose | Tick | Tab) or target.get("on") or target.get("hidden"):
        return None
    if isinstance(intent, Fill):
        is_typed = intent.text and intent.text != target["value"]
        return Fill(intent.label, _mistyped(intent.text, draws)) if is_typed else None
    wanted = (intent.option if isinstance(intent, Choose) else intent[0]).rstrip("*")
    others = [each for each in target["others"] if not each.startswith(wanted)]
    if not others or (isinstance(intent, Choose) and target["value"].startswith(wanted)):
        return None
    other = draws.choice(others)
    return intent._replace(option=other) if isinstance(intent, Choose) else type(intent)(other, *intent[1:])
