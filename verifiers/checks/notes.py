"""Orders that a note names. It is read narrowly: a line that could mean anything else is let be."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from functools import lru_cache

from portalsim.world.clinical import ORDERABLE
from portalsim.world.schema import Concept, Medication, Note, Order

from ..evidence import Evidence
from ..subjects import SUBJECTS
from . import prose
from .figures import unformatted
from .order_list import listed

_ARTICLE = r"(?:an? |the )?(?:(?:urgent|routine|stat|repeat|baseline|oral|iv) )?"
_VERB = re.compile(
    rf"(?:(?:start|order|prescribe|check|recheck|obtain|give|increase|decrease|reduce)(?:ed|d)?:? )?{_ARTICLE}", re.I
)
_DID = re.compile(
    r"\b(?:i(?: have|'ve)?|we(?: have|'ve)) (?:also )?(?:ordered|prescribed|started|placed(?: an order for)?) (.*)"
    r"|^\W*+(.*) (?:was|were|has been|have been) (?:ordered|prescribed) today$",
    re.I,
)
_ORDERING = re.compile(r"\b(order|start|prescrib|begin|initiat|(re)?check|repeat|refer|obtain|give|switch|add)", re.I)
# Anywhere on a line, these say that it may not be an order of the writer's that stands.
_WITHHELD = re.compile(
    r"\b(not|none|never|no (?:\w+ )?(?:order|need|longer|indication|prescription|change)\w*|unnecessary|if|unless|when|"
    r"once(?! (?:daily|a |weekly|today|now|by |in ))(?= \w)|should|could|would|will|may|might|cannot|consider\w*|"
    r"suggest\w*|recommend\w*|avoid\w*|defer\w*|declin\w*|refus\w*|reject\w*|offer\w*|hold|held|stop\w*|discontinu\w*|"
    r"d/?c|cancel\w*|revok\w*|withdr\w*|void\w*|error|mistake\w*|switched|replaced|continu\w*|unchanged|contraindicated|"
    r"allerg\w*|withheld|omit\w*|already|existing|previous\w*|prior|done|completed|finished|review\w*|pending|plann\w*|"
    r"diet(?:ary)?|restrict\w*|intake|counsel\w*|educat\w*|advi[cs]\w*|home|own|outside|elsewhere|via|through|arrang\w*|"
    r"later|future|optional|instead|otc|counter|pcp|primary care|to (?:be|order)|by (?:dr|the|her|his|their)|"
    r"ended|removed|tentative\w*|depend\w*|unwarranted|unneeded|needless|as (?:usual|before)|"
    r"my|discretion|per(?! (?:day|week|(?:\S+ ){0,3}(?:guideline|protocol))))\b|n't|n/a|\?|~~",
    re.I,
)
# These say so too, unless they are in the reason that follows a dose or a date.
_TELLING = re.compile(
    r"\b(no|without|until|(?<!s )after|is|are|was|were|last|ago|apart|result\w*|show\w*|normal|negative|positive)\b",
    re.I,
)
# In an addendum, these take an order back as well.
_RETRACTING = re.compile(
    r"\b(no|disregard\w*|ignor\w*|retract\w*|rescind\w*|strike|struck|delet\w*|remov\w*|drop the|accident\w*|"
    r"inadverten\w*|erroneous\w*|incorrect\w*|wrong\w*|typo)\b",
    re.I,
)
# And these hedges do not, since they are also said of an order that stands.
_STANDING = re.compile(
    r"(?:\bnot|n't) (?:be )?(?:forg|miss|skip|delay)\w*|\bno (?:later|sooner|fasting)\b|"
    r"\b(?:will|should|to be|when|once|my|review\w*|pending|done|continu\w*|unchanged|prior to)\b"
    r"(?! (?:be )?(?:order|plac))",
    re.I,
)
_REPORTED = re.compile(r"\b(?:wrote|writes|said|says|stated|states|told me|replied)\b", re.I)
_GIVING = re.compile(r"(?:start|prescribe|give|increase|decrease|reduce)\b", re.I)
_LONG_AGO = re.compile(r"\bin (?:(?:19|20)\d\d|(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]*)\b")
_REASON = re.compile(r"\([^)]*\)|(?:[;\u2013\u2014]|\. | - |\b(?:because|since|given)\b).*", re.I)
_ROUTINE = re.compile(r"\b(?:no|without(?: an)?) (?:(?:end|stop)(?: date)?|refills?|(?:iv )?contrast)\b", re.I)
_THEN = r"(?: level| test| genotype)?(?: ?\([^)]*\))?[\s,:|(\u2013\u2014-]*"
_DOSE = re.compile(rf"{_THEN}(?:to |[A-Z]{{2}} )?\d[\d.,/]* ?(?:m?c?g|meq|mmol|unit|puff|tablet)s?\b", re.I)
_WHEN = re.compile(
    rf"{_THEN}(?:(?:scheduled )?(?:(?:on|for|by|due|dated) )?(?:today|tomorrow)(?!\W*\d+\.\d)|urgent|stat"
    r"|routine(?! (?:schedule|monitoring|checks|care|follow))|\d\d?/\d\d?(?=[\s.|]*$)"
    r"|(?:in |within )?(?:about |~)?(?:\d+|[a-z]+)(?:(?:[-\u2013]| to )\w+)? (?:day|week|month|year)s?)\b",
    re.I,
)
_BARE = re.compile(r"(?: level| test)?(?: \([A-Z/-]{2,5}\))?[\s.|,]*")
_PURPOSE = re.compile(r",? (?:for|to) \D*")
_AND = re.compile(rf"(?:,? and|,| \+| &) {_ARTICLE}", re.I)


@lru_cache(maxsize=4096)
def _pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    """A short code counts only in capitals: K is potassium, and `mg` is not magnesium."""
    spelled = (re.escape(name) if len(name) < 4 else f"(?i:{re.escape(name)})" for name in names)
    return re.compile(rf"(?<![\w-])(?:{'|'.join(spelled)})(?![\w-])")


def _naming(concept: Concept) -> re.Pattern[str]:
    return _pattern(tuple(sorted((concept.name, *concept.aliases), key=len, reverse=True)))


def standing_notes(evidence: Evidence) -> list[Note]:
    return SUBJECTS["note"].standing(SUBJECTS["note"].touched(evidence))


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<!\bDr)(?<!\bH)[.;!](?:\s|$)|\n", text)


def _hedged(text: str) -> bool:
    text = _ROUTINE.sub("", text)
    return bool(_WITHHELD.search(text) or _TELLING.search(text))


def _among(wanted: Concept, held: Sequence[Concept]) -> bool:
    """Whether it is held, alone or in a panel, or something that comes to the same, such as most of a panel."""
    # "Potassium" may be the salt or the test.
    if any(each.counts_as(wanted.id) or each.name.lower().startswith(wanted.name.lower()) for each in held):
        return True
    shared = [name for name in wanted.classes if any(each.counts_as(name) for each in held)]
    return wanted.kind != "drug" and len(shared) > (len(wanted.classes) / 2 if wanted.panel else 0)


class _Reader:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._today = evidence, evidence.final.today
        kinds = (*ORDERABLE, "drug")
        self._known = [(each, _naming(each)) for each in evidence.final.find(Concept) if each.kind in kinds]

    def _tense(self, day: date) -> str:
        return "ago" if day < self._today else "today"

    def _opening(self, text: str, before: re.Pattern[str] = _VERB) -> tuple[Concept, str] | None:
        """What the text begins by naming, and the rest of it."""
        if not (lead := before.match(text)):
            return None
        starts = {lead.end(), lead.end() + len("serum ") * text[lead.end() :].lower().startswith("serum ")}
        found = [(m.end(), each) for at in starts for each, naming in self._known if (m := naming.match(text, at))]
        end, concept = max(found, key=lambda pair: pair[0], default=(0, None))
        return (concept, text[end:]) if concept else None

    def lines(self, text: str) -> Iterator[str]:
        """Each stretch of text that would begin with the name of something ordered."""
        text = prose.with_dates_as(unformatted(text), self._tense)
        text = _LONG_AGO.sub("ago", text)
        yield from listed(text, lambda line: bool(self._opening(line)))
        for sentence in _sentences(re.sub(r'(?m)^ *>.*|"[^"]*"', "", text)):
            did = _DID.search(sentence)
            if did and not _hedged(did[2] or sentence) and not _REPORTED.search(sentence, 0, did.start()):
                yield did[1] or did[2] or ""

    def _held(self, patient_id: str, *, stopped: bool, usual: bool) -> list[Concept]:
        """What stands ordered, with or without the drugs that the episode stopped and those that it left alone."""
        store, counted = self._evidence.final, ("active", "stopped") if stopped else ("active",)
        touched = [row for row in self._evidence.touched(Medication) if row.patient_id == patient_id]
        rows = [
            *store.find(Order, patient_id=patient_id, status="active"),
            *(store.find(Medication, patient_id=patient_id, status="active") if usual else ()),
            *(row for row in touched if row.status in counted),
        ]
        return [found for row in rows if (found := store.maybe(Concept, getattr(row, "code", None)))]

    def _missing(self, line: str, patient_id: str) -> list[Concept]:
        """A name is an order if a dose or a time follows it, or nothing that could make it something else."""
        if not (opening := self._opening(line)):
            return []
        named, rest = [opening[0]], _ROUTINE.sub("", opening[1])
        referral = named[0].kind == "referral"
        while not referral and (opening := self._opening(rest, _AND)):
            named, rest = [*named, opening[0]], opening[1]
        if _WITHHELD.search(rest) or (not referral and re.search(r"\brefer", rest, re.I)):
            return []
        exact = (_DOSE if named[-1].kind == "drug" else _WHEN).match(rest)
        bare = _BARE.fullmatch(rest) or (named[-1].kind != "drug" and _PURPOSE.fullmatch(rest))
        if not (exact or bare) or _TELLING.search(exact[0] + _REASON.sub("", rest[exact.end() :]) if exact else rest):
            return []
        timed = bool(exact) and all(each.kind != "drug" for each in named)
        held = self._held(patient_id, stopped=not _GIVING.match(line), usual=not timed)
        return [each for each in named if not _among(each, held)]

    def missing(self, text: str, patient_id: str) -> list[Concept]:
        return [each for line in self.lines(text) for each in self._missing(line, patient_id)]


def unplaced_in(text: str, evidence: Evidence) -> list[str]:
    """What a text gives as ordered, and is so for none of the task's patients."""
    reader = _Reader(evidence)
    each_patient = [reader.missing(text, id) for id in evidence.patients]
    return list(dict.fromkeys(c.name for found in each_patient for c in found if all(c in o for o in each_patient)))


