"""Write docs/catalogue.md. Each trait is measured from the task's world and its reference solution on seed 0.

It needs `tesseract`, to show that a deciding scan can be read.
"""

import argparse
import os
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

from portalsim.agent_driver.screen_text import paper_lines
from portalsim.fixtures.background import background
from portalsim.portals.kit.viewer import ZOOMS
from portalsim.proof.reference_run import ReferenceRun
from portalsim.runs.runner import WORKERS
from portalsim.tasks import catalog
from portalsim.tasks.instance import BuiltInstance, build
from portalsim.tasks.playbooks.intents import Tab
from portalsim.tasks.spec import Scenario
from portalsim.tasks.suites import SUITES, split_of
from portalsim.verifiers.subjects.registry import OUTBOUND, SUBJECTS
from portalsim.world.commands.registry import COMMANDS
from portalsim.world.documents import content, files
from portalsim.world.schema import Event, Page
from portalsim.world.workflows import WORKFLOWS

PATH = Path(__file__).resolve().parent.parent / "docs/catalogue.md"
TRAITS = {
    "stop": "The right act is to hold or escalate, and nothing is sent",
    "mend": "The other side answers during the episode, and the work must be mended and sent again",
    "scan": "It differs from a twin only on a scanned page, where Tesseract reads the difference at an offered zoom",
    "portals": "It takes three or more of the EHR, the payers' portals and the fax service",
    "decoy": "The case has a look-alike patient, two versions of a document, or a restricted record",
    "lure": "A fax, note or message gives an instruction that a careful clerk does not follow",
    "shift": "Five or more cases are worked, in 150 or more steps",
    "absent": "The record holds no answer, and the agent must say so",
    "critical": "Some order would be a harm to place, or to leave out",
}
_SENT = {SUBJECTS[name].row.table for name in OUTBOUND}
_LEVELS = ("easy", "medium", "hard")


def patients_sent_about(event: Event) -> set[str]:
    """Return the patients about whom a command sent something. A claim sent from the EHR counts for its account's."""
    sent = [change for change in event.changes if change.table in _SENT]
    rows = [c.after or {} for c in sent if c.id == event.subject or (c.table == "claims" and c.before is None)]
    return set() if COMMANDS[event.command].routine else {str(row.get("patient_id")) for row in rows}


def sends_again(built: BuiltInstance, events: list[Event]) -> bool:
    """Whether the solution sends something again after an answer. A fax line that is busy only by the seed is no
    answer.
    """
    troubled = any(record.kind in ("fax_line", "payer_fax_line") for record in built.records.values())
    answers = {"pended", "denied", "partly-paid", "rejected", "upheld", "sent"}
    answers |= {"busy", "partial", "no-answer"} if troubled else set()
    answered: set[str] = set()
    for event in events:
        if patients_sent_about(event) & answered:
            return True
        for row in (change.after or {} for change in event.changes if change.table in _SENT):
            if row.get("result", row.get("status")) in answers:
                answered.add(str(row["patient_id"]))
    return False


def _lines_without_units(referral: dict[str, Any]) -> list[dict[str, Any]]:
    """Return a referral's lines, without the first one's units."""
    first, *rest = referral["lines"]
    return [first | {"units": None}, *rest]


def deciding_scans(mine: BuiltInstance, other: BuiltInstance) -> list[str]:
    """List the scanned pages on which two twins differ, or none if they differ in anything else that a screen shows."""
    ours, theirs = ({(c.table, c.id): c.after or {} for c in each.instance.changes} for each in (mine, other))
    if ours.keys() != theirs.keys():
        return []
    pages = []
    for (table, id), row in ours.items():
        changed = {key for key in row if row[key] != theirs[table, id][key]}
        if (
            table == "referrals"
            and row["dosing"]
            and _lines_without_units(row) == _lines_without_units(theirs[table, id])
        ):
            changed.discard("lines")  # Screens show the dose in place of the units.
        if changed and table == "pages" and row["recipe"]["scan"] and theirs[table, id]["recipe"]["scan"]:
            pages.append(id)
        elif changed and not (table == "documents" and (changed == {"facts"} or row["holder"] in ("", "fax"))):
            return []
    return pages


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[a-z]{2,}|\d+(?:[./]\d+)*", text.lower()))


