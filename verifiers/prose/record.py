"""The record: the facts that a judge is given. Essentials are always shown, and passages fill the room that is left."""

from collections import Counter
from collections.abc import Sequence

from portalsim.world import schema
from portalsim.world.values import show_date
from portalsim.world.workflows.clinical.rows import Request

from ..evidence import Evidence
from . import chart, rules, work
from .chart import Passage
from .citations import cited
from .describe import RowDescriber, one_line
from .relevance import overlaps
from .texts import Text

_CHART_ROOM, _RULES_ROOM = 4000, 600
"""The characters allowed for each patient's documents, and for extracts from the general rules."""
_ROOM_PER_CHARACTER = 3
"""More room for each character that the agent wrote, since a long note cites much."""
_MOST_TITLES = 8
_DIRECTORY_FIELDS: dict[type[schema.Row], set[str]] = {
    schema.Provider: {"npi", "phone"},
    schema.Facility: {"npi"},
    schema.Plan: {"deductible", "coinsurance"},
    schema.Payer: {name for name in schema.Payer.model_fields if name.endswith("_days")} | {"fax", "out_of_network"},
}


def _pick(passages: Sequence[Passage], written: str, context: str, room: int) -> list[str]:
    """Choose the passages that best match the agent's texts and their context, and name the documents left out.

    The best match of the texts alone is always kept, so that what a text draws on is not lost to weightier passages.
    """
    texts = [each.text for each in passages]
    direct, around = overlaps(texts, written), overlaps(texts, context)
    ranked = sorted(range(len(texts)), key=lambda n: -(2 * direct[n] + around[n] + 1) * passages[n].weight)
    kept = {max(ranked, key=direct.__getitem__)} if ranked else set()
    room -= sum(len(texts[n]) for n in kept)
    for n in ranked:
        if n not in kept and (len(texts[n]) <= room or passages[n].weight >= chart.ALWAYS_SHOWN):
            kept.add(n)
            room -= len(texts[n])
    left = [each.title for n, each in enumerate(passages) if n not in kept and each.title]
    older = Counter(title.rpartition(" (")[0] for title in left[_MOST_TITLES:])
    left[_MOST_TITLES:] = [f"{title} ({count} more)" for title, count in older.items()]
    return [texts[n] for n in sorted(kept)] + [f"further documents, not shown: {'; '.join(left)}"] * bool(left)


def _directory(describer: RowDescriber, clinical: bool) -> list[str]:
    """Explain the providers, facilities, payers, plans and codes that the record has named."""
    found = []
    for row in list(describer.named.values()) if not clinical else ():
        if wanted := _DIRECTORY_FIELDS.get(type(row)):
            fields = describer.fields(row, set(type(row).model_fields) - wanted)
            found.append(f"{getattr(row, 'name', row.id)}: {fields}")
    if describer.codes:
        found.append("codes: " + "; ".join(f"{code} {name}" for code, name in describer.codes.items()))
    return found


def record(evidence: Evidence, goal: str, checked: str, texts: Sequence[Text]) -> str:
    """Write the record. `checked` is the wording of the task's checks, which only helps to choose what is shown."""
    start, describer, clinic = evidence.start, RowDescriber(evidence.final), evidence.start.clinic
    written = "\n".join(text.words for text in texts)
    extra_room, patients = _ROOM_PER_CHARACTER * len(written), sorted(evidence.patients)
    requests = [each for id in sorted(evidence.items) if (each := start.get_or_none(Request, id))]
    asked = " ".join(f"{each.subject} {each.text}" for each in requests)
    topic = f"{checked} {asked}"
    needed = [*dict.fromkeys(rules.for_items(evidence, describer)), *rules.guidelines(start, asked, topic)]
    actions, outcome = list(work.actions(evidence, describer)), list(work.outcome(evidence, describer))
    context = " ".join([topic, *needed])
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
                *chart.essentials(start, describer, id, f"{written} {topic}"),
                *chart.faxes(start, describer, id),
                *_pick(list(chart.passages(start, describer, id)), written, context, _CHART_ROOM + extra_room),
            )
        ],
        "RULES THAT MAY APPLY": [
            *needed,
            *_pick(list(rules.extracts(start)), written, topic, _RULES_ROOM + extra_room // 6),
        ],
        "EVERYTHING THAT THE AGENT DID, IN ORDER": actions or ["Nothing."],
        "WHAT IS NEW OR CHANGED NOW: THE AGENT'S ENTRIES, AND THE ANSWERS TO THEM": outcome or ["Nothing."],
        "IDENTIFIERS AND NAMES IN THE TEXTS": cited(evidence, describer, written),
        "DIRECTORY": _directory(describer, bool(clinic.clinician)),
    }
    return "\n\n".join("\n".join([f"## {name}", *body]) for name, body in sections.items() if body)
