"""The written rules that bear on an episode, as text for a judge: policies, suppliers, guidelines and the handbook."""

from collections.abc import Iterator
from datetime import date

from portalsim.world import policy as policies
from portalsim.world import schema
from portalsim.world.store import Store
from portalsim.world.values import show_date
from portalsim.world.workflows.clinical.rows import Guideline
from portalsim.world.workflows.dme.rows import EquipmentOrder, Supplier

from ..evidence import Evidence
from .chart import Passage
from .describe import RowDescriber, flatten_blocks, one_line
from .relevance import overlaps

_GENERAL_GUIDELINE = "ordering"
"""The guideline that is about no one condition. Only extracts of it are shown."""


def _describe_policy(store: Store, stored: schema.Policy, day: date) -> str:
    """Word a policy as it stands for a date of service, and then each of its amendments."""
    policy = stored.on(day)
    parts = [
        f"policy {policy.id} of {store.get(schema.Payer, policy.payer_id).name}, {policy.title}: {policy.summary}",
        f"Diagnoses: {', '.join(policy.diagnoses)}. Most units: {policy.max_units}.",
        "" if policy.authorization else "No authorization is needed.",
        f"Plans that need no authorization: {', '.join(policy.exempt_plans)}." * bool(policy.exempt_plans),
        *(f"Criterion: {policies.describe_criterion(policy, each)}." for each in policy.criteria),
        *(f"Needs: {policies.describe_required_document(store, policy, each)}." for each in policy.listed),
        *policy.notes,
        f"That is how it stands for the date of service {show_date(day)}." * bool(policy.amendments),
        *(
            f"{each.name}, effective {show_date(each.effective)}: {policies.describe_amendment(store, policy, each)}."
            for each in policy.amendments
        ),
    ]
    return one_line(" ".join(parts))


def for_items(evidence: Evidence, describer: RowDescriber) -> Iterator[str]:
    """List the policy of each payer of a task's work item, and the suppliers of its equipment."""
    store = evidence.start
    for item in evidence.at_start.work_items():
        codes = [line.code for line in item.lines]
        for coverage in store.find(schema.Coverage, patient_id=item.patient_id):
            found = (policies.policy_for(store, coverage.payer_id, code) for code in codes)
            yield from (_describe_policy(store, policy, item.date) for policy in found if policy)
        for supplier in store.find(Supplier) if isinstance(item, EquipmentOrder) else ():
            if codes[0] in supplier.items or supplier.id == getattr(item, "preferred_id", None):
                networks = ", ".join(store.get(schema.Payer, id).name for id in supplier.networks)
                numbers = store.find(schema.FaxNumber, "alternate", owner=supplier.id)
                fax = ", ".join(each.id + " (alternate)" * each.alternate for each in numbers)
                carries = "carries" if codes[0] in supplier.items else "does not carry"
                about = describer.row(supplier, {"items", "networks", "address"})
                yield f"{about}; {carries} {codes[0]}; in the networks of {networks}; fax {fax}"


def guidelines(store: Store, asked: str, topic: str) -> list[str]:
    """List, for a clinician, the guideline that best matches `topic`, and the one whose title best matches `asked`."""
    every = [each for each in store.find(Guideline) if store.clinic.clinician and each.id != _GENERAL_GUIDELINE]
    texts = [f"guideline, {each.title}: {flatten_blocks(each.blocks)}" for each in every]
    titles = [" ".join(word for word in each.title.split() if len(word) > 3) for each in every]
    by_title, by_text = overlaps(titles, asked), overlaps(texts, topic)
    by_both = [4 * title + body for title, body in zip(by_title, by_text, strict=True)]
    best = (max(zip(scores, by_both, texts, strict=True)) for scores in (by_both, by_title) if any(scores))
    return list(dict.fromkeys(text for *_, text in best))


def _rules_in(block: schema.Block) -> Iterator[str]:
    """Split a block into parts that can each be read alone. A table's row gets its head, and any cell from above."""
    if block.kind == "ticks":
        yield flatten_blocks([block])
        return
    if block.kind != "table":
        yield from [block.text] if block.kind == "text" else (": ".join(row) for row in block.rows)
        return
    head, *rows = block.rows
    first = ""
    for row in rows:
        first = row[0] or first
        yield "; ".join(f"{name}: {cell}" for name, cell in zip(head, [first, *row[1:]], strict=False) if cell)


def extracts(store: Store) -> Iterator[Passage]:
    """List the single rules that hold for all of the user's work: the handbook's, or the general guidelines'."""
    general: list[Guideline] | list[schema.HandbookPage] = (
        store.find(Guideline, specialty="General") if store.clinic.clinician else store.find(schema.HandbookPage)
    )
    passwords = [payer.password for payer in store.find(schema.Payer)]
    for page in general:
        for rule in (rule for block in page.blocks for rule in _rules_in(block)):
            if not any(password in rule for password in passwords):
                yield Passage(one_line(f'extract from "{page.title}": {rule}'))
