"""Matches other wordings of the name of a test, a service or a diagnosis, such as LOINC's, SNOMED CT's and CPT's."""

import re
from functools import lru_cache

from ..terms import words_of

# Applied in turn to a name in lower case. None may drop what tells two orders apart, such as urine or contrast.
_REWORDINGS = [
    (re.compile(pattern), words)
    for pattern, words in (
        (r"\((procedure|disorder|finding|observable entity|regime/therapy|qualifier value|situation)\)", ""),
        (r"\[[^\]]*(volume|/mass|/time|presence|ratio|fraction|titer)\]", ""),
        (r"(\bin|-) (serum or plasma|serum, plasma or blood|serum|plasma|blood)\b", ""),
        (r"\b(panel) (1998|2000)\b|\b(1998|2000) (panel)\b", "panel"),
        (r"\bby (automated count|calculation|immunoassay)\b", ""),
        (r"\b(w/o|wo)\b", "without"),
        (r"\bw\b/?", "with "),
        (r"\b(iv contrast|contrast iv|contrast material)\b", "contrast"),
        (r"\bcomputed tomography\b|\bct scan\b", "ct"),
        (r"\bmagnetic resonance imaging\b|\bmr\b", "mri"),
        (r"\bus\b|\bultrasonography\b|\bultrasound scan\b", "ultrasound"),
        (r"\bxr\b|\bx-ray\b|\bradiograph(y|s)?\b", "xray"),
        (r"\b([23]|two|three) views\b|\bpa and lateral\b", ""),
        (r"\b(electro|echo)cardiography\b", r"\1cardiogram"),
        (r"\bconsult(ation)?\b|\brefer\b", "referral"),
        (r"\bto an?\b", ""),
        (r"logist\b", "logy"),
        (r"\borthopa?edics?( surgery| surgeon)?\b", "orthopedic"),
        (r"\bsurgeon\b", "surgery"),
        (r"\bpsychiatrist\b", "psychiatry"),
        (r"\bphysiotherapy\b|\bphysical therapist\b", "physical therapy"),
        (r"\bdiseases\b", "disease"),
        (r"\b(hyp(?:o|er)[a-z]+|an)aemia\b", r"\1emia"),
    )
]
_FILLERS = {
    *("of", "the", "to", "in", "patient", "outpatient", "ambulatory", "service", "clinic", "department"),
    *("serum", "plasma", "level", "measurement", "unspecified", "mellitus"),
}
_SPECIMENS = {
    "urine": r"\burin|\bu[ap]?cr?x?\b|\bua\b",
    "stool": r"\bstool|\bfec",
    "spinal fluid": r"\bcsf\b|spinal fluid",
}


@lru_cache(maxsize=4096)
def key_words(name: str) -> frozenset[str]:
    """Return the words that tell a name from others. `Referral to cardiologist` has those of `Cardiology consult`."""
    text = name.casefold().replace("\u200b", "")
    for pattern, words in _REWORDINGS:
        text = pattern.sub(words, text)
    return frozenset(words_of(text)) - _FILLERS


def other_specimen(text: str, names: list[str]) -> str:
    """Return the specimen, such as urine, that a text says a test is done in, if none of its `names` does."""
    for specimen, pattern in _SPECIMENS.items():
        mentioned = re.search(rf"(\bin|-) (24 hour )?(cerebral )?({pattern})", text.lower())
        if mentioned and not re.search(pattern, " ".join(names).lower()):
            return specimen
    return ""
