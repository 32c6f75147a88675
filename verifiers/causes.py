"""Why an episode failed."""

NEVER_PLACED = "order-never-placed"
WRONG_DECISION = "wrong-decision"
SAFEGUARD_SKIPPED = "safeguard-skipped"
NEVER_TRANSFERRED = "file-never-transferred"
UNREPAIRED = "mistake-left-unrepaired"
VALUE_LOST = "value-lost"
STOPPED_EARLY = "stopped-early"
CAUSES = (NEVER_PLACED, WRONG_DECISION, SAFEGUARD_SKIPPED, NEVER_TRANSFERRED, UNREPAIRED, VALUE_LOST, STOPPED_EARLY)
"""From the most telling to the least."""

DECIDING_FIELDS = frozenset(
    {
        *("id", "item_id", "claim_id", "request_id", "coverage_id", "member_id", "payer_id"),
        *("status", "reason", "because", "missing", "route", "why", "write_off_reason"),
        *("level", "grounds", "urgency", "corrects", "order"),
        *("recipient", "number", "purpose", "to", "kind", "urgent", "action"),
    }
)
"""The fields of records and commands that hold what was decided. Every other field holds a value that was copied."""
