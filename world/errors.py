"""Errors that the user can put right, and the "did you mean" wording that they share."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import SequenceMatcher

_MOST_LISTED = 12
"""The most known names that a message lists."""


class PortalsimError(Exception):
    """An error in the user's input or set-up. The message names the cause."""


class NotFound(PortalsimError, LookupError):
    """A record that was asked for does not exist."""


class Refused(PortalsimError):
    """A command was turned down and changed nothing. `problems` maps a field, or "", to the reason."""

    def __init__(self, problems: dict[str, str] | str) -> None:
        self.problems = {"": problems} if isinstance(problems, str) else problems
        super().__init__(" ".join(f"{key}: {why}" if key else why for key, why in self.problems.items()))


class NotAllowed(Refused):
    """The user's role does not allow the command."""


def _folded(name: object) -> str:
    return unicodedata.normalize("NFKC", str(name)).casefold()[:200]


def nearest(name: object, known: Iterable[str]) -> str | None:
    """Return the known name that is most like `name`, or None if none is known."""
    typed = _folded(name)

    def likeness(option: str) -> tuple[float, float]:
        matcher = SequenceMatcher(None, typed, option.casefold())
        return matcher.ratio(), matcher.quick_ratio()  # The second favours swapped letters in a tie.

    return max(sorted(known), key=likeness, default=None)


def _may_be_meant(name: object, option: str) -> bool:
    """Whether `name` could be a slip for `option`.

    Codes that look alike, such as 151 and 11, mean unrelated things. So a code is a slip only for one with the same
    characters, or if it is long, with all but one.
    """
    typed, meant = (re.sub(r"[\W_]", "", _folded(each)) for each in (name, option))
    if re.fullmatch(r"[a-z]?\d+[a-z]?", typed):
        wrong = sum(ours != theirs for ours, theirs in zip(typed, meant, strict=False)) + abs(len(typed) - len(meant))
        return sorted(typed) == sorted(meant) or (len(meant) > 4 and wrong == 1)
    shorter, longer = sorted((typed, meant), key=len)
    return (len(shorter) > 2 and shorter in longer) or SequenceMatcher(None, typed, meant).ratio() >= 0.6


def unknown_name_message(what: str, name: object, known: Iterable[str]) -> str:
    """Return a message that says `name` is no known `what`. It offers the name that may be meant, or lists a few."""
    options, unknown = list(dict.fromkeys(known)), f"unknown {what} {name!r}"
    if best := nearest(name, (each for each in options if _may_be_meant(name, each))):
        return f"{unknown}; did you mean {best!r}?"
    return f"{unknown}; choose from {', '.join(map(repr, options))}." if 0 < len(options) <= _MOST_LISTED else unknown
