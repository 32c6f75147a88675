"""Errors that are the user's to mend, and the wording they share."""

import unicodedata
from collections.abc import Iterable
from difflib import SequenceMatcher


class PortalsimError(Exception):
    """Bad input or set-up. The message names the cause."""


class NotFound(PortalsimError, LookupError):
    """No such record."""


class Refused(PortalsimError):
    """A command was turned down and changed nothing. `problems` maps a field, or "", to the reason."""

    def __init__(self, problems: dict[str, str] | str) -> None:
        self.problems = {"": problems} if isinstance(problems, str) else problems
        super().__init__(" ".join(f"{key}: {why}" if key else why for key, why in self.problems.items()))


class NotAllowed(Refused):
    """The user's role does not allow the command."""


def nearest(name: object, known: Iterable[str]) -> str | None:
    typed = unicodedata.normalize("NFKC", str(name)).casefold()[:200]

    def likeness(option: str) -> tuple[float, float]:
        matcher = SequenceMatcher(None, typed, option.casefold())
        return matcher.ratio(), matcher.quick_ratio()  # The second favours swapped letters in a tie.

    return max(sorted(known), key=likeness, default=None)


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is no known `what`, and offer the nearest one."""
    best = nearest(name, known)
    return f"unknown {what} {name!r}" + (f"; did you mean {best!r}?" if best else "")
