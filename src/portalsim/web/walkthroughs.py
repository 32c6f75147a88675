"""Walkthroughs: pages on which a person picks a scenario or free play, works in their browser, and sees the grade."""

import secrets
from hashlib import sha256
from typing import cast

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from portalsim.tasks import catalog
from portalsim.tasks.backlog.scenario import backlog_scenario
from portalsim.tasks.generated import generated_scenarios
from portalsim.tasks.patterns import BACKLOG
from portalsim.tasks.spec import Scenario
from portalsim.world.looks import LookName
from portalsim.world.workflows import WORKFLOWS

from .backlogs import clock_in, variant_name
from .explanations import CAUSES, HARMS
from .sessions import Sessions

FIRST_SCENARIO = "dme-cgm-order"
_DIFFICULTIES = ("easy", "medium", "hard")


def _title(task: str, stored: str) -> str:
    """Return the title that was stored with an attempt, or if there is none, that of its scenario."""
    scenario = catalog.scenarios().get(task.partition("/")[0])
    return stored or (scenario.title if scenario else task.partition("/")[0].replace("-", " ").capitalize())


def _built_in_scenarios() -> list[Scenario]:
    return [backlog_scenario(), *catalog.scenarios().values(), *generated_scenarios().values()]


def blueprint(sessions: Sessions) -> Blueprint:
    pages, attempts, scenario_cache = Blueprint("walk", __name__), sessions.attempts, sessions.scenario_cache
    pages.add_app_template_global(_title, "title_of")
    pages.add_app_template_global(variant_name)

    @pages.get("/")
    def home() -> str:
        stamp, (served_files, errors) = scenario_cache.stamp, scenario_cache.read()
        scenarios = sorted(
            served_files.values() if scenario_cache.files else _built_in_scenarios(),
            key=lambda each: (each.generated, _DIFFICULTIES.index(each.difficulty), each.title),
        )
        groups = {name: [each for each in scenarios if each.workflow == name] for name in WORKFLOWS}
        with attempts.lock:
            finished, unfinished = attempts.finished_walkthroughs(), attempts.unfinished()
            clocks = {id: clock_in(attempts.get(id)) for id in unfinished}
        for each in finished.values():
            sessions.mark_shown(each.result)
        return render_template(
            "home.html",
            backlogs=[task for each in scenarios for task in catalog.tasks_of(each) if task.is_backlog],
            groups=[(WORKFLOWS[name], members) for name, members in groups.items() if members],
            first=None if scenario_cache.files else catalog.scenarios()[FIRST_SCENARIO],
            difficulties=_DIFFICULTIES,
            unfinished=unfinished,
            clocks=clocks,
            finished=finished,
            errors=[*errors, *attempts.damaged.values()],
            stamp=stamp,
            once=secrets.token_hex(8),
        )

    @pages.get("/stamp")
    def stamp() -> Response:
        return Response(scenario_cache.stamp)

    @pages.post("/walk")
    def start() -> Response:
        name, typed = request.form.get("scenario"), request.form.get("seed", "").strip()
        seed = (
            catalog.check_seed(int(typed[:30]) if typed.isdecimal() else typed) if typed else secrets.randbelow(10**6)
        )
        # `once` is a nonce that is new on each page. The id comes from it, so a double click starts one attempt.
        once, look = request.form.get("once"), cast(LookName | None, request.form.get("look") or None)
        id = once and sha256(ascii((once, name, typed, look)).encode()).hexdigest()[:16]
        id = attempts.start(scenario_cache.pick(name, seed) if name else None, seed, id, look, agent="person")
        return redirect(url_for(".work", id=id), 303)

    @pages.route("/walk/<id>", methods=["GET", "POST"])
    def work(id: str) -> Response | str:
        with attempts.lock:
            if request.method == "POST" and "discard" in request.form:
                if id in attempts and not attempts.finished(id):
                    attempts.discard(id)
                return redirect(url_for(".home"), 303)
            if id not in attempts:
                abort(404, "There is no such attempt here. It may have been discarded.")
            if request.method == "POST":
                attempts.finish(id)
                return redirect(url_for(".work", id=id), 303)
            if finished := attempts.finished(id):
                result = sessions.mark_shown(finished.result)
                wording = {"title": _title(result.task, finished.title), "causes": CAUSES, "harms": HARMS}
                return render_template(
                    "backlog_result.html" if result.workflow == BACKLOG else "result.html",
                    result=result,
                    why=finished.explanations,
                    details={each.id: each for each in finished.items},
                    once=secrets.token_hex(8),
                    **wording,
                )
            attempt = attempts.get(id)
            desktop = sessions.work_page_values(attempt)
        return render_template(
            "work.html", stamp=scenario_cache.stamp, fhir_url=sessions.fhir_url_of(attempt), **desktop
        )

    return pages
