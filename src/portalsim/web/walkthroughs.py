"""Pages on which a person picks a scenario, works it in their own browser, and sees the grade."""

import secrets

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from portalsim.simulator import Attempt
from portalsim.tasks import catalog
from portalsim.world.errors import PortalsimError

from .sessions import Sessions


def blueprint(sessions: Sessions) -> Blueprint:
    pages = Blueprint("walk", __name__)

    @pages.get("/")
    def home() -> str:
        return render_template("home.html", scenarios=catalog.scenarios().values())

    @pages.post("/walk")
    def start() -> Response:
        id = sessions.start(request.form.get("scenario", ""), secrets.randbelow(10**6), browser=False, agent="person")
        return redirect(url_for(".work", id=id), 303)

    @pages.route("/walk/<id>", methods=["GET", "POST"])
    def work(id: str) -> Response | str:
        if request.method == "POST":
            sessions.finish(id)
            return redirect(url_for(".work", id=id), 303)
        if result := sessions.result(id):
            return render_template("result.html", result=result)
        attempt = sessions.get(id)
        if not isinstance(attempt, Attempt):
            raise PortalsimError("an agent is working this episode")
        return render_template("work.html", attempt=attempt)

    return pages
