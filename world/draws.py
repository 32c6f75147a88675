"""Random draws keyed by seed, purpose and record, so that no draw depends on another's order."""

import random
from collections.abc import Sequence
from hashlib import blake2b
from typing import TypeVar

T = TypeVar("T")


class Draws:
    def __init__(self, *key: object) -> None:
        self._key = "\x1f".join(map(str, key))

    def within(self, *key: object) -> "Draws":
        return Draws(self._key, *key)

    def _number(self, purpose: str) -> int:
        text = f"{self._key}\x1f{purpose}".encode(errors="replace")
        return int.from_bytes(blake2b(text, digest_size=16).digest())

    def between(self, purpose: str, low: int, high: int) -> int:
        """A whole number, both ends included."""
        return low + self._number(purpose) % (high - low + 1)

    def pick(self, purpose: str, options: Sequence[T]) -> T:
        return options[self._number(purpose) % len(options)]

    def chance(self, purpose: str, percent: int) -> bool:
        return self._number(purpose) % 100 < percent

    def digits(self, purpose: str, count: int) -> str:
        """Digits that do not start with 0."""
        return str(self.between(purpose, 10 ** (count - 1), 10**count - 1))

    def sample(self, purpose: str, options: Sequence[T], count: int) -> list[T]:
        # Only random() is promised to repeat across Python versions, so sample() is not used.
        source = random.Random(self._number(purpose))
        return sorted(options, key=lambda _: source.random())[:count]
