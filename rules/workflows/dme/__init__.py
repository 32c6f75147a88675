"""The rules for an equipment order: `sending.py` has those for a new one, and `following.py` those for a sent one."""

from datetime import date

from portalsim.world.store import Store
from portalsim.world.workflows.dme.rows import EquipmentOrder

from ...base import Disposition, settled_by
from ...office import office_ruling
from ...situation import Situation
from .following import following
from .sending import able_suppliers, acceptable_suppliers, sending

__all__ = ["able_suppliers", "acceptable_suppliers", "decide"]


def decide(store: Store, item: EquipmentOrder, today: date) -> list[Disposition]:
    """List the acceptable dispositions of an equipment order. One that is delivered, held or not yet late has none."""
    situation = Situation(store, item, today)
    if item.status in ("delivered", "on-hold"):
        return []
    if own := office_ruling(situation):
        return settled_by(own)
    return sending(situation) if item.status == "new" else following(situation)
