"""The figures in what a clinician writes, which is full of numbers that are none."""

import re
import unicodedata

from portalsim.world.number_words import NUMBER_WORD

from . import prose

_PLAIN = str.maketrans("\u2010\u2212\u2019\u201c\u201d", '--\'""')
_EMPHASIS = re.compile(r"\*{2,}|`|(?<![^\W_])_+|_+(?![^\W_])|(?<!\w)\*(?=\S)|(?<=\S)\*(?!\w)")
_COUNT = rf"(?:\d{{1,3}}|{NUMBER_WORD})"
_SPAN = rf"(?:about |~)?{_COUNT}(?: ?(?:-|\u2013|to|or) ?{_COUNT})?[ -]"
_STRAY = re.compile(
    "|".join(
        (
            r"\b(?:PHQ-[29]|GAD-7|COVID-19|12-lead)\b",
            rf"\b(?:in|within|every|after|for|next|x) {_SPAN}(?:hours?|h|weeks?|wks?|months?)\b",
            rf"\b(?:in|within|every) {_SPAN}days\b(?! (?:of|out|in|per|last|this|a|during|over)\b)",
            rf"\b{_COUNT}(?:(?:-|\u2013| to | or ){_COUNT})?[ -]"
            r"(?:days? (?:ago|from|after)|(?:week|wk|month)s?(?! \d))\b",
            r"\b\d{1,2} ?[ap]\.?m\b",
        )
    ),
    re.I,
)
_NUMBERED = re.compile(r"^[ #]*\(?(\d{1,2})[.)](?= +\S)", re.M)
# Such as 10.2-11.0 or 5.8/45, which have a date's shape.
_PAIR = re.compile(r"(?<![\d./-])(\d+\.\d+)[/-](?=\d)|(?<![\d./-])(\d+)[/-](?=\d+\.\d)")
# Such as 22/16/14, if it is no date, and 22,16,14.
_SERIES = re.compile(r"(?<![\d./-])\d\d?([/-])\d\d?\1\d\d(?![\d/-])")
_COMMA = re.compile(r"(?<=\d),(?=\d)(?!\d{3}\b)")
_NAMED = rf"\b({prose.MONTH})"
# Spellings of a date that the back office's reader does not take.
_DATES = (
    (r"(?<=\d)T\d\d:\d\d\S*", " "),
    (r"\b(\d\d?(?:st|nd|rd|th)) of (?=[A-Z])", r"\1 "),
    (r"\b(\d\d?)([A-Za-z]{3})(\d{4})\b", r"\1 \2 \3"),
    (r"\b(20\d\d)\.(\d\d?)\.(\d\d?)\b", r"\1-\2-\3"),
    (rf"(?i)\b(20\d\d)[/-]{_NAMED}[/-](\d\d?)\b", r"\2 \3 \1"),
    (rf"(?i)\b(\d\d?)[/-]{_NAMED}[/-](?:20)?(\d\d)\b", r"\2 \1 20\3"),
    (rf"(?i){_NAMED}[/-](\d\d?)[/-](?:20)?(\d\d)\b", r"\1 \2 20\3"),
    (rf"(?i){_NAMED} (?:the )?(\d\d?(?:st|nd|rd|th)?),? (?:of )?(?:20|')(\d\d)\b", r"\1 \2 20\3"),
)


def unformatted(text: str) -> str:
    """Without Markdown's emphasis, and with plain hyphens and quotes."""
    return _EMPHASIS.sub("", unicodedata.normalize("NFKC", text).translate(_PLAIN))


def _unnumbered(text: str) -> str:
    """A number that does not follow on from an earlier line's may be a figure that ends a wrapped sentence."""
    seen = {0}

    def dropped(mark: re.Match[str]) -> str:
        if int(mark[1]) - 1 not in seen:
            return mark[0]
        seen.add(int(mark[1]))
        return ""

    return _NUMBERED.sub(dropped, text)


def _parted(series: re.Match[str]) -> str:
    return series[0] if prose.dates(series[0]) else series[0].replace(series[1], ", ")


def without_strays(text: str) -> str:
    """Less the numbers of a list's lines, of a name such as PHQ-9, and of a time such as "in 6 weeks"."""
    text = _PAIR.sub(r"\1\2 , ", _unnumbered(unformatted(text)))
    text = _COMMA.sub(", ", _SERIES.sub(_parted, text))
    for spelling, usual in _DATES:
        text = re.sub(spelling, usual, text)
    return _STRAY.sub(" ; ", text)
