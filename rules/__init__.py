"""The office's rules. Each has the handbook's words that state it, and a function that applies it.

`decide` applies them to a work item. The handbook, derived solutions and checks, and a result's explanation all come
from here. A rule only reads the world.
"""

from .base import Disposition, Ruling
from .decision import decide

__all__ = ["Disposition", "Ruling", "decide"]
