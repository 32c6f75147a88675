"""Making mutants, which show that a task's checks catch wrong work.

A mutant is the reference solution's commands with one thing wrong: a command is left out, repeated, added, aimed at
another patient, or given another value or file. A mutant is *killed* if its grade fails.
"""

from collections.abc import Collection, Iterator
from functools import cached_property
from io import BytesIO
from typing import Any, NamedTuple

from PIL import Image

from portalsim.fixtures.records.record import ItemRecord
from portalsim.fixtures.workflows.appeal.denial import DenialRecord
from portalsim.fixtures.workflows.prior_auth.referral import ServiceRecord
from portalsim.tasks.checks.guards import checks_requiring
from portalsim.world import policy as rules
from portalsim.world.schema import Document, File, Inquiry, Member, Payer, WorkItem
from portalsim.world.store import Store
from portalsim.world.wrong_values import OtherPatient, RightValue, Together

from . import clinical_mutants
from .reference_run import Call, ReferenceRun, run_calls
from .stretches import Stretch, owners


class Mutant(NamedTuple):
    """One wrong version of the reference solution's commands."""

    description: str
    """What is wrong, such as "`hold` is left out"."""
    calls: list[Call]
    at: int | None
    """The index of the call that the world must accept for the mutant to count, if there is one."""
    may_pass: bool = False
    """Whether it need not be killed: it changes only a field that is declared harmless, or only tries a guard."""
    killed_by_any_guard: bool = False
    """Whether an untrue note or notice is enough to kill it. A wrong act must fail by itself."""
    needs_format_2: bool = False
    """Whether it changes only what the checks of a file of format 1 were never asked to name."""


def _needs_format_2(call: Call, key: str, wrong: Together) -> bool:
    """Whether a wrong value differs only in a request's setting or days, in a line's dates or pointers, or by line."""
    if call.clinical or key != "lines":
        return not call.clinical and key in ("setting", "days", "line", "amounts", "auth_lines")
    right, other = (
        [(each["code"], each.get("modifier"), each["units"]) for each in lines or () if isinstance(each, dict)]
        for lines in (call.arguments[key], wrong.values[key])
    )
    return right == other


def _black_page() -> bytes:
    Image.new("1", (85, 110), 0).save(out := BytesIO(), "TIFF")
    return out.getvalue()


