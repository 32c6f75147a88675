"""A study, which collects a human baseline.

Each participant's link gives a shuffled, blind, timed assignment, with no resets or feedback.
"""

import re
import secrets
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

from flask import Blueprint, abort, redirect, render_template, request
from pydantic import BaseModel, Field
from werkzeug.wrappers import Response

from portalsim.runs.folder import RunFolder, set_aside, write_atomically
from portalsim.runs.lines import DAMAGE_ERRORS
from portalsim.tasks.catalog import Task
from portalsim.world.draws import Draws
from portalsim.world.errors import PortalsimError

from .damage import warn
from .sessions import Sessions


class _Participant(BaseModel):
    name: Annotated[str, Field(pattern=r"^p\d+$")]
    token: Annotated[str, Field(min_length=1)]
    """The secret in their link."""
    assignment: list[tuple[str, int]]
    """The task and seed of each instance that they work, in order."""


class _StoredStudy(BaseModel):
    tasks: list[str]
    salt: str
    participants: list[_Participant]


def _read_stored(path: Path) -> _StoredStudy | None:
    """Read a study's file. Return None if it is absent, or if it is damaged, in which case it is set aside."""
    try:
        stored = _StoredStudy.model_validate_json(path.read_bytes())
        if not {task for person in stored.participants for task, _ in person.assignment} <= set(stored.tasks):
            raise ValueError
    except FileNotFoundError:
        return None
    except DAMAGE_ERRORS:
        warn(f"{path} is damaged, and is kept as {set_aside(path)}.")
        return None
    return stored


@dataclass
class Study:
    """A study's tasks by id, and its participants."""

    tasks: dict[str, Task]
    participants: list[dict[str, Any]]
    """Each participant's stored JSON: their `name`, `token` and `assignment`."""

    @classmethod
    def open(cls, folder: RunFolder, tasks: list[Task], count: int) -> "Study":
        """Open the folder's study, or make it, with at least `count` participants.

        The folder keeps the study, so links and assignments outlast the server. It is stored twice, since the links
        that were handed out cannot be made again.
        """
        path, spare = folder.root / "study.json", folder.root / "open" / "study.spare"
        ids, existed = sorted(task.id for task in tasks), path.exists()
        stored, from_spare = _read_stored(path), _read_stored(spare)
        if existed and not stored:
            lost = "It had no sound spare, so these links are new. The results so far are kept, under their own names."
            warn(f"The study is read from {spare}, and every link still works." if from_spare else lost)
            stored = from_spare
        stored = stored or _StoredStudy(tasks=ids, salt=secrets.token_hex(8), participants=[])
        if stored.tasks == ids:
            names = [each.name for each in stored.participants] or [r.participant or "" for r in folder.results()]
            last = max((int(name[1:]) for name in names if re.fullmatch(r"p[0-9]+", name)), default=0)
            for number in range(last, last + count - len(stored.participants)):
                name, token = f"p{number + 1:02}", secrets.token_urlsafe(16)
                assignment = _assign(tasks, stored.salt, number)
                stored.participants.append(_Participant(name=name, token=token, assignment=assignment))
        for each in (path, spare):
            write_atomically(each, stored.model_dump_json(indent=1).encode())
        if stored.tasks != ids:
            raise PortalsimError(f"{folder.root} holds a study of other tasks; name another --out")
        return cls({task.id: task for task in tasks}, [each.model_dump() for each in stored.participants])


def _assign(tasks: list[Task], salt: str, number: int) -> list[tuple[str, int]]:
    """Draw the tasks and seeds of the participant with this `number`.

    Each gets one variant of each scenario, since one twin would give another away. Successive participants take the
    variants in turn.
    """
    twins: dict[str, list[Task]] = {}
    for task in tasks:
        twins.setdefault(task.scenario.id, []).append(task)
    draws, chosen = Draws("study", salt, number), []
    for id in draws.sample("order", sorted(twins), len(twins)):
        turn = Draws("study", salt).between(id, 0, 59) + number
        chosen.append((twins[id][turn % len(twins[id])].id, draws.between(id, 0, 999_999)))
    return chosen


def blueprint(sessions: Sessions, study: Study) -> Blueprint:
    pages, attempts = Blueprint("study", __name__), sessions.attempts
    by_token = {person["token"]: person for person in study.participants}

    @pages.get("/")
    def home() -> str:
        return render_template(
            "problem.html", heading="This server is running a study", text="Open the link that you were given."
        )

    @pages.route("/study/<token>", methods=["GET", "POST"])
    def assignment(token: str) -> Response | str:
        person = by_token.get(token) or abort(404, "This is not a link of this study.")
        ids = [sha256(f"{token}:{n}".encode()).hexdigest()[:16] for n in range(len(person["assignment"]))]
        number = next(
            (n for n, id in enumerate(ids) if not (attempts.finished(id) or id in attempts.damaged)), len(ids)
        )
        if request.method == "POST":
            # A button on an old page, or one pressed twice, must not start or finish the next attempt.
            if request.form.get("case") == str(number) and number < len(ids):
                task, seed = person["assignment"][number]
                if "start" in request.form:
                    attempts.start(study.tasks[task], seed, ids[number], agent="person", participant=person["name"])
                elif ids[number] in attempts:
                    attempts.finish(ids[number])
            return redirect(request.path, 303)
        position = {"number": number, "count": len(ids)}
        if number < len(ids) and ids[number] in attempts:
            return render_template("work.html", **sessions.work_page_values(attempts.get(ids[number])), **position)
        upcoming = study.tasks[person["assignment"][number][0]] if number < len(ids) else None
        is_clinical = upcoming is not None and upcoming.scenario.workflow == "clinical"
        backlog = upcoming.spec().backlog if upcoming and upcoming.is_backlog else None
        lost = [n + 1 for n, id in enumerate(ids) if id in attempts.damaged]
        return render_template("study.html", clinical=is_clinical, backlog=backlog, lost=lost, **position)

    return pages
