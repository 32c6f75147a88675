"""The HTTP API for episodes. docs/http.md is its reference."""

import base64
import json
from typing import Any

from flask import Blueprint, request
from werkzeug.wrappers import Response

from portalsim.agent_driver.attempt import Attempt
from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.contract import Observation
from portalsim.agent_driver.driver import check_screen
from portalsim.agent_driver.replay import check_after
from portalsim.arguments import check_split, parse_screen
from portalsim.simulator import Episode
from portalsim.world.backlog import desk_of
from portalsim.world.errors import PortalsimError, unknown_name_message

from .episodes import earnings
from .sessions import Sessions

Json = dict[str, Any]
MAX_NAME = 200
"""The most characters in a task's or an agent's name, or in any other option but `message`."""


def _body() -> Any:
    """Parse the request's body as JSON, whatever content type the client gave it."""
    try:
        return json.loads(request.get_data() or b"{}")
    except (ValueError, RecursionError) as error:
        raise PortalsimError(f"the request's body is not JSON: {error}") from None


def _options(**defaults: Any) -> Json:
    """Return `defaults` updated from the request's body. Raise for an unknown field or a value of the wrong type."""
    body = _body()
    if not isinstance(body, dict):
        raise PortalsimError("the request's body must be a JSON object")
    for key, value in body.items():
        if key not in defaults:
            raise PortalsimError(unknown_name_message("field", key, defaults))
        if isinstance(defaults[key], str) and not isinstance(value, str):
            raise PortalsimError(f"{key} must be a string")
        if isinstance(value, str) and key != "message" and len(value) > MAX_NAME:
            raise PortalsimError(f"{key} may have up to {MAX_NAME} characters")
        if isinstance(defaults[key], bool) and not isinstance(value, bool):
            raise PortalsimError(f"{key} must be true or false")
    return defaults | body


def _screen(given: Any) -> tuple[int, int] | None:
    """Read a screen's size, which is written as `[1280, 800]` or `"1280x800"`."""
    return None if given is None else parse_screen(given) if isinstance(given, str) else check_screen(given)


def _observation_json(observation: Observation) -> Json:
    results = [
        {
            "ran": result.ran,
            "error": result.error,
            "output": result.output,
            "image": result.image and base64.b64encode(result.image).decode(),
        }
        for result in observation.results
    ]
    names = "goal", "step", "max_steps", "done", "error", "screen", "tree", "guide", "observe", "workflow"
    return {name: getattr(observation, name) for name in (*names, "day", "days")} | {"results": results}


def blueprint(sessions: Sessions) -> Blueprint:
    api = Blueprint("api", __name__, url_prefix="/api/episodes")

    def episode(id: str) -> Episode:
        """Return an open episode. Raise for an attempt that its client works in a browser of its own."""
        opened = sessions.get(id)
        if isinstance(opened, Attempt):
            raise PortalsimError("this episode has an external browser; work at its url")
        return opened

    def take_step(id: str, action: Any) -> Json:
        observation, rewards = sessions.episodes.step(id, action)
        return _observation_json(observation) | rewards

    @api.post("")
    def create() -> Json:
        options = _options(
            task="",
            seed=0,
            browser="internal",
            agent="http",
            prompt="goal",
            observe=None,
            max_steps=None,
            after=0,
            look=None,
            split=None,
            screen=None,
            reward="final",
        )
        if not options["task"]:
            raise PortalsimError('give a task, such as {"task": "lumbar-mri", "seed": 0}')
        if options["browser"] not in ("internal", "external"):
            raise PortalsimError(unknown_name_message("browser", options["browser"], ("internal", "external")))
        conditions = Conditions(
            **{name: options[name] for name in ("prompt", "observe", "max_steps", "look", "reward")}
        )
        internal, after = options["browser"] == "internal", check_after(options["after"])
        split, screen = check_split(options["split"]), _screen(options["screen"])
        task, seed, agent = options["task"], options["seed"], options["agent"]
        return show(sessions.start(task, seed, internal, agent, conditions, after, split, screen))

    @api.get("/<id>")
    def show(id: str) -> Json:
        opened = sessions.get(id)
        if not isinstance(opened, Attempt):
            return {"id": id} | _observation_json(opened.observe()) | earnings(opened)
        shown = {"goal": opened.instance.goal, "url": sessions.url_of(opened), "fhir_url": sessions.fhir_url_of(opened)}
        desk = desk_of(opened.world)
        return {"id": id} | shown | ({"day": desk.day, "days": len(desk.days), "done": desk.closed} if desk else {})

    @api.get("/<id>/screenshot")
    def screenshot(id: str) -> Response:
        if episode(id).conditions.observe == "fhir":
            raise PortalsimError('this episode has no screen; for one, start it with "observe": "screenshot"')
        if episode(id).conditions.observe == "tree":
            raise PortalsimError("this episode observes only the accessibility tree")
        return Response(episode(id).observe().screenshot, mimetype="image/png")

    @api.post("/<id>/step")
    def step(id: str) -> Json:
        episode(id)
        return take_step(id, _body())

    @api.post("/<id>/fork")
    def fork(id: str) -> Json:
        _options()
        episode(id)
        return show(sessions.episodes.fork(id))

    @api.post("/<id>/end_day")
    def end_day(id: str) -> Json:
        _options()
        if isinstance(opened := sessions.get(id), Attempt):
            opened.end_day()
            return show(id)
        if opened.observe().day is None:
            raise PortalsimError("this task is no backlog, and has no days")
        return take_step(id, {"type": "end_day"})

    @api.post("/<id>/finish")
    def finish(id: str) -> Json:
        options = _options(message="", show_grade=True)
        result = sessions.finish(id, options["message"])
        return sessions.mark_shown(result).to_dict() if options["show_grade"] else {"id": id, "ended": result.ended}

    @api.delete("/<id>")
    def discard(id: str) -> tuple[str, int]:
        sessions.discard(id)
        return "", 204

    return api