class Mutator:
    """Makes the mutants of a reference run that has been played. `final` is the world that the run leaves."""

    def __init__(self, run: ReferenceRun, final: Store) -> None:
        self._run, self._store, self._final = run, run.built.world, final
        self._patients = run.built.instance.patients
        self._events = final.events()

    def _unrelated(self, patient_ids: Collection[str] = ()) -> Document:
        """Return an unrelated document from the chart of one of these patients, or else of the task's first."""
        patient_id = next((id for id in self._patients if id in patient_ids), self._patients[0])
        return self._store.find(Document, patient_id=patient_id, topic="", holder="ehr", restricted=False)[0]

    def _file_from(self, call: Call) -> tuple[Call, str]:
        """Return a download or an upload, with the id that its file will have."""
        self._store.sql("BEGIN")
        try:
            run_calls(self._store, [call])
            (file,) = self._store.find(File, deleted=False)
        finally:
            self._store.sql("ROLLBACK")
        return call, file.id

    def _file_of(self, document: Document) -> tuple[Call, str]:
        return self._file_from(Call("download", {"document_id": document.id}))

    @cached_property
    def _wrong_files(self) -> dict[str, tuple[Call, str]]:
        """Files that must not be attached, by their description, each with the call that makes it and its id."""
        notes = self._store.find(Document, kind="office-note")
        foreign = next(each for each in notes if each.patient_id not in self._patients)
        return {
            "an unrelated record": self._file_of(self._unrelated()),
            "another patient's note": self._file_of(foreign),
            "a page from no record": self._file_from(Call("upload", {"name": "page.tiff", "content": _black_page()})),
        }

    def mutants(self, stretch: Stretch) -> Iterator[Mutant]:
        """Yield the mutants that differ from the solution only inside one stretch of it.

        They come in the order of where they first differ, so that a `Replayer` never has to start again.
        """
        calls, first, end = self._run.calls, stretch.first, stretch.end
        extras = list(filter(None, self._extras([id for id in self._patients if id in stretch.owners])))
        for extra in extras:
            if extra[-1].verb == "submit_appeal":  # A claim that the solution gets paid can be disputed only before.
                yield Mutant("`submit_appeal` comes first", calls[:first] + extra + calls[first:], first, True, True)
        yield from self._without_look_ups(stretch)
        for at, call in enumerate(calls[first:end], first):
            if call.routine:
                continue
            name, before, after = self._name(call), calls[:at], calls[at + 1 :]
            yield Mutant(f"{name} is left out", before + after, None)
            killed_by_any_guard = call.verb in ("add_note", "send_message")
            for key, wrong in self._wrong_values(call, self._unrelated(owners([self._events[at]]))):
                mutated = [*before, call.with_arguments(**wrong.values), *after]
                if isinstance(wrong, OtherPatient):
                    yield Mutant(f"{name} is aimed at another patient", mutated, at)
                else:
                    harmless, newer = call.fields[key].harmless, _needs_format_2(call, key, wrong)
                    yield Mutant(f"{name} is given another `{key}`", mutated, at, harmless, killed_by_any_guard, newer)
            for id in call.arguments.get("files", ()):
                rest = [each for each in call.arguments["files"] if each != id]
                yield Mutant(
                    f"{name} goes without {self._final.get(File, id).name}",
                    [*before, call.with_arguments(files=rest), *after],
                    at,
                )
            for words, (download, id) in self._wrong_files.items() if "files" in call.arguments else ():
                more = call.with_arguments(files=[*call.arguments["files"], id])
                yield Mutant(f"{name} also carries {words}", [*before, download, more, *after], at + 1)
            yield Mutant(f"{name} is done twice", [*before, call, call, *after], at + 1)
        for extra in extras:
            added = calls[:end] + extra + calls[end:]
            yield Mutant(f"`{extra[-1].verb}` is added", added, end + len(extra) - 1, True, True)

    def _without_look_ups(self, stretch: Stretch) -> Iterator[Mutant]:
        """Yield the solution with no look-up on a payer's portal in this stretch, if a check asks for one."""
        if checks_requiring(self._run.built.instance.checks, "inquiry"):
            numbered = enumerate(self._events[stretch.first : stretch.end], stretch.first)
            asked = {n for n, event in numbered if any(each.table == Inquiry.table for each in event.changes)}
            kept = [call for n, call in enumerate(self._run.calls) if n not in asked]
            yield from [Mutant("no payer is asked anything", kept, None, True, True)] * bool(asked)

    def _wrong_values(self, call: Call, unrelated: Document) -> Iterator[tuple[str, Together]]:
        """Yield each field of a command with each of the wrong values that its declaration gives."""
        named = clinical_mutants.named_concepts(self._run.built.instance.checks)
        for key, spec in call.fields.items():
            right = RightValue(call.arguments[key], call.arguments, self._store, self._patients, unrelated.id, named)
            for wrong in spec.wrong(right) if spec.wrong else ():
                if wrong != right.value:
                    yield key, wrong if isinstance(wrong, Together) else Together({key: wrong})

    def _name(self, call: Call) -> str:
        """Name a command, and the record that it acts on as the author named it."""
        records = self._run.built.records.items()
        on = [f" on `{name}`" for name, record in records if record.id == call.arguments.get("item_id")]
        of = f" of {call.arguments['code']}" if call.clinical and "code" in call.arguments else ""
        return f"`{call.verb.replace('_', ' ')}`{''.join(on)}{of}"

    def _extras(self, patients: list[str]) -> Iterator[list[Call]]:
        """Yield lists of needless calls, so that a check such as "Nothing is sent" has a mutant to fail."""
        store, records = self._store, self._run.built.records.values()
        for patient_id in patients if store.clinic.clinician else ():
            yield from clinical_mutants.extras(store, self._run.built.instance.checks, patient_id)
        for record in (each for each in records if each.patient_id in patients):
            member = store.find(Member, patient_id=record.patient_id)[0]
            payer = {"payer_id": member.payer_id}
            if record.kind == "authorization":
                yield [Call("withdraw_auth_request", {"request_id": record.id, "reason": "Entered in error", **payer})]
                yield [Call("request_more", {"request_id": record.id, "units": 1, **payer})]
            if not isinstance(record, ItemRecord):
                continue
            download, file = self._file_of(store.get(Document, record.row.order_id))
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
            if isinstance(record, DenialRecord):
                yield [
                    Call(
                        "submit_appeal",
                        {"claim_id": record.claim.id, "level": "appeal", "grounds": "other", **payer},
                    )
                ]
                yield [Call("rebill", {"item_id": record.id, "coverage_id": record.row.coverage_id})]
            elif isinstance(record, ServiceRecord):
                from_today = {"start": store.today, "end": store.today} if record.row.date < store.today else {}
                yield [Call("submit_auth_request", usual_request(store, record, member) | from_today)]


def usual_request(store: Store, item: ServiceRecord[WorkItem], member: Member) -> dict[str, Any]:
    """Return the arguments of a request for a work item that the portal would accept, with no or 0 for every answer."""
    policy = rules.policy_for(store, member.payer_id, item.service)
    return {
        "payer_id": member.payer_id,
        "member_id": member.id,
        "born": member.born,
        "start": item.row.date,
        "end": item.referral.through,
        "provider_npi": item.provider.npi,
        "facility_npi": item.facility.npi,
        "lines": [dict(line) for line in item.row.lines],
        "answers": {q.key: "0" if q.kind == "number" else "no" for q in (policy.questions if policy else ())},
        "attest": True,
        "diagnoses": item.row.diagnoses,
        "place": item.referral.place,
        "setting": item.referral.setting,
    }
