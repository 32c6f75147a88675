"""The command that writes a dispute letter from its fields."""

from collections.abc import Collection
from typing import Annotated

from portalsim.world import wrong_values as wrong
from portalsim.world.attachments import source_of
from portalsim.world.commands.base import Command, Outcome
from portalsim.world.commands.form_fields import parse_answer
from portalsim.world.commands.work_items import ITEM_ID
from portalsim.world.documents.characters import PRINTED
from portalsim.world.documents.compose import add_document, identity_line, letterhead_of
from portalsim.world.fields import Copy, Decision
from portalsim.world.schema import Block, Document, Patient
from portalsim.world.shared_fields import ANSWERS, FREE_TEXT
from portalsim.world.store import Store, Transaction
from portalsim.world.values import Day, OptionalText, RequiredIdentifier

from .. import letters
from ..dispute_rows import LEVELS, OTHER_CLAIM, OTHER_LEVEL, Appeal, Letter, Level, Statement
from ..disputed_lines import Numbers, contract_amounts, lines_at_issue
from ..ledger import latest_claim
from ..rows import Account
from .line_choice import LineChoice, choice_of


def _unrelated_sources(right: wrong.RightValue) -> list[dict[str, str]]:
    """Make the sources with an unrelated document cited for one criterion at a time."""
    stated = [key for key in right.value if right.arguments["answers"][key] not in ("no", "0")]
    return [right.value | {key: right.unrelated_document} for key in stated]


class WriteAppealLetter(Command, LineChoice):
    """Write a dispute letter into the chart, without sending it.

    The EHR prints the fields as they are typed. The payer compares them with its own records.
    """

    verb = "write_appeal_letter"
    writes = Appeal
    item_id: Annotated[str, ITEM_ID]
    level: Annotated[Level, Decision("other", harmless=True, wrong=OTHER_LEVEL)]
    claim_id: Annotated[RequiredIdentifier, PRINTED, Decision("other", wrong=wrong.all_of(OTHER_CLAIM, wrong.mistyped))]
    member_id: Annotated[
        RequiredIdentifier, PRINTED, Decision("other", wrong=wrong.all_of(wrong.other_member, wrong.mistyped))
    ]
    date: Annotated[Day, Copy("other", wrong=wrong.days_off(1))]
    answers: Annotated[dict[str, str], ANSWERS] = {}
    sources: Annotated[dict[str, str], Copy("other", wrong=_unrelated_sources)] = {}
    """For each answer, the id of the chart's document that shows it."""
    text: Annotated[OptionalText, PRINTED, FREE_TEXT] = ""

    def _statements(self, store: Store) -> tuple[list[Statement], dict[str, str]]:
        """Return the answers that are filled in, and the problems with them by field."""
        account, statements, problems = store.get(Account, self.item_id), [], {}
        chart = {each.id for each in store.find(Document, patient_id=account.patient_id, holder="ehr")}
        policies = letters.disputed_policies(store, latest_claim(store, account.id), self.lines or ())
        for key, question in (pair for each in policies for pair in each.questions.items()):
            typed, source = self.answers.get(key, ""), self.sources.get(key, "")
            if not typed and not source:
                continue
            try:
                value = parse_answer(question, typed)
            except ValueError as error:
                problems[f"answers.{key}"] = str(error)
                continue
            if (value or source) and source not in chart:
                problems[f"sources.{key}"] = "Choose the document that shows it."
            statements.append(Statement(key=key, value=value, document_id=source))
        return statements, problems

    def problems(self, store: Store) -> dict[str, str]:
        return self.line_problems(latest_claim(store, store.get(Account, self.item_id).id)) | self._statements(store)[1]

    def _letter(self, store: Store) -> Letter:
        fields = self.model_dump(include={"level", "claim_id", "member_id", "date", "grounds", "text"})
        fields |= self.chosen(latest_claim(store, self.item_id))
        patient_id = store.get(Account, self.item_id).patient_id
        return Letter(id="", patient_id=patient_id, statements=self._statements(store)[0], **fields)

    def body(self, store: Store) -> list[Block]:
        """Lay out the body of the letter, as it will be printed."""
        return letters.body_of(store, latest_claim(store, self.item_id), self._letter(store))

    def run(self, tx: Transaction) -> Outcome:
        letter, clinic = self._letter(tx), tx.clinic
        document = add_document(
            tx,
            ("appeal-letter", self.item_id),
            letterhead_of(clinic),
            identity_line(tx.get(Patient, letter.patient_id)),
            [self.body(tx)],
            patient_id=letter.patient_id,
            kind="appeal-letter",
            title=f"{LEVELS[self.level]} letter",
            date=tx.today,
            author=clinic.user,
            topic="general",
        )
        tx.add(letter.model_copy(update={"id": document.id}))
        return Outcome(document.id, "The letter is in the chart. It has not been sent.")


def true_letter(
    store: Store, account_id: str, level: Level, numbers: Numbers = (), enclosed: Collection[str] = ()
) -> WriteAppealLetter:
    """Return the command for the letter on these lines that the claim, the contract and the chart support.

    Where a record whose id is in `enclosed` answers a question, the letter cites that, even if the chart has a newer.
    """
    claim = latest_claim(store, account_id)
    numbers = sorted(numbers or lines_at_issue(store, claim) or [1])
    grounds = letters.grounds_for(store, claim, numbers)[0]
    chart = store.find(Document, patient_id=claim.patient_id, holder="ehr")
    sources = {each.id: source_of(store, each) for each in chart}
    filed_as = {source.id: id for id, source in sources.items()}
    statements = {
        each.key: each
        for records in (list(sources.values()), [each for each in sources.values() if each.id in enclosed])
        for disputed in letters.disputed_policies(store, claim, numbers)
        for each in letters.true_statements(claim, disputed, records)
    }.values()
    return WriteAppealLetter(
        item_id=account_id,
        level=level,
        claim_id=claim.id,
        member_id=claim.member_id,
        date=claim.date,
        grounds=grounds,
        answers={each.key: letters.show_answer(each.value) for each in statements},
        sources={each.key: filed_as[each.document_id] for each in statements},
        **choice_of(numbers, contract_amounts(store, claim, numbers) if grounds == "underpaid" else {}),
    )
