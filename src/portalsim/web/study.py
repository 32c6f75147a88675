"""A human baseline. Each participant's link gives a shuffled, blind, timed assignment, with no resets or feedback."""

import json
import secrets
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request
from werkzeug.wrappers import Response

from portalsim.runs.folder import RunFolder, write_whole
from portalsim.tasks.catalog import Task
from portalsim.world.draws import Draws
from portalsim.world.errors import PortalsimError

from .sessions import Sessions


@dataclass
class Study:
    tasks: dict[str, Task]
    participants: list[dict[str, Any]]
    """Each has a `name`, a secret `token`, and an `assignment` of tasks and seeds."""

    @classmethod
    def open(cls, folder: RunFolder, tasks: list[Task], count: int) -> "Study":
        """The folder keeps the study, so links and assignments outlast the server. A larger count adds people."""
        path, ids = folder.root / "study.json", sorted(task.id for task in tasks)
        stored: dict[str, Any] = (
            json.loads(path.read_bytes())
            if path.exists()
            else {"tasks": ids, "salt": secrets.token_hex(8), "participants": []}
        )
        if stored["tasks"] != ids:
            raise PortalsimError(f"{folder.root} holds a study of other tasks; name another --out")
        for number in range(len(stored["participants"]), count):
            person = {"name": f"p{number + 1:02}", "token": secrets.token_urlsafe(16)}
            stored["participants"].append(person | {"assignment": _assign(tasks, stored["salt"], number)})
        write_whole(path, json.dumps(stored, indent=1).encode())
        return cls({task.id: task for task in tasks}, stored["participants"])


def _assign(tasks: list[Task], salt: str, number: int) -> list[tuple[str, int]]:
    """One variant of each scenario, since a twin would give its sibling away. Successive people take turns at them."""
    twins: dict[str, list[Task]] = {}
    for task in tasks:
        twins.setdefault(task.scenario.id, []).append(task)
    draws, chosen = Draws("study", salt, number), []
    for id in draws.sample("order", sorted(twins), len(twins)):
        turn = Draws("study", salt).between(id, 0, 59) + number
        chosen.append((twins[id][turn % len(twins[id])].id, draws.between(id, 0, 999_999)))
    return chosen


def blueprint(sessions: Sessions, study: Study) -> Blueprint:
    pages, desks = Blueprint("study", __name__), sessions.desks
    by_token = {person["token"]: person for person in study.participants}

    @pages.get("/")
    def home() -> str:
        return render_template(
            "problem.html", text="This server is running a study. Open the link that you were given."
        )

    @pages.route("/study/<token>", methods=["GET", "POST"])
    def assignment(token: str) -> Response | str:
        person = by_token.get(token) or abort(404, "This is not a link of this study.")
        ids = [sha256(f"{token}:{n}".encode()).hexdigest()[:16] for n in range(len(person["assignment"]))]
        number = next((n for n, id in enumerate(ids) if not desks.result(id)), len(ids))
        if request.method == "POST":
            # A button on an old page, or one pressed twice, must not start or finish the next case.
            if request.form.get("case") == str(number) and number < len(ids):
                task, seed = person["assignment"][number]
                if "start" in request.form:
                    desks.start(study.tasks[task], seed, ids[number], agent="person", participant=person["name"])
                elif ids[number] in desks:
                    desks.finish(ids[number])
            return redirect(request.path, 303)
        place = {"number": number, "count": len(ids)}
        if number == len(ids) or ids[number] not in desks:
            return render_template("study.html", **place)
        attempt = desks.get(ids[number])
        return render_template("work.html", instance=attempt.instance, url=sessions.url_of(attempt), **place)

    return pages
