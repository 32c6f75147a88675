"""The modern style of payer portal: cards, plain words, and a request that is entered a step at a time."""

from flask import Flask

from .. import make_payer_app
from . import wizard

# The label and the tag's CSS class for each status of a request, a claim or a dispute.
_STATUSES = {
    "in-review": ("In review", "info"),
    "pended": ("Pended", "warn"),
    "approved": ("Approved", "good"),
    "partial": ("Partly approved", "warn"),
    "denied": ("Denied", "bad"),
    "duplicate": ("Closed as duplicate", ""),
    "withdrawn": ("Withdrawn", ""),
    "expired": ("Closed: no response", "bad"),
    "received": ("In process", "info"),
    "paid": ("Paid", "good"),
    "partly-paid": ("Partly denied", "warn"),
    "rejected": ("Rejected", "bad"),
    "replaced": ("Replaced", ""),
    "overturned": ("Overturned", "good"),
    "upheld": ("Upheld", "bad"),
    "late": ("Dismissed as late", "bad"),
}


def create_app() -> Flask:
    app = make_payer_app(__name__)
    app.register_blueprint(wizard.pages)
    app.jinja_env.globals["STATUSES"] = _STATUSES
    app.jinja_env.globals["status_choices"] = lambda *names: {name: _STATUSES[name][0] for name in names}
    return app
