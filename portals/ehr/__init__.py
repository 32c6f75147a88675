"""Lanternway, the clinic's electronic health record."""

from flask import Flask, before_render_template, g, redirect, url_for

from portalsim.world.commands.notes import recipients
from portalsim.world.commands.work_items import citable_records, is_billed
from portalsim.world.item_history import history_of
from portalsim.world.schema import Message, Payer
from portalsim.world.schema.dosing import FREQUENCIES
from portalsim.world.titles import titles_in_chart
from portalsim.world.work_items import STATUS_NAMES
from portalsim.world.workflows import modules_under, workflow_modules
from portalsim.world.workflows.appeal.commands.adjudication import status_of
from portalsim.world.workflows.clinical import findings, terminology
from portalsim.world.workflows.clinical.commands.chart_entries import can_void
from portalsim.world.workflows.clinical.commands.orders import can_restore

from ..kit.app import make_app, register_pages, world
from . import chart, contracts, items, library, messages, worklist
from .document_search import filters_for
from .role import is_clinician
from .workflows.clinical import record


def _home() -> str:
    """Return the endpoint of the list that the user starts from."""
    return "worklist.show" if g.desk else "requests.queue" if is_clinician() else items.queue_links()[0].endpoint


def create_app() -> Flask:
    app = make_app(__name__)
    register_pages(app, chart, contracts, items, library, messages, worklist)
    register_pages(app, *modules_under(*workflow_modules(__name__).values()))
    before_render_template.connect(chart.log_access, app)
    app.add_url_rule("/", "home", lambda: redirect(url_for(_home())))
    app.jinja_env.globals |= {
        "STATUS_NAMES": STATUS_NAMES,
        "CATEGORIES": record.CATEGORIES,
        "sections": chart.sections,
        "is_clinician": is_clinician,
        "allergies_in": terminology.allergies_in,
        "plain": terminology.format_number,
        "FREQUENCIES": {key: each.words.capitalize() for key, each in FREQUENCIES.items()},
        "PLAN_ACTIONS": findings.PLAN_ACTIONS,
        "describe_finding": lambda finding: findings.describe_finding(world(), finding),
        "describe_plan_row": lambda row: findings.describe_plan_row(world(), row),
        "plan_in_force": findings.plan_in_force,
        "unit_after": terminology.unit_after,
        "status_of": status_of,
        "is_billed": lambda id: is_billed(world(), id),
        "can_void": lambda id: can_void(world(), id),
        "can_restore": lambda id: can_restore(world(), id),
        "recipients": lambda: recipients(world()),
        "citable_records": lambda patient_id: citable_records(world(), patient_id),
        "titles_in_chart": lambda patient_id: titles_in_chart(world(), patient_id),
        "document_filters": lambda documents: filters_for(world(), documents),
        "history_of": lambda item: history_of(world(), item),
        "unread": lambda: world().count(Message, to="me", read=False),
        "all_payers": lambda: [each for each in world().find(Payer) if each.is_health_plan],
        "banner_of": chart.banner_of,
        "queue_links": items.queue_links,
        "item_url": items.item_url,
    }
    return app
