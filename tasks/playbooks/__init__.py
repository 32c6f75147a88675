"""The steps of a reference solution. Each is a short generator of intents, which some pair of hands carries out."""

from . import ehr, payer
from .base import PLAYBOOKS, Desk, Step, parse_step

__all__ = ["PLAYBOOKS", "Desk", "Step", "ehr", "parse_step", "payer"]
