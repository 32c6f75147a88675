"""Baseline agents, which show what score comes of doing no real work."""

from portalsim.world.draws import Draws

from ..contract import Action, Observation

_WORDS = ("a", "72148", "09/15/2026", "M54.16", "smith", "<b>'\"", "1")
_KEYS = ("Tab", "Enter", "Escape", "shift+Tab", "ctrl+a", "Down", "space", "PageDown", "alt+Left", "ctrl+Tab")
_RESOURCES = ("Patient", "Observation", "MedicationRequest", "ServiceRequest", "DocumentReference", "Task", "Library")
_PARAMETERS = ("_count", "_sort", "code", "date", "name", "status")


class Noop:
    """An agent that stops at once."""

    def act(self, observation: Observation) -> Action:
        return {"type": "done"}


class Random:
    """An agent that clicks, types and scrolls, or calls the API, at random until its budget is spent."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def act(self, observation: Observation) -> Action:
        draws = Draws("random-agent", self._seed, observation.step)
        if observation.observe == "fhir":
            return _random_call(draws)
        width, height = observation.screen
        point = {"x": draws.between("x", 0, width - 1), "y": draws.between("y", 0, height - 1)}
        options: list[Action] = [
            *[{"type": "click", **point}] * 4,
            *[{"type": "key", "keys": draws.pick("key", _KEYS)}] * 3,
            {"type": "type", "text": draws.pick("word", _WORDS)},
            {"type": "scroll", **point, "dy": draws.between("dy", -600, 600)},
        ]
        return draws.pick("action", options)


def _random_call(draws: Draws) -> Action:
    kind, word = draws.pick("resource", _RESOURCES), draws.pick("word", _WORDS)
    options: list[Action] = [
        {"path": draws.pick("list", ("Task", "Library", "Practitioner"))},
        {"path": f"{kind}?patient=1&{draws.pick('parameter', _PARAMETERS)}={word}"},
        {"path": f"{kind}/1"},
        {"method": "POST", "path": kind, "body": {"resourceType": kind, "status": word}},
    ]
    return {"type": "fhir", "method": "GET", **draws.pick("call", options)}
