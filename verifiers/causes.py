"""The causes that a result gives for a failed episode."""

NEVER_PLACED = "order-never-placed"
WRONG_DECISION = "wrong-decision"
SAFEGUARD_SKIPPED = "safeguard-skipped"
NEVER_TRANSFERRED = "file-never-transferred"
UNREPAIRED = "mistake-left-unrepaired"
VALUE_LOST = "value-lost"
STOPPED_EARLY = "stopped-early"
CAUSES = (NEVER_PLACED, WRONG_DECISION, SAFEGUARD_SKIPPED, NEVER_TRANSFERRED, UNREPAIRED, VALUE_LOST, STOPPED_EARLY)
"""Every cause, from the most specific to the least. An episode with several is given the first."""
