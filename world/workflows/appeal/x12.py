"""Writing a payment as an X12 835, the electronic remittance advice, in version 005010X221A1."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal

from portalsim.world.draws import Draws
from portalsim.world.errors import Refused
from portalsim.world.schema import Facility, Member, Payer, Plan
from portalsim.world.store import Store
from portalsim.world.values import show_money

from .payments import Payment
from .remittance_layout import Entry, entries_of
from .rows import Claim, ClaimLine

_Segment = tuple[str, ...]
_VERSION = "005010X221A1"
_ADDRESS = re.compile(r"(.+),\s*([^,]{2,}),\s*([A-Z]{2})\s+(\d{5})(?:-?(\d{4}))?")
_PRODUCTS = {"Medicare": "16", "HMO": "HM", "EPO": "14", "PPO": "12"}
"""The claim filing indicator of a health plan, by a word in its product. The first that fits is used."""
_LETTERS = str.maketrans({"Æ": "AE", "Ð": "D", "Đ": "D", "Ł": "L", "Ø": "O", "Œ": "OE", "Þ": "TH", "\u2019": "'"})
_MOST_ADJUSTMENTS = 6


def _text(words: str, most: int, least: int = 1) -> str:
    """Return words in X12's basic characters, so with none of the separators, and cut to an element's length."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", words.upper()) if not unicodedata.combining(c))
    kept = " ".join(re.sub(r"[^A-Z0-9!\"&'()+,./;?=-]", " ", plain.upper().translate(_LETTERS)).split())
    return kept[:most].strip() if len(kept) >= least else "UNKNOWN"[:most]


def _amount(cents: int) -> str:
    """Return dollars with no zero at the end of their decimals, as in 12.5."""
    return f"{Decimal(cents).scaleb(-2).normalize():f}"


def _day(day: date) -> str:
    return f"{day:%Y%m%d}"


def _number(name: str, purpose: str, digits: int) -> str:
    """Return a tax or bank number for a party. It starts with 00, as no real tax number does."""
    return "00" + Draws("x12", name).digits(purpose, digits - 2)


def _routing_number(name: str) -> str:
    """Return a bank's routing number that passes the checksum and starts with 99, which no real one does."""
    first = "99" + Draws("x12", name).digits("routing", 6)
    return first + str(-sum(int(digit) * weight for digit, weight in zip(first, (3, 7, 1) * 3, strict=False)) % 10)


def _packed(start: _Segment, adjustments: Sequence[_Segment]) -> Iterator[_Segment]:
    """Yield as few segments with this start as hold the elements of these adjustments."""
    for first in range(0, len(adjustments), _MOST_ADJUSTMENTS):
        yield *start, *(element for each in adjustments[first : first + _MOST_ADJUSTMENTS] for element in each)


def _address(address: str) -> Iterator[_Segment]:
    found = _ADDRESS.fullmatch(address.strip())
    street, city, state, zip_code, extension = found.groups("") if found else (address, "", "", "", "")
    yield "N3", _text(street, 55)
    yield "N4", _text(city, 30, 2), state, zip_code + extension


def _header(store: Store, payment: Payment, payer: Payer) -> Iterator[_Segment]:
    """Yield the segments that say how much was paid, how, by whom and to whom."""
    clinic, payer_tax_id = store.clinic, "1" + _number(payer.id, "tax", 9)
    method = "NON" if not payment.total else "ACH" if payment.method == "transfer" else "CHK"
    sender, receiver = (("01", _routing_number(id), "DA", _number(id, "account", 10)) for id in (payer.id, clinic.id))
    banks = ("CCP", *sender, payer_tax_id, "", *receiver) if method == "ACH" else ("",) * 11
    yield "BPR", "I" if payment.total else "H", _amount(payment.total), "C", method, *banks, _day(payment.issued)
    yield "TRN", "1", _text(payment.id, 50), payer_tax_id
    yield "DTM", "405", _day(payment.issued)
    yield "N1", "PR", _text(payer.name, 60)
    yield from _address(payer.address)
    yield "PER", "BL", "PROVIDER SERVICES", "TE", re.sub(r"\D", "", payer.phone)
    yield "N1", "PE", _text(clinic.name, 60), "XX", clinic.npi
    yield from _address(clinic.address)
    yield "REF", "TJ", _number(clinic.id, "tax", 9)


def _filing_indicator(store: Store, payer: Payer, claim: Claim) -> str:
    """Return the code for the kind of plan that decided a claim."""
    member = store.get_or_none(Member, claim.member_id)
    product = store.get(Plan, member.plan_id).product if member and member.payer_id == payer.id else ""
    by_product = next((code for word, code in _PRODUCTS.items() if word in product), "15")
    return {"medicaid": "MC", "workers-comp": "WC"}.get(payer.kind, by_product)


