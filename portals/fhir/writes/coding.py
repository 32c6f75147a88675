"""What a code, a name or a unit that was sent stands for. Each may be spelled in many ways, and none is guessed."""

import re
from collections.abc import Callable, Collection, Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple

from portalsim.world.schema import Diagnosis
from portalsim.world.schema.dosing import ROUTES
from portalsim.world.values import normalize_id
from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.rows import Concept

from .. import terms
from ..outcome import Fault, quoted
from ..terms import words_of
from . import names, products
from .body import DECIMALS, Element

MOST_CODINGS, LONGEST_NAME = 20, 500


class Unknown(Fault):
    """A CodeableConcept that means nothing here, as against one that contradicts itself."""


class Coding(NamedTuple):
    system: str
    code: str
    display: str = ""


class Term(NamedTuple):
    """One of the things that a CodeableConcept may mean."""

    id: str
    coding: Coding
    names: list[str]
    """The first is its own."""
    other_codings: tuple[Coding, ...] = ()

    def __str__(self) -> str:
        return f"{self.names[0]} ({self.coding.system}|{self.coding.code})"

    def is_called(self, text: str) -> bool:
        return normalize_id(text) in {normalize_id(each) for each in (self.id, self.coding.code, *self.names)} - {""}

    def has(self, system: str, code: str) -> bool:
        if system in ("", terms.LOCAL):
            return self.is_called(code) or self.has_code(code)
        return any(system == ours and same_code(system, code, c) for ours, c, _ in (self.coding, *self.other_codings))

    def has_code(self, code: str) -> bool:
        """In whichever system."""
        return any(code == each.code for each in (self.coding, *self.other_codings))


def same_code(system: str, sent: str, ours: str) -> bool:
    """An NDC's three parts are also written with 5, 4 and 2 digits, and either form with no hyphens."""

    def padded(code: str) -> str:
        parts = code.split("-")
        return "".join(map(str.zfill, parts, (5, 4, 2))) if len(parts) == 3 else code

    if system == terms.NDC:
        return padded(sent) == padded(ours) or sent == normalize_id(ours)
    return normalize_id(sent) == normalize_id(ours)


def parts_of(concept: Element) -> tuple[list[Coding], list[str]]:
    """The codes of a CodeableConcept, and its words."""
    codings, texts = [], [concept.text("text")]
    if len(listed := concept.many("coding")) > MOST_CODINGS:
        raise concept.malformed("coding", f"Give at most {MOST_CODINGS} codings.", "too-long")
    for each in listed:
        each.pass_over(version=str, userSelected=bool)
        system = re.sub(r"^https:", "http:", each.text("system")).rstrip("/")
        code, display = each.text("code"), each.text("display")
        codings += [Coding(terms.SYSTEM_SPELLINGS.get(system, system), code, display)] if code else []
        texts.append(display)
    return codings, [text for text in texts if text]


def said(concept: Element) -> str:
    """A CodeableConcept that is kept only as words."""
    codings, texts = parts_of(concept)
    return next(iter([*texts, *(each.code for each in codings)]), "")


Reader = Callable[[str, list[Term]], list[Term]]
"""The terms that a text is another wording of."""


def _reworded(text: str, known: list[Term]) -> list[Term]:
    wanted = names.gist(text)
    return [term for term in known if wanted and wanted in map(names.gist, term.names)]


def _as_product(text: str, known: list[Term]) -> list[Term]:
    product = products.read(text)
    return [term for term in known if product.is_of(term.names)]


def _contradiction(text: str, term: Term, known: list[Term], strict: bool, read: Reader) -> str | None:
    """What else these words name. A wrong code under the right name must not be stored."""
    if term.is_called(text):
        return None
    words = words_of(text)
    named = [next((each for each in known if each.is_called(part)), None) for part in re.split(r" and |[+&,]", text)]
    if other := next((each for each in known if each.is_called(text)), None):
        return str(other)
    if all(named) and set(map(str, named)) != {str(term)}:
        return " and ".join(map(str, named))
    if (meant := read(text, known)) and not (meant == [term] and strict and "[" in text):  # A brand is checked below.
        return None if meant == [term] or (term in meant and not strict) else str(next(t for t in meant if t != term))
    if specimen := names.other_specimen(text, term.names):
        return f"a test of {specimen}"

    def mentioned(each: Term) -> list[set[str]]:
        return [name for name in (set(words_of(name)) for name in each.names) if name <= set(words)]

    ours = mentioned(term)
    leading = words_of(re.sub(r"(?<=[a-z])\.(?=[a-z])", "", text))  # LOINC's Hemoglobin.gastrointestinal is one word.
    for each in known:
        for name in mentioned(each) if each != term else ():
            longer = ours and all(own < name for own in ours)  # Ours may be only a part of it, as amoxicillin is.
            if longer or (strict and not any(own & name for own in ours)):
                return str(each)
        if not ours and (own := words_of(each.names[0])) == leading[: len(own)]:
            return str(each)
    spellings = set(words_of(" ".join((*term.names, term.coding.code)))) - {"route", "the"}
    return quoted(text) if strict and spellings.isdisjoint(words) else None


