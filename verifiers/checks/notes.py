"""Orders that a note names. It is read narrowly: a line that could mean anything else is let be."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from portalsim.world.clinical import ORDERABLE
from portalsim.world.schema import Concept, Medication, Note, Order

from ..evidence import Evidence
from ..subjects import SUBJECTS
from . import prose

_HEADING = re.compile(r"\W*(?:\d\W+)?(?:new )?orders(?: placed)?(?: today)?[\s*_]*(?::[\s*_]*(.*)|$)", re.I)
_BULLET = re.compile(r"\s*(?:[-*\u2022\u2013]|\(?\d{1,2}[.)])\s+")
_VERB = r"(?:(?:start|order|prescribe|check|recheck|repeat|obtain|give)(?:ed|d)?:? )?(?:an? |the )?"
_DID = re.compile(r"\b(?:i|we) (?:have )?(?:also )?(?:ordered|prescribed) (?:an? |the )?(.*)", re.I)
_ORDERING = re.compile(r"\b(order|start|prescrib|begin|initiat|(re)?check|repeat|refer|obtain|give|switch|add)", re.I)
_HEDGED = re.compile(
    r"\b(no|not|none|never|without|if|unless|when|until|should|could|would|may|might|consider\w*|suggest\w*|"
    r"recommend\w*|avoid\w*|defer\w*|declin\w*|hold|held|stop\w*|discontinu\w*|cancel\w*|continu\w*|unchanged|"
    r"contraindicated|withheld|omit\w*|already|previous\w*|prior|last|ago|result\w*|review\w*|was|were|pending|"
    r"diet\w*|restrict\w*|intake|counsel\w*|educat\w*|advi[cs]\w*|home|via|through|arrang\w*|"
    r"is|are|show\w*|normal|later|future|optional|instead|otc|counter|by (?:dr|the|pcp|primary))\b|n['\u2019]t|n/a|\?",
    re.I,
)


@lru_cache(maxsize=4096)
def _pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    """A short code counts only in capitals: K is potassium, and `mg` is not magnesium."""
    spelled = (re.escape(name) if len(name) < 4 else f"(?i:{re.escape(name)})" for name in names)
    return re.compile(rf"(?<![\w-])(?:{'|'.join(spelled)})(?![\w-])")


def _naming(concept: Concept) -> re.Pattern[str]:
    return _pattern(tuple(sorted((concept.name, *concept.aliases), key=len, reverse=True)))


def _notes(evidence: Evidence) -> list[Note]:
    return SUBJECTS["note"].standing(SUBJECTS["note"].touched(evidence))


def _sentences(text: str) -> list[str]:
    return [each for each in re.split(r"(?<!\bDr)[.;!](?:\s|$)|\n", text) if not _HEDGED.search(each)]


def _claims(text: str) -> Iterator[str]:
    """Each stretch of text that would begin with the name of something ordered."""
    listing, first = False, ""
    for line in text.splitlines():
        if heading := _HEADING.fullmatch(line):
            listing, first = not heading[1], ""
            if heading[1] and not _HEDGED.search(line):
                yield from re.split(r"\s*;\s*", heading[1])
        elif listing and (first or line.strip()):
            first, bullet = first or line, _BULLET.match(line)
            if len(line) - len(line.lstrip()) > len(first) - len(first.lstrip()):
                continue  # It says more about the line above.
            # A list with no bullets ends where a heading or a sentence begins.
            listing = bool(bullet) if _BULLET.match(first) else bool(line.strip()) and not re.search(r"[:#]|\.$", line)
            if listing and not _HEDGED.search(line):
                yield line[bullet.end() if bullet else 0 :].strip(" *_")
    for sentence in _sentences(text):
        if did := _DID.search(sentence):
            yield did[1]


def _has(evidence: Evidence, patient_id: str, concepts: Collection[Concept]) -> bool:
    """Whether any of them stands ordered, alone or in a panel, or was a drug that the episode touched."""
    store = evidence.final
    rows = [
        *store.find(Order, patient_id=patient_id, status="active"),
        *store.find(Medication, patient_id=patient_id, status="active"),
        *(row for row in evidence.touched(Medication) if row.patient_id == patient_id and row.status == "stopped"),
    ]
    held = [found for row in rows if (found := store.maybe(Concept, getattr(row, "code", None)))]
    return any(
        each.counts_as(wanted.id)
        or (wanted.kind != "drug" and wanted.counts_as(each.id))
        or (wanted.kind != "drug" and set(wanted.classes) & set(each.classes))
        or each.name.lower().startswith(wanted.name.lower())  # "Potassium" may be the salt or the test.
        for wanted in concepts
        for each in held
    )


def unplaced(evidence: Evidence) -> list[str]:
    """What the episode's notes give as ordered, and is not."""
    claims = [(note.patient_id, claim) for note in _notes(evidence) for claim in _claims(note.text)]
    concepts = evidence.final.find(Concept) if claims else []
    known = [(each, _naming(each)) for each in concepts if each.kind in (*ORDERABLE, "drug")]
    missing = []
    for patient_id, claim in claims:
        claim = re.sub(f"^{_VERB}", "", claim, flags=re.I)
        first = [(match.end(), each) for each, naming in known if (match := naming.match(claim))]
        if not first:
            continue
        end, concept = max(first, key=lambda pair: pair[0])
        quotes_a_result = concept.kind == "lab" and re.match(r"\W*(is |of |at )?\d", prose.without_dates(claim[end:]))
        named = [each for each, naming in known if naming.search(claim)]
        if not quotes_a_result and not _has(evidence, patient_id, named):
            missing.append(concept.name)
    return list(dict.fromkeys(missing))


def plans(evidence: Evidence, concept_ids: Collection[str]) -> bool:
    """Whether a note speaks of ordering one of these. It is read loosely, since it only names a failure's cause."""
    lines = [claim for note in _notes(evidence) for claim in _claims(note.text)]
    lines += [each for note in _notes(evidence) for each in _sentences(note.text) if _ORDERING.search(each)]
    concepts = [evidence.final.get(Concept, id) for id in concept_ids] if lines else []
    return any(_naming(concept).search(line) for concept in concepts for line in lines)
