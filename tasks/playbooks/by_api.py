"""A clinician's moves, as FHIR calls."""

from .base import Desk
from .moves import Calls, Move


def perform(desk: Desk, move: Move) -> Calls:
    raise NotImplementedError
