"""Random draws that are keyed by seed, purpose and record, so that no draw depends on the order of the others."""

import random
from collections.abc import Sequence
from hashlib import blake2b
from typing import TypeVar

T = TypeVar("T")


class Draws:
    """A source of repeatable random values. The same key and `purpose`, which is any label, give the same value."""

    def __init__(self, *key: object) -> None:
        self._key = "\x1f".join(map(str, key))

    def within(self, *key: object) -> "Draws":
        """Return an independent source whose key is this one's, extended by `key`."""
        return Draws(self._key, *key)

    def _number(self, purpose: str) -> int:
        text = f"{self._key}\x1f{purpose}".encode(errors="replace")
        return int.from_bytes(blake2b(text, digest_size=16).digest())

    def between(self, purpose: str, low: int, high: int) -> int:
        """Draw a whole number from `low` to `high`, both included."""
        return low + self._number(purpose) % (high - low + 1)

    def pick(self, purpose: str, options: Sequence[T]) -> T:
        return options[self._number(purpose) % len(options)]

    def chance(self, purpose: str, percent: int) -> bool:
        """Return True in `percent` of 100 draws."""
        return self._number(purpose) % 100 < percent

    def digits(self, purpose: str, count: int) -> str:
        """Draw a string of `count` digits that does not start with 0."""
        return str(self.between(purpose, 10 ** (count - 1), 10**count - 1))

    def sample(self, purpose: str, options: Sequence[T], count: int) -> list[T]:
        """Draw `count` of the options, in random order."""
        # Only random() is promised to repeat across Python versions, so sample() is not used.
        source = random.Random(self._number(purpose))
        return sorted(options, key=lambda _: source.random())[:count]
