"""The identifiers that a world has issued, such as member IDs and claim numbers, and finding them in free text."""

import re
import unicodedata

from .schema import TABLES, Patient
from .store import Store
from .values import dates_in, normalize_id

_ISSUED = " UNION ALL ".join(
    [f"SELECT {column} AS id, patient_id FROM {name}" for name in sorted(TABLES) for column in TABLES[name].identifiers]
    + ["SELECT id, id FROM patients"]
)
_GAP = r"[\s.#()\u2010-\u2015-]{0,2}"


def issued_to(store: Store, patient_id: str) -> set[str]:
    """Return every identifier that was issued for a patient, the medical record number (MRN) included."""
    return {row["id"] for row in store.sql(f"SELECT id FROM ({_ISSUED}) WHERE patient_id = ?", [patient_id])} - {""}


def is_issued(store: Store, identifier: str) -> bool:
    """Whether any record in the world has this identifier."""
    return bool(store.sql(f"SELECT 1 FROM ({_ISSUED}) WHERE id = ?", [identifier]))


def has_code(text: str, code: str) -> bool:
    """Whether the code stands by itself in the text, whatever its letter case and separators."""
    bare, plain = normalize_id(code), unicodedata.normalize("NFKC", text)
    return bool(bare and re.search(rf"(?<![A-Z0-9]){_GAP.join(bare)}(?![A-Z0-9]|\.\d)", plain, re.I))


def look_alikes(text: str, identifier: str) -> list[str]:
    """List the other identifiers in the text that have this one's prefix and length."""
    shape = re.fullmatch(r"([A-Z]+)(\d{5,})", normalize_id(identifier))
    if shape is None:
        return []
    pattern = rf"(?<![A-Z0-9]){shape[1]}(?:{_GAP}\d){{{len(shape[2])}}}(?![A-Z0-9])"
    found = dict.fromkeys(map(normalize_id, re.findall(pattern, unicodedata.normalize("NFKC", text), re.I)))
    return [each for each in found if each != shape[0]]


def identifiers_in(store: Store, text: str) -> dict[str, str]:
    """Map each issued identifier that is in the text to the MRN of its patient."""
    if not re.search(r"\d{3}", text):
        return {}
    query = f"SELECT id, patient_id FROM ({_ISSUED}) WHERE id != '' AND instr(?, id) AND patient_id IS NOT NULL"
    return {row["id"]: row["patient_id"] for row in store.sql(query, [normalize_id(text)]) if has_code(text, row["id"])}


def _has_name(text: str, patient: Patient) -> bool:
    """Whether the first and the last name stand together, in either order, with at most one word between them."""
    first, last = re.escape(patient.first), re.escape(patient.last)
    between = r"\W+(?:\w+\W+)?"
    return bool(re.search(rf"\b(?:{first}{between}{last}|{last}{between}{first})\b", text, re.I))


def patients_in(store: Store, text: str, about: str | None = None) -> list[str]:
    """List the patients whom a text identifies: by a number, by last name and birth date, or by full name.

    If two patients have the same name, and one is identified otherwise or is whom the text is `about`, the name alone
    does not identify the other.
    """
    found, days = list(identifiers_in(store, text).values()), dates_in(text)
    candidates = store.select(Patient, "WHERE instr(lower(?), lower(last)) ORDER BY id", [text])
    named = [each for each in candidates if has_code(text, each.last)]
    found += [each.id for each in named if each.born in days]
    taken = {(each.first, each.last) for each in named if each.id in (*found, about)}
    found += [each.id for each in named if _has_name(text, each) and (each.first, each.last) not in taken]
    return list(dict.fromkeys(found))
