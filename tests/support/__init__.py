"""An attempt that tests can work by commands, by forms, or by its reference solution."""

import contextlib
import json
import os
import re
import subprocess
import sys
import urllib.error
import urllib.request
from functools import cache
from pathlib import Path

from portalsim.agent_driver.attempt import Attempt
from portalsim.agent_driver.executors import solution
from portalsim.agent_driver.executors.forms import FormExecutor
from portalsim.agent_driver.executors.pointer import PointerExecutor
from portalsim.portals.site import Site
from portalsim.proof.reference_run import ReferenceRun
from portalsim.tasks import catalog
from portalsim.tasks.instance import build
from portalsim.tasks.playbooks.intents import Click, Fill, Tab
from portalsim.world import policy
from portalsim.world.commands.registry import COMMANDS, execute
from portalsim.world.schema import Member, Payer, SentFax
from portalsim.world.work_items import find_item
from portalsim.world.workflows.appeal.commands.letters import true_letter
from portalsim.world.workflows.appeal.letters import grounds_for
from portalsim.world.workflows.appeal.rows import Appeal, Claim
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral

ROOT = Path(__file__).parents[2]
SITE = Site()
TOKEN = "s3cret+"


@cache
def reference_calls(task, seed):
    reference = ReferenceRun(build(catalog.pick(task, seed), seed))
    reference.play().close()
    reference.built.world.close()
    return reference.calls


class Office:
    def __init__(self, task, seed=0):
        self.attempt = Attempt.of(build(catalog.pick(str(task), seed), seed), SITE)
        self.world, self.records = self.attempt.world, self.attempt.built.records
        self.task, self._forms = str(task), None

    def __getitem__(self, name):
        return self.records[name].fields

    @property
    def forms(self):
        self._forms = self._forms or FormExecutor(SITE, self.attempt.mount)
        return self._forms

    @property
    def text(self):
        return " ".join(self.forms.page.get_text(" ").split())

    def do(self, *intents):
        return [self.forms.do(intent) for intent in intents][-1]

    def visit(self, path):
        self.forms.open(self.forms.root + path)

    def sign_in(self, payer_id="a"):
        payer = self.world.get(Payer, payer_id)
        self.run("sign_in", payer_id=payer_id, username=payer.username, password=payer.password)
        self.do(Tab(f"payer-{payer_id}"))

    def value(self, label):
        return self.forms.page.find(id=self.forms.page.find("label", string=label)["for"])["value"]

    def run(self, verb, **values):
        """Run a command, and return the id of what it made or acted on."""
        return execute(self.world, COMMANDS[verb].parse(values)).subject

    def solve(self):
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
        return [self.run("download", document_id=self[d]["id"] if d in self.records else d) for d in documents]

    def verify(self, item, payer_id=None):
        """Check eligibility for a work item's date with each of its patient's payers, and open any claim of its."""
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
        values = {"status": "authorized", "auth_number": case.number, "auth_units": case.approved_units}
        values |= {"auth_start": case.approved_start, "auth_end": case.approved_end}
        self.run("record_decision", item_id=self[item]["id"], **values | changes)

    def other_referral(self, status="new"):
        """A background referral of payer A for a brain MRI."""
        found = self.world.sql(
            "SELECT r.id FROM referrals r JOIN coverages c ON c.id = r.coverage_id WHERE payer_id = 'a' AND status = ? "
            "AND lines LIKE '%70553%' AND r.patient_id != ? ORDER BY r.id",
            [status, self["patient"]["id"]],
        )
        return self.world.get(Referral, found[0]["id"])

    def start_request(self):
        self.sign_in()
        self.do(Click("Home"), Click("New request"), Fill("Member ID", self["patient"]["member_id"]))
        self.do(Fill("Date of birth", str(self["patient"]["born"]), enter=True))


def failed(result):
    return [check for check in result.checks if not check["passed"]]


def harm_kinds(result):
    return sorted({harm["kind"] for harm in result.harms})


def point(episode, *intents):
    """Carry out intents in an episode's real browser, by coordinates. Returns the last text read."""
    inner = episode._episode

    async def go():
        executor = PointerExecutor(inner.screen)
        for intent in intents:
            async for action in executor.actions_for(intent):
                assert (await inner.step(action)).error is None
        return executor.text_read

    return episode._simulator._wait(go())


def in_page(episode, expression):
    """Evaluate JavaScript with `page` as the front tab's document."""
    script = f"(async page => {expression})(desktop.front().contentDocument)"
    return episode._simulator._wait(episode._episode.screen.evaluate(script))


def http(url, body=None, method=None, **headers):
    """The status, and the body as JSON if it is. It sends the token that `serving` sets, unless given another."""
    headers.setdefault("Authorization", f"Bearer {TOKEN}")
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        response = opener.open(urllib.request.Request(url, data, headers, method=method), timeout=60)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        content = response.read()
    return response.status, json.loads(content) if "json" in response.headers.get("Content-Type", "") else content


@contextlib.contextmanager
def serving(folder, *arguments, token=TOKEN, **options):
    """`portalsim serve` on a free port. Yields its address and its process, whose `link` is the one it printed."""
    command = [sys.executable, "-P", "-m", "portalsim", "serve", "--port", "0", *arguments]
    options["env"] = {**options.get("env", os.environ), "PORTALSIM_TOKEN": token}
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            process.link, address = re.search(r"(http://[^/]+)\S*", process.stdout.readline()).group(0, 1)
            yield address, process
        finally:
            process.terminate()


def lines(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]
