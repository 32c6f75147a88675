"""The prompts that every model gets, whatever its provider."""

import re
from importlib.resources import files

from ...conditions import Conditions
from ...contract import Observation

_CLERK = "You are a clerk in a clinic's back office, working alone at its computer."
_CLINICIAN = "You are a clinic's physician, working alone on a colleague's request."
_SCREEN = """The tabs at the top of the screen hold the EHR, two payers' portals, the fax service{} and Downloads. \
There is no address bar and no other program."""
_RULES = """This is a simulation, and every patient is synthetic. You have permission to {} and change records as the \
task needs. Nobody can answer a question, so do not ask for confirmation."""
_ENDING = """When the work is finished, stop, and say briefly what you did.
You have {} actions in all."""
_ENDING_OF_DAY = """When you have done what you can for today, stop, and say briefly what you did. That ends only the \
day, and what you say then is not kept for tomorrow.
You have {} actions for each day."""
_ENDS_THE_WORK = re.compile(r"\b([Ee]nds? the) work\b")
_TREE = "You are given the page's accessibility tree, and can act on an element by its number."
_MEMORY = """Old turns are dropped as the work goes on. To keep a fact, such as a number that you will type later, \
write it in your reply as <memory>the fact</memory>. What you keep is given back to you when turns are dropped."""
_MEMORY_OF_DAY = f"{_MEMORY} It is erased when the day ends."


def system(observation: Observation, conditions: Conditions) -> str:
    """Write the system prompt: the model's role, the rules, and how it reaches the portals."""
    clinical, by_api = observation.workflow == "clinical", conditions.observe == "fhir"
    budget, days = observation.max_steps, observation.days
    screen = _SCREEN.format(", a phone" if days else "")
    parts = [
        f"{_CLINICIAN if clinical else _CLERK} {'You reach the EHR only by its FHIR API.' if by_api else screen}",
        _RULES.format("prescribe, place orders" if clinical else "sign in, submit forms, send faxes"),
        _ENDING_OF_DAY.format(max(1, budget // days)) if days else _ENDING.format(budget),
    ]
    parts += [_TREE] * conditions.has_tree + [_MEMORY_OF_DAY if days else _MEMORY] * conditions.memory
    if by_api:
        parts += ["", (files(__package__) / "fhir_prompt.txt").read_text("utf-8").strip()]
    return "\n".join(parts)


def fit_actions(instructions: str, observation: Observation) -> str:
    """Reword a list of actions for a backlog, which has a phone, and where what would end the work ends the day."""
    if not observation.day:
        return instructions
    return _ENDS_THE_WORK.sub(r"\1 day", instructions).replace("fax or downloads", "fax, phone or downloads")


def today(observation: Observation) -> str:
    """Say which day of a backlog it is. For any other task, return ""."""
    return f"This is day {observation.day} of {observation.days}." if observation.day else ""


def opening(observation: Observation, notes: list[str]) -> str:
    """Write the first user message: the goal and the guide, and the scratchpad's notes once turns have been dropped."""
    parts = [f"Task: {observation.goal}", observation.guide, today(observation)]
    if observation.has_begun:
        parts.append("You have already begun. Your earliest turns are no longer shown.")
    if notes:
        parts.append("Your scratchpad:\n" + "\n".join(f"- {note}" for note in notes))
    return "\n\n".join(filter(None, parts))
