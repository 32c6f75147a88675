"""A form that keeps what was typed, shows each problem beside its field, and draws its dialogs in the page.

Every button posts the whole form with its purpose in `_do`, so opening a dialog loses no typed value. A draft that
the browser has kept is posted in the same way, as `restore`, and so comes back with its added rows and attachments.
"""

import re
from collections.abc import Mapping
from datetime import date
from typing import Any, NamedTuple, TypeVar

from flask import g, request

from portalsim.world.commands.base import Command, Input
from portalsim.world.commands.downloads import Upload, attachment_problem
from portalsim.world.errors import Refused
from portalsim.world.schema import Event, File, Member, Patient
from portalsim.world.values import MAX_CHARACTERS, clean, normalize_id, show_date
from portalsim.world.workflows.appeal.rows import Claim
from portalsim.world.workflows.clinical.commands.note_fields import MAX_ROWS

from .app import current_url, run, without_token, world
from .looks import labels
from .lookups import SOURCES, Lookup

C = TypeVar("C", bound=Input)

_PLAIN = re.compile(r"[a-z][a-z_]*")
_IN_LIST = re.compile(r"([a-z][a-z_]*)\.([0-9]{1,2})(?:\.([a-z_]+))?")
_IN_MAP = re.compile(r"([a-z][a-z_]*)\.([a-z][\w-]*)")
_VIEWER_KEYS = dict.fromkeys(("page", "zoom", "turn"))
"""The keys of a query that change how a document is shown, and not what its form is about."""
_PERSON_FIELDS: dict[str, type[Patient | Member]] = {"patient_id": Patient, "member_id": Member}


class UploadLimits(NamedTuple):
    """The file types that a portal takes, and the size of its largest file."""

    types: list[str]
    megabytes: int


def nest(flat: Mapping[str, Any]) -> dict[str, Any]:
    """Turn flat field names into nested values: `lines.0.code` makes a list, and `answers.weeks` a map.

    Blank values are left out, and a blank row of a list is None.
    """
    plain: dict[str, Any] = {}
    lists: dict[str, dict[int, Any]] = {}
    maps: dict[str, dict[str, Any]] = {}
    for name, value in flat.items():
        if isinstance(value, str) and not clean(value):
            continue
        if _PLAIN.fullmatch(name):
            plain[name] = value
        elif match := _IN_LIST.fullmatch(name):
            rows, index = lists.setdefault(match[1], {}), int(match[2])
            so_far = rows[index] if isinstance(rows.get(index), dict) else {}
            rows[index] = so_far | {match[3]: value} if match[3] else value
        elif match := _IN_MAP.fullmatch(name):
            maps.setdefault(match[1], {})[match[2]] = value
    return plain | maps | {name: [rows.get(n) for n in range(max(rows) + 1)] for name, rows in lists.items()}


def claim_values(claim: Claim) -> dict[str, Any]:
    """Return a claim's values as the fields of the form that corrects it."""
    values = claim.model_dump(include={"place", "auth_number", "referrer_npi"})
    values |= {f"diagnoses.{n}": code for n, code in enumerate(claim.diagnoses)}
    for n, line in enumerate(claim.lines):
        shown = line.model_dump(include={"code", "modifier", "units", "through"})
        shown |= {"pointers": line.pointers_among(claim.diagnoses), "date": claim.date_of(line)}
        values |= {f"lines.{n}.{name}": value for name, value in shown.items()}
    return values


