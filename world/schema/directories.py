"""Directories, code tables and written rules. An attempt reads these and never changes them."""

from datetime import date, datetime
from typing import Annotated, Literal, TypeVar

from .base import Part, Ref, Row
from .documents import Block, Layout

PortalStyle = Literal["modern", "classic"]
PayerKind = Literal["health", "medicaid", "workers-comp"]
VisitKind = Literal["office", "emergency", "therapy", "other"]
MODIFIERS = {
    "RT": "Right side",
    "LT": "Left side",
    "50": "Both sides",
    "22": "Much more work than usual",
    "24": "Unrelated visit after surgery",
    "25": "Separate visit on the same day",
    "26": "Professional component",
    "51": "One of several procedures",
    "57": "Visit that decided on surgery",
    "59": "Distinct procedure",
    "76": "Repeat procedure",
    "95": "By video",
    "GN": "Under a speech therapy plan",
    "GP": "Under a physical therapy plan",
    "JW": "Drug wasted",
    "JZ": "No drug wasted",
    "KX": "Coverage criteria met",
    "NU": "New equipment",
    "RR": "Rental",
    "TC": "Technical component",
    "XS": "Separate part of the body",
    "XU": "Separate service that does not overlap",
}
"""The two-character codes that can follow a procedure code to qualify it, and what each means."""


class Clinic(Row):
    """The practice that the user works for, who the user is, and when the world starts. There is one row."""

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
    small_balance: int = 1000
    """The fewest cents by which a line of a payment must be off the contract's amount to be pursued."""
    follow_up_from: int = 14
    """The fewest days ahead that a follow-up may be set."""
    follow_up_to: int = 30
    """The most days ahead that a follow-up may be set."""
    opens: datetime
    seed: str = ""
    clinician: str = ""
    """The user's id as a provider, if they may place orders. For a clerk it is blank."""
    fhir: bool = False
    """Whether the EHR's FHIR API is open."""
    layout: Layout = "standard"
    """The design of the documents that the clinic writes."""
    look: Literal["fixed", "drawn", "held-out"] = "fixed"
    """Whether the screens are drawn from `seed`. A held-out look is drawn from what only the test split shows."""


class Provider(Row):
    """A clinician who orders or gives care."""

    table = "providers"
    first: str
    last: str
    credentials: str
    specialty: str
    npi: str
    """The National Provider Identifier (NPI): the ten-digit number by which payers know a clinician or a facility."""
    phone: str

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}, {self.credentials}"


class Team(Row):
    """A group of staff, such as coding, that work and messages can be routed to."""

    table = "teams"
    name: str


class Facility(Row):
    """A place where services are given, such as a hospital or an imaging center."""

    table = "facilities"
    name: str
    kind: str
    npi: str
    place: str
    """The facility's place-of-service code."""
    address: str
    phone: str
    fax: str


class Service(Row):
    """A procedure or an item that can be billed. The id is its CPT or HCPCS code."""

    table = "services"
    name: str
    unit: str = "service"
    charge: int = 0
    """The price of one unit, in cents."""
    max_units: int | None = None
    """The most units that a payer allows for one date of service."""
    modifiers: list[str] | None = None
    """The modifiers that fit the service. With None, any does."""


class Diagnosis(Row):
    """An ICD-10-CM diagnosis. The id is its code, and a code that is too general is not `billable`."""

    table = "diagnoses"
    name: str
    billable: bool = True


class DocumentKind(Row):
    """A type of document, such as an office note or a sleep study."""

    table = "document_kinds"
    name: str


