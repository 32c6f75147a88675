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
