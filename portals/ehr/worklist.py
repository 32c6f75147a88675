"""A backlog's worklist: the work items that are the user's, of every kind, and the user's notes for later days."""

from flask import Blueprint, abort, g, render_template, request

from portalsim.world.commands.working_day import AddDeskNote, RemoveDeskNote
from portalsim.world.schema import DeskNote
from portalsim.world.workflows import BACK_OFFICE
from portalsim.world.workflows.appeal.rows import Account

from ..kit.app import Page, redirect_with_notice, run, world
from ..kit.forms import Form
from ..kit.listing import Listing

pages = Blueprint("worklist", __name__, url_prefix="/worklist")

_ITEMS = " UNION ALL ".join(
    f"SELECT id, '{each.item_kind.capitalize()}' AS kind, status, coverage_id, lines, "
    f"{'follow_up' if each.item is Account else 'NULL'} AS follow_up FROM {each.item.table} "
    "WHERE id IN (SELECT id FROM assignments)"
    for each in BACK_OFFICE
)
_WAITING = "status IN ('pending', 'disputed', 'corrected', 'rebilled') OR (status = 'new' AND follow_up IS NOT NULL)"
_CLOSED = f"NOT ({_WAITING} OR status IN ('new', 'on-hold'))"
_OWN_NOTES = "notes WHERE patient_id = a.patient_id AND about = a.id AND author = ?1 AND NOT retracted"
_WORKLIST = f"""
    SELECT a.*, i.kind, i.status, i.follow_up, p.last || ', ' || p.first AS patient, y.name AS payer,
           s.id AS code, s.name AS service,
           (SELECT max(at) FROM events WHERE subject = a.id) AS worked,
           (SELECT id FROM {_OWN_NOTES} ORDER BY rowid DESC) AS note_id, (SELECT count(*) FROM {_OWN_NOTES}) AS notes,
           i.status = 'new' AND i.follow_up IS NULL AS is_new
    FROM assignments a JOIN ({_ITEMS}) i USING (id) JOIN patients p ON p.id = a.patient_id
    JOIN coverages c ON c.id = i.coverage_id JOIN payers y ON y.id = c.payer_id
    JOIN services s ON s.id = json_extract(i.lines, '$[0].code')
"""
_VIEWS = {
    "all": ("All", "1"),
    "new": ("New", "is_new"),
    "waiting": ("To follow up", _WAITING),
    "hold": ("On hold", "status = 'on-hold'"),
    "closed": ("Closed", _CLOSED),
}
"""The worklist's tabs: each has a title, and a condition on its rows."""
_SORTS = {"due": f"{_CLOSED}, coalesce(due, '9')", "value": "value DESC"} | {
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
    sums = ", ".join(f"total({condition}) AS {key}_count" for key, (_, condition) in _VIEWS.items())
    counts = world().sql(f"SELECT {sums} FROM ({_WORKLIST})", [user])[0]
    listing = Listing(_WORKLIST, _SORTS, user, size=60, ties="value DESC, id").where(_VIEWS[view][1])
    listing.search("id", "kind", "patient", "patient_id", "code", "service", "payer")
    return render_template(
        "worklist.html",
        list=listing.fetch(),
        tabs={key: (title, int(counts[f"{key}_count"])) for key, (title, _) in _VIEWS.items()},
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
