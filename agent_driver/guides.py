"""The text that each prompt condition adds to the goal: nothing, a guide to the portals, or the solution's steps
too."""

import json
from contextlib import closing
from importlib.resources import files

from bs4 import BeautifulSoup
from werkzeug.test import Client

from portalsim.portals.site import Site
from portalsim.tasks.instance import BuiltInstance, build
from portalsim.world.errors import PortalsimError
from portalsim.world.looks import look_of

from .conditions import Prompt
from .executors import Stuck, solution
from .executors.forms import FormExecutor
from .fhir.solution import solution_actions
from .narration import Narrator

_STEPS_HEADING = "Steps for this task\nWhen you type in a field, replace what it holds."
_MOVED = "On these screens, a menu or the search box may be in another place than this guide says."
_LAST_STEP = "The work is finished. Stop, and say what you did."


def guide_for(prompt: Prompt, built: BuiltInstance | None, by_api: bool = False) -> str:
    """Return what a prompt condition adds to an instance's goal. `by_api` is for an episode that is worked by FHIR."""
    if prompt == "goal":
        return ""
    clinical = built is not None and built.instance.workflow == "clinical"
    backlog = built is not None and built.task.is_backlog
    extras = ["guide_clinical.txt"] * clinical + ["guide_backlog.txt"] * backlog
    names = ["guide_fhir.txt"] if by_api else ["guide.txt", *extras]
    guide = "\n\n".join((files(__package__) / name).read_text("utf-8").strip() for name in names)
    if built is not None and not by_api and (look := look_of(built.world)).rearranges:
        guide = f"{look.reword_quotes(guide)}\n\n{_MOVED}"
    if prompt == "guide":
        return guide
    if built is None:
        raise PortalsimError("an attempt that was reopened from disk has no solution to make steps from")
    steps = (f"{number}. {step}" for number, step in enumerate((_fhir_steps if by_api else _screen_steps)(built), 1))
    return "\n".join([guide, "", "Steps for this task" if by_api else _STEPS_HEADING, *steps])


def _fhir_steps(built: BuiltInstance) -> list[str]:
    """List the reference solution's FHIR calls in words. They are played in a world of their own."""
    try:
        calls = solution_actions(built.task, built.instance.seed)
    except Stuck as error:
        raise PortalsimError(f"{built.task.id} has no steps to give, as its solution fails: {error}") from error
    bodies = (f" {json.dumps(call['body'], ensure_ascii=False)}" if "body" in call else "" for call in calls)
    return [*(f"{call['method']} {call['path']}{body}" for call, body in zip(calls, bodies, strict=True)), _LAST_STEP]


def _screen_steps(built: BuiltInstance) -> list[str]:
    """List the reference solution's steps on the screen in words. They are played in a world of their own."""
    copy, site = build(built.task, built.instance.seed, look=built.instance.look), Site()
    with closing(copy.world):
        mount = site.mount(copy.world)
        desktop = BeautifulSoup(Client(site).get(mount.path).text, "html.parser")
        narrator = Narrator({str(tab["data-tab"]): tab.get_text() for tab in desktop.select("[role=tab]")})
        try:
            FormExecutor(site, mount).play(narrator.follow(solution(copy)))
        except Stuck as error:
            raise PortalsimError(f"{built.task.id} has no steps to give, as its solution fails: {error}") from error
    return [*narrator.steps, _LAST_STEP]
