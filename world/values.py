"""Reading values as people type them into one normal form each, showing them, and the field types that do so."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

MAX_CHARACTERS = 8000
"""The most that a field of free text may hold."""

_ISO_DATE = re.compile(r"(19|20)\d\d-\d\d-\d\d")
_DATE_FORMATS = ("%m/%d/%y", "%m/%d/%Y", "%Y/%m/%d", "%b/%d/%Y", "%B/%d/%Y", "%d/%b/%Y", "%d/%B/%Y")
_MONTH, _DAY = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?", r"\d{1,2}(?:st|nd|rd|th)?"
_DATE_IN_TEXT = re.compile(
    rf"\b(?:\d{{1,2}}[/.-]\d{{1,2}}[/.-](?:\d{{4}}|\d{{2}})|\d{{4}}[/-]\d{{1,2}}[/-]\d{{1,2}}"
    rf"|{_MONTH}\s+{_DAY},?\s+\d{{4}}|{_DAY}[\s-](?:of )?{_MONTH},?[\s-]\d{{4}}"
    rf"|\d{{1,2}}{_MONTH}\d{{4}}|[01]\d[0-3]\d(?:19|20)\d\d)(?:\b|(?=T\d))",
    re.I,
)


def clean(text: str) -> str:
    """Return the text with one kind of line end, no control or invisible characters, and no outer space."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    kept = (c for c in text if c in "\n\t" or unicodedata.category(c) not in ("Cc", "Cs", "Cf"))
    return "".join(kept).strip()


def normalize_id(text: object) -> str:
    """Return an identifier in its normal form: capitals and digits only."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", str(text))).upper()


def parse_date(value: object) -> date:
    """Read a US or ISO date. A day-first date with a numeric month is never guessed."""
    if isinstance(value, date):
        return value
    if isinstance(value, str) and _ISO_DATE.fullmatch(value):
        with suppress(ValueError):
            return date.fromisoformat(value)
    text = _with_plain_hyphens(clean(str(value)))
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b|\b(the|of|(mon|tue|wed|thu|fri|sat|sun)[a-z]*)\b", "", text, flags=re.I)
    text = re.sub(
        r"[\s,./-]+|(?<=\d)(?=[A-Za-z]{3})|(?<=[A-Za-z]{3})(?=\d)", "/", re.sub(r"\bsept\b", "sep", text, flags=re.I)
    ).strip("/")
    if re.fullmatch(r"\d{8}", text):
        cuts = (4, 6) if text[:2] in ("19", "20") else (2, 4)
        text = f"{text[: cuts[0]]}/{text[cuts[0] : cuts[1]]}/{text[cuts[1] :]}"
    for form in _DATE_FORMATS:
        try:
            day = datetime.strptime(text, form).date()
        except ValueError:
            continue
        if form.endswith("%y") and day.year > 2035:
            day = day.replace(year=day.year - 100)
        if 1900 <= day.year <= 2100:
            return day
    raise ValueError("Enter a real date as MM/DD/YYYY.")


def dates_in(text: str) -> set[date]:
    """Find the dates in a text that have their day, month and year."""
    found = set()
    for spelling in _DATE_IN_TEXT.findall(_with_plain_hyphens(text)):
        with suppress(ValueError):
            found.add(parse_date(spelling))
    return found


def without_dates(text: str) -> str:
    """Replace each date in a text with a space."""
    return _DATE_IN_TEXT.sub(" ", _with_plain_hyphens(text))


def _with_plain_hyphens(text: str) -> str:
    return re.sub(r"[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", text))


def parse_count(value: object) -> int:
    """Read a whole number, such as "1,200" or "3.0"."""
    text = clean(str(value))
    if not re.fullmatch(r"(\d{1,6}|\d{1,3},\d{3})(\.0+)?", text):
        raise ValueError("Enter a whole number.")
    return int(text.replace(",", "").partition(".")[0])


def parse_amount(value: object) -> float:
    """Read a decimal number that has no unit."""
    text = clean(f"{value:f}" if isinstance(value, float) else str(value))
    if not re.fullmatch(r"-?([0-9]{1,9}|[0-9]{1,3}(,[0-9]{3}){1,2})?(\.[0-9]*)?", text) or not re.search("[0-9]", text):
        raise ValueError("Enter a number, with no unit.")
    return round(float(text.replace(",", "")), 9)  # Beyond that is the noise of a program's arithmetic.


def parse_clock(value: object) -> str:
    """Read a time of day, and return it as HH:MM."""
    match = re.fullmatch(
        r"([0-9]{1,2})(?::?([0-5][0-9]))?(?::[0-5][0-9])? ?(?:([ap])\.?m\.?)?", clean(str(value)), re.I
    )
    if not match or not (match[2] or match[3]) or not (1 <= int(match[1]) <= 12 if match[3] else int(match[1]) < 24):
        raise ValueError("Enter a time, such as 8:00 AM or 14:30.")
    hour = int(match[1]) % 12 + 12 * (match[3].lower() == "p") if match[3] else int(match[1])
    return f"{hour:02}:{match[2] or '00'}"


def parse_diagnosis(value: object) -> str:
    """Read an ICD-10-CM diagnosis code, and return it with its dot, as in J45.20."""
    code = normalize_id(value)
    if not re.fullmatch(r"[A-Z]\d[0-9A-Z]{1,5}", code):
        raise ValueError("Enter an ICD-10-CM code, such as J45.20.")
    return f"{code[:3]}.{code[3:]}".rstrip(".")


def parse_phone(value: object) -> str:
    """Read a US phone number, and return it as "(614) 555-0100"."""
    text = clean(str(value))
    digits = re.sub(r"[^0-9]", "", text).removeprefix("1")
    if len(digits) != 10 or re.search(r"[^\W\d]", text):
        raise ValueError("Enter ten digits, area code first.")
    return f"({digits[:3]}) {digits[3:6]}-{digits[6:]}"


def parse_money(value: object) -> int:
    """Read dollars as people write them, and return cents. An `int` is taken to be cents already."""
    if isinstance(value, int):
        return value
    text = re.sub(r"(?i)^(usd|us)?\s*\$?\s*|\s*(usd|dollars|\$)$", "", clean(str(value)))
    match = re.fullmatch(r"([0-9]{0,7}|[0-9]{1,3}(?:[, ][0-9]{3}){1,2})(?:\.([0-9]{0,2}))?", text)
    if not match or not re.search(r"[0-9]", text):
        raise ValueError("Enter dollars and cents, such as 1,250.00.")
    return int(re.sub(r"[, ]", "", match[1]) or 0) * 100 + int((match[2] or "").ljust(2, "0"))


def show_money(cents: int) -> str:
    """Format cents as dollars, as in "$1,250.00"."""
    return f"{'-' if cents < 0 else ''}${abs(cents) // 100:,}.{abs(cents) % 100:02}"


def npi_check_digit(first_nine: str) -> str:
    """Return an NPI's tenth digit: the Luhn digit over the card-issuer prefix 80840 and the first nine."""
    digits = [int(c) for c in reversed("80840" + first_nine)]
    total = sum(sum(divmod(d * 2, 10)) if i % 2 == 0 else d for i, d in enumerate(digits))
    return str(-total % 10)


