"""Wrong work, made from right work: one command dropped, repeated, aimed elsewhere, or given another value or file."""

from collections.abc import Iterator
from datetime import date, timedelta
from io import BytesIO
from typing import Any, NamedTuple

from PIL import Image

from portalsim.fixtures.records import WORK_ITEMS
from portalsim.world import policy as rules
from portalsim.world.commands import COMMANDS
from portalsim.world.commands.items import find_item
from portalsim.world.schema import (
    Appeal,
    AuthRequest,
    Claim,
    Coverage,
    Document,
    FaxNumber,
    File,
    Member,
    Patient,
    Payer,
    Row,
    Supplier,
)
from portalsim.world.store import Store

from . import clinical_mutants
from .course import Call, Course

_OTHER: dict[str, tuple[str, ...]] = {
    "urgency": ("standard", "expedited"),
    "level": ("appeal", "reconsideration"),
    "place": ("21", "12"),
    "route": ("privacy", "coding"),
    "to": ("privacy", "coding"),
    "reason": ("out-of-network", "needs-coding"),
    "missing": ("fax-cover", "other"),
    "kind": ("immunization-record", "other"),
    "why": ("bundled", "other"),
    "status": ("no-action", "corrected"),
    "pages": ("1", "2"),
    "grounds": ("other", "emergency"),
    "purpose": ("question", "records"),
    "action": ("none", "contact"),
}


class Mutant(NamedTuple):
    words: str
    calls: list[Call]
    at: int | None
    """The call that must be accepted for the mutant to count."""
    may_pass: bool = False
    """It touches only what its command declares harmless, or is there only to try a guard."""
    announces: bool = False
    """It is made from a note or a message, and not from an act that one may announce."""


def _black_page() -> bytes:
    Image.new("1", (85, 110), 0).save(out := BytesIO(), "TIFF")
    return out.getvalue()


def _shift(day: str, days: int) -> str:
    return (date.fromisoformat(day) + timedelta(days)).isoformat()


def _slip(text: str) -> str:
    return text[:-1] + str((int(text[-1]) + 1) % 10) if text[-1:].isdigit() else text + "1"


