"""Whether the EHR's user is a clinician or billing staff. One app serves every world, so each request asks again."""

from flask import abort, g

from ..kit.app import world


def is_clinician() -> bool:
    if "clinician" not in g:
        g.clinician = bool(world().clinic.clinician)
    return bool(g.clinician)


def require_clinician() -> None:
    """Answer 403 unless the user is a clinician."""
    if not is_clinician():
        abort(403, "Only a clinician can open this page, and you are signed in as billing staff.")
