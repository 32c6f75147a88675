"""Small backlogs whose first morning has a fact that only a call gives, and a phone to call about it."""

from functools import cache

from portalsim.agent_driver.attempt import Attempt
from portalsim.agent_driver.executors.forms import FormExecutor
from portalsim.portals.site import Site
from portalsim.tasks.instance import build
from portalsim.tasks.playbooks.intents import Click, Fill, Tab
from portalsim.tasks.playbooks.rewording import reworded
from portalsim.world.commands.phone_calls import SAYINGS, menu_of
from portalsim.world.commands.registry import end_backlog
from portalsim.world.phone import calls
from portalsim.world.schema import Member, Patient, Payer
from portalsim.world.values import show_date

from support.backlogs import backlog_task


def small_backlog(workflow, days):
    return backlog_task("small", days=days, load=10, workflows=[workflow], phone=100, minutes=240)


@cache
def _seed_with(workflow, fact, outcome, days):
    for seed in range(40):
        built = build(small_backlog(workflow, days), seed)
        built.world.close()
        item = built.instance.backlog[0]
        mark = built.item_records[item.id].get("by_phone")
        if mark and mark.row.kind == fact and outcome in item.expectations[0].outcome:
            return seed
    raise LookupError(f"no seed gives a first item of {workflow} with {fact} and {outcome}")


def backlog_with(workflow, fact, outcome, days=1):
    """Build a backlog whose first item has this fact by phone, and these words in its right outcome."""
    return build(small_backlog(workflow, days), _seed_with(workflow, fact, outcome, days))


class PhoneDesk:
    """A backlog that is worked with no browser. `item`, `patient`, `member` and `payer` are its first item's."""

    def __init__(self, built):
        site = Site()
        self.built, self.world, self.attempt = built, built.world, Attempt.of(built, site)
        self.forms = FormExecutor(site, site.mount(self.world))
        self.item = built.instance.backlog[0]
        self.records = built.item_records[self.item.id]
        self.patient = self.world.get(Patient, self.item.patient_id)
        self.member = self.world.get(Member, self.records["patient"].member_id)
        self.payer = self.world.get(Payer, self.member.payer_id)

    def play(self, intents):
        self.forms.play(reworded(self.world, (each for each in intents)))

    @property
    def text(self):
        return self.forms.page.get_text(" ", strip=True)

    def dial(self, number):
        """Hang up if need be, dial, and return the greeting."""
        self.play([Tab("phone"), *[Click("Hang up")] * bool(calls.open_call(self.world))])
        self.play([Fill("Number to dial", number, enter=True)])
        return calls.transcript(self.world)[-1].text

    def say(self, verb, *values):
        """Say something, and return the transcript's last line."""
        saying = SAYINGS[verb]
        fields = zip(saying.labels.values(), values, strict=True)
        fills = [Fill(label, str(value), number == len(values)) for number, (label, value) in enumerate(fields, 1)]
        self.play([Tab("phone"), Click(f"{saying.words}*"), *fills])
        return calls.transcript(self.world)[-1].text

    def reach(self, payer, department):
        """Call a payer, and prove to one of its departments who we are."""
        self.dial(payer.phone)
        self.say("press_key", menu_of(self.world, payer.id).index(department) + 1)
        self.say("give_npi", self.world.clinic.npi)

    def give_member(self, member):
        return self.say("give_member", member.id, show_date(member.born))

    def finish(self):
        end_backlog(self.world)
        return self.attempt.finish(ended="done")
