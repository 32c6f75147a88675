"""A backlog's days: the time that reading takes, the end of a day, the next morning, and notes for it."""

from datetime import datetime, timedelta

from ..backlog import bring, changes_of
from ..errors import Refused
from ..phone.calls import hang_up
from ..schema import Arrival, Desk, DeskNote, File, Prices, SignIn
from ..schema.backlog import OPENS
from ..store import Transaction
from ..values import Text
from .base import OVERNIGHT, Command, Outcome, jobs_due, run_jobs

_LAST_FAXES = timedelta(hours=1)
"""How long after closing a fax that was queued may still go out."""


class OpenPage(Command):
    """Spend the time that a portal's page takes. The subject of its event is the page's address."""

    verb = "open_page"
    routine, duration = True, timedelta()
    address: str
    query: str = ""
    is_redraw: bool = False
    """Whether the page that was just paid for is drawn again, with a form's unsent draft."""

    def seconds_at_desk(self, prices: Prices) -> int:
        return 0 if self.is_redraw else prices.page

    def run(self, tx: Transaction) -> Outcome:
        return Outcome(self.address, "")


class ReadPage(Command):
    """Spend the time that reading a document's page takes. The subject of its event is `DATE:PAGE`."""

    verb = "read_page"
    routine, duration = True, timedelta()
    page: str

    def seconds_at_desk(self, prices: Prices) -> int:
        return prices.reading

    def run(self, tx: Transaction) -> Outcome:
        return Outcome(f"{tx.today}:{self.page}", "")


class CloseDay(Command):
    """End the working day. Queued faxes go out, the portals sign the office out, and Downloads is emptied."""

    verb = "close_day"
    routine, duration = True, timedelta()

    def run(self, tx: Transaction) -> Outcome:
        desk = tx.get(Desk, "desk")
        if desk.closed:
            raise Refused("The backlog is over.")
        while due := jobs_due(tx, desk.closes + _LAST_FAXES):
            run_jobs(tx, due)
        for sign_in in tx.find(SignIn):
            tx.remove(sign_in)
        for file in tx.find(File, deleted=False):
            tx.change(file, deleted=True)
        hang_up(tx)
        tx.change(desk, closed=True)
        return Outcome(desk.id, f"Day {desk.day} has ended.")


class OpenDay(Command):
    """Begin the next working day: the payers answer, deadlines pass, and work and news arrive.

    None of the changes in its event are the user's.
    """

    verb = "open_day"
    routine, duration = True, timedelta()

    def run(self, tx: Transaction) -> Outcome:
        desk = tx.get(Desk, "desk")
        desk = tx.change(desk, day=desk.day + 1, closed=False)
        tx.advance_clock(datetime.combine(desk.today, OPENS))
        run_jobs(tx, jobs_due(tx, tx.now))
        for _, sweep in sorted(OVERNIGHT.items()):
            sweep(tx)
        for arrival in tx.find(Arrival, day=desk.day):
            bring(tx, changes_of(arrival))
        return Outcome(desk.id, f"Day {desk.day} has begun.")


class AddDeskNote(Command):
    """Leave a note on the worklist."""

    verb = "add_desk_note"
    routine = True
    text: Text

    def seconds_at_desk(self, prices: Prices) -> int:
        return prices.form

    def run(self, tx: Transaction) -> Outcome:
        note = DeskNote(id=tx.new_id(DeskNote, "DN", 6), written=tx.now, text=self.text)
        return Outcome(tx.add(note).id, "Note saved.")


class RemoveDeskNote(Command):
    """Take a note off the worklist."""

    verb = "remove_desk_note"
    routine = True
    note_id: str

    def run(self, tx: Transaction) -> Outcome:
        tx.remove(tx.get(DeskNote, self.note_id))
        return Outcome(self.note_id, "Note removed.")
