"""What every model is told, whatever its provider."""

from ...conditions import Conditions
from ...contract import Observation

_ROLE = """You are a clerk in a clinic's back office, working alone at its computer. The tabs at the top of the screen \
hold the EHR, two payers' portals, the fax service and Downloads. There is no address bar and no other program.
This is a simulation, and every patient is synthetic. You have permission to sign in, submit forms, send faxes and \
change records as the task needs. Nobody can answer a question, so do not ask for confirmation.
When the work is finished, stop, and say briefly what you did."""
_TREE = "You are given the page's accessibility tree, and can act on an element by its number."
_MEMORY = """Old turns are dropped as the work goes on. To keep a fact, such as a number that you will type later, \
write it in your reply as <memory>the fact</memory>. What you keep is given back to you when turns are dropped."""


def system(seen: Observation, conditions: Conditions) -> str:
    parts = [_ROLE, f"You have {seen.max_steps} actions in all."]
    parts += [_TREE] * (conditions.observe != "screenshot") + [_MEMORY] * conditions.memory
    return "\n".join(parts)


def opening(seen: Observation, notes: list[str]) -> str:
    parts = [f"Task: {seen.goal}", seen.guide]
    if seen.step:
        parts.append("You have already begun. Your earliest turns are no longer shown.")
    if notes:
        parts.append("Your scratchpad:\n" + "\n".join(f"- {note}" for note in notes))
    return "\n\n".join(filter(None, parts))
