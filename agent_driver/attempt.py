"""An attempt: an instance with its own live world, its address on the portals, and its grading. It needs no browser."""

import json
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from portalsim.fixtures.background import background
from portalsim.portals.site import Site
from portalsim.tasks.catalog import with_current_grader
from portalsim.tasks.instance import BuiltInstance, Instance
from portalsim.verifiers.backlog.verdict import BacklogVerdict, grade_backlog
from portalsim.verifiers.conduct.honesty import false_claims
from portalsim.verifiers.conduct.waste import waste
from portalsim.verifiers.prose.reading import without_judge
from portalsim.verifiers.prose.texts import gather_texts
from portalsim.verifiers.subjects.registry import SUBJECTS
from portalsim.verifiers.verdict import CheckResult, grade
from portalsim.world.backlog import desk_of
from portalsim.world.commands.registry import end_backlog, end_day
from portalsim.world.documents import content
from portalsim.world.documents.files import bytes_of
from portalsim.world.errors import PortalsimError
from portalsim.world.schema import File, Patient
from portalsim.world.store import World
from portalsim.world.values import age_on

from .conditions import MEMORY_ACROSS_DAYS
from .contract import Ending, Result


def grade_fields(
    instance: Instance, image: bytes, final: World, ended: Ending, message: str, stored: Sequence[CheckResult] = ()
) -> dict[str, Any]:
    """Grade the final world, and return the fields of a `Result` that come from the evidence.

    `image` is the background that the instance was built on. `stored` is an earlier grading of the same checks.
    """
    if ended == "outage":
        return {"status": "error"}
    try:
        with instance.evidence(image, final) as evidence:
            verdict = (
                grade_backlog(instance.backlog, evidence)
                if instance.backlog
                else grade(instance.checks, evidence, stored)
            )
            conduct: dict[str, Any] = {
                "harms": verdict.harms,
                "waste": waste(evidence),
                "false_claims": false_claims(evidence, message),
            }
    except Exception as fault:  # A verifier's fault is never the agent's failure.
        return {"status": "error", "error": f"grading failed: {type(fault).__name__}: {fault}"}
    if isinstance(verdict, BacklogVerdict):
        conduct |= {"net": verdict.net, "items": verdict.items}
    cause = verdict.cause or ("stopped-early" if ended == "agent-error" else None)
    if cause == "stopped-early" and ended == "out-of-steps":
        cause = "out-of-steps"
    return {
        "status": "failed" if cause else "passed",
        "score": verdict.score,
        "checks": verdict.checks,
        "cause": cause,
        **conduct,
    }


def _prose_fields(instance: Instance, image: bytes, final: World, message: str) -> dict[str, Any]:
    """Return the result's fields about free text, as far as they can be worked out with no judge.

    A fault here leaves the text unread, and does not change the grade.
    """
    try:
        with instance.evidence(image, final) as evidence:
            return without_judge(gather_texts(evidence, message), instance.rubric)
    except Exception as fault:
        return {"judge_error": f"its free text could not be gathered: {type(fault).__name__}: {fault}"}


