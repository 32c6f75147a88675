"""Ranking passages by the words that they share with others, for a record that is too long to show whole."""

import re
from collections import Counter
from collections.abc import Sequence
from math import fsum, log

_WORD = re.compile(r"\d+(?:[./]\d+)*|[^\W\d_]{3,}")


def words_in(text: str) -> set[str]:
    """Return a text's numbers, and the first six letters of each word, so that most endings do not matter."""
    return {word if word[0].isdigit() else word[:6] for word in _WORD.findall(text.casefold())}


def overlaps(passages: Sequence[str], wanted: str) -> list[float]:
    """Score each passage by the words that it shares with `wanted`. A word that many passages have counts for less."""
    found, sought = [words_in(passage) for passage in passages], words_in(wanted)
    having = Counter(word for words in found for word in words)
    return [fsum(log((len(found) + 1) / having[word]) ** 2 for word in words & sought) for words in found]
