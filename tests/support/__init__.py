"""Helpers that several test files share. The most used can be imported from the package itself."""

from pathlib import Path

from support.browser import in_page, point
from support.office import SITE, Office
from support.results import failed, harm_kinds, lines
from support.server import TOKEN, http, serving

__all__ = ["ROOT", "SITE", "TOKEN", "Office", "failed", "harm_kinds", "http", "in_page", "lines", "point", "serving"]

ROOT = Path(__file__).parents[2]
