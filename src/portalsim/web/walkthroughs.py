"""Pages on which a person picks a scenario or free play, works in their own browser, and sees the grade."""

import secrets

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from portalsim.tasks import catalog

from .sessions import Sessions


def blueprint(sessions: Sessions) -> Blueprint:
    pages, desks, shelf = Blueprint("walk", __name__), sessions.desks, sessions.shelf

    @pages.get("/")
    def home() -> str:
        stamp, (own, errors) = shelf.stamp, shelf.read()
        scenarios = own.values() if shelf.files else catalog.scenarios().values()
        return render_template(
            "home.html", scenarios=scenarios, errors=errors, stamp=stamp, unfinished=desks.unfinished()
        )

    @pages.get("/stamp")
    def stamp() -> Response:
        return Response(shelf.stamp)

    @pages.post("/walk")
    def start() -> Response:
        name, typed = request.form.get("scenario"), request.form.get("seed", "").strip()
        seed = (
            catalog.check_seed(int(typed[:30]) if typed.isdecimal() else typed) if typed else secrets.randbelow(10**6)
        )
        id = desks.start(shelf.pick(name, seed) if name else None, seed, agent="person")
        return redirect(url_for(".work", id=id), 303)

    @pages.route("/walk/<id>", methods=["GET", "POST"])
    def work(id: str) -> Response | str:
        if request.method == "POST" and "discard" in request.form:
            desks.discard(id)
            return redirect(url_for(".home"), 303)
        if request.method == "POST":
            desks.finish(id)
            return redirect(url_for(".work", id=id), 303)
        if result := desks.result(id):
            return render_template("result.html", result=sessions.show(result))
        attempt = desks.get(id)
        urls = {"url": sessions.url_of(attempt), "fhir_url": sessions.fhir_url_of(attempt)}
        return render_template("work.html", instance=attempt.instance, stamp=shelf.stamp, **urls)

    return pages
