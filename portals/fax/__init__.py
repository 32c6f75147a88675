"""Ferrywire, the office's fax service."""

from flask import Flask, redirect, url_for

from portalsim.world.schema import ReceivedFax

from ..kit.app import make_app, world
from . import inbox, outbox


def create_app() -> Flask:
    app = make_app(__name__)
    app.register_blueprint(inbox.pages)
    app.register_blueprint(outbox.pages)
    app.add_url_rule("/", "home", lambda: redirect(url_for("inbox.faxes", box="inbox")))
    app.jinja_env.globals["inbox_count"] = lambda: world().count(ReceivedFax, done=False)
    return app
