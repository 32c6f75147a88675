"""`Office`: an attempt that tests can work by commands, by forms or by its reference solution, with no browser."""

import contextlib
from dataclasses import replace
from functools import cache, lru_cache

from portalsim.agent_driver.attempt import Attempt
from portalsim.agent_driver.executors import solution
from portalsim.agent_driver.executors.forms import FormExecutor
from portalsim.portals.site import Site
from portalsim.tasks import catalog
from portalsim.tasks.instance import build
from portalsim.tasks.playbooks.intents import Click, Fill, Tab
from portalsim.world import policy
from portalsim.world.commands.registry import COMMANDS, execute
from portalsim.world.schema import Member, Payer, SentFax
from portalsim.world.store import World
from portalsim.world.work_items import find_item
from portalsim.world.workflows.appeal.commands.letters import true_letter
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.appeal.letters import grounds_for
from portalsim.world.workflows.appeal.rows import Claim
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral

SITE = Site()


class Snapshot:
    """An instance that is built once, and of whose world each test gets its own copy."""

    def __init__(self, task, seed=0):
        self._built = build(catalog.pick(str(task), seed), seed)
        with contextlib.closing(self._built.world) as world:
            self._image = world.dump()

    def open(self):
        return replace(self._built, records=dict(self._built.records), world=World.load(self._image))


_built_in_snapshot = lru_cache(maxsize=12)(Snapshot)  # Each holds about 8 MB.


def _open(task, seed):
    """Return an instance with a world of its own. A scenario file is read anew, since a test may have changed it."""
    if isinstance(task, Snapshot):
        return task.open()
    if "." in task:
        return build(catalog.pick(task, seed), seed)
    return _built_in_snapshot(task, seed).open()


@cache
def reference_calls(task, seed):
    """List the verb and the arguments of each command that a task's reference solution runs through the forms."""
    desk = Office(task, seed)
    with contextlib.closing(desk.attempt):
        return [(event.command, event.arguments) for event in desk.solve().world.events()]


