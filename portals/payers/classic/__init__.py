"""The classic style of payer portal: an old system with words of its own, one long form, and strict formats."""

from datetime import date, datetime
from typing import Any

from flask import Flask, render_template, url_for

from portalsim.portals.kit.app import Page
from portalsim.world.schema import Event

from .. import make_payer_app
from . import precert
from .forms import StrictForm

_STATUSES = {
    "in-review": "RECEIVED",
    "pended": "SUSPENDED - INFO NEEDED",
    "approved": "CERTIFIED IN TOTAL",
    "partial": "CERTIFIED - MODIFIED",
    "denied": "DENIED",
    "duplicate": "VOID - DUPLICATE",
    "withdrawn": "CANCELED",
    "expired": "CLOSED - NO RESPONSE",
    "received": "IN PROCESS",
    "paid": "FINALIZED - PAID",
    "partly-paid": "FINALIZED - PART DENIED",
    "rejected": "REJECTED",
    "replaced": "ADJUSTED",
    "overturned": "FAVORABLE",
    "upheld": "UNFAVORABLE",
    "late": "DISMISSED - UNTIMELY",
}
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")


def _day(value: date | str | None) -> str:
    """Format a date as `15-SEP-2026`."""
    if not value:
        return ""
    day = date.fromisoformat(value[:10]) if isinstance(value, str) else value
    return f"{day.day:02}-{_MONTHS[day.month - 1]}-{day.year}"


def _stamp(at: datetime) -> str:
    return f"{_day(at)} {at:%H:%M}"


def _confirm(event: Event, endpoint: str, **values: Any) -> Page:
    """Render a confirmation as the response to the post itself, so that no address shows it again."""
    return render_template("confirmation.html", event=event, onward=url_for(endpoint, **values))


def create_app() -> Flask:
    app = make_payer_app(__name__, StrictForm, _confirm)
    app.register_blueprint(precert.pages)
    app.jinja_env.filters |= {"day": _day, "stamp": _stamp}
    app.jinja_env.globals["STATUSES"] = _STATUSES
    return app