class Payer(Row):
    """An insurer, with its deadlines in days. Its portal is the tab `payer-ID`."""

    table = "payers"
    name: str
    style: PortalStyle = "modern"
    """Which of the two kinds of portal it runs."""
    kind: PayerKind = "health"
    """A Medicaid payer pays last, and its members owe nothing. A workers' compensation carrier has no portal."""
    online: bool = True
    """False for a health plan that runs no portal."""
    colors: list[str] = []
    """Its three colours as `#rrggbb`: a dark one, an accent and a light one. With none, it has its style's."""
    keeps_colors: bool = False
    """Whether it has them in a drawn look too."""
    address: str
    phone: str
    fax: str
    username: str
    password: str
    member_prefix: str
    case_prefix: str
    auth_prefix: str
    approval_days: int
    """The longest span of dates that one request may ask for."""
    extension_days: int
    """How far an approval can be extended."""
    pend_days: int
    """How long the office has to answer when the payer pends a case: sets it aside until more records come."""
    retro_days: int
    """How far in the past a request may start."""
    filing_days: int
    """How long after the date of service a claim may be filed."""
    correction_days: int
    appeal_days: int
    peer_days: int
    """How long after a denial a peer-to-peer call can be booked. With 0, only before the decision."""
    request_days: int = 2
    """In a backlog, the working days that it takes to answer a request. An expedited one takes one."""
    claim_days: int = 2
    dispute_days: int = 3
    decision_days: int = 30
    """How long it may take to decide a dispute, by its own rules."""
    second_level_days: int = 0
    """How long after it upholds an appeal a second-level appeal may be filed. With 0, it has no second level."""
    slow: bool = False
    """Whether, outside a backlog, it leaves a dispute unanswered for the whole attempt."""
    idle_minutes: int
    claim_prefix: str
    appeal_prefix: str
    upload_megabytes: int
    upload_types: list[str]
    out_of_network: list[str] = []
    """The ids of the facilities that have no contract with the payer."""

    @property
    def is_health_plan(self) -> bool:
        return self.kind != "workers-comp"

    @property
    def has_portal(self) -> bool:
        """Whether it can be asked anything. For one that cannot, the EHR's records stand."""
        return self.online and self.is_health_plan


class Plan(Row):
    """One of a payer's insurance plans, such as an HMO or a PPO."""

    table = "plans"
    payer_id: Annotated[str, Ref("payers")]
    name: str
    product: str
    deductible: int
    """What a member pays each year before the plan does, in dollars."""
    coinsurance: int
    """The member's share of an allowed amount, in percent."""
    copays: dict[VisitKind, int] = {}
    """What a member pays first on each day of a kind of visit, in dollars."""
    out_of_pocket: int | None = None
    """The most that a member pays in a year, in dollars. With None there is no limit."""

    @property
    def documents(self) -> list["RequiredDocument"]:
        """The documents that the plan requires with every request, whatever the service."""
        referral = RequiredDocument(
            kind="primary-care-referral", within_days=90, naming={"referrer": "the referring provider"}
        )
        return [referral] if self.product.endswith("HMO") else []


class Question(Part):
    """A clinical question that a policy asks, such as how many weeks of therapy were completed."""

    key: str
    ask: str
    """The question as a form puts it."""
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
    """The key of a question whose "yes" waives the document."""
    naming: dict[str, str] = {}
    """Yes-or-no facts that say the document names something, such as the referrer, each with the words for it."""
    asked_of: str = ""
    """A member ID. If set, the reviewer asks for the document on that member's request alone, and no page lists it."""
    before_discharge: int | None = None
    """For a member who is leaving a hospital, the most days before the day of discharge that it may be dated."""


_Amendable = TypeVar("_Amendable", Criterion, RequiredDocument)


class Amendment(Part):
    """A change to one point of a policy: a limit on `fact`, or how recent the required `document` must be."""

    kind: Literal["bulletin", "version"]
    """How it is published. A bulletin gives only the change, and a version restates the whole policy."""
    number: str
    issued: date
    effective: date
    """The first date of service that it applies to."""
    fact: str = ""
    """The key of the question whose `at_least` or `at_most` changes."""
    at_least: float | None = None
    at_most: float | None = None
    document: str = ""
    """The kind of the required document whose `within_days` changes."""
    within_days: int | None = None

    @property
    def name(self) -> str:
        """What the portal calls it, such as "Version 2"."""
        return f"{self.kind.capitalize()} {self.number}"

    @property
    def limit(self) -> str:
        """The name of the field that it sets."""
        return "within_days" if self.document else "at_most" if self.at_least is None else "at_least"

    def bears_on(self, part: Criterion | RequiredDocument) -> bool:
        """Whether it changes this criterion or required document."""
        if isinstance(part, RequiredDocument):
            return part.kind == self.document and not part.asked_of
        return part.key == self.fact and getattr(part, self.limit) is not None

    def applied_to(self, part: _Amendable) -> _Amendable:
        """Return a criterion or a required document as this amendment leaves it."""
        return part.model_copy(update={self.limit: getattr(self, self.limit)}) if self.bears_on(part) else part


