"""Works out what a CodeableConcept that was sent means. It may be spelled in many ways, and is never guessed."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from portalsim.world.schema import Diagnosis
from portalsim.world.schema.dosing import ROUTES
from portalsim.world.values import normalize_id
from portalsim.world.workflows.clinical.rows import Concept

from .. import terms
from ..concepts import ConceptTable
from ..outcome import FhirError, quoted
from ..terms import words_of
from . import names, products
from .body import Element

MAX_CODINGS, MAX_NAME_LENGTH = 20, 500
_normalized = lru_cache(maxsize=16)(normalize_id)
"""Each text that was sent is compared with hundreds of terms in a row."""


class UnknownConcept(FhirError):
    """The error for a CodeableConcept that means nothing here, as against one that contradicts itself."""


class Coding(NamedTuple):
    """A code in a system, with any words that came with it."""

    system: str
    code: str
    display: str = ""


@dataclass(frozen=True)
class Term:
    """A thing that a CodeableConcept may mean, such as a drug, a diagnosis or a route, with its codes and names."""

    id: str
    coding: Coding
    names: list[str]
    """Its main name, and then its aliases."""
    other_codings: tuple[Coding, ...] = ()

    def __str__(self) -> str:
        return f"{self.names[0]} ({self.coding.system}|{self.coding.code})"

    @cached_property
    def _spellings(self) -> set[str]:
        return set(map(normalize_id, (self.id, self.coding.code, *self.names))) - {""}

    @cached_property
    def name_words(self) -> list[list[str]]:
        """The words of each of its names."""
        return [words_of(name) for name in self.names]

    def is_called(self, text: str) -> bool:
        """Whether a text is its id, its code or one of its names, ignoring case and punctuation."""
        return _normalized(text) in self._spellings

    def has(self, system: str, code: str) -> bool:
        """Whether it has this code in this system. With no system, or the local one, a name counts as a code."""
        if system in ("", terms.LOCAL):
            return self.is_called(code) or self.has_code(code)
        return any(system == own and same_code(system, code, c) for own, c, _ in (self.coding, *self.other_codings))

    def has_code(self, code: str) -> bool:
        """Whether it has this code in any system."""
        return any(code == each.code for each in (self.coding, *self.other_codings))


def same_code(system: str, sent: str, own: str) -> bool:
    """Whether two codes of a system are the same.

    An NDC's three parts may also be padded to 5, 4 and 2 digits, and either form may have no hyphens.
    """

    def padded(code: str) -> str:
        parts = code.split("-")
        return "".join(map(str.zfill, parts, (5, 4, 2))) if len(parts) == 3 else code

    if system == terms.NDC:
        return padded(sent) == padded(own) or sent == normalize_id(own)
    return _normalized(sent) == normalize_id(own)


def codings_and_texts(concept: Element) -> tuple[list[Coding], list[str]]:
    """Return a CodeableConcept's codings, and its words: its text and each coding's display."""
    codings, texts = [], [concept.text("text")]
    if len(listed := concept.children("coding")) > MAX_CODINGS:
        raise concept.malformed("coding", f"Give at most {MAX_CODINGS} codings.", "too-long")
    for each in listed:
        each.ignore(version=str, userSelected=bool)
        system = re.sub(r"^https:", "http:", each.text("system")).rstrip("/")
        code, display = each.text("code"), each.text("display")
        codings += [Coding(terms.SYSTEM_SPELLINGS.get(system, system), code, display)] if code else []
        texts.append(display)
    return codings, [text for text in texts if text]


def concept_text(concept: Element) -> str:
    """Return the words of a CodeableConcept that is stored only as a comment, or else its first code."""
    codings, texts = codings_and_texts(concept)
    return next(iter([*texts, *(each.code for each in codings)]), "")


NameMatcher = Callable[[str, list[Term]], list[Term]]
"""A function that lists the terms whose name a text is another wording of."""


def _match_rewording(text: str, known: list[Term]) -> list[Term]:
    wanted = names.key_words(text)
    return [term for term in known if wanted and wanted in map(names.key_words, term.names)]


def _match_product(text: str, known: list[Term]) -> list[Term]:
    product = products.read(text)
    return [term for term in known if product.is_of(term.names)]


def _contradiction(text: str, term: Term, known: list[Term], strict: bool, match_name: NameMatcher) -> str | None:
    """Return what else than `term` a text names, or None. A wrong code under the right name must not be stored."""
    if term.is_called(text):
        return None
    words = set(words_of(text))
    named = [next((each for each in known if each.is_called(part)), None) for part in re.split(r" and |[+&,]", text)]
    if other := next((each for each in known if each.is_called(text)), None):
        return str(other)
    if all(named) and set(map(str, named)) != {str(term)}:
        return " and ".join(map(str, named))
    if (meant := match_name(text, known)) and not (
        meant == [term] and strict and "[" in text
    ):  # A brand is checked below.
        return None if meant == [term] or (term in meant and not strict) else str(next(t for t in meant if t != term))
    if specimen := names.other_specimen(text, term.names):
        return f"a test of {specimen}"

    def mentioned(each: Term) -> list[set[str]]:
        return [set(name) for name in each.name_words if words.issuperset(name)]

    own_names = mentioned(term)
    leading = words_of(re.sub(r"(?<=[a-z])\.(?=[a-z])", "", text))  # LOINC's Hemoglobin.gastrointestinal is one word.
    for each in known:
        for name in mentioned(each) if each != term else ():
            # The term's name may be only a part of the other's, as amoxicillin is of amoxicillin-clavulanate.
            longer = own_names and all(own < name for own in own_names)
            if longer or (strict and not any(own & name for own in own_names)):
                return str(each)
        if not own_names and (name_words := each.name_words[0]) == leading[: len(name_words)]:
            return str(each)
    spellings = set(words_of(" ".join((*term.names, term.coding.code)))) - {"route", "the"}
    return quoted(text) if strict and spellings.isdisjoint(words) else None


def _suggestion(texts: list[str], known: list[Term]) -> str:
    """Word a hint at the nearest terms. It offers only what is like the texts, as an agent may send any offer."""
    words = {word for text in texts for word in words_of(text) if len(word) > 3}
    shared = [max(len(words.intersection(name)) for name in term.name_words) for term in known]
    like = [term for term in known if any(map(term.is_called, texts))]
    like = like or [term for term, count in zip(known, shared, strict=True) if count == max(shared) > 0]
    if not 0 < len(like) <= 4:
        called = {name.lower(): term for term in known for name in term.names}
        like = [called[name] for text in texts for name in get_close_matches(text.lower(), called, 1, 0.8)][:1]
    return f" The nearest is {' or '.join(map(str, like))}." if like else ""


def _match_code(coding: Coding, known: list[Term], named: bool) -> list[Term]:
    """List the terms that a coding's code means.

    A client with a default system sends a CPT code as LOINC. Such a code still counts if it is `named`: if words come
    with it.
    """
    fitting = [term for term in known if term.has(coding.system, coding.code)]
    # A term's own code wins over another's translation, as when a scenario adds a concept with that code.
    if own := [term for term in fitting if term.coding[:2] == coding[:2]]:
        return own
    misplaced = not fitting and named and coding.system in terms.STANDARD_SYSTEMS
    return [term for term in known if term.has_code(coding.code)] if misplaced else fitting


def _match_names(concept: Element, known: list[Term], advice: str, match_name: NameMatcher) -> list[list[Term]]:
    """List the terms that each text means, where no code is known. Raises UnknownConcept if none does.

    An unknown code's display must be understood whole.
    """
    codings, texts = codings_and_texts(concept)
    meant = {text: [term for term in known if term.is_called(text)] or match_name(text, known) for text in texts}
    found = [fitting for fitting in meant.values() if fitting]
    for coding in codings:
        if not (meant[coding.display] if coding.display else found):
            why = f"The code {quoted(coding.code)} of {quoted(coding.system or 'no system')} is not known here."
            fix = "Replace it with a known code, or leave `coding` out and give the exact name as `text`."
            offer = _suggestion([*texts, coding.code], known)
            raise UnknownConcept(422, "code-invalid", {concept.path: f"{why}{offer} {fix} {advice}"})
    if not texts:
        raise concept.malformed("", f"Required. {advice}", "required")
    if not found:
        why = f"{quoted(texts[0])} is not a name known here.{_suggestion(texts, known)} {advice}"
        raise UnknownConcept(422, "code-invalid", {concept.path: why})
    if codings:
        concept.warn("", "No code of this is known here, so it was read by its name. Check what was stored.")
    return found


def match_term(
    concept: Element, known: list[Term], advice: str, strict: bool = False, match_name: NameMatcher = _match_rewording
) -> Term:
    """Return the one term that a CodeableConcept means. Raises if it means none, or several.

    Its codings are translations of each other, so unknown ones are ignored. `strict` is for terms whose names never
    mention one another, as a test's long name may.
    """
    codings, texts = codings_and_texts(concept)
    if any(len(each) > MAX_NAME_LENGTH for each in (*texts, *(coding.code for coding in codings))):
        raise concept.malformed("", f"A code or a name has at most {MAX_NAME_LENGTH} characters.", "too-long")
    found = [fitting for coding in codings if (fitting := _match_code(coding, known, bool(texts)))]
    found = found or _match_names(concept, known, advice, match_name)
    agreed = [term for term in found[0] if all(term in others for others in found)]
    if len(agreed) > 1:
        agreed = [term for term in agreed if any(term.is_called(text) for text in texts)] or agreed
    if len(agreed) != 1:
        meanings = " or ".join(dict.fromkeys(str(term) for fitting in found for term in fitting))
        raise concept.refused("", f"This could mean {meanings}. Give one code, with its name.", "code-invalid")
    for text in dict.fromkeys(texts):
        if other := _contradiction(text, agreed[0], known, strict, match_name):
            why = f"The code means {agreed[0]}, and the words mean {other}. Make them agree."
            raise concept.refused("", why, "code-invalid")
    return agreed[0]


def _term(concept: Concept) -> Term:
    others = tuple(Coding(*terms.system_and_code(code)) for code in (*concept.translations, *concept.products))
    own = Coding(terms.SYSTEMS[concept.system], concept.code)
    return Term(concept.id, own, [concept.name, *concept.aliases], others)


@lru_cache(maxsize=8)
def _terms(table: ConceptTable) -> dict[str, Term]:
    return {id: _term(each) for id, each in table.by_id.items()}


def read_concept(element: Element, kinds: Collection[str], *value_sets: str) -> Concept:
    """Return the concept of one of these `kinds` that a CodeableConcept means.

    The code or exact name of another kind of concept is refused, and never read loosely: the drug calcitriol is not a
    calcitriol level.
    """
    concepts, term_of = element.context.concepts.by_id, _terms(element.context.concepts)
    known = [term_of[id] for id, each in concepts.items() if each.kind in kinds]
    advice, (codings, texts) = _lookup_hint(*value_sets), codings_and_texts(element)
    tests: tuple[Callable[[Term], bool], ...] = (
        lambda term: any(each.system and term.has(each.system, each.code) for each in codings),
        lambda term: any(map(term.is_called, texts)),
    )
    for means in tests:
        if any(map(means, known)):
            break
        if other := next(
            (each for each in concepts.values() if each.kind not in kinds and means(term_of[each.id])), None
        ):
            why = f"{other.name} is of the kind {other.kind}, and this takes {', '.join(kinds)}."
            raise UnknownConcept(422, "code-invalid", {element.path: f"{why}{_suggestion(texts, known)} {advice}"})
    match_name = _match_product if set(kinds) == {"drug"} else _match_rewording
    return concepts[match_term(element, known, advice, "drug" in kinds, match_name).id]


def _lookup_hint(*value_sets: str) -> str:
    others = f" (or url={', '.join(value_sets[1:])})" if value_sets[1:] else ""
    return f"Find codes with ValueSet/$expand?url={value_sets[0]}&filter=WORDS{others}."


def read_diagnosis(element: Element, advice: str = "") -> str:
    """Return the ICD-10-CM code that a CodeableConcept means."""
    known = [
        Term(
            each.id,
            Coding(terms.ICD10, each.id),
            [each.name],
            tuple(Coding(*c) for c in terms.diagnosis_codes(each.id)),
        )
        for each in element.context.world.find(Diagnosis)
    ]
    return match_term(element, known, f"{_lookup_hint('diagnoses')} {advice}".strip()).id


def read_route(element: Element) -> str:
    """Return the route that a CodeableConcept means, such as `oral`."""
    known = []
    for route, spellings in terms.ROUTES.items():
        called = [route, f"{route} route", ROUTES[route], *spellings[1:]]
        others = [Coding(terms.SNOMED if c.isdigit() else terms.HL7 + "v3-RouteOfAdministration", c) for c in spellings]
        known.append(Term(route, others[0], called, tuple(others)))
    return match_term(element, known, f"Give as `text` one of {', '.join(terms.ROUTES)}.", strict=True).id


def read_action(body: Element, system: str, actions: Mapping[Any, str], *names: str) -> str | None:
    """Return the one action that the lists of CodeableConcepts at `names` give. Their other entries are ignored."""
    known, found = [Term(code, Coding(system, code), [words]) for code, words in actions.items()], set[str]()
    for concept in (each for name in names for each in body.children(name)):
        codings, texts = codings_and_texts(concept)
        spellings = (*texts, *(each.code for each in codings if each.system in ("", terms.LOCAL)))
        if any(each.system == system for each in codings) or any(t.is_called(s) for t in known for s in spellings):
            found.add(match_term(concept, known, f"The codes of {system} are {', '.join(actions)}.").id)
    if len(found) > 1:
        raise body.refused(names[0], f"Give one action, and not {' and '.join(sorted(found))}.")
    return next(iter(found), None)