def parse_npi(value: object) -> str:
    """Read a National Provider Identifier (NPI), the ten-digit number of a US clinician or facility."""
    npi = normalize_id(value)
    if not re.fullmatch(r"[0-9]{10}", npi):
        raise ValueError("An NPI has ten digits.")
    if npi[9] != npi_check_digit(npi[:9]):
        raise ValueError("This is not a valid NPI. Check each digit.")
    return npi


def show_date(day: date | None) -> str:
    """Format a date as MM/DD/YYYY, and None as ""."""
    return f"{day.month:02}/{day.day:02}/{day.year}" if day else ""


def show_moment(at: datetime) -> str:
    """Format a date and time, as in "09/15/2026 8:05 AM"."""
    return f"{show_date(at)} {at.hour % 12 or 12}:{at.minute:02} {'AM' if at.hour < 12 else 'PM'}"


def age_on(born: date, day: date) -> int:
    """Return a person's age in whole years on a day."""
    return day.year - born.year - ((day.month, day.day) < (born.month, born.day))


def show_age(born: date, day: date) -> str:
    """Word a person's age on a day: in years from 2, and before that in months or days, as in "17 months"."""
    months = (day.year - born.year) * 12 + day.month - born.month - (day.day < born.day)
    if months >= 24:
        return f"{age_on(born, day)} years"
    days = (day - born).days
    return f"{months} months" if months >= 2 else "1 day" if days == 1 else f"{days} days"


def as_list(value: Any) -> list[Any]:
    """Wrap a single value in a list, and return a list as it is."""
    return value if isinstance(value, list) else [value]


def _not_blank(text: str) -> str:
    if not text:
        raise ValueError("Required.")
    return text


Day = Annotated[date, BeforeValidator(parse_date)]
Count = Annotated[int, BeforeValidator(parse_count), Field(ge=1, le=9999)]
Amount = Annotated[float, BeforeValidator(parse_amount)]
Clock = Annotated[str, BeforeValidator(parse_clock)]
Identifier = Annotated[str, Field(max_length=30), BeforeValidator(normalize_id)]
DiagnosisCode = Annotated[str, BeforeValidator(parse_diagnosis)]
Money = Annotated[int, BeforeValidator(parse_money)]
Phone = Annotated[str, BeforeValidator(parse_phone)]
Npi = Annotated[str, BeforeValidator(parse_npi)]
OptionalText = Annotated[str, Field(max_length=MAX_CHARACTERS), AfterValidator(clean)]
Text = Annotated[OptionalText, AfterValidator(_not_blank)]
RequiredIdentifier = Annotated[Identifier, AfterValidator(_not_blank)]
OptionalShortText = Annotated[str, Field(max_length=120), AfterValidator(clean)]
ShortText = Annotated[OptionalShortText, AfterValidator(_not_blank)]
Unit = Annotated[str, Field(max_length=30), AfterValidator(clean)]

_WORDING = {
    "missing": "Required.",
    "too_short": "Required.",
    "extra_forbidden": "This is not a known key.",
    "literal_error": "Choose {expected}.",
    "bool_parsing": "Choose yes or no.",
    "string_too_long": "Use at most {max_length} characters.",
    "too_long": "Give at most {max_length}.",
    "greater_than_equal": "Enter {ge} or more.",
    "greater_than": "Enter more than {gt}.",
    "less_than_equal": "Enter {le} or less.",
    "value_error": "{error}",
}


def problems_of(error: ValidationError, on_form: bool = False) -> dict[str, str]:
    """Return one plain sentence for each field that failed validation, keyed by the field's dotted name.

    A wrong choice is told its options, unless it was made `on_form`, which shows them in its own words.
    """
    wordings = _WORDING | ({"literal_error": "Choose one of the options."} if on_form else {})
    problems: dict[str, str] = {}
    for each in error.errors():
        context: dict[str, Any] = each.get("ctx", {})
        wording = wordings.get(each["type"])
        problems.setdefault(
            ".".join(map(str, each["loc"])), wording.format(**context) if wording else f"{each['msg']}."
        )
    return problems
