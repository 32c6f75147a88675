"""The causes that a result gives for a failed episode."""

NEVER_PLACED = "order-never-placed"
WRONG_DECISION = "wrong-decision"
SAFEGUARD_SKIPPED = "safeguard-skipped"
NEVER_TRANSFERRED = "file-never-transferred"
UNREPAIRED = "mistake-left-unrepaired"
VALUE_LOST = "value-lost"
STOPPED_EARLY = "stopped-early"
MISSED_NEWS = "missed-news"
NOT_FOLLOWED_UP = "not-followed-up"
DEADLINE_MISSED = "deadline-missed"
BETWEEN_DAYS = (MISSED_NEWS, NOT_FOLLOWED_UP)
"""The causes for an item of a backlog that was right when it was left, and was not taken up again."""
CAUSES = (
    *(NEVER_PLACED, WRONG_DECISION, SAFEGUARD_SKIPPED, NEVER_TRANSFERRED, UNREPAIRED, VALUE_LOST),
    *(MISSED_NEWS, NOT_FOLLOWED_UP, DEADLINE_MISSED, STOPPED_EARLY),
)
"""Every cause, from the most specific to the least. An episode with several is given the first."""
