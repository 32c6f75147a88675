"""The EHR's pages for the clinic's own clinical guidelines."""

from flask import Blueprint, render_template

from portalsim.portals.ehr.role import require_clinician
from portalsim.portals.kit.app import Page, world
from portalsim.portals.kit.listing import Listing
from portalsim.world.workflows.clinical.rows import Guideline

pages = Blueprint("guidelines", __name__, url_prefix="/guidelines")
pages.before_request(require_clinician)
_GUIDELINES = """
    SELECT id, title, specialty,
        (SELECT group_concat(atom, ' ') FROM json_tree(blocks) WHERE key IS NOT 'kind') AS words
    FROM guidelines
"""


@pages.get("")
def index() -> Page:
    listing = Listing(_GUIDELINES, {"usual": "specialty != 'General', specialty, title"}, size=100)
    listing.filter("specialty").search("title", "specialty", "words")
    names = [row["specialty"] for row in world().sql("SELECT DISTINCT specialty FROM guidelines ORDER BY 1")]
    return render_template(
        "clinical/guidelines/index.html", list=listing.fetch(), specialties={name: name for name in names}
    )


@pages.get("/<id>")
def show(id: str) -> Page:
    return render_template("clinical/guidelines/show.html", guideline=world().get(Guideline, id))
