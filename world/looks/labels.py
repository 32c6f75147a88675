"""The wordings that one look gives to one portal's labels."""

import re
from collections.abc import Mapping

_ASIDE = re.compile(r"(.+?)( \([^()]*\))")
_NUMBER = re.compile(r"\b\d+\b")


class Verbatim(str):
    """Text that stands where a label does but is data, such as a policy's question. No look rewords it."""


class Labels:
    """A function from a label's key to its wording. Text that is no key comes back as it is."""

    def __init__(self, wordings: Mapping[str, str]) -> None:
        self.wordings = wordings
        self._phrases = sorted((key for key in wordings if key[0].islower()), key=len, reverse=True)

    def __call__(self, key: str) -> str:
        """Return a label's wording. It keeps a number, as in "Line 1 code", and an aside, as in "Note (optional)"."""
        if not self.wordings or isinstance(key, Verbatim):
            return key
        if key in self.wordings:
            return self.wordings[key]
        if key.endswith(")") and (aside := _ASIDE.fullmatch(key)):
            return self(aside[1]) + aside[2]
        if (number := _NUMBER.search(key)) and (pattern := _NUMBER.sub("#", key, 1)) in self.wordings:
            return self.wordings[pattern].replace("#", number[0])
        return key

    def in_sentence(self, sentence: str) -> str:
        """Reword the fields that an error or a hint names. Their keys start in lower case, such as "member ID"."""
        if not self._phrases:
            return sentence
        return re.sub("|".join(map(re.escape, self._phrases)), lambda found: self.wordings[found[0]], sentence)