class Office:
    """An attempt at a task, which is a name, a scenario file or a `Snapshot`.

    Attempts at one built-in task and seed share their instance and records, so do not change those. To test that
    building repeats, call `build`.
    """

    def __init__(self, task, seed=0):
        self.task, self._forms = task if isinstance(task, Snapshot) else str(task), None
        self.attempt = Attempt.of(_open(self.task, seed), SITE)
        self.world, self.records = self.attempt.world, self.attempt.built.records

    def __getitem__(self, name):
        """Return the fields of one of the case's records."""
        return self.records[name].fields

    @property
    def forms(self):
        self._forms = self._forms or FormExecutor(SITE, self.attempt.mount)
        return self._forms

    @property
    def text(self):
        """The text of the page that is open."""
        return " ".join(self.forms.page.get_text(" ").split())

    def do(self, *intents):
        """Carry out intents through the forms, and return what the last one read."""
        return [self.forms.do(intent) for intent in intents][-1]

    def visit(self, path):
        self.forms.open(self.forms.root + path)

    def sign_in(self, payer_id="a"):
        payer = self.world.get(Payer, payer_id)
        self.run("sign_in", payer_id=payer_id, username=payer.username, password=payer.password)
        self.do(Tab(f"payer-{payer_id}"))

    def value(self, label):
        """Return the value of the field with this label on the page that is open."""
        return self.forms.page.find(id=self.forms.page.find("label", string=label)["for"])["value"]

    def run(self, verb, **values):
        """Run a command, and return the id of what it made or acted on."""
        return execute(self.world, COMMANDS[verb].parse(values)).subject

    def solve(self):
        """Carry out the reference solution through the forms."""
        self.forms.play(solution(self.attempt.built))
        return self

    def follow(self, until=None, without=(), **changes):
        """Run the reference's commands up to the verb `until`. `VERB=` gives other values, or a function of them."""
        for verb, arguments in reference_calls(self.task, self.attempt.instance.seed):
            if verb == until:
                break
            change = changes.get(verb, {})
            if verb not in without:
                self.run(verb, **arguments | (change(arguments) if callable(change) else change))
        return self

    def grade(self):
        return self.attempt.finish()

    def download(self, *documents):
        """Download documents, given by their records' names or their ids, and return the files' ids."""
        return [self.run("download", document_id=self[d]["id"] if d in self.records else d) for d in documents]

    def verify(self, item, payer_id=None):
        """Check eligibility for a work item's date with each of its patient's payers, and open its claim, if any."""
        row = find_item(self.world, self[item]["id"] if item in self.records else item)
        for member in self.world.find(Member, patient_id=row.patient_id):
            if payer_id in (None, member.payer_id):
                self.run(
                    "check_eligibility", payer_id=member.payer_id, member_id=member.id, born=member.born, date=row.date
                )
        if hasattr(row, "claim_id"):
            self.run("check_claim", claim_id=row.claim_id)
        return self

    def request(self, item, attach=(), verified=True, **changes):
        """Submit a request that is right but for `changes`, and return the case once it is decided."""
        if verified:
            self.verify(item)
        referral = self.world.get(Referral, self[item]["id"] if item in self.records else item)
        (member,) = self.world.find(Member, patient_id=referral.patient_id)
        rule = policy.policy_for(self.world, member.payer_id, referral.lines[0].code)
        true = policy.chart_answers(self.world, rule, member.patient_id)
        values = {
            "payer_id": member.payer_id,
            "member_id": member.id,
            "born": member.born,
            "diagnoses": referral.diagnoses,
            "lines": [dict(line) for line in referral.lines],
            "start": referral.date,
            "end": referral.through,
            "place": referral.place,
            "setting": referral.setting,
            "days": referral.expected_days,
            "provider_npi": self.world.sql("SELECT npi FROM providers WHERE id = ?", [referral.provider_id])[0]["npi"],
            "facility_npi": self.world.sql("SELECT npi FROM facilities WHERE id = ?", [referral.facility_id])[0]["npi"],
            "answers": {key: str(value) for key, value in true.items()} | changes.pop("answers", {}),
            "files": self.download(*attach),
            "attest": True,
        }
        id = self.run("submit_auth_request", **values | changes)
        self.run("check_status")
        return self.world.get(AuthRequest, id)

    def letter(self, level="appeal", item="denial", **changes):
        """Write and download a letter that is right but for `changes`, and return its file's id in a list."""
        fields = true_letter(self.world, self[item]["id"], level).model_dump()
        return self.download(self.run("write_appeal_letter", **fields | changes))

    def dispute(self, level, attach=(), item="denial", letter=None, **changes):
        """File a dispute, and return it once it is decided. `letter` is what differs from the right letter."""
        claim, files = self[item]["claim"], self.download(*attach)
        self.verify(item)
        if letter is not None:
            files += self.letter(level, item, **letter)
        values = {
            "level": level,
            "grounds": grounds_for(self.world, self.world.get(Claim, claim["id"]))[0],
            "files": files,
        }
        id = self.run("submit_appeal", payer_id=claim["payer_id"], claim_id=claim["id"], **values | changes)
        self.run("check_status")
        return self.world.get(Appeal, id)

    def fax(self, number, attach=(), **more):
        """Send a fax, again if the line is busy, and return the last try."""
        cover = {"name": "Intake", "number": number, "purpose": "records", "patient_id": self["patient"]["id"]}
        id = self.run("send_fax", **cover | {"files": self.download(*attach)} | more)
        self.run("check_status")
        if self.world.get(SentFax, id).result == "busy":
            id = self.run("resend_fax", fax_id=id)
            self.run("check_status")
        return self.world.get(SentFax, id)

    def withdraw(self, case):
        self.run("withdraw_auth_request", payer_id=case.payer_id, request_id=case.id, reason="Entered in error")

    def record(self, item, case, **changes):
        """Record a payer's approval on a referral, rightly but for `changes`."""
        values = {"status": "authorized", "auth_number": case.number, "auth_units": case.approved_units}
        values |= {"auth_start": case.approved_start, "auth_end": case.approved_end}
        further = case.lines[1 : len(self[item]["lines"])]  # The form has no row for a line that was never ordered.
        values["auth_lines"] = [{"units": case.approved_for(line).units} for line in further]
        self.run("record_decision", item_id=self[item]["id"], **values | changes)

    def other_referral(self, status="new"):
        """Return another patient's referral from the background: a brain MRI with payer A."""
        found = self.world.sql(
            "SELECT r.id FROM referrals r JOIN coverages c ON c.id = r.coverage_id WHERE payer_id = 'a' AND status = ? "
            "AND lines LIKE '%70553%' AND r.patient_id != ? ORDER BY r.id",
            [status, self["patient"]["id"]],
        )
        return self.world.get(Referral, found[0]["id"])

    def start_request(self):
        """Open payer A's form for a new request, with the patient found."""
        self.sign_in()
        self.do(Click("Home"), Click("New request"), Fill("Member ID", self["patient"]["member_id"]))
        self.do(Fill("Date of birth", str(self["patient"]["born"]), enter=True))
