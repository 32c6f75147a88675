"""Validators for the check digits of LOINC and SNOMED CT codes."""


def luhn(code):
    """Whether a LOINC code ends in the right check digit."""
    digits = code.replace("-", "")[::-1]
    return sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(digits)) % 10 == 0


def verhoeff(code):
    """Whether a SNOMED CT code ends in the right check digit."""
    check = 0
    for place, digit in enumerate(map(int, reversed(code))):
        for _ in range(place % 8):
            digit = (1, 5, 7, 6, 2, 8, 3, 0, 9, 4)[digit]
        check = (check + digit if check < 5 else check - digit) % 5 + 5 * ((check < 5) != (digit < 5))
    return check == 0
