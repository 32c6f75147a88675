"""A clinician's moves, on the EHR's screens."""

from .base import Desk
from .intents import Play
from .moves import Move


def perform(desk: Desk, move: Move) -> Play:
    raise NotImplementedError
