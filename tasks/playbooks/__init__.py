"""The steps of a reference solution. Each is a short generator of intents, which some pair of hands carries out."""

from . import chart, denials, disputes, ehr, fax, holds, payer  # noqa: F401
from .base import PLAYBOOKS, Desk, Step, parse_step

__all__ = ["PLAYBOOKS", "Desk", "Step", "parse_step"]
