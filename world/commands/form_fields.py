"""Groups of fields that several of a payer's forms share: codes, attachments, and answers to a policy's questions."""

import re
from typing import Annotated

from pydantic import BeforeValidator, Field

from ..schema import MODIFIERS, Diagnosis, Line, Payer, Question, Service
from ..schema.work_items import MOST_PER_LINE, POINTERS
from ..shared_fields import FILES, PAYER_ID
from ..store import Store
from ..values import Count, Day, DiagnosisCode, Identifier, clean, normalize_id
from .base import Input
from .downloads import attachment_problem

_YES_NO = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}


def parse_answer(question: Question, typed: str) -> bool | float:
    """Read a typed answer to a policy's question as yes or no, or as a number. Raise ValueError if it is neither."""
    text = clean(typed).casefold()
    if question.kind == "yes-no" and text in _YES_NO:
        return _YES_NO[text]
    if question.kind == "number" and re.fullmatch(r"\d{1,6}(\.\d{1,3})?", text):
        return float(text)
    raise ValueError("Answer yes or no." if question.kind == "yes-no" else "Enter a number, with no unit.")


def parse_modifiers(value: object) -> str:
    """Read up to four modifiers, such as "rt, 59", and return them as "RT 59"."""
    codes = re.findall("..?", normalize_id(value))
    if len(codes) > MOST_PER_LINE:
        raise ValueError("A line takes up to four modifiers.")
    if len(set(codes)) < len(codes):
        raise ValueError("Give each modifier once.")
    return " ".join(codes)


def parse_pointers(value: object) -> str:
    """Read up to four diagnosis pointers, such as "b, a", and return them as "BA"."""
    letters = normalize_id(value)
    if not set(letters) <= set(POINTERS) or not len(set(letters)) == len(letters) <= MOST_PER_LINE:
        raise ValueError("Enter up to four different letters, such as AB. A is the first diagnosis.")
    return letters


Modifiers = Annotated[str, BeforeValidator(parse_modifiers)]
Pointers = Annotated[str, BeforeValidator(parse_pointers)]


class LineInput(Input):
    """A service line as it is typed. Its pointers are to the form's rows of diagnoses, blank rows included."""

    code: Identifier
    modifier: Modifiers = ""
    units: Count
    pointers: Pointers = ""
    date: Day | None = None
    through: Day | None = None


class CodePart(Input):
    """A form's diagnoses and service lines. A blank row is None, so that each problem keeps its row's number."""

    diagnoses: list[DiagnosisCode | None] = Field(default=[], max_length=12)
    lines: list[LineInput | None] = Field(default=[], max_length=6)

    @property
    def service_lines(self) -> list[Line]:
        """The lines that are filled in. Their pointers are to `diagnosis_codes`, which has no blank rows."""
        closed_up = str.maketrans(self._letters, POINTERS[: len(self._letters)])
        return [
            Line.model_validate(dict(line) | {"pointers": line.pointers.translate(closed_up)})
            for line in self.lines
            if line
        ]

    @property
    def _letters(self) -> str:
        """The pointers of the rows that have a diagnosis."""
        return "".join(letter for letter, code in zip(POINTERS, self.diagnoses, strict=False) if code)

    @property
    def diagnosis_codes(self) -> list[str]:
        return [code for code in self.diagnoses if code]

    def code_problems(self, store: Store) -> dict[str, str]:
        """Say which codes are missing, unknown, not billable or repeated, by field."""
        return self._diagnosis_problems(store) | self._line_problems(store)

    def _diagnosis_problems(self, store: Store) -> dict[str, str]:
        problems = {} if any(self.diagnoses) else {"diagnoses.0": "Required."}
        for n, code in enumerate(self.diagnoses):
            known = store.get_or_none(Diagnosis, code)
            if code and known is None:
                problems[f"diagnoses.{n}"] = "This is not a diagnosis code that we know."
            elif known and not known.billable:
                problems[f"diagnoses.{n}"] = "This code is not billable. Use a more specific one."
            elif code and code in self.diagnoses[:n]:
                problems[f"diagnoses.{n}"] = "This code is already listed."
        return problems

    def _line_problems(self, store: Store) -> dict[str, str]:
        problems = {} if any(self.lines) else {"lines.0.code": "Required."}
        for n, line in enumerate(self.lines):
            if line is None:
                continue
            if not store.get_or_none(Service, line.code):
                problems[f"lines.{n}.code"] = "This is not a procedure code that we know."
            if not set(line.modifier.split()) <= set(MODIFIERS):
                problems[f"lines.{n}.modifier"] = "This is not a modifier that we know."
            if blank := [letter for letter in line.pointers if letter not in self._letters]:
                problems[f"lines.{n}.pointers"] = f"There is no diagnosis {blank[0]}."
            if line.through and not (line.date and line.date <= line.through):
                problems[f"lines.{n}.through"] = "Give the line's first day too, and a last day that is not before it."
        return problems


class FilePart(Input):
    """A form's attachments, which must be of the types and size that the payer takes."""

    payer_id: Annotated[str, PAYER_ID]
    files: Annotated[list[str], FILES] = Field(default=[], max_length=20)

    def problems(self, store: Store) -> dict[str, str]:
        payer = store.get(Payer, self.payer_id)
        problem = attachment_problem(store, self.files, payer.upload_types, payer.upload_megabytes)
        return {"files": problem} if problem else {}
