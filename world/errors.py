"""Errors that the user can put right, and the "did you mean" wording that they share."""

import unicodedata
from collections.abc import Iterable
from difflib import SequenceMatcher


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


def nearest(name: object, known: Iterable[str]) -> str | None:
    """Return the known name that is most like `name`, or None if none is known."""
    typed = unicodedata.normalize("NFKC", str(name)).casefold()[:200]

    def likeness(option: str) -> tuple[float, float]:
        matcher = SequenceMatcher(None, typed, option.casefold())
        return matcher.ratio(), matcher.quick_ratio()  # The second favours swapped letters in a tie.

    return max(sorted(known), key=likeness, default=None)


def unknown_name_message(what: str, name: object, known: Iterable[str]) -> str:
    """Return a message that says `name` is no known `what`, and offers the nearest known name."""
    best = nearest(name, known)
    return f"unknown {what} {name!r}" + (f"; did you mean {best!r}?" if best else "")
