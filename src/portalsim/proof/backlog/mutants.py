"""Making the mutants of one item of a backlog: the reference's commands for it, with one thing wrong."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from portalsim.verifiers.backlog.model import BacklogItem
from portalsim.world.schema import Document
from portalsim.world.store import Store
from portalsim.world.values import show_date
from portalsim.world.wrong_values import OtherPatient, RightValue, Together

from ..reference_run import Call
from .plays import Done

_ANSWERS_A_PEND = ("add_auth_documents", "add_appeal_documents")
_SAFEGUARDS = {
    "check_eligibility": ("submit_auth_request", "send_fax", "extend_approval"),
    "check_claim": ("submit_appeal", "correct_claim", "rebill", "write_off", "move_to_patient"),
}
"""The command of each safeguard, with commands that always need it."""
_UNRELATED = "the unrelated record's file"


class ItemMutant(NamedTuple):
    """One wrong version of the commands for an item."""

    description: str
    """What is wrong, such as "`hold` is left out". Mutants of one kind have the same."""
    commands: list[Done]
    at: int | None = None
    """The index of the command that the world must accept for the mutant to count, if there is one."""
    always_wrong: bool = False
    """Whether it must fail even if it leaves the same records as the reference."""
    detail: str = ""


def _only_holds_again(commands: list[Done], day: date) -> bool:
    """Whether the work from a day on only renews a hold for the same reason, so that the first may still be right."""
    acts = [each for each in commands if not each.call.routine]
    earlier = [each for each in acts if each.day < day]
    rest = [each.call for each in acts[len(earlier) - 1 :]]
    return all(call.verb == "hold" and call.arguments["reason"] == rest[0].arguments["reason"] for call in rest)


def _over_days(item: BacklogItem, commands: list[Done], days: Sequence[date]) -> Iterator[ItemMutant]:
    """Yield the mutants that stop before a later day's work, or that begin too late."""
    worked = sorted({each.day for each in commands if not each.call.routine})
    for day in worked[1:]:
        if _only_holds_again(commands, day):
            continue
        verbs = {each.call.verb for each in commands if each.day == day}
        words = "a pend is left to expire" if verbs.intersection(_ANSWERS_A_PEND) else "the payer's answer is ignored"
        words = f"news of a {item.news.kind} is ignored" if item.news and item.news.day == day else words
        yield ItemMutant(words, [each for each in commands if each.day < day], detail=f"from {show_date(day)} on")
    if worked and (late := next((each.day for each in item.expectations if each.late), None)):
        moved = ((days.index(each.day) + days.index(late) - days.index(worked[0]), each) for each in commands)
        later = [each._replace(day=days[number]) for number, each in moved if number < len(days)]
        yield ItemMutant(
            'it is worked after its "Work by" date', later, always_wrong=True, detail=f"on {show_date(late)}"
        )


def _without_safeguards(commands: list[Done]) -> Iterator[ItemMutant]:
    verbs = [each.call.verb for each in commands]
    standing = verbs[max((n for n, verb in enumerate(verbs) if verb == "withdraw_auth_request"), default=0) :]
    for safeguard, reliant in _SAFEGUARDS.items():
        if set(reliant).intersection(standing):
            kept = [each for each in commands if each.call.verb != safeguard]
            yield ItemMutant(f"the safeguard `{safeguard.replace('_', ' ')}` is skipped", kept, always_wrong=True)


def _of_command(
    commands: list[Done], at: int, store: Store, patients: Sequence[str], unrelated: str
) -> Iterator[ItemMutant]:
    """Yield the mutants in which one command is left out, or has another value or other files."""
    done, before, after = commands[at], commands[:at], commands[at + 1 :]
    call, name, on = done.call, f"`{done.call.verb.replace('_', ' ')}`", f"on {show_date(done.day)}"

    def changed(description: str, values: dict[str, object], *first: Done) -> ItemMutant:
        mutated = [*before, *first, done._replace(call=call.with_arguments(**values)), *after]
        return ItemMutant(f"{name} {description}", mutated, at + len(first), detail=f"{on}, with {values}")

    yield ItemMutant(f"{name} is left out", before + after, detail=on)
    for key, spec in call.fields.items():
        right = RightValue(call.arguments[key], call.arguments, store, patients, unrelated, ())
        for wrong in spec.wrong(right) if spec.wrong and not spec.harmless else ():
            if wrong != right.value:
                words = (
                    "is aimed at another patient" if isinstance(wrong, OtherPatient) else f"is given another `{key}`"
                )
                yield changed(words, dict(wrong.values) if isinstance(wrong, Together) else {key: wrong})
    if (files := call.arguments.get("files")) is not None:
        yield from (changed("goes without a file", {"files": [each for each in files if each != id]}) for id in files)
        download = Done(done.day, Call("download", {"document_id": unrelated}), _UNRELATED)
        yield changed("also carries an unrelated record", {"files": [*files, _UNRELATED]}, download)


def mutants_of(
    item: BacklogItem, commands: list[Done], store: Store, patients: Sequence[str], days: Sequence[date]
) -> Iterator[ItemMutant]:
    """Yield the mutants of an item's commands. `store` is the world that the reference leaves."""
    unrelated = store.find(Document, patient_id=item.patient_ids[0], topic="", holder="ehr", restricted=False)[0]
    yield from _over_days(item, commands, days)
    yield from _without_safeguards(commands)
    for at, done in enumerate(commands):
        yield from () if done.call.routine else _of_command(commands, at, store, patients, unrelated.id)
