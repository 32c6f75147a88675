"""Parses a drug product's name, such as `Escitalopram 10 MG Oral Tablet`, into strengths, form and other words."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from ..terms import words_of

_NUMBER = r"(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]{1,7}(?:\.[0-9]{1,6})?|\.[0-9]{1,6})"
_UNITS = {"unt": "unit", "iu": "unit", "ug": "mcg", "microgram": "mcg", "milligram": "mg", "gram": "g", "gm": "g"}
_STRENGTH = re.compile(
    rf"(?<![\w.,])({_NUMBER}(?: ?[/-] ?{_NUMBER}){{0,2}}) ?(mg|mcg|g|meq|mmol|unit|{'|'.join(_UNITS)})s?\b"
    rf"(?: ?(?:/|per\b) ?({_NUMBER})? ?(ml|actuat|inh|puff|spray|day|hr|hour|h\b|dose|tab|cap|packet)[a-z]*)?"
)
_PAIR = re.compile(rf"(?<![\w.,]){_NUMBER}(?: ?[/-] ?{_NUMBER}){{1,2}}\b")
_PER = dict.fromkeys(("actuat", "inh", "puff", "spray"), "puff") | dict.fromkeys(("day", "hr", "hour", "h"), "time")
_PACKAGING = re.compile(rf"\[[^\]]*\]|\ba?nda[0-9]+\b|(?<![\w.]){_NUMBER} ?(?:hr|hour|ml|actuat)\b|\b3350\b")
_INJECTED = ("intravenous", "intramuscular", "subcutaneous")
# The routes that each word for a dose form allows. This EHR has no route for the last group.
_FORMS = {
    "oral po chewable disintegrating effervescent syrup elixir gum lozenge": ("oral",),
    "tablet tablets tab tabs caplet": ("oral", "sublingual"),
    "capsule capsules cap caps softgel": ("oral", "inhaled"),
    "sublingual sl mucosal": ("sublingual",),
    "injection injectable injector syringe pen vial": _INJECTED,
    "iv intravenous ivpb infusion premix piggyback": ("intravenous",),
    "im intramuscular": ("intramuscular",),
    "subcutaneous subq": ("subcutaneous",),
    "inhaler inhalation inhalant hfa mdi respimat ellipta diskus nebulizer": ("inhaled",),
    "nasal intranasal": ("nasal",),
    "topical transdermal patch cream ointment gel": ("topical",),
    "ophthalmic otic rectal vaginal suppository enema intrathecal": (),
}
_ROUTES_OF = {word: frozenset(routes) for words, routes in _FORMS.items() for word in words.split()}
_LIQUIDS = {"solution", "suspension", "syrup", "elixir", "liquid", "injection", "injectable", "nebulizer"}
_SALTS = """hydrochloride hcl hydrobromide sodium potassium calcium magnesium sulfate maleate besylate mesylate fumarate
succinate tartrate oxalate citrate bisulfate bromide hyclate monohydrate dihydrate trihydrate macrocrystals macrocrystal
propionate furoate etexilate tosylate proxetil tromethamine propanediol carbonate chloride benzoate"""
_OTHER_WORDS = """er xr xl sr cr la cd dr ec ir odt extended delayed sustained controlled immediate release enteric film
coated microencapsulated abuse deterrent powder granules packet spray aerosol metered dose dry prefilled auto cartridge
system for in water and with product usp generic double strength ds replacement"""
_PLAIN_WORDS = {*_ROUTES_OF, *_LIQUIDS, *_SALTS.split(), *_OTHER_WORDS.split()}


class Strength(NamedTuple):
    """The amount of one ingredient in a product."""

    amount: Fraction
    unit: str
    per: str
    """What holds that amount: `ml`, `puff` or `time`, or "" for a tablet or the like."""


class Product(NamedTuple):
    """What a product's name says."""

    words: frozenset[str]
    """The name's words, apart from those of its strengths and its packaging."""
    strengths: tuple[Strength, ...]
    routes: frozenset[str] | None
    """The routes that its form allows, or None if it names no form."""
    unitless: bool
    """Whether its strengths have no unit, as in `Entresto 24/26`, and are taken as mg."""

    @property
    def liquid(self) -> bool:
        return not self.words.isdisjoint(_LIQUIDS) or any(each.per == "ml" for each in self.strengths)

    def is_of(self, names: list[str]) -> bool:
        """Whether it has one of a drug's `names`, and no word that could be another ingredient."""
        spelled = [_words(name) for name in names]
        if not any(name <= self.words for name in spelled) or (self.unitless and not is_combination(names[0])):
            return False
        return self.words <= _PLAIN_WORDS.union(*spelled)


def is_combination(name: str) -> bool:
    """Whether a drug's name joins two ingredients, as `amoxicillin-clavulanate` does."""
    return bool(re.search("[a-z]{4}[-/][a-z]{4}", name.lower()))


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    return frozenset(words_of(text))


def _numbers(text: str) -> list[Fraction]:
    return [Fraction(each.replace(",", "")) for each in re.findall(_NUMBER, text)]


def read(name: str) -> Product:
    text, strengths = re.sub(r"[\u00b5\u03bc]g", "mcg", " ".join(name.lower().split())), []
    text = re.sub(r"extended[ -]release", "er", re.sub(r"\boral (?=inhal)", "", text))
    for amounts, unit, size, per in _STRENGTH.findall(text):
        volume = (_numbers(size)[0] if size and per == "ml" else 1) or 1
        kind = _PER.get(per, per if per == "ml" else "")
        strengths += [Strength(amount / volume, _UNITS.get(unit, unit), kind) for amount in _numbers(amounts)]
    text = _PACKAGING.sub(" ", _STRENGTH.sub(" ", text))
    bare = [Strength(amount, "mg", "") for pair in _PAIR.findall(text) for amount in _numbers(pair)]
    words = _words(_PAIR.sub(" ", text))
    forms = [_ROUTES_OF[word] for word in words if word in _ROUTES_OF]
    return Product(words, (*strengths, *bare), frozenset.intersection(*forms) if forms else None, bool(bare))