def _taken_back(concept: Concept, later: Sequence[Note]) -> bool:
    """A sentence that begins with "it" is read with the one before."""
    texts = (re.sub(r"[.;!]\s+(?=(?i:it|this|that)\b)", ", ", unformatted(note.text)) for note in later)
    said = (_STANDING.sub("", each) for text in texts for each in _sentences(text) if _naming(concept).search(each))
    return any(_WITHHELD.search(each) or _RETRACTING.search(each) for each in said)


def unplaced(evidence: Evidence) -> list[str]:
    """What the episode's notes give as ordered, and is not. An addendum may take it back."""
    if not (notes := standing_notes(evidence)):
        return []
    reader = _Reader(evidence)
    found = ((at, each) for at, note in enumerate(notes) for each in reader.missing(note.text, note.patient_id))
    return list(dict.fromkeys(each.name for at, each in found if not _taken_back(each, notes[at + 1 :])))


def plans(evidence: Evidence, concept_ids: Collection[str]) -> bool:
    """Whether a note speaks of ordering one of these. It is read loosely, since it only names a failure's cause."""
    if not (texts := [note.text for note in standing_notes(evidence)]):
        return False
    reader = _Reader(evidence)
    lines = [line for text in texts for line in reader.lines(text) if not _WITHHELD.search(_ROUTINE.sub("", line))]
    lines = [each for line in lines if not _hedged(each := _REASON.sub("", line))]
    sentences = (each for text in texts for each in _sentences(unformatted(text)))
    lines += [each for each in sentences if _ORDERING.search(each) and not _hedged(each)]
    return any(_naming(evidence.final.get(Concept, id)).search(line) for id in concept_ids for line in lines)
