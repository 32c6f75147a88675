"""Lanternway, the clinic's electronic health record."""

from flask import Flask, before_render_template, redirect, url_for

from portalsim.world import clinical, findings
from portalsim.world.commands.chart import recipients
from portalsim.world.commands.charting import can_void
from portalsim.world.commands.items import STATUS_NAMES, citable, is_billed
from portalsim.world.commands.orders import can_restore
from portalsim.world.item_history import history_of
from portalsim.world.schema import Message, Payer
from portalsim.world.titles import titles_in_chart

from ..kit.app import make_app, world
from . import (
    chart,
    denials,
    entry,
    equipment,
    guidelines,
    items,
    letters,
    library,
    messages,
    record,
    referrals,
    requests,
    trend,
)
from .role import is_clinician


def create_app() -> Flask:
    app = make_app(__name__)
    for area in (
        chart,
        denials,
        entry,
        equipment,
        guidelines,
        items,
        letters,
        library,
        messages,
        referrals,
        requests,
        trend,
    ):
        app.register_blueprint(area.pages)
    before_render_template.connect(chart.log_access, app)
    app.add_url_rule("/", "home", lambda: redirect(url_for("requests.queue" if is_clinician() else "referrals.queue")))
    app.jinja_env.globals |= {
        "STATUS_NAMES": STATUS_NAMES,
        "CATEGORIES": record.CATEGORIES,
        "sections": chart.sections,
        "is_clinician": is_clinician,
        "allergies_in": clinical.allergies_in,
        "plain": clinical.plain,
        "FREQUENCIES": {key: each.words.capitalize() for key, each in clinical.FREQUENCIES.items()},
        "PLAN_ACTIONS": findings.PLAN_ACTIONS,
        "describe_finding": lambda finding: findings.describe_finding(world(), finding),
        "describe_plan_row": lambda row: findings.describe_plan_row(world(), row),
        "plan_in_force": findings.plan_in_force,
        "unit_after": clinical.unit_after,
        "is_billed": lambda id: is_billed(world(), id),
        "can_void": lambda id: can_void(world(), id),
        "can_restore": lambda id: can_restore(world(), id),
        "recipients": lambda: recipients(world()),
        "citable": lambda patient_id: citable(world(), patient_id),
        "titles_in_chart": lambda patient_id: titles_in_chart(world(), patient_id),
        "history_of": lambda item: history_of(world(), item),
        "unread": lambda: world().count(Message, to="me", read=False),
        "all_payers": lambda: world().find(Payer),
        "banner_of": chart.banner_of,
        "item_url": items.item_url,
    }
    return app