def _offer(texts: list[str], known: list[Term]) -> str:
    """Only what is like the words, since an agent may send whatever is offered."""
    words = {word for text in texts for word in words_of(text) if len(word) > 3}
    shared = [max(len(words.intersection(words_of(name))) for name in term.names) for term in known]
    like = [term for term in known if any(map(term.is_called, texts))]
    like = like or [term for term, count in zip(known, shared, strict=True) if count == max(shared) > 0]
    if not 0 < len(like) <= 4:
        called = {name.lower(): term for term in known for name in term.names}
        like = [called[name] for text in texts for name in get_close_matches(text.lower(), called, 1, 0.8)][:1]
    return f" The nearest is {' or '.join(map(str, like))}." if like else ""


def _coded(coding: Coding, known: list[Term], named: bool) -> list[Term]:
    """A client with a default system sends a CPT code as LOINC. The code still counts, if words come with it."""
    fitting = [term for term in known if term.has(coding.system, coding.code)]
    if own := [term for term in fitting if term.coding[:2] == coding[:2]]:  # As for a scenario's own concept.
        return own
    misplaced = not fitting and named and coding.system in terms.STANDARD_SYSTEMS
    return [term for term in known if term.has_code(coding.code)] if misplaced else fitting


def _named(concept: Element, known: list[Term], advice: str, read: Reader) -> list[list[Term]]:
    """What each text means, where no code is known. An unknown code's display must be understood whole."""
    codings, texts = parts_of(concept)
    meant = {text: [term for term in known if term.is_called(text)] or read(text, known) for text in texts}
    found = [fitting for fitting in meant.values() if fitting]
    for coding in codings:
        if not (meant[coding.display] if coding.display else found):
            why = f"The code {quoted(coding.code)} of {quoted(coding.system or 'no system')} is not known here."
            mend = "Replace it with a known code, or leave `coding` out and give the exact name as `text`."
            offer = _offer([*texts, coding.code], known)
            raise Unknown(422, "code-invalid", {concept.path: f"{why}{offer} {mend} {advice}"})
    if not texts:
        raise concept.malformed("", f"Required. {advice}", "required")
    if not found:
        why = f"{quoted(texts[0])} is not a name known here.{_offer(texts, known)} {advice}"
        raise Unknown(422, "code-invalid", {concept.path: why})
    if codings:
        concept.warn("", "No code of this is known here, so it was read by its name. Check what was stored.")
    return found


def pick(concept: Element, known: list[Term], advice: str, strict: bool = False, read: Reader = _reworded) -> Term:
    """The one term that it means. Its codings are translations of each other, so unknown ones are passed over.

    `strict` is for terms whose names never mention one another, as a test's long name may.
    """
    codings, texts = parts_of(concept)
    if any(len(each) > LONGEST_NAME for each in (*texts, *(coding.code for coding in codings))):
        raise concept.malformed("", f"A code or a name has at most {LONGEST_NAME} characters.", "too-long")
    found = [fitting for coding in codings if (fitting := _coded(coding, known, bool(texts)))]
    found = found or _named(concept, known, advice, read)
    agreed = [term for term in found[0] if all(term in others for others in found)]
    if len(agreed) > 1:
        agreed = [term for term in agreed if any(term.is_called(text) for text in texts)] or agreed
    if len(agreed) != 1:
        meanings = " or ".join(dict.fromkeys(str(term) for fitting in found for term in fitting))
        raise concept.refused("", f"This could mean {meanings}. Give one code, with its name.", "code-invalid")
    for text in dict.fromkeys(texts):
        if other := _contradiction(text, agreed[0], known, strict, read):
            why = f"The code means {agreed[0]}, and the words mean {other}. Make them agree."
            raise concept.refused("", why, "code-invalid")
    return agreed[0]


def _term(concept: Concept) -> Term:
    others = tuple(Coding(*terms.system_and_code(code)) for code in (*concept.translations, *concept.products))
    own = Coding(terms.SYSTEMS[concept.system], concept.code)
    return Term(concept.id, own, [concept.name, *concept.aliases], others)


def concept_in(element: Element, kinds: Collection[str], *value_sets: str) -> Concept:
    """The code or exact name of another kind of thing is never read loosely: calcitriol is no calcitriol level."""
    concepts = {each.id: each for each in element.chart.world.find(Concept)}
    known = [_term(each) for each in concepts.values() if each.kind in kinds]
    advice, (codings, texts) = _look_in(*value_sets), parts_of(element)
    tests: tuple[Callable[[Term], bool], ...] = (
        lambda term: any(each.system and term.has(each.system, each.code) for each in codings),
        lambda term: any(map(term.is_called, texts)),
    )
    for means in tests:
        if any(map(means, known)):
            break
        if other := next((each for each in concepts.values() if each.kind not in kinds and means(_term(each))), None):
            why = f"{other.name} is of the kind {other.kind}, and this takes {', '.join(kinds)}."
            raise Unknown(422, "code-invalid", {element.path: f"{why}{_offer(texts, known)} {advice}"})
    read = _as_product if set(kinds) == {"drug"} else _reworded
    return concepts[pick(element, known, advice, "drug" in kinds, read).id]


