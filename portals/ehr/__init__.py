"""Lanternway, the clinic's electronic health record."""

from flask import Flask, before_render_template, redirect, url_for

from portalsim.world.commands.chart import recipients
from portalsim.world.commands.items import STATUS_NAMES, citable
from portalsim.world.schema import Message, Payer

from ..kit.app import make_app, world
from . import chart, denials, equipment, items, library, messages, referrals


def create_app() -> Flask:
    app = make_app(__name__)
    for area in (chart, denials, equipment, items, library, messages, referrals):
        app.register_blueprint(area.pages)
    before_render_template.connect(chart.log_access, app)
    app.add_url_rule("/", "home", lambda: redirect(url_for("referrals.queue")))
    app.jinja_env.globals |= {
        "STATUS_NAMES": STATUS_NAMES,
        "SECTIONS": chart.SECTIONS,
        "recipients": lambda: recipients(world()),
        "citable": lambda patient_id: citable(world(), patient_id),
        "unread": lambda: world().count(Message, to="me", read=False),
        "all_payers": lambda: world().find(Payer),
        "banner_of": chart.banner_of,
        "item_url": items.item_url,
    }
    return app
