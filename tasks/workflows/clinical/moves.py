"""Moves: what a clinician does next, whether on the screens or over FHIR. `on_screen` and `by_api` carry them out."""

from typing import Literal, NamedTuple

from portalsim.world.commands.base import Command

Section = Literal[
    "demographics",
    "allergies",
    "problems",
    "medications",
    "orders",
    "procedures",
    "appointments",
    "encounters",
    "documents",
    "notes",
]


class OpenRequest(NamedTuple):
    id: str


class FindPatient(NamedTuple):
    """Search by this patient's name, and see the dates of birth and MRNs of all who have it."""

    first: str
    last: str


class ReadSection(NamedTuple):
    """Read one section of a patient's chart."""

    patient_id: str
    at: Section


class ReadResults(NamedTuple):
    """Look at a patient's latest results of one concept. There may be none."""

    patient_id: str
    code: str


class ReadDocument(NamedTuple):
    id: str


class ReadGuideline(NamedTuple):
    id: str


class WriteToChart(NamedTuple):
    """Write something in the chart, such as an order or a note: whatever runs this command."""

    command: Command
    inputs: tuple[str, ...] | None = None
    """If its numbers are worked out and not copied, the values that they are worked out from."""


Move = OpenRequest | FindPatient | ReadSection | ReadResults | ReadDocument | ReadGuideline | WriteToChart
