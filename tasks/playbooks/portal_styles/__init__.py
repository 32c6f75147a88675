"""The intents that work each style of payer portal. A playbook is the same for every payer, and calls on these."""

from datetime import date, datetime
from typing import Protocol

from portalsim.fixtures.workflows.prior_auth.referral import ServiceRecord
from portalsim.world.schema import Member, Payer, Policy, PortalStyle, Provider, WorkItem
from portalsim.world.store import Store
from portalsim.world.workflows.prior_auth.rows import AuthRequest

from ..intents import Fill, Intent, IntentGenerator, Intents
from . import classic, modern
from .request_form import Entries


class PortalScreens(Protocol):
    """The operations of one style of portal. The modules `modern` and `classic` each provide them."""

    HOME: str
    """The link to the first page."""
    REFRESH: str
    """The button that asks for the latest status of a request, a claim or a dispute."""
    CORRECT: str
    """The button that corrects a claim."""

    def sign_in(self, payer: Payer) -> Intents:
        """Fill in the sign-in form."""

    def ask_eligibility(self, member: Member, day: date) -> Intents:
        """Submit an eligibility inquiry, which the payer may refuse."""

    def check_eligibility(self, member: Member, day: date) -> Intents:
        """Submit an eligibility inquiry, and read when the coverage ends."""

    def check_requirement(self, service: str) -> IntentGenerator[str]:
        """From an eligibility result, ask whether a service needs authorization. Return the answer's reference."""

    def read_policy(self, policy: Policy, from_list: bool = False) -> Intents:
        """Open a policy from that answer or from the list of policies. Read it, and each version and bulletin."""

    def search_cases(self, member_id: str) -> Intents:
        """List a member's requests for authorization."""

    def check_network(self, npi: str) -> Intents:
        """Look a facility up in the payer's network."""

    def submit_request(self, member: Member, item: ServiceRecord[WorkItem], entries: Entries) -> Intents:
        """Fill in and submit a request for authorization."""

    def read_decision(self, world: Store) -> IntentGenerator[dict[str, str]]:
        """Read the open request's `reference` and, if it is approved, its `number`, `start`, `end` and `units`.

        A stay also has `days`, and further lines have `line_2` and so on.
        """

    def extend(self, end: date) -> Intents:
        """Extend the open approval."""

    def request_more(self, case: AuthRequest, count: Fill, files: list[str]) -> Intents:
        """Ask for more days or units on the open case. `count` types how many, and is given its label here."""

    def report_discharge(self, day: date) -> Intents:
        """Report the day on which the open stay ended."""

    def add_documents(self, files: list[str]) -> Intents:
        """Send files to the open request or dispute."""

    def withdraw(self) -> Intents:
        """Withdraw the open request."""

    def book_call(self, at: datetime, provider: Provider) -> Intents:
        """Book a peer-to-peer call about the open request or claim."""

    def open_claim(self, claim_id: str) -> Intents:
        """Find a claim and open it."""

    def dispute(
        self, level: str, grounds: str, lines: list[Intent], comment: str, files: list[str]
    ) -> IntentGenerator[str]:
        """Dispute the open claim, and return the dispute's number. `lines` are the intents that choose its lines."""


SCREENS: dict[PortalStyle, PortalScreens] = {"modern": modern, "classic": classic}