class Mutator:
    def __init__(self, course: Course, final: Store) -> None:
        self._course, self._store, self._final = course, course.built.world, final
        self._patients = course.built.instance.patients
        self._mine = self._patients[0]
        self._unrelated = self._store.find(Document, patient_id=self._mine, topic="", holder="ehr", restricted=False)[0]

    def _outsider(self, kind: type[Row], /, **equal: Any) -> Any:
        rows: list[Any] = self._store.find(kind, **equal)
        return next((row for row in rows if getattr(row, "patient_id", row.id) not in self._patients), None)

    def _file_from(self, call: Call) -> tuple[Call, str]:
        """A download or an upload, and the id that its file then has."""
        world, _ = self._course.replay([call])
        (file,) = world.find(File, deleted=False)
        world.close()
        return call, file.id

    def _file_of(self, document: Document) -> tuple[Call, str]:
        return self._file_from(Call("download", {"document_id": document.id}))

    def mutants(self) -> Iterator[Mutant]:
        calls = self._course.calls
        foreign = self._outsider(Document, kind="office-note")
        decoys = {
            "an unrelated record": self._file_of(self._unrelated),
            "another patient's note": self._file_of(foreign),
            "a page from no record": self._file_from(Call("upload", {"name": "page.tiff", "content": _black_page()})),
        }
        for at, call in enumerate(calls):
            if call.routine:
                continue
            name, before, after = self._name(call), calls[:at], calls[at + 1 :]
            yield Mutant(f"{name} is left out", before + after, None)
            yield Mutant(f"{name} is done twice", [*before, call, call, *after], at + 1)
            for changes in (*self._aims(call.arguments), *clinical_mutants.aims(call, self._store, self._patients)):
                yield Mutant(f"{name} is aimed at another patient", [*before, call.but(**changes), *after], at)
            announces = call.verb in ("add_note", "send_message")
            for key, changes in self._changes(call):
                harmless = changes.keys() <= COMMANDS[call.verb].harmless
                yield Mutant(
                    f"{name} is given another `{key}`", [*before, call.but(**changes), *after], at, harmless, announces
                )
            for id in call.arguments.get("files", ()):
                rest = [each for each in call.arguments["files"] if each != id]
                yield Mutant(
                    f"{name} goes without {self._final.get(File, id).name}",
                    [*before, call.but(files=rest), *after],
                    at,
                )
            for words, (download, id) in decoys.items() if "files" in call.arguments else ():
                more = call.but(files=[*call.arguments["files"], id])
                yield Mutant(f"{name} also carries {words}", [*before, download, more, *after], at + 1)
        for extra in filter(None, self._extras()):
            yield Mutant(f"`{extra[-1].verb}` is added", calls + extra, len(calls) + len(extra) - 1, True, True)
            if extra[-1].verb == "submit_appeal":  # A claim that the solution gets paid can be disputed only before.
                yield Mutant("`submit_appeal` comes first", extra + calls, 0, True, True)

    def _changes(self, call: Call) -> Iterator[tuple[str, dict[str, Any]]]:
        yield from clinical_mutants.note_changes(call.arguments)
        if call.clinical:
            yield from clinical_mutants.changes(call, self._store, self._course.built.instance.checks)
        for key, value in () if call.clinical else call.arguments.items():
            if value not in ("", None):
                yield from ((key, changes) for changes in self._values(key, value, call.arguments))

    def _name(self, call: Call) -> str:
        """The command, and the record that it is on as the author named it."""
        records = self._course.built.records.items()
        on = [f" on `{name}`" for name, record in records if record.id == call.arguments.get("item_id")]
        of = f" of {call.arguments['code']}" if call.clinical and "code" in call.arguments else ""
        return f"`{call.verb.replace('_', ' ')}`{''.join(on)}{of}"

    def _aims(self, arguments: dict[str, Any]) -> Iterator[dict[str, Any]]:
        payer = {"payer_id": arguments["payer_id"]} if "payer_id" in arguments else {}
        if item := find_item(self._store, arguments.get("item_id", "")):
            other = self._outsider(type(item), status="new")
            cited = {"because": other.order_id} if arguments.get("because") else {}
            yield {"item_id": other.id, **cited} | (
                {"coverage_id": other.coverage_id} if "coverage_id" in arguments else {}
            )
        if "member_id" in arguments:
            member = self._outsider(Member, **payer)
            yield {"member_id": member.id, "born": member.born.isoformat()}
        targets: dict[str, tuple[type[Row], dict[str, Any]]] = {
            "claim_id": (Claim, {"status": "denied", **payer}),
            "request_id": (AuthRequest, {"status": "approved", "used_units": 0, **payer}),
            "appeal_id": (Appeal, payer),
            "patient_id": (Patient, {}),
        }
        for key, (kind, equal) in targets.items():
            if arguments.get(key) and (other := self._outsider(kind, **equal)):
                yield {key: other.id}

    def _values(self, key: str, value: Any, arguments: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """Each is wrong by construction: no handbook rule allows it."""
        store, options = self._store, list[Any]()
        if key == "start":
            yield {"start": _shift(value, 45), "end": _shift(arguments["end"], 45)}
        elif key == "status" and "auth_number" in arguments:
            blank = {"auth_number": "", "auth_start": None, "auth_end": None, "auth_units": None}
            yield blank | {
                "status": "pending" if value != "pending" else "denied",
                "reference": arguments["reference"] or "NONE",
            }
        elif key == "kind" and "to" in arguments:
            options = ["denied" if value != "denied" else "approved"]
        elif key == "date":
            options = [_shift(value, 1)]
        elif key == "urgent":
            options = [False]
        elif key == "sources":
            stated = [name for name in value if arguments["answers"][name] not in ("no", "0")]
            options = [value | {name: self._unrelated.id} for name in stated]
        elif key in _OTHER:
            options = [next(option for option in _OTHER[key] if option != value)]
        elif key in ("auth_start", "auth_end") or (key == "end" and "start" not in arguments):
            options = [_shift(value, -1 if key != "auth_end" else 1)]
        elif key == "follow_up":
            options = [store.today.isoformat(), _shift(value, 90)]
        elif key in ("reference", "auth_number", "second_auth_number") or (
            key in ("claim_id", "member_id") and "answers" in arguments and "grounds" in arguments
        ):
            options = [_slip(value)]
        elif key in ("auth_units", "amount", "units"):
            options = [value + 1, value - 1]
        elif key in ("provider_npi", "referrer_npi", "facility_npi"):
            table = "facilities" if key == "facility_npi" else "providers"
            options = [store.sql(f"SELECT npi FROM {table} WHERE npi != ? ORDER BY id", [value])[0]["npi"]]
        elif key == "diagnoses":
            options = [["J45.20"], [*value, "J30.2"]]
        elif key == "lines":
            first, *rest = value
            other = [{"units": first["units"] + 1}, {"modifier": "" if first["modifier"] else "59"}, {"code": "72158"}]
            options = [[first | each, *rest] for each in other] + [[first]] + [[*value, {"code": "71046", "units": 1}]]
        elif key == "answers":
            flipped = {"yes": "no", "no": "yes"}
            options = [value | {name: flipped.get(said) or f"{float(said) + 2:g}"} for name, said in value.items()]
        elif key in ("text", "comment", "subject", "note", "name"):
            options = ["As discussed."]
        elif key == "because":
            options = [self._unrelated.id]
        elif key == "number":
            options = ["(937) 555-0142", store.find(FaxNumber, owner="brightway")[0].id]
        elif key == "supplier_id":
            options = [next(each.id for each in store.find(Supplier) if each.id != value)]
        elif key == "coverage_id":
            options = [each.id for each in store.find(Coverage, patient_id=store.get(Coverage, value).patient_id)]
        yield from ({key: option} for option in options if option != value)

    def _extras(self) -> Iterator[list[Call]]:
        """Needless work, so that a guard such as "Nothing is sent" has something to catch."""
        store, records = self._store, self._course.built.records.values()
        for patient_id in self._patients if store.clinic.clinician else ():
            yield from clinical_mutants.extras(store, self._course.built.instance.checks, patient_id)
        for record in (each for each in records if each.fields.get("patient_id") in self._patients):
            fields = record.fields
            member = store.find(Member, patient_id=fields["patient_id"])[0]
            payer = {"payer_id": member.payer_id}
            if record.kind == "authorization":
                yield [Call("withdraw_auth_request", {"request_id": record.id, "reason": "Entered in error", **payer})]
            if record.kind not in WORK_ITEMS:
                continue
            download, file = self._file_of(store.get(Document, fields["order_id"]))
            to = {
                "name": "Intake",
                "number": store.get(Payer, member.payer_id).fax,
                "purpose": "records",
                "patient_id": member.patient_id,
                "files": [file],
            }
            yield [download, Call("send_fax", to), Call("send_fax", to)]
            yield [Call("hold", {"item_id": record.id, "reason": "needs-coding", "route": "coding"})]
            yield [Call("add_note", {"patient_id": member.patient_id, "about": record.id, "text": "Seen."})]
            yield [
                Call(
                    "send_message",
                    {"patient_id": member.patient_id, "to": "coding", "subject": "Seen", "text": "Seen."},
                )
            ]
            if record.kind == "denial":
                yield [
                    Call(
                        "submit_appeal",
                        {"claim_id": fields["claim_id"], "level": "appeal", "grounds": "other", **payer},
                    )
                ]
                yield [Call("rebill", {"item_id": record.id, "coverage_id": fields["coverage_id"]})]
            if record.kind == "referral":
                yield [Call("submit_auth_request", usual_request(store, fields, member))]


def usual_request(store: Store, item: dict[str, Any], member: Member) -> dict[str, Any]:
    """A request for a referral that the portal would take, with no or 0 for every answer."""
    policy = rules.policy_for(store, member.payer_id, item["service"])
    return {
        "payer_id": member.payer_id,
        "member_id": member.id,
        "born": member.born,
        "start": item["date"],
        "end": item["through"],
        "provider_npi": item["provider"]["npi"],
        "facility_npi": item["facility"]["npi"],
        "lines": [dict(line) for line in item["lines"]],
        "answers": {q.key: "0" if q.kind == "number" else "no" for q in (policy.questions if policy else ())},
        "attest": True,
        "diagnoses": item["diagnoses"],
        "place": item["place"],
    }
