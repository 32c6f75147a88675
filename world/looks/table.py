"""The table of labels, which templates and solution steps share.

A label's key is its wording in the fixed look. The table has one file for each portal, and `shared.yaml` for them all.
"""

from functools import cache
from importlib.resources import files

import yaml

PORTALS = ("ehr", "modern", "classic", "fax")
"""The portals that have a look. The payers of one style share its labels."""
Group = dict[str, list[str]]
"""Labels that name one thing, each with its other wordings. A look takes the same column for all of them."""


@cache
def _read(name: str) -> list[Group]:
    text = (files(__package__) / "labels" / f"{name}.yaml").read_text("utf-8")
    groups: list[Group] = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    return groups


def groups_of(portal: str) -> list[Group]:
    """List a portal's groups of labels. The desktop and Downloads have none."""
    return _read(portal) + _read("shared") if portal in PORTALS else []
