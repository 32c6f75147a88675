"""Values are read as people type them, and found in prose."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from portalsim.world import identifiers, number_words, values


@pytest.mark.parametrize(
    "typed",
    [
        "09/05/2026",
        "9/5/26",
        " 9-5-2026 ",
        "2026-09-05",
        "09052026",
        "20260905",
        "Sep 5, 2026",
        "Sept. 5th 2026",
        "5 September 2026",
        "9.5.2026",
        "Saturday, the 5th of September, 2026",
        "09\u201105\u20112026",
        "05SEP2026",
    ],
)
def test_usual_date_spellings(typed):
    assert values.parse_date(typed) == date(2026, 9, 5)


def test_a_two_digit_birth_year_is_in_the_past():
    assert values.parse_date("3/4/58") == date(1958, 3, 4)


@pytest.mark.parametrize("typed", ["", "13/01/2026", "02/30/2026", "9/5", "tomorrow", "01/01/0001", "1/1/20260"])
def test_what_is_not_a_date_is_refused(typed):
    with pytest.raises(ValueError, match="MM/DD/YYYY"):
        values.parse_date(typed)


def test_codes_phones_and_npis():
    assert {values.parse_diagnosis(code) for code in ("M54.16", "m5416", " M54 16")} == {"M54.16"}
    assert values.parse_diagnosis("i10") == "I10"
    assert {values.parse_phone(number) for number in ("614.555.0101", "+1 (614) 555-0101", "6145550101")} == {
        "(614) 555-0101"
    }
    assert values.parse_npi("1234 567 893") == "1234567893"
    with pytest.raises(ValueError, match="not a valid NPI"):
        values.parse_npi("1234567890")


@given(st.text())
def test_a_parser_gives_a_value_or_a_reason(text):
    for parse in (values.parse_date, values.parse_count, values.parse_diagnosis, values.parse_phone, values.parse_npi):
        try:
            value = parse(text)
        except ValueError as error:
            assert str(error).endswith(".")
        else:
            assert parse(value) == value


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("ref CS12345678.", True),
        ("cs-1234 5678", True),
        ("case#CS12345678, ok", True),
        ("CS123456789", False),
        ("XCS12345678", False),
        ("CS1234567", False),
    ],
)
def test_an_identifier_in_prose(text, found):
    assert identifiers.has_code(text, "CS12345678") is found


@pytest.mark.parametrize(
    ("words", "figures"),
    [
        ("Twenty-one days, then fifteen", "21 days, then 15"),
        ("one hundred twenty five mcg, or two hundred and twelve", "125 mcg, or 212"),
        ("ninety to one hundred and no more", "90 to 100 and no more"),
        ("twenty-thirty, one-two, twenty ten", "20-30, 1-2, 20 10"),
        ("someone often; seventeen, not seventy-sevenths", "someone often; 17, not 70-sevenths"),
        ("s\u0131x, \u017fix", "s\u0131x, \u017fix"),
    ],
)
def test_numbers_that_are_spelled_out(words, figures):
    assert number_words.with_figures(words) == figures


def test_dates_in_prose():
    found = values.dates_in("due 10/12/26, Oct 13th, 2026 or the 14th of October 2026, and not 12/18 or CS10152026")
    assert found == {date(2026, 10, day) for day in (12, 13, 14)}


@pytest.mark.parametrize(
    ("typed", "cents"),
    [("$1,250.50", 125050), ("1250.5", 125050), (" 12 ", 1200), (".99", 99), ("$ 7.", 700), ("462.40 USD", 46240)],
)
def test_usual_money_spellings(typed, cents):
    assert values.parse_money(typed) == cents


@pytest.mark.parametrize("typed", ["", "$", "-5", "1,25", "1.234", "1.250,50", "ten"])
def test_an_unclear_amount_is_refused(typed):
    with pytest.raises(ValueError, match="dollars and cents"):
        values.parse_money(typed)