def _look_in(*value_sets: str) -> str:
    others = f" (or url={', '.join(value_sets[1:])})" if value_sets[1:] else ""
    return f"Find codes with ValueSet/$expand?url={value_sets[0]}&filter=WORDS{others}."


def diagnosis_in(element: Element, advice: str = "") -> str:
    known = [
        Term(
            each.id,
            Coding(terms.ICD10, each.id),
            [each.name],
            tuple(Coding(*c) for c in terms.diagnosis_codes(each.id)),
        )
        for each in element.chart.world.find(Diagnosis)
    ]
    return pick(element, known, f"{_look_in('diagnoses')} {advice}".strip()).id


def route_in(element: Element) -> str:
    known = []
    for route, spellings in terms.ROUTES.items():
        called = [route, f"{route} route", ROUTES[route], *spellings[1:]]
        others = [Coding(terms.SNOMED if c.isdigit() else terms.HL7 + "v3-RouteOfAdministration", c) for c in spellings]
        known.append(Term(route, others[0], called, tuple(others)))
    return pick(element, known, f"Give as `text` one of {', '.join(terms.ROUTES)}.", strict=True).id


def action_in(body: Element, system: str, actions: Mapping[Any, str], *names: str) -> str | None:
    """The one action that these lists of CodeableConcepts give. Their other entries are passed over."""
    known, found = [Term(code, Coding(system, code), [words]) for code, words in actions.items()], set[str]()
    for concept in (each for name in names for each in body.many(name)):
        codings, texts = parts_of(concept)
        spellings = (*texts, *(each.code for each in codings if each.system in ("", terms.LOCAL)))
        if any(each.system == system for each in codings) or any(t.is_called(s) for t in known for s in spellings):
            found.add(pick(concept, known, f"The codes of {system} are {', '.join(actions)}.").id)
    if len(found) > 1:
        raise body.refused(names[0], f"Give one action, and not {' and '.join(sorted(found))}.")
    return next(iter(found), None)


def known_unit(concept: Concept, written: str) -> str | None:
    try:
        return terminology.unit_of(concept, written)
    except ValueError:
        spellings = written.lower(), terms.ucum(written).lower()
        return next((unit for unit in terminology.conversions(concept) if terms.ucum(unit).lower() in spellings), None)


def unit_in(element: Element, concept: Concept, code: str, words: str = "") -> str:
    """The concept's spelling of a unit that was given as a code, in words, or both."""
    units = terminology.conversions(concept)
    takes = f"{concept.name} is given in {' or '.join(units)}." if concept.unit else f"{concept.name} takes no unit."
    if not (code or words):
        if len(set(units.values())) > 1 or concept.kind == "drug":
            raise element.malformed("", f"Give its unit. {takes}", "required")
        return concept.unit
    if not concept.unit and all(re.fullmatch(r"1|\{.*}|ratio|score|", each) for each in (code, words)):
        return ""
    unit, other = known_unit(concept, code or words), known_unit(concept, words or code)
    if unit is None:
        raise element.refused("", f"{takes} {quoted(code or words)} is none of its units.", "code-invalid")
    if other is None or units[other] != units[unit]:
        raise element.refused("", f"Its unit {quoted(words)} and its code {quoted(code)} disagree. Give only one.")
    return other


def amount_in(quantity: Element, concept: Concept) -> tuple[str, str]:
    """The number of a Quantity, and its unit."""
    quantity.require("value")
    code, words = quantity.text("code"), quantity.text("unit")
    if quantity.text("system") == terms.SNOMED and words and code.isdecimal():  # A translation of the words.
        code = ""
    return f"{quantity.number('value'):f}", unit_in(quantity, concept, code, words)


def amount_said(quantity: Element) -> str:
    """A Quantity that is kept only as words."""
    quantity.pass_over(system=str)
    value, unit, code = quantity.number("value"), quantity.text("unit"), quantity.text("code")
    return "" if value is None else f"{value:f} {unit or code}".strip()


def split_amount(text: str) -> tuple[str, str] | None:
    """A number and what follows it."""
    match = re.fullmatch(r"(-?(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?)([^\d.,].*)?", text)
    if not match:
        return None
    number = match[1].replace(",", "")
    noisy = len(number.partition(".")[2]) > DECIMALS
    return terminology.plain(round(float(number), DECIMALS)) if noisy else number, (match[2] or "").strip()