class Form:
    """The state of a page's form in one request: its values, its problems, and any dialog that is open."""

    def __init__(self, defaults: Mapping[str, Any] | None = None, limits: UploadLimits | None = None) -> None:
        """Start from `defaults`, and lay any posted values over them. Give `limits` if it takes attachments."""
        self.values = {name: self.format_value(name, value) for name, value in (defaults or {}).items()}
        self.limits = limits
        self.problems: dict[str, str] = {}
        self.action = ""
        self.lookup: Lookup | None = None
        self.choosing_files = False
        self.reviewed: Command | None = None
        self.warning = ""
        self.draft = request.form.get("_draft", "")
        """Empty, or for a restored draft "restored", or "outdated" if the record changed after it was typed."""
        self.person_id = self._named_person()
        """The id of the patient or member whom the fields name, or last named."""
        self.draft_name = f"{without_token(current_url(**_VIEWER_KEYS))} {self.person_id}"
        self._shown: set[str] = set()
        if request.method == "POST":
            self.values |= {
                name: value.replace("\r\n", "\n")  # A browser sends two characters for each line end.
                for name, value in request.form.items()
                if name[:1] != "_" and name != "files"
            }
            if limits:
                self.values["files"] = request.form.getlist("files")
            self.action = request.form.get("_do", "go")
            g.restoring = self.action == "restore"
            self._handle_dialog_button(*[*self.action.split(":", 2), "", ""][:3])
            self._clear_if_person_changed(request.form.get("_about", ""))

    def _named_person(self) -> str:
        """Return the id of the patient or member whom the fields name, or ""."""
        for name, kind in _PERSON_FIELDS.items():
            if self[name] and (person := world().get_or_none(kind, normalize_id(self[name][:MAX_CHARACTERS]))):
                return person.id
        return ""

    def _clear_if_person_changed(self, before: str) -> None:
        """Clear the answers and attachments if the form now names someone other than `before`."""
        self.person_id = self._named_person() or before
        if (
            before in ("", self.person_id) or request.view_args
        ):  # An address that names a record fixes whom it is about.
            return
        stale = [name for name in self.values if name.partition(".")[0] in ("files", "answers") and self[name]]
        if stale or (self.draft and (self["text"] or self["comment"])):
            self.values |= {name: [] if name == "files" else "" for name in (*stale, "attest")}
            removed = "attachments were removed" if "files" in stale else "answers were cleared"
            self.warning = f"This form was filled in for {before}, and now names {self.person_id}. "
            self.warning += f"Its {removed}. Check the rest." if stale else "Check that all of it still applies."
            self.action = "" if self.action in ("go", "confirm") else self.action

    @property
    def submitted(self) -> bool:
        """Whether the form's main button was pressed, and not one that works a dialog or adds a row."""
        return self.action == "go"

    def __getitem__(self, name: str) -> Any:
        return self.values.get(name, "")

    def problem(self, name: str) -> str:
        """Return a field's problem, or "", and note that the page has shown it."""
        self._shown.add(name)
        problem = self.problems.get(name, "")
        return problem if name == "files" else labels().in_sentence(problem)  # A file's name is the user's own text.

    def rows(self, name: str) -> range:
        """Return the numbers of a list's rows: at least one, and one more if its Add button was just pressed."""
        numbers = [int(match[2]) for key in self.values if (match := _IN_LIST.fullmatch(key)) and match[1] == name]
        wanted = max(numbers, default=0) + 1 + (self.action == f"more:{name}")
        if wanted > MAX_ROWS:
            self.warning = f"A list can have up to {MAX_ROWS} rows."
        return range(min(wanted, MAX_ROWS))

    def unplaced_problems(self) -> list[str]:
        """List the problems that no field on the page has shown."""
        return [
            f"{labels()(name.partition('.')[0].replace('_', ' ').capitalize())}: {why}" if name else why
            for name, why in self.problems.items()
            if name not in self._shown
        ]

    def format_value(self, name: str, value: Any) -> Any:
        """Return a value in the format in which this form wants it typed."""
        if isinstance(value, date):
            return show_date(value)
        return value if isinstance(value, list) else "" if value is None else str(value)

    def format_problems(self) -> dict[str, str]:
        """Return a problem for each field whose format this form refuses, though the command would take it."""
        return {}

    def reword(self, problem: str) -> str:
        """Return a command's problem in this portal's own words."""
        return problem

    def _set_problems(self, problems: dict[str, str]) -> None:
        too_long = dict.fromkeys(self._too_long(), f"Use at most {MAX_CHARACTERS} characters.")
        self.problems = too_long | {name: self.reword(why) for name, why in problems.items()} | self.format_problems()

    def _too_long(self) -> dict[str, str]:
        """Return each field that is over the limit, cut to just over it so that its type can refuse it quickly."""
        typed = {name: value for name, value in self.values.items() if isinstance(value, str)}
        return {name: value[: MAX_CHARACTERS + 1] for name, value in typed.items() if len(value) > MAX_CHARACTERS}

    def check(self, kind: type[C], **fixed: Any) -> C | None:
        """Parse and check the values as `kind`, and run nothing. Return None, and set `problems`, if any is wrong."""
        try:
            parsed = kind.parse(nest(self.values | self._too_long()) | fixed)
            parsed.check(world())
        except Refused as refusal:
            self._set_problems(refusal.problems)
            return None
        self._set_problems({})
        return None if self.problems else parsed

    def run(self, kind: type[Command], **fixed: Any) -> Event | None:
        """Run the form as a command if it was submitted.

        Return the event, or None if it was refused or not submitted.
        """
        if self.submitted and (self._too_long() or self.format_problems()):
            self.check(kind, **fixed)
        elif self.submitted:
            try:
                return run(kind.parse(nest(self.values) | fixed))
            except Refused as refusal:
                self._set_problems(refusal.problems)
        return None

    def run_after_review(self, kind: type[Command], **fixed: Any) -> Event | None:
        """Run the form as `run` does, but only once the page's `review` macro has shown it and had a yes.

        This is for an act that cannot be undone.
        """
        if self.submitted:
            self.reviewed = self.check(kind, **fixed)
        elif self.action == "confirm":
            self.action = "go"
            return self.run(kind, **fixed)
        return None

    @property
    def attached(self) -> list[File]:
        return [file for id in self["files"] if (file := world().get_or_none(File, id))]

    @property
    def downloads(self) -> list[File]:
        return world().find(File, "rowid DESC", deleted=False)

    def _handle_dialog_button(self, verb: str, field: str, argument: str) -> None:
        """Act on a button whose `_do` is `verb:field:argument`, such as `lookup:code:diagnosis`."""
        if verb in ("lookup", "search") and argument in SOURCES:
            query = request.form.get("_query", "") if verb == "search" else self[field]
            self.lookup = Lookup(field, argument, str(query)[:MAX_CHARACTERS])
        elif verb == "pick" and field != "files":
            self.values[field] = self.format_value(field, argument)
        elif self.limits and verb == "files":
            self.choosing_files = True
        elif self.limits and verb == "detach":
            self.values["files"] = [id for id in self["files"] if id != field]
        elif self.limits and verb == "attach":
            self._attach(self.limits)

    def _attach(self, limits: UploadLimits) -> None:
        """Attach the files that were ticked or uploaded in the file dialog, and report those that are refused."""
        chosen, problems = request.form.getlist("_chosen"), []
        for upload in request.files.getlist("_upload"):
            try:
                if upload.filename:
                    chosen.append(run(Upload(name=upload.filename, content=upload.read())).subject)
            except Refused as refusal:
                problems.append(f"{upload.filename}: {refusal}")
        for id in chosen:
            if problem := attachment_problem(world(), [id], *limits):
                problems.append(problem)
            elif id not in self["files"]:
                self.values["files"].append(id)
        if problems:
            self.problems["files"] = " ".join(problems)
