"""A backlog's worklist: the work items that are the user's, of every kind, and the user's notes for later days."""

from flask import Blueprint, abort, g, render_template, request

from portalsim.world.commands.working_day import AddDeskNote, RemoveDeskNote
from portalsim.world.schema import DeskNote
from portalsim.world.workflows import BACK_OFFICE
from portalsim.world.workflows.appeal.rows import Account
from portalsim.world.workflows.remittance.rows import Batch

from ..kit.app import Page, redirect_with_notice, run, world
from ..kit.forms import Form
from ..kit.listing import Listing

pages = Blueprint("worklist", __name__, url_prefix="/worklist")

_PAYER = "(SELECT payer_id FROM coverages WHERE id = coverage_id)"
_ITEMS = " UNION ALL ".join(
    f"SELECT id, '{each.item_kind.capitalize()}' AS kind, status, lines, "
    f"{'payer_id' if each.item is Batch else _PAYER} AS payer_id, "
    f"{'follow_up' if each.item is Account else 'NULL'} AS follow_up FROM {each.item.table} "
    "WHERE id IN (SELECT id FROM assignments)"
    for each in BACK_OFFICE
)
_OWN_NOTES = "notes WHERE patient_id = a.patient_id AND about = a.id AND author = ?1 AND NOT retracted"
_ASSIGNED = f"""
    SELECT a.*, i.kind, i.status, i.follow_up, p.last || ', ' || p.first AS patient, y.name AS payer,
           s.id AS code, s.name AS service,
           (SELECT max(at) FROM events WHERE subject = a.id) AS worked,
           (SELECT id FROM {_OWN_NOTES} ORDER BY rowid DESC) AS note_id, (SELECT count(*) FROM {_OWN_NOTES}) AS notes
    FROM assignments a JOIN ({_ITEMS}) i USING (id) JOIN payers y ON y.id = i.payer_id
    LEFT JOIN patients p ON p.id = a.patient_id LEFT JOIN services s ON s.id = json_extract(i.lines, '$[0].code')
"""
# An item may arrive with any status that a colleague left it in. It is still to be worked until the user has.
_WORKLIST = f"""
    SELECT *, CASE WHEN worked IS NULL OR (status = 'new' AND follow_up IS NULL) THEN 'new'
                   WHEN status IN ('new', 'pending', 'disputed', 'corrected', 'rebilled') THEN 'waiting'
                   WHEN status = 'on-hold' THEN 'hold' ELSE 'closed' END AS stage
    FROM ({_ASSIGNED})
"""
_VIEWS = {"all": "All", "new": "To work", "waiting": "To follow up", "hold": "On hold", "closed": "Closed"}
"""The titles of the worklist's tabs. Each but the first lists the items at one `stage`."""
_SORTS = {"due": "stage = 'closed', coalesce(due, '9')", "value": "value DESC"} | {
    name: name for name in ("id", "patient", "code", "payer", "arrived", "status", "worked")
}
"""The first is the default: the earliest "Work by" date, with closed items last."""


@pages.before_request
def _only_in_a_backlog() -> None:
    if g.desk is None:
        abort(404)


@pages.get("")
def show() -> Page:
    user, view = world().clinic.user, request.args.get("view", "")
    view = view if view in _VIEWS else "all"
    listing = Listing(_WORKLIST, _SORTS, user, size=60, ties="value DESC, id")
    listing.search("id", "kind", "patient", "patient_id", "code", "service", "payer")
    counts = {row["stage"]: row["n"] for row in listing.count_by("stage", "stage")}
    counts["all"] = sum(counts.values())
    return render_template(
        "worklist.html",
        list=listing.where("? IN ('all', stage)", view).fetch(),
        tabs={key: (title, counts.get(key, 0)) for key, title in _VIEWS.items()},
        view=view,
        notes=world().find(DeskNote, "rowid DESC"),
    )


@pages.route("/notes", methods=["GET", "POST"])
def new_note() -> Page:
    form = Form()
    if event := form.run(AddDeskNote):
        return redirect_with_notice(event, ".show")
    return render_template("desk_note.html", form=form)


@pages.post("/notes/<id>/remove")
def remove_note(id: str) -> Page:
    return redirect_with_notice(run(RemoveDeskNote(note_id=id)), ".show")
