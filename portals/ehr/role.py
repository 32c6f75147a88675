"""Who is signed in. It is asked on every request, as one app serves every world."""

from flask import abort, g

from ..kit.app import world


def is_clinician() -> bool:
    if "clinician" not in g:
        g.clinician = bool(world().clinic.clinician)
    return bool(g.clinician)


def require_clinician() -> None:
    if not is_clinician():
        abort(403, "Only a clinician can open this page, and you are signed in as billing staff.")
