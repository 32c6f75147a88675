"""Code systems, units, routes and frequencies, as FHIR spells them."""

import re
from functools import lru_cache

from portalsim.world.schema import Diagnosis, dosing
from portalsim.world.workflows.clinical.rows import Concept

from .outcome import Json

HOME = "http://clinic.example/fhir"
LOCAL, MRN = f"{HOME}/CodeSystem/local", f"{HOME}/mrn"
NOTICE_ACTION, PLAN_ACTION = f"{HOME}/CodeSystem/notice-action", f"{HOME}/CodeSystem/plan-action"
WARNING = f"{HOME}/warning"
HL7 = "http://terminology.hl7.org/CodeSystem/"
LOINC, SNOMED, UCUM = "http://loinc.org", "http://snomed.info/sct", "http://unitsofmeasure.org"
ICD10, CPT = "http://hl7.org/fhir/sid/icd-10-cm", "http://www.ama-assn.org/go/cpt"
HCPCS, NPI = "https://www.cms.gov/Medicare/Coding/HCPCSReleaseCodeSets", "http://hl7.org/fhir/sid/us-npi"
NDC = "http://hl7.org/fhir/sid/ndc"
SYSTEMS = {
    "loinc": LOINC,
    "rxnorm": "http://www.nlm.nih.gov/research/umls/rxnorm",
    "snomed": SNOMED,
    "cpt": CPT,
    "ndc": NDC,
    "local": LOCAL,
}
STANDARD_SYSTEMS = {*SYSTEMS.values(), ICD10} - {LOCAL}
SYSTEM_SPELLINGS = {
    "urn:oid:2.16.840.1.113883.6.1": LOINC,
    "urn:oid:2.16.840.1.113883.6.12": CPT,
    "urn:oid:2.16.840.1.113883.6.69": NDC,
    "urn:oid:2.16.840.1.113883.6.88": SYSTEMS["rxnorm"],
    "urn:oid:2.16.840.1.113883.6.90": ICD10,
    "urn:oid:2.16.840.1.113883.6.96": SNOMED,
    "http://hl7.org/fhir/sid/icd-10": ICD10,
}
SNOMED_DIAGNOSES = {
    "D50.9": ("87522002",),
    "D64.9": ("271737000",),
    "E03.9": ("40930008",),
    "E10.9": ("46635009",),
    "E11.9": ("44054006",),
    "E55.9": ("34713006",),
    "E78.5": ("55822004",),
    "E83.42": ("190855004",),
    "E87.1": ("89627008",),
    "E87.5": ("14140009",),
    "E87.6": ("43339004",),
    "F41.1": ("21897009",),
    "G47.33": ("78275009",),
    "I10": ("59621000", "38341003"),
    "I48.91": ("49436004",),
    "J44.9": ("13645005",),
    "K21.9": ("235595009",),
    "M06.9": ("69896004",),
    "M10.9": ("90560007",),
    "N39.0": ("68566005",),
    "R73.03": ("714628002",),
}
"""The SNOMED CT codes that mean an ICD-10-CM code. Any other diagnosis is found by its name."""
PRESSURES = {"8480-6": "Systolic blood pressure", "8462-4": "Diastolic blood pressure"}
# Each route's SNOMED code, and then its other spellings.
ROUTES = {
    "oral": ("26643006", "po", "orally", "per os"),
    "intravenous": ("47625008", "iv", "ivinj", "iv push", "iv infusion", "intravenous infusion", "ivpb"),
    "intramuscular": ("78421000", "im", "intramuscular injection"),
    "subcutaneous": ("34206005", "sc", "sq", "subq", "subcut", "subcutaneously", "subcutaneous injection"),
    "inhaled": ("447694001", "18679011000001101", "inh", "inhalation", "ipinhl", "respiratory tract"),
    "nasal": ("46713006", "intranasal", "intranasally", "nasinhl"),
    "topical": ("6064005", "45890007", "top", "topically", "transdermal"),
    "sublingual": ("37839007", "sl", "sublingually"),
}
# Other spellings of frequencies, beside their own names and "every N hours".
FREQUENCIES = {
    "once": ("one time", "one time only", "one time dose", "single dose", "one dose", "once only", "x1"),
    "daily": ("qd", "am", "pm", "bed", "qam", "qpm", "qhs", "once daily", "once a day", "every day", "nightly"),
    "twice-daily": ("bid", "twice a day", "two times daily"),
    "three-times-daily": ("tid", "three times a day"),
    "four-times-daily": ("qid", "four times a day"),
    "every-other-day": ("qod",),
    "weekly": ("wk", "qw", "once weekly", "once a week", "every week"),
    "every-2-weeks": ("q2w", "every two weeks", "every other week"),
    "monthly": ("mo", "once monthly", "once a month", "every month"),
    "yearly": ("annually", "once yearly", "once a year"),
}
_UCUM = {
    "mEq": "meq",
    "mcg": "ug",
    "mmHg": "mm[Hg]",
    "lb": "[lb_av]",
    "in": "[in_i]",
    "C": "Cel",
    "F": "[degF]",
    "bpm": "/min",
    "unit": "[iU]",
    "IU": "[IU]",
    "mIU": "m[IU]",
    "uIU": "u[IU]",
    "mOsm": "mosm",
    "K": "10*3",
    "M": "10*6",
    "tablet": "{tbl}",
    "years": "a",
    "days": "d",
    "sec": "s",
    "hr": "h",
}
NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
_PERIODS = {7: (1, "wk"), 14: (2, "wk"), 30: (1, "mo"), 180: (6, "mo"), 365: (1, "a")}
_VALID = re.compile(r"[kdcmunpf]?(g|L|mol|m|m2|m3|U|s)|%|min|h|d|Cel|10\*\d+|")


