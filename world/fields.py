"""Declaring a field once: how it is read, what it is called, its role, and its wrong values.

A declaration goes in the field's annotation, on its row or its command:

    auth_units: Annotated[int | None, Copy("number", "units approved", wrong=off_by_one)] = None

A check can then name the field, a failed check uses its label and its role, and the proofs try its wrong values.
"""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cache
from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic import BaseModel

from .wrong_values import WrongValues

Kind = Literal[
    "text",
    "code",
    "phone",
    "date",
    "time",
    "number",
    "numbers",
    "money",
    "flag",
    "option",
    "row",
    "record",
    "party",
    "lines",
    "diagnoses",
    "amounts by line",
    "options by line",
    "dates by line",
    "pointers by line",
    "answers",
    "other",
]
"""How a check reads a value, and how a result shows it. What a person may type is up to the field's Python type.

An `option` is one of a fixed few. A `row` is the id of a directory's entry, a `record` that of a record of the case,
and a `party` that of a person, a team or a company. A kind `by line` is written as a mapping from the numbers of an
account's lines, such as `{2: 45.00}`. No check can name a field of the kind `other`.
"""


class Wording(NamedTuple):
    """The words that a form shows for a field: its label, its options and a hint."""

    label: str
    options: Mapping[str, str] = {}
    hint: str = ""


@dataclass(frozen=True, eq=False)
class FieldSpec:
    """A field's declaration. Use `Decision` or `Copy`, which give it a role."""

    kind: Kind
    label: str = ""
    """The field's name in a sentence. By default, its name in code with spaces, less any `_id`."""
    _: KW_ONLY
    wrong: WrongValues | None = None
    """Makes wrong values from a right one, each of which must fail the task. Every field of a command needs one."""
    harmless: bool = False
    """Whether a task may pass with another value in the field. Only a declaration can say so, and no scenario can."""
    options: Mapping[str, str] = field(default_factory=dict)
    """The words for each value. For a `Literal`, give only those that `default_words` gets wrong."""
    table: str = ""
    """For the kind `row`, the table of the directory."""
    hint: str = ""
    """A sentence that a form shows below the field."""
    styles: Mapping[str, Wording] = field(default_factory=dict)
    """The field's wording on each style of payer portal that has words of its own."""

    def wording(self, style: str) -> Wording:
        """Return the field's wording on this style of portal."""
        usual = Wording(self.label[:1].upper() + self.label[1:], self.options, self.hint)
        own = self.styles.get(style, usual)
        return own._replace(options=own.options or usual.options)


class Decision(FieldSpec):
    """A field that holds what the clerk chose, such as a hold's reason or which payer to ask.

    A wrong value fails with the cause `wrong-decision`. Twins must differ in such a field, or in their commands.
    """


class Copy(FieldSpec):
    """A field whose value the clerk reads somewhere else, such as a date of service.

    A wrong value fails with the cause `value-lost`. Two variants that differ only in such fields are not twins.
    """


def default_label(name: str) -> str:
    """Turn a field's name into its label: `referral_id` becomes "referral"."""
    return name.removesuffix("_id").replace("_", " ")


def default_words(option: str) -> str:
    """Turn an option into words: `on-hold` becomes "On hold"."""
    return option.replace("-", " ").capitalize()


def _literals(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [value for part in get_args(annotation) for value in _literals(part)]


def with_defaults(name: str, spec: FieldSpec, annotation: Any = None) -> FieldSpec:
    """Return a declaration with its default label filled in, and the options of its `Literal`."""
    options = {value: default_words(value) for value in _literals(annotation)} if spec.kind == "option" else {}
    return replace(spec, label=spec.label or default_label(name), options=options | dict(spec.options))


@cache
def declared_fields(model: type[BaseModel]) -> dict[str, FieldSpec]:
    """Return the declarations in a model's annotations, by field name."""
    return {
        name: with_defaults(name, spec, info.annotation)
        for name, info in model.model_fields.items()
        for spec in info.metadata
        if isinstance(spec, FieldSpec)
    }