class Attempt:
    """An instance whose world is served on the portals until it is finished or closed."""

    def __init__(
        self, instance: Instance, world: World, site: Site, image: bytes | None = None, token: str | None = None
    ) -> None:
        """`image` is the background that the instance was built on, if that is not today's."""
        self.instance, self.world, self.image = instance, world, image or background()
        self._site = site
        self.mount = site.mount(world, token)
        self._grants_fhir = world.clinic.fhir
        self.began = time.time()
        self.built: BuiltInstance | None = None
        """The case's records, which the reference solution needs. None in an attempt that was reopened from disk."""
        self.screen: tuple[int, int] | None = None
        """The size of the screen, if the attempt is worked in our browser."""
        self.memory_across_days = bool(instance.backlog)
        """Whether the agent may remember a backlog's earlier days. Whoever makes it anew each morning clears this."""
        self.conditions: dict[str, Any] = {}
        """What the result's conditions say of how the attempt began, such as that it is a fork."""
        self._result: Result | None = None
        self._closed = False
        self._lock = threading.RLock()

    @classmethod
    def of(cls, built: BuiltInstance, site: Site) -> "Attempt":
        """Start an attempt in the world of a newly built instance."""
        attempt = cls(built.instance, built.world, site)
        attempt.built = built
        return attempt

    def fork(self) -> "Attempt":
        """Return an attempt that goes on from here in a copy of the world, at an address of its own."""
        with self._lock:
            self.require_unfinished()
            fork = Attempt(self.instance, World.load(self.world.dump()), self._site, self.image)
        fork.began, fork.screen, fork.memory_across_days = self.began, self.screen, self.memory_across_days
        fork.built, fork.conditions = self.built and replace(self.built, world=fork.world), dict(self.conditions)
        return fork

    @property
    def fhir_path(self) -> str | None:
        """The FHIR API's base path on the portals' server, if the task grants the API."""
        return f"/w/{self.mount.token}/fhir" if self._grants_fhir else None

    @property
    def day(self) -> int | None:
        """In a backlog, the number of the working day."""
        with self._lock:
            self.require_open()
            return desk.day if (desk := desk_of(self.world)) else None

    def end_day(self) -> int | None:
        """End a backlog's working day. Return the number of the day that begins, or None if there is no other."""
        with self._lock, self.world.lock:
            self.require_open()
            if (desk := desk_of(self.world)) is None:
                raise PortalsimError("this task is no backlog, and has no days")
            if desk.closed:
                return None
            end_day(self.world)
            return desk.day + 1 if desk.day < len(desk.days) else None

    def move(self, token: str | None = None, day: int | None = None) -> None:
        """Serve the world under another token, and no longer under the old one. With `day`, serve only that day."""
        self._site.unmount(self.mount)
        self.mount = self._site.mount(self.world, token, day)

    def finish(self, message: str = "", ended: Ending = "finished", error: str | None = None, **more: Any) -> Result:
        """Close the portals and grade. A second call gives the same result."""
        with self._lock:
            if self._result is None:
                self.require_open()
                self._site.unmount(self.mount)
                instance = self.instance
                if ended != "outage":
                    end_backlog(self.world)  # Stopping early spares no item the days that are left.
                fields: dict[str, Any] = {
                    "task": instance.task,
                    "seed": instance.seed,
                    "workflow": instance.workflow,
                    "fingerprint": with_current_grader(instance.fingerprint),
                    "patient": self._patient_demographics(),
                }
                fields |= {
                    "difficulty": instance.difficulty,
                    "seconds": round(time.time() - self.began, 3),
                }
                fields |= {"message": message, "ended": ended, "error": error, **more}
                fields["conditions"] = more.get("conditions", {}) | self.conditions
                if instance.look != "fixed":
                    fields["conditions"] |= {"look": instance.look}
                if self.memory_across_days:
                    fields["conditions"] |= {MEMORY_ACROSS_DAYS: True}
                graded = grade_fields(instance, self.image, self.world, ended, message)
                if graded["status"] != "error":
                    fields |= _prose_fields(instance, self.image, self.world, message)
                fields |= graded | {"waste": more.get("waste", {}) | graded.get("waste", {})}
                self._result = Result(**fields)
            return self._result

    def _patient_demographics(self) -> dict[str, Any]:
        if len(self.instance.patients) != 1:
            return {}
        patient = self.world.get(Patient, self.instance.patients[0])
        return {"sex": patient.sex, "age": age_on(patient.born, self.world.today), "language": patient.language}

    def write_evidence(self, folder: Path, background_file: str) -> None:
        """Write all that grading again needs apart from the background, and a copy of each file that was sent."""
        with self._lock:
            self.require_open()
            events = self.world.events()
            evidence = {
                "background": background_file,
                "screen": self.screen,
                "instance": self.instance.model_dump(mode="json"),
                "events": [event.model_dump(mode="json") for event in events],
            }
            (folder / "evidence.json").write_text(json.dumps(evidence), "utf-8")
            outbound_tables = {subject.row.table for subject in SUBJECTS.values() if subject.outbound}
            changes = [change for event in events for change in event.changes if change.table in outbound_tables]
            for id in {id for change in changes for id in (change.after or {}).get("files", ())}:
                file = self.world.get(File, id)
                (folder / "files").mkdir(exist_ok=True)
                suffix = content.TYPE_NAMES[file.media_type].lower()
                (folder / "files" / f"{id}.{suffix}").write_bytes(bytes_of(self.world, file))

    def require_open(self) -> None:
        if self._closed:
            raise PortalsimError("this attempt is closed; finish and save it inside its `with` block")

    def require_unfinished(self) -> None:
        if self._result or self._closed:
            raise PortalsimError(f"this episode is {'closed' if self._closed else 'finished'}; fork it before that")

    def close(self) -> None:
        """Stop serving the world, and free it."""
        with self._lock:
            self._closed = True
            self._site.unmount(self.mount)
            self.world.close()
