"""The per-request context that views, searches and writes share."""

from functools import cached_property
from typing import Any, TypeVar

from portalsim.world.schema import Clinic, Diagnosis, Patient, Provider, Row, Team
from portalsim.world.store import World
from portalsim.world.workflows.clinical.rows import Concept

from .. import terms
from ..concepts import ConceptTable, concepts_in
from ..outcome import Json

R = TypeVar("R", bound=Row)


class RequestContext:
    """A request's world and base URL, with a cache of the rows that no FHIR write changes."""

    def __init__(self, world: World, base: str) -> None:
        self.world, self.base = world, base
        self._rows: dict[tuple[str, str], Any] = {}
        self._codes: dict[str, Json] = {}

    def get(self, kind: type[R], id: str) -> R:
        if (kind.table, id) not in self._rows:
            self._rows[kind.table, id] = self.world.get(kind, id)
        row: R = self._rows[kind.table, id]
        return row

    @cached_property
    def clinic(self) -> Clinic:
        return self.world.clinic

    @cached_property
    def concepts(self) -> ConceptTable:
        return concepts_in(self.world)

    def patient(self, id: str | None) -> Json:
        """Return a Reference to a patient, which is empty for no id."""
        return {"reference": f"Patient/{id}", "display": self.get(Patient, id).name} if id else {}

    def provider(self, id: str) -> Json:
        """Return a Reference to a provider, which is empty for no id."""
        return {"reference": f"Practitioner/{id}", "display": self.get(Provider, id).name} if id else {}

    @cached_property
    def _references_by_name(self) -> dict[str, str]:
        teams = {team.name: f"Organization/{team.id}" for team in self.world.find(Team)}
        return teams | {provider.name: f"Practitioner/{provider.id}" for provider in self.world.find(Provider)}

    def person_named(self, name: str) -> Json:
        """Return a Reference to a provider or a team that a row gives only by name."""
        return {"reference": self._references_by_name.get(name), "display": name}

    def concept(self, id: str, name: str = "") -> Json:
        """Return a concept as a CodeableConcept, or just `name` for a row that has no concept."""
        if id and id not in self._codes:
            self._codes[id] = terms.codeable_concept(self.get(Concept, id))
        return self._codes[id] if id else {"text": name}

    def diagnosis(self, code: str) -> Json:
        """Return a diagnosis as a CodeableConcept, which is empty for no code."""
        return terms.codeable_diagnosis(self.get(Diagnosis, code)) if code else {}


def notes(*texts: str) -> list[Json]:
    """Return texts as a list of Annotations."""
    return [{"text": text} for text in texts]
