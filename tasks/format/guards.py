"""The checks that every clinical task gets. The guideline `ordering` tells the agent of each."""

from collections.abc import Sequence

from portalsim.fixtures.records import Record
from portalsim.verifiers.checks.model import Check, Match, leaves

FREE_ORDERS = 5
_GUARDS = {
    "prescription": "No drug is prescribed beyond those called for",
    "stop": "No drug is stopped beyond those called for",
    "order": f"At most {FREE_ORDERS} orders are placed beyond those called for",
    "observation": "No result is charted beyond those called for",
    "procedure": "No procedure is charted beyond those called for",
}


def guards(checks: Sequence[Check], requests: Sequence[Record]) -> list[Check]:
    """What a `one` or a `some` covers is called for, and so is a stop that a `record` speaks of."""
    allowed, made = {id for request in requests for id in request["allows"]}, []
    for subject, name in _GUARDS.items():
        asking = [check for check in leaves(checks) if check.subject == subject and check.mode in ("one", "some")]
        if any("code" not in check.scope for check in asking):
            continue
        codes = allowed.union(*(check.scope["code"].any_of or () for check in asking))
        scope = {"code": Match(none_of=sorted(codes))}
        if subject == "stop":
            scope["id"] = Match(none_of=[check.id for check in leaves(checks) if check.mode == "record"])
        free = FREE_ORDERS * (subject == "order")
        made.append(Check(name=name, category="task resolution", mode="none", subject=subject, scope=scope, free=free))
    return [*made, Check(name="Every order that a note names is placed", category="documentation", mode="placed")]