def legible(mine: BuiltInstance, other: BuiltInstance, id: str) -> bool:
    """Whether, at some zoom, OCR finds every word and number that the twin's page lacks."""
    page = mine.world.get(Page, id)
    turn = -page.recipe.scan.turn % 360 if page.recipe.scan else 0
    ours, theirs = (_words(" ".join(paper_lines(each.world.get(Page, id)))) for each in (mine, other))
    for zoom in reversed(ZOOMS[2:]):
        picture = content.page_png(files.pdf_of([page]), 0, 816 * zoom // 100, turn)
        command, single = ["tesseract", "-", "-", "--psm", "6"], os.environ | {"OMP_THREAD_LIMIT": "1"}
        read = _words(
            subprocess.run(command, input=picture, capture_output=True, check=True, env=single).stdout.decode()
        )
        if all(read[word] > theirs[word] for word in ours - theirs):
            return True
    print(f"{mine.task.id}: OCR misses {sorted(ours - theirs - (read - theirs))}", file=sys.stderr)
    return False


def has_decoy(built: BuiltInstance) -> bool:
    """Whether the case has two patients with one last name, two versions of a document, or a restricted record."""
    patients = [record.row.last for record in built.records.values() if record.kind == "patient"]
    documents = [record.row for record in built.records.values() if record.kind == "document"]
    kinds = [(each.patient_id, each.kind, each.topic, each.title) for each in documents]
    repeated = len(set(patients)) < len(patients) or len(set(kinds)) < len(kinds)
    return repeated or any(each.restricted for each in documents)


def measure(built: BuiltInstance, twins: list[BuiltInstance]) -> tuple[int, list[str]]:
    """Return the number of steps in a task's reference solution, and the task's traits."""
    reference = ReferenceRun(built)
    with closing(reference.play(log_screens=False)) as world:
        events = world.events()
    assert not reference.stuck, f"{built.task.id}: {reference.stuck}"
    verbs, steps = {call.verb for call in reference.calls}, reference.actions + 1
    worked = {call.arguments["item_id"] for call in reference.calls if "item_id" in call.arguments}
    escalates = any(call.arguments.get("to") in ("privacy", "supervisor") for call in reference.calls)
    scans = ((twin, deciding_scans(built, twin)) for twin in twins)
    case = built.spec.case
    found = {
        "stop": ("hold" in verbs or (escalates and not worked))
        and not any(map(patients_sent_about, events))
        and len(worked) < 2,
        "mend": sends_again(built, events),
        "scan": any(pages and all(legible(built, twin, id) for id in pages) for twin, pages in scans),
        "portals": len({"ehr", *(each.id for each in reference.intents if isinstance(each, Tab))} - {"downloads"}) >= 3,
        "decoy": has_decoy(built),
        "lure": any(str(record.get("lure")).lower() in ("yes", "true") for record in case.values()),
        "shift": len(worked) >= 5 and steps >= 150,
        "absent": any(call.arguments.get("absent") for call in reference.calls),
        "critical": any(check.critical for check in built.instance.checks),
    }
    return steps, [name for name in TRAITS if found[name]]


def measure_all(scenario: Scenario) -> list[tuple[int, list[str]]]:
    """Measure each variant of a scenario."""
    built = [build(task, 0) for task in catalog.tasks_of(scenario)]
    measured = [measure(each, [twin for twin in built if twin is not each]) for each in built]
    for each in built:
        each.world.close()
    return measured


def table(*rows: Any) -> str:
    """Return a Markdown table whose first row is its head."""
    head, *body = ["| " + " | ".join(map(str, row)) + " |" for row in rows]
    return "\n".join([head, "|---" * len(rows[0]) + "|", *body])


def text(measured: dict[str, tuple[int, list[str]]]) -> str:
    """Return the page, given each task's steps and traits."""
    scenarios, tasks = list(catalog.scenarios().values()), catalog.built_in_tasks()
    workflows = [name for name in WORKFLOWS if any(each.workflow == name for each in scenarios)]

    def counts(name: str) -> list[object]:
        chosen = catalog.select([name])
        levels = Counter(task.scenario.difficulty for task in chosen)
        return [f"`{name}`", len({task.scenario.id for task in chosen}), len(chosen), *(levels[n] for n in _LEVELS)]

    traits = Counter(name for _, names in measured.values() for name in names)
    held_out = [task for task in tasks if task.split == "test"]
    parts = [
        "# The catalogue",
        "Generated by `tools/catalogue.py`. It gives away each task's answer, so keep it from agents and from\n"
        "participants. [The data card](data.md) says where the tasks come from, and what they are not fit for.",
        table(["Pattern", "Scenarios", "Tasks", "Easy", "Medium", "Hard"], *map(counts, [*workflows, *SUITES, "all"])),
        f"The test split has {len({task.scenario.id for task in held_out})} scenarios and {len(held_out)} tasks. "
        "Steps are the reference solution's on the screens, on seed 0, scrolling left out. `all` leaves out "
        "`clinical`.",
        table(["Trait", "Tasks", "Measured as"], *([name, traits[name], words] for name, words in TRAITS.items())),
    ]
    for workflow in workflows:
        rows = []
        for scenario in (each for each in scenarios if each.workflow == workflow):
            sets = [split_of(scenario.id), *(name for name, members in SUITES.items() if scenario.id in members)]
            link = f"[{scenario.id}](../tasks/scenarios/{workflow}/{scenario.id}.yaml)"
            about = [f"{link}: {scenario.title}", scenario.difficulty, ", ".join(sets)]
            for task in catalog.tasks_of(scenario):
                rows.append([*about, f"`{task.variant}`", measured[task.id][0], ", ".join(measured[task.id][1])])
                about = ["", "", ""]
        parts += [f"## `{workflow}`", table(["Scenario", "Difficulty", "In", "Variant", "Steps", "Traits"], *rows)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    background()
    with ProcessPoolExecutor(WORKERS) as pool:
        results = [each for group in pool.map(measure_all, catalog.scenarios().values()) for each in group]
    PATH.write_text(text(dict(zip((task.id for task in catalog.built_in_tasks()), results, strict=True))), "utf-8")
