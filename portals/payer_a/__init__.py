"""Payer A: a commercial plan with a modern portal."""

from flask import Flask

from ..kit.payer import make_payer_app
from . import access, authorizations, library, wizard


def create_app() -> Flask:
    app = make_payer_app(__name__, "a")
    for area in (access, authorizations, library, wizard):
        app.register_blueprint(area.pages)
    app.jinja_env.globals["STATUSES"] = authorizations.STATUSES
    return app
