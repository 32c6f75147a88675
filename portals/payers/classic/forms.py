"""The classic portal's form, which is strict on purpose about formats and says what it wants."""

import re
from datetime import date
from typing import Any

from portalsim.portals.kit.forms import Form
from portalsim.world.fields import declared_fields
from portalsim.world.values import clean
from portalsim.world.workflows.prior_auth.rows import RequestDetails

_DATES = (
    "born",
    "date",
    "start",
    "end",
    "discharged",
    *(name for name, spec in declared_fields(RequestDetails).items() if spec.kind == "date"),
)
_DATE_WANTED = "Enter the date as MMDDYYYY, eight digits with no separators."


class StrictForm(Form):
    """A form that takes dates only as MMDDYYYY, and diagnosis codes only without their decimal point."""

    def format_value(self, name: str, value: Any) -> Any:
        if isinstance(value, date):
            return f"{value:%m%d%Y}"
        return str(value).replace(".", "") if name.startswith("diagnoses.") else super().format_value(name, value)

    def format_problems(self) -> dict[str, str]:
        typed = {name: clean(value) for name, value in self.values.items() if isinstance(value, str) and clean(value)}
        dates = (name for name in typed if name.rpartition(".")[2] in _DATES and not name.startswith("answers."))
        problems = {name: _DATE_WANTED for name in dates if not re.fullmatch(r"[01][0-9]{7}", typed[name])}
        dotted = (name for name, value in typed.items() if name.startswith("diagnoses.") and "." in value)
        return problems | dict.fromkeys(dotted, "Enter the code without its decimal point.")

    def reword(self, problem: str) -> str:
        return (
            problem.replace("MM/DD/YYYY", "MMDDYYYY").replace("J45.20", "J4520").replace("member ID", "subscriber no.")
        )
