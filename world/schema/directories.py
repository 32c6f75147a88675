"""Directories, code tables and written rules. An episode reads these and never changes them."""

from datetime import date, datetime
from typing import Annotated, Literal

from .base import Part, Ref, Row
from .documents import Block

PortalStyle = Literal["modern", "classic"]
MODIFIERS = {
    "RT": "Right side",
    "LT": "Left side",
    "50": "Both sides",
    "25": "Separate visit on the same day",
    "59": "Distinct procedure",
    "76": "Repeat procedure",
    "JZ": "No drug wasted",
    "KX": "Coverage criteria met",
    "RR": "Rental",
}


class Clinic(Row):
    """The one row that says whose world this is and when it starts."""

    table = "clinic"
    name: str
    address: str
    phone: str
    fax: str
    npi: str
    user: str
    """The clerk or clinician whom the agent or person plays."""
    write_off_limit: int
    """The most that a clerk may write off on one account, in cents."""
    opens: datetime
    seed: str = ""
    clinician: str = ""
    """If the user may place orders, their id as a provider."""
    fhir: bool = False
    """Whether the EHR's FHIR API is open."""


class Provider(Row):
    table = "providers"
    first: str
    last: str
    credentials: str
    specialty: str
    npi: str
    phone: str

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}, {self.credentials}"


class Team(Row):
    """A desk that work and messages can be routed to."""

    table = "teams"
    name: str


class Facility(Row):
    table = "facilities"
    name: str
    kind: str
    npi: str
    place: str
    address: str
    phone: str
    fax: str


class Service(Row):
    """A procedure or item. Its id is its code."""

    table = "services"
    name: str
    unit: str = "service"
    charge: int = 0
    """In cents, for one unit."""
    max_units: int | None = None
    """The most that a payer allows for one date of service."""
    modifiers: list[str] | None = None
    """Those that fit it. With None, any does."""


class Diagnosis(Row):
    table = "diagnoses"
    name: str
    billable: bool = True


class DocumentKind(Row):
    table = "document_kinds"
    name: str


class Payer(Row):
    """An insurer, with its deadlines in days. Its portal is the tab `payer-ID`."""

    table = "payers"
    name: str
    style: PortalStyle = "modern"
    """Which of the two kinds of portal it runs."""
    address: str
    phone: str
    fax: str
    username: str
    password: str
    member_prefix: str
    case_prefix: str
    auth_prefix: str
    approval_days: int
    extension_days: int
    pend_days: int
    retro_days: int
    filing_days: int
    correction_days: int
    appeal_days: int
    peer_days: int
    """How long after a denial a peer-to-peer call can be booked. With 0, only before the decision."""
    idle_minutes: int
    claim_prefix: str
    appeal_prefix: str
    upload_megabytes: int
    upload_types: list[str]
    out_of_network: list[str] = []


class Plan(Row):
    table = "plans"
    payer_id: Annotated[str, Ref("payers")]
    name: str
    product: str
    deductible: int
    """Dollars a year."""
    coinsurance: int
    """The member's share, in percent."""

    @property
    def documents(self) -> list["RequiredDocument"]:
        """What the plan asks for with every request, whatever the service."""
        referral = RequiredDocument(
            kind="primary-care-referral", within_days=90, naming={"referrer": "the referring provider"}
        )
        return [referral] if self.product.endswith("HMO") else []


class Question(Part):
    key: str
    ask: str
    fact: str
    """The same thing as a noun phrase, for the policy's page."""
    kind: Literal["yes-no", "number"] = "yes-no"
    document: str = ""
    """The kind of document whose fact `key` is the true answer."""


class Criterion(Part):
    """A condition on one answer. With no limit given, the answer must equal `answer`."""

    key: str
    at_least: float | None = None
    at_most: float | None = None
    answer: bool = True


class RequiredDocument(Part):
    """A document that must come with a request."""

    kind: str
    within_days: int | None = None
    unless: str = ""
    """A question whose "yes" waives it."""
    naming: dict[str, str] = {}
    """Yes-or-no facts that say the document names something, each with the words for it."""
    asked_of: str = ""
    """A member ID. The reviewer asks for it on that member's request alone, and no page lists it."""


class Policy(Row):
    table = "policies"
    payer_id: Annotated[str, Ref("payers")]
    title: str
    effective: date
    summary: str
    services: list[str]
    diagnoses: list[str]
    questions: list[Question]
    criteria: list[list[Criterion]]
    """Each entry must hold; within an entry, any one bound is enough."""
    documents: list[RequiredDocument]
    authorization: bool = True
    """False where the criteria apply, but nothing has to be requested beforehand."""
    max_units: int = 1
    exempt_plans: list[str] = []
    notes: list[str] = []

    @property
    def listed(self) -> list[RequiredDocument]:
        return [need for need in self.documents if not need.asked_of]


class HoldReason(Row):
    table = "hold_reasons"
    name: str
    route: str
    """A team's id, or "provider" for whoever wrote the order."""
    when: str
    cite: str
    names_missing_item: bool = False
    cites_record: bool = True


class HandbookPage(Row):
    table = "handbook"
    title: str
    blocks: list[Block]
