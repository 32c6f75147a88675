"""A world's look: the theme of each portal, the wording of its labels, and the order of its fields and columns.

The fixed look is the same in every world. A drawn look comes from the world's seed. Some options of each choice are
held out: seeds of the test split draw only those, and no other seed draws them.
"""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import combinations
from typing import Literal, TypeVar, get_args

from ..draws import Draws
from ..errors import PortalsimError, unknown_name_message
from ..store import Store
from .labels import Labels, Verbatim
from .table import PORTALS, groups_of

__all__ = ["Labels", "Look", "LookName", "Verbatim", "check_look", "look_of"]

LookName = Literal["fixed", "drawn"]
T = TypeVar("T")
_QUOTED = re.compile(r'"([^"\n]+?)([.,]?)"')


def check_look(name: object) -> None:
    """Raise unless `name` is the name of a look, or None, which leaves the choice to the task."""
    if name is not None and name not in get_args(LookName):
        raise PortalsimError(unknown_name_message("look", str(name), get_args(LookName)) + " (write fixed or drawn)")


class Look:
    """One look. `kind` is as in `Clinic.look`."""

    def __init__(self, kind: str, seed: str, clinician: bool = False) -> None:
        self.drawn, self.held_out = kind != "fixed", kind == "held-out"
        self.rearranges = self.drawn and not clinician
        """Whether labels, orders and layouts are drawn too. A clinician's screens change only their colours."""
        self.draws = Draws(seed, "look")
        self._labels: dict[str, Labels] = {}
        self._orders: dict[tuple[str, int], list[int]] = {}

    def pick(self, purpose: str, options: Sequence[T]) -> T:
        """Draw one of the options. The last quarter of them, and at least one, are held out."""
        first_held_out = len(options) - max(1, len(options) // 4)
        return self.draws.pick(purpose, options[first_held_out:] if self.held_out else options[:first_held_out])

    def labels(self, portal: str) -> Labels:
        """Return the labels of `ehr`, `fax` or a style of payer portal."""
        if portal not in self._labels:
            wordings: dict[str, str] = {}
            for group in groups_of(portal) if self.rearranges else ():
                first, others = next(iter(group.items()))
                column = self.pick(f"{portal} label {first}", range(1 + len(others)))
                wordings |= {key: [key, *others][column] for key, others in group.items()}
            self._labels[portal] = Labels(wordings)
        return self._labels[portal]

    def order(self, purpose: str, count: int) -> list[int]:
        """Draw an order of `count` things, as their indexes. The odd permutations are held out."""
        if not self.rearranges or count < 2:
            return list(range(count))
        if (purpose, count) not in self._orders:
            order = self.draws.sample(f"order {purpose}", range(count), count)
            if sum(left > right for left, right in combinations(order, 2)) % 2 != self.held_out:
                order[-2:] = order[-1], order[-2]
            self._orders[purpose, count] = order
        return self._orders[purpose, count]

    def reword_quotes(self, text: str, names: Collection[str] = ()) -> str:
        """Reword each label that a text names in double quotes, unless it is one of `names`, such as a page's title.

        A label of the EHR is taken to mean that one. For any other, the wording of each portal that has it is given.
        """

        def reword(quoted: re.Match[str]) -> str:
            for key, stop in ((quoted[1] + quoted[2], ""), (quoted[1], quoted[2])):
                portals = [each for each in PORTALS if key in self.labels(each).wordings and key[0].isupper()]
                if portals and key not in names:
                    wordings = (self.labels(each)(key) for each in (["ehr"] if "ehr" in portals else portals))
                    return '"' + '" or "'.join(dict.fromkeys(wordings)) + stop + '"'
            return quoted[0]

        return _QUOTED.sub(reword, text) if self.rearranges else text


_cached_look = lru_cache(maxsize=256)(Look)


def look_of(store: Store) -> Look:
    """Return a world's look."""
    (clinic,) = store.sql("SELECT look, seed, clinician FROM clinic")
    return _cached_look(clinic["look"], "" if clinic["look"] == "fixed" else clinic["seed"], bool(clinic["clinician"]))
