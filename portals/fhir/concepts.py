"""A world's concepts (its tests, drugs and services), decoded once and shared between requests."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any

from portalsim.world import columns
from portalsim.world.store import Store
from portalsim.world.values import normalize_id
from portalsim.world.workflows.clinical.rows import Concept

from .outcome import Json
from .terms import codeable_concept


class ConceptTable:
    """The rows of a `concepts` table, and what searches work out from them. Callers must change none of it."""

    def __init__(self, concepts: Iterable[Concept]) -> None:
        self.by_id = {each.id: each for each in concepts}

    @cached_property
    def codeable(self) -> dict[str, Json]:
        """Each concept as a CodeableConcept, by its id."""
        return {id: codeable_concept(each) for id, each in self.by_id.items()}

    @cached_property
    def spellings(self) -> dict[str, frozenset[str]]:
        """Each concept's name and aliases in their normal form, by its id."""
        return {id: frozenset(map(normalize_id, (each.name, *each.aliases))) for id, each in self.by_id.items()}


def concepts_in(store: Store) -> ConceptTable:
    """Return a world's concepts as they now stand, in order of id.

    Decoding several hundred rows would be most of a request's work, so worlds whose rows are equal share one table.
    """
    rows = store.sql(f"{columns.select_prefix(Concept.table)} ORDER BY id")
    return _decode(tuple(tuple(row.values()) for row in rows))


@lru_cache(maxsize=8)
def _decode(rows: tuple[tuple[Any, ...], ...]) -> ConceptTable:
    return ConceptTable(columns.decode(Concept, list(rows)))