@lru_cache(maxsize=512)
def ucum(unit: str) -> str:
    """Return a unit's UCUM code. What UCUM has no symbol for becomes an annotation, such as `{puff}`."""
    parts = [re.sub(r"^x?10\^", "10*", part.strip("° ").replace("\u00b5", "u")) for part in unit.split("/")]
    annotated = ("{" + re.sub(r"[^\w.]+", "_", re.sub(r"(?<=\d)m2", " m2", part), flags=re.A) + "}" for part in parts)
    return "/".join(
        _UCUM.get(part, part if _VALID.fullmatch(part) else other) for part, other in zip(parts, annotated, strict=True)
    )


def quantity(value: float | str, unit: str) -> Json:
    """Return a Quantity. A whole number is an integer, unless it was written with a decimal point."""
    number = float(value)
    whole = number.is_integer() and "." not in value if isinstance(value, str) else number.is_integer()
    coded = {"unit": unit, "system": UCUM, "code": ucum(unit)} if unit else {}
    return {"value": int(number) if whole else number, **coded}


def coded(system: str, code: str, display: str = "") -> Json:
    """Return a CodeableConcept with one coding."""
    return {"coding": [{"system": system, "code": code, "display": display}]}


def value_elements(value: str, unit: str) -> Json:
    """Return the elements of an Observation that hold a value: a quantity, two pressures, or a string."""
    if re.fullmatch(NUMBER, value):
        return {"valueQuantity": quantity(value, unit)}
    if unit == "mmHg" and (match := re.fullmatch(r"([0-9]+)/([0-9]+)", value)):
        parts = zip(PRESSURES.items(), match.groups(), strict=True)
        return {"component": [{"code": coded(LOINC, *code), "valueQuantity": quantity(n, "mmHg")} for code, n in parts]}
    return {"valueString": f"{value} {unit}".strip()}


def timing_repeat(frequency: str) -> Json:
    """Return the elements of a Timing's `repeat` that say how often."""
    if not frequency:
        return {}
    _, times, days = dosing.FREQUENCIES[frequency]
    period, unit = _PERIODS.get(days, (days, "d"))
    return {"frequency": times, "period": period, "periodUnit": unit} if days else {"count": 1}


def codeable_concept(concept: Concept) -> Json:
    """Return a concept as a CodeableConcept. A short name, such as K or eGFR, is also given as a local code."""
    names = [name for name in (concept.name, *concept.aliases) if " " not in name and name != concept.code]
    brief = [name for name in names if name.isupper() or (len(name) <= 5 and concept.kind != "drug")]
    short = [{"system": LOCAL, "code": name} for name in brief]
    return {"coding": [{"system": SYSTEMS[concept.system], "code": concept.code}, *short], "text": concept.name}


def system_and_code(written: str) -> tuple[str, str]:
    """Split a concept's translation or product, such as `loinc 24321-2`, into its system's URL and its code."""
    system, code = written.split()
    return SYSTEMS[system], code


def diagnosis_codes(code: str) -> list[tuple[str, str]]:
    """List the system and code of each other coding that means an ICD-10-CM code."""
    return [(SNOMED, each) for each in SNOMED_DIAGNOSES.get(code, ())]


def codeable_diagnosis(diagnosis: Diagnosis) -> Json:
    return coded(ICD10, diagnosis.id) | {"text": diagnosis.name}


def words_of(text: str) -> list[str]:
    """List the runs of letters and digits in a text, in lower case."""
    return re.findall(r"[^\W_]+", text.casefold())