def _claim(store: Store, payer: Payer, entry: Entry) -> Iterator[_Segment]:
    claim, sign = entry.claim, entry.sign
    status = "22" if sign < 0 else "4" if entry.is_denied else "2" if entry.is_secondary else "1"
    owed = sum(line.share("PR") for line in claim.lines)
    money = _amount(sign * claim.charge), _amount(sign * claim.paid), _amount(owed) if owed and sign > 0 else ""
    about = _filing_indicator(store, payer, claim), _text(claim.id, 50), claim.place, "7" if claim.original else "1"
    yield "CLP", _text(claim.account_id, 38), status, *money, *about
    yield (
        "NM1",
        "QC",
        "1",
        _text(entry.last, 60),
        _text(entry.first, 35),
        "",
        "",
        "",
        "MI",
        _text(claim.member_id, 80, 2),
    )
    for facility in store.find(Facility, npi=claim.facility_npi)[:1]:
        yield "NM1", "82", "2", _text(facility.name, 60), "", "", "", "", "XX", facility.npi
    for qualifier, cited in (("F8", claim.original), ("G1", claim.auth_number)):
        if cited:
            yield "REF", qualifier, _text(cited, 50)
    yield "DTM", "232", _day(min(map(claim.date_of, claim.lines)))
    yield "DTM", "233", _day(claim.last_day)
    yield "DTM", "050", _day(claim.received)
    if allowed := sum(line.allowed for line in claim.lines):
        yield "AMT", "AU", _amount(sign * allowed)
    for number, line in enumerate(claim.lines, 1):
        yield from _line(claim, line, number, sign)


def _line(claim: Claim, line: ClaimLine, number: int, sign: int) -> Iterator[_Segment]:
    procedure = ":".join(["HC", _text(line.code, 48), *(_text(each, 2) for each in line.modifiers)])
    yield "SVC", procedure, _amount(sign * line.charge), _amount(sign * line.paid), "", str(line.units)
    first, last = claim.date_of(line), claim.last_day_of(line)
    for qualifier, day in (("472", first),) if first == last else (("150", first), ("151", last)):
        yield "DTM", qualifier, _day(day)
    for group in dict.fromkeys(each.group for each in line.adjustments):
        own = [each for each in line.adjustments if each.group == group and each.amount]
        yield from _packed(("CAS", group), [(_text(each.reason, 5), _amount(sign * each.amount), "") for each in own])
    yield "REF", "6R", f"{_text(claim.account_id, 38)}-{number}"
    if line.allowed:
        yield "AMT", "B6", _amount(sign * line.allowed)
    for remark in line.remarks:
        yield "LQ", "HE", _text(remark, 30)


def write_835(store: Store, payment: Payment) -> str:
    """Write a payment as one interchange that holds one 835, with a segment on each line."""
    if payment.total < 0:
        raise Refused(f"Payment {payment.id} comes to {show_money(payment.total)}, and an 835 cannot be negative.")
    payer, clinic, entries = store.get(Payer, payment.payer_id), store.clinic, entries_of(store, payment)
    body = [("ST", "835", "0001"), *_header(store, payment, payer), *[("LX", "1")] * bool(entries)]
    body += [segment for entry in entries for segment in _claim(store, payer, entry)]
    reasons = [
        (f"{each.code}:{_text(each.reference, 50)}" if each.reference else each.code, _amount(each.amount))
        for each in payment.adjustments
    ]
    body += _packed(("PLB", clinic.npi, f"{payment.issued.year}1231"), reasons)
    body.append(("SE", str(len(body) + 1), "0001"))
    sender, control = _text(payer.name.replace(" ", ""), 15, 2), Draws("x12", payment.id).digits("control", 9)
    parties, blank = ("ZZ", sender.ljust(15), "ZZ", clinic.npi.ljust(15)), ("00", " " * 10)
    segments = [
        # The usage indicator T marks it as test data, since everyone in it is invented.
        ("ISA", *blank, *blank, *parties, f"{payment.issued:%y%m%d}", "0600", "^", "00501", control, "0", "T", ":"),
        ("GS", "HP", sender, clinic.npi, _day(payment.issued), "0600", "1", "X", _VERSION),
        *body,
        ("GE", "1", "1"),
        ("IEA", "1", control),
    ]
    return "".join("*".join(segment).rstrip("*") + "~\n" for segment in segments)
