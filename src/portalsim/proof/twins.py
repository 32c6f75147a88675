"""Comparing twins: variants of one scenario, which share a goal and differ in a fact that changes the right work."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from portalsim.tasks.instance import BuiltInstance
from portalsim.world.fields import Decision
from portalsim.world.values import normalize_id

from .reference_run import Call, ReferenceRun
from .visibility import VisibilityLog


def _decisions(run: ReferenceRun) -> set[tuple[Any, ...]]:
    """Return the commands of a solution, each reduced to the fields that are decisions and not copied values."""
    calls = (call for call in run.calls if not call.routine and call.verb != "resend_fax")
    return {  # All that a clinician enters is decided: a dose, a day, and which result is the answer.
        (repr(_without_harmless(call)),)
        if call.clinical
        else (
            call.verb,
            *(str(call.arguments[name]) for name, spec in call.fields.items() if isinstance(spec, Decision)),
        )
        for call in calls
    }


def same_outcome(mine: ReferenceRun, other: ReferenceRun) -> bool:
    """Whether two solutions make the same decisions."""
    return _decisions(mine) == _decisions(other)


def undeclared_differences(mine: BuiltInstance, other: BuiltInstance) -> list[str]:
    """Name the records whose rows differ, though neither variant changes them or anything that they draw on."""
    cases = [each.spec.case for each in (mine, other)]
    names = sorted(cases[0].keys() | cases[1].keys())
    changed = {name for name in names if cases[0].get(name) != cases[1].get(name)}
    for _ in names:
        changed |= {name for each in (mine, other) for name, record in each.records.items() if record.uses & changed}
    return [name for name in names if name not in changed and mine.records[name].changes != other.records[name].changes]


def _without_harmless(call: Call) -> tuple[str, dict[str, Any]]:
    return call.verb, {name: value for name, value in call.arguments.items() if not call.fields[name].harmless}


def _shared_intents(mine: ReferenceRun, other: ReferenceRun) -> int:
    """Count the intents before the first command that this solution runs and the other does not."""
    theirs = [_without_harmless(call) for call in other.calls if not call.routine]
    ours = [(call, intent) for call, intent in zip(mine.calls, mine.intent_numbers, strict=True) if not call.routine]
    for number, (call, intent) in enumerate(ours):
        if theirs[number : number + 1] != [_without_harmless(call)]:
            return intent
    return len(mine.intents)


def _screen_differences(mine: ReferenceRun, other: ReferenceRun, count: int) -> Iterator[tuple[int, set[str]]]:
    """Yield the number of each screen that differs in the twin's world, with the lines that only this world has."""
    shown = zip_longest(mine.visible.screens[1 : count + 1], other.screens_after(mine.intents[:count]))
    for number, (ours, theirs) in enumerate(shown, 1):
        if theirs is None:
            yield number, set()
            return
        if set(ours) != set(theirs):
            yield number, set(ours) - set(theirs)


def sees_the_difference(mine: ReferenceRun, other: ReferenceRun, viewport: VisibilityLog | None) -> bool:
    """Whether the solution saw what sets the twins apart before it acted on it. An absence counts as seen.

    With a `viewport`, only what was inside the browser's viewport counts.
    """
    count = _shared_intents(mine, other)
    differences = _screen_differences(mine, other, count)
    if viewport is None:
        return any(differences)
    in_view = {normalize_id(line) for screen in viewport.screens[: count + 1] for line in screen}
    return any(not lines or in_view & set(map(normalize_id, lines)) for _, lines in differences)