class LineLimit(Part):
    """What a policy grants for a service that is requested beside its own."""

    code: str
    max_units: int
    """0 if the service is not covered."""
    days: int | None = None
    """The most days for which it is approved, if that is fewer than the request's."""


class ContinuedTerms(Part):
    """A policy's terms for more days of a stay, or more units of a course, on a case that it has approved."""

    questions: list[Question]
    criteria: list[list[Criterion]]
    documents: list[RequiredDocument]
    max_units: int
    """The most days, or units, that one review adds."""


class Policy(Row):
    """A payer's published rule on when it covers some services: the diagnoses, criteria and documents that it needs."""

    table = "policies"
    payer_id: Annotated[str, Ref("payers")]
    title: str
    effective: date
    summary: str
    services: list[str]
    diagnoses: list[str]
    questions: list[Question]
    criteria: list[list[Criterion]]
    """Groups of alternatives. Every group must be met, and any one criterion in a group meets it."""
    documents: list[RequiredDocument]
    authorization: bool = True
    """False where the criteria apply, but nothing has to be requested beforehand."""
    max_units: int = 1
    line_limits: list[LineLimit] = []
    max_days: int | None = None
    """The most days of a stay that are certified at first."""
    continued: ContinuedTerms | None = None
    exempt_plans: list[str] = []
    """The ids of the plans whose members need no authorization."""
    notes: list[str] = []
    amendments: list[Amendment] = []
    """Its later versions and bulletins, in the order of issue. `criteria` and `documents` are as first published."""

    @property
    def for_continued_care(self) -> "Policy | None":
        """The policy with its terms for more days or units in place of its first ones, if it has such terms."""
        return self.model_copy(update=dict(self.continued) | {"amendments": []}) if self.continued else None

    def as_published(self, day: date) -> "Policy":
        """Return the policy less the amendments that were issued after a day."""
        issued = [each for each in self.amendments if each.issued <= day]
        return self if issued == self.amendments else self.model_copy(update={"amendments": issued})

    def in_effect(self, day: date) -> list[Amendment]:
        """List the amendments that apply to a date of service, by their effective dates."""
        return sorted((each for each in self.amendments if each.effective <= day), key=lambda each: each.effective)

    def on(self, day: date) -> "Policy":
        """Return the policy as it stands for a date of service. Call it on the stored row, not on its own result.

        Every amendment that is effective by that day applies. Of two on one point, the later effective date wins.
        """
        policy = self
        for amendment in self.in_effect(day):
            criteria = [[amendment.applied_to(each) for each in options] for options in policy.criteria]
            documents = [amendment.applied_to(each) for each in policy.documents]
            policy = policy.model_copy(update={"criteria": criteria, "documents": documents})
        return policy

    @property
    def listed(self) -> list[RequiredDocument]:
        """The required documents that the policy's page lists for every member."""
        return [need for need in self.documents if not need.asked_of]


class HoldReason(Row):
    """A reason for which a clerk may put a work item on hold, and to whom the item then goes."""

    table = "hold_reasons"
    name: str
    route: str
    """A team's id, or "provider" for whoever wrote the order."""
    when: str
    cite: str
    names_missing_item: bool = False
    cites_record: bool = True


class HandbookPage(Row):
    """A page of the office's handbook, which tells staff how to do their work."""

    table = "handbook"
    title: str
    blocks: list[Block]


class OfficeRule(Row):
    """A rule of the office's own: if a work item meets every condition that is given, it has this outcome."""

    table = "office_rules"
    item_kind: str
    """The kind of work item that it is for, such as `denial`."""
    services: list[str] = []
    payer_id: str = ""
    reasons: list[str] = []
    """A denial's group and reason codes, such as CO-50."""
    remarks: list[str] = []
    """Remark codes, of which a denied line must have one."""
    over: int | None = None
    """The insurance balance must be more than this many cents."""
    under: int | None = None
    fact: str = ""
    """A fact that the newest signed document of the kind `document` must state, within the limits or as `answer`."""
    document: str = ""
    says: str = ""
    """That fact in the handbook's words."""
    at_least: float | None = None
    at_most: float | None = None
    answer: bool = True
    outcome: Literal["hold", "write-off", "bill-patient", "reconsideration"]
    reason: str = ""
    """The reason for the hold or the write-off."""
    note: list[str] = []
    """What a note on the item must give, such as `claim` for its claim's number."""
