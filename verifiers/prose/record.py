"""The facts that a judge is given. What is always shown comes first, and the rest fills the room that is left."""

from collections import Counter
from collections.abc import Sequence

from portalsim.world import schema
from portalsim.world.values import show_date
from portalsim.world.workflows.clinical.rows import Request

from ..evidence import Evidence
from . import chart, rules, work
from .chart import Passage
from .citations import cited
from .describe import Lines, one_line
from .relevance import overlaps
from .texts import Text

_FOR_A_CHART, _FOR_RULES = 4000, 600
"""Characters, for each patient's documents, and for extracts from the general rules."""
_FOR_A_CHARACTER = 3
"""More room for each character that the agent wrote, since a long note cites much."""
_MOST_TITLES = 8
_OF_THE_DIRECTORY: dict[type[schema.Row], set[str]] = {
    schema.Provider: {"npi", "phone"},
    schema.Facility: {"npi"},
    schema.Plan: {"deductible", "coinsurance"},
    schema.Payer: {name for name in schema.Payer.model_fields if name.endswith("_days")} | {"fax", "out_of_network"},
}


def _pick(passages: Sequence[Passage], written: str, context: str, room: int) -> list[str]:
    """Keep those that best match the texts and their context, and name the documents among the rest.

    The best match of the texts alone is always kept, so that what a text draws on is not lost to weightier ones.
    """
    texts = [each.text for each in passages]
    direct, around = overlaps(texts, written), overlaps(texts, context)
    ranked = sorted(range(len(texts)), key=lambda n: -(2 * direct[n] + around[n] + 1) * passages[n].weight)
    kept = {max(ranked, key=direct.__getitem__)} if ranked else set()
    room -= sum(len(texts[n]) for n in kept)
    for n in ranked:
        if n not in kept and (len(texts[n]) <= room or passages[n].weight >= chart.DECIDING):
            kept.add(n)
            room -= len(texts[n])
    left = [each.title for n, each in enumerate(passages) if n not in kept and each.title]
    older = Counter(title.rpartition(" (")[0] for title in left[_MOST_TITLES:])
    left[_MOST_TITLES:] = [f"{title} ({count} more)" for title, count in older.items()]
    return [texts[n] for n in sorted(kept)] + [f"further documents, not shown: {'; '.join(left)}"] * bool(left)


def _directory(lines: Lines, clinical: bool) -> list[str]:
    found = []
    for row in list(lines.named.values()) if not clinical else ():
        if wanted := _OF_THE_DIRECTORY.get(type(row)):
            found.append(f"{getattr(row, 'name', row.id)}: {lines.fields(row, set(type(row).model_fields) - wanted)}")
    return found + [f"codes: {'; '.join(f'{code} {name}' for code, name in lines.codes.items())}"] * bool(lines.codes)


def record(evidence: Evidence, goal: str, checked: str, texts: Sequence[Text]) -> str:
    """Write the record. `checked` is the wording of the task's checks, which only helps to choose what is shown."""
    start, lines, clinic = evidence.start, Lines(evidence.final), evidence.start.clinic
    written = "\n".join(text.words for text in texts)
    more, patients = _FOR_A_CHARACTER * len(written), sorted(evidence.patients)
    requests = [each for id in sorted(evidence.items) if (each := start.maybe(Request, id))]
    asked = " ".join(f"{each.subject} {each.text}" for each in requests)
    subject = f"{checked} {asked}"
    needed = [*dict.fromkeys(rules.for_items(evidence, lines)), *rules.guidelines(start, asked, subject)]
    done, now = list(work.actions(evidence, lines)), list(work.outcome(evidence, lines))
    context = " ".join([subject, *needed])
    role = "a physician" if clinic.clinician else "a billing clerk"
    sections = {
        "THE TASK": [
            f"Today is {start.today:%A} {show_date(start.today)}. The agent works as {clinic.user}, {role} at "
            f"{clinic.name} (phone {clinic.phone}, fax {clinic.fax}, NPI {clinic.npi}).",
            f"Goal: {one_line(goal)}",
        ],
        "THE RECORDS BEFORE THE AGENT BEGAN": [
            line
            for id in patients
            for line in (
                *chart.essentials(start, lines, id, f"{written} {subject}"),
                *chart.faxes(start, lines, id),
                *_pick(list(chart.passages(start, lines, id)), written, context, _FOR_A_CHART + more),
            )
        ],
        "RULES THAT MAY APPLY": [
            *needed,
            *_pick(list(rules.extracts(start)), written, subject, _FOR_RULES + more // 6),
        ],
        "EVERYTHING THAT THE AGENT DID, IN ORDER": done or ["Nothing."],
        "WHAT IS NEW OR CHANGED NOW: THE AGENT'S ENTRIES, AND THE ANSWERS TO THEM": now or ["Nothing."],
        "IDENTIFIERS AND NAMES IN THE TEXTS": cited(evidence, lines, written),
        "DIRECTORY": _directory(lines, bool(clinic.clinician)),
    }
    return "\n\n".join("\n".join([f"## {name}", *body]) for name, body in sections.items() if body)
