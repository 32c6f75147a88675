"""The theme that a drawn look gives a portal: a stylesheet that is laid over the portal's own.

Each portal has a file here that lists its palettes, typefaces, layouts, densities and trims. A theme is one of each.
"""

from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import yaml

from portalsim.world.looks import Look
from portalsim.world.looks.table import PORTALS


@cache
def parts_of(portal: str) -> dict[str, Any]:
    """Read the parts of a portal's themes."""
    text = (files(__package__) / f"{portal}.yaml").read_text("utf-8")
    parts: dict[str, Any] = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    return parts


@lru_cache(maxsize=1024)
def stylesheet(look: Look, portal: str, tab: str, colors: tuple[str, ...] = ()) -> str:
    """Return the CSS of a portal's theme, or "" if it has none. Two payers of one style differ by their `tab`.

    `colors` are a payer's own, which take the place of a palette.
    """
    if not (look.drawn or colors) or portal not in PORTALS:
        return ""
    parts = parts_of(portal)
    brand, accent, highlight = colors or look.pick(f"{tab} palette", parts["palettes"])
    rules = [f":root {{ --brand: {brand}; --accent: {accent}; --highlight: {highlight}; }}", parts["colours"]]
    if look.rearranges:
        typeface = look.pick(f"{tab} typeface", parts["typefaces"])
        rules += [f':root {{ --font: "{typeface}"; }}', parts["always"]]
        rules += [look.draws.pick(f"{tab} {part}", parts[part]) for part in ("densities", "trims")]
        rules.append(look.pick(f"{tab} layout", list(parts["layouts"].values())))
    return "\n".join(rules)
