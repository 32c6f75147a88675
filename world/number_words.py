"""Reading whole numbers below a thousand that are spelled out in English."""

import re

_SMALL = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: n for n, word in enumerate(_SMALL.split())} | {w: 20 + 10 * n for n, w in enumerate(_TENS.split())}
_NUMBER_WORD = "|".join(_VALUES)
_DIGIT = "|".join(_SMALL.split()[1:10])
_UNDER_100 = rf"(?:(?:{_TENS.replace(' ', '|')})[\s-](?:{_DIGIT})|{_NUMBER_WORD})"
# ASCII only, or a Turkish dotless i would match an i and then be found in no table.
_SPELLED = re.compile(rf"\b(?ai:({_DIGIT})[\s-]hundred(?:(?: and)?[\s-]({_UNDER_100}))?|({_UNDER_100}))\b")


def _value(match: re.Match[str]) -> int:
    hundreds, *rest = (sum(_VALUES[word] for word in re.findall(r"\w+", part.lower())) for part in match.groups(""))
    return 100 * hundreds + sum(rest)


def with_figures(text: str) -> str:
    """Replace each spelled-out number with its digits: "forty-two days" becomes "42 days"."""
    return _SPELLED.sub(lambda match: str(_value(match)), text)
