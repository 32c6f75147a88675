"""Writing an instance as a scenario file, which an author can read and edit."""

import re
import textwrap
from collections.abc import Mapping
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any

import yaml

from portalsim.fixtures.backlog.settings import BacklogSettings
from portalsim.verifiers.backlog.model import BacklogItem
from portalsim.world.values import show_date, show_money

from ..backlog.scenario import spec_of
from ..instance import BuiltInstance
from .drawn import drawn_case
from .schema import FORMAT

_WIDTH = 120
_LONGEST_FLOW = 96
"""About the most characters in a list or a mapping that is written on one line."""
_UNQUOTED = re.compile(r"yes|no|(0|[1-9]\d{0,3})(\.\d+)?|\d{4}-\d\d-\d\d")
"""Texts that YAML would quote, and that need no quotes here. A longer number may be a code, which editors want so."""


class _Dumper(yaml.SafeDumper):
    """Writes a list indented under its key, as authors do."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _scalar(value: Any) -> yaml.ScalarNode:
    if value is None:
        return yaml.ScalarNode("tag:yaml.org,2002:null", "null")
    if isinstance(value, bool):
        value = "yes" if value else "no"
    text = value.isoformat() if isinstance(value, date) else str(value)
    if _UNQUOTED.fullmatch(text):
        return yaml.ScalarNode(yaml.resolver.Resolver().resolve(yaml.ScalarNode, text, (True, False)), text)  # type: ignore[no-untyped-call]
    style = "|" if "\n" in text else ">" if len(text) > _LONGEST_FLOW else None
    return yaml.ScalarNode("tag:yaml.org,2002:str", text, style=style)


def _flow_length(node: yaml.Node) -> int:
    """Estimate how long a value would be on one line. A block of text never fits."""
    if isinstance(node, yaml.ScalarNode):
        return _WIDTH if node.style else len(node.value) + 2
    parts = (part for pair in node.value for part in pair) if isinstance(node, yaml.MappingNode) else node.value
    return sum(map(_flow_length, parts)) + 2


def _node(value: Any, path: tuple[str, ...]) -> yaml.Node:
    """Return the YAML of the value at a path of keys. A short list or mapping goes on one line."""
    node: yaml.CollectionNode
    if isinstance(value, Mapping):
        pairs = [(_scalar(key), _node(each, (*path, key))) for key, each in value.items()]
        node = yaml.MappingNode("tag:yaml.org,2002:map", pairs)
    elif isinstance(value, list | tuple):
        node = yaml.SequenceNode("tag:yaml.org,2002:seq", [_node(each, (*path, "-")) for each in value])
    else:
        return _scalar(value)
    # The file's outline is never on one line: the case, the variant, its lists, and each step's verb.
    outline = len(path) < 2 or (path[0] == "variants" and (len(path) < 4 or path[2:] == ("solution", "-")))
    node.flow_style = not outline and _flow_length(node) + 4 * len(path) <= _LONGEST_FLOW + 8
    return node


def _comment(text: str, indent: str = "") -> str:
    """Return text as the lines of a comment. Each line after the first starts with `indent`."""
    lines = textwrap.wrap(text, _WIDTH - 2, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False)
    return "".join(f"# {line}\n" for line in lines)


def _serialized(contents: dict[str, Any]) -> str:
    return str(yaml.serialize(_node(contents, ()), Dumper=_Dumper, width=_WIDTH - 12, allow_unicode=True))


def _heading(built: BuiltInstance) -> str:
    """Return the comment that says what the file is of."""
    sentences = [
        f"The task {built.task.id} on seed {built.instance.seed}, where today is {show_date(built.world.today)}.",
        "What the seed drew is written in, so another seed changes only ids and what has no key here, such as",
        "addresses and the rest of each chart.",
    ]
    used = sorted({keys["file"] for keys in built.spec.case.values() if isinstance(keys.get("file"), str)})
    sentences += [f"Keep these files beside it: {', '.join(used)}."] * bool(used)
    sentences += ["After an edit, prove it with `portalsim tasks check FILE`."]
    return _comment(" ".join(sentences))


def _item_comment(item: BacklogItem) -> str:
    """Return the comment that says when a backlog's item arrives, and what is right for it from each day on."""
    facts = [item.kind, show_money(item.value), f"arrives {show_date(item.arrived)}"]
    facts += [f"work by {show_date(item.due)}"] if item.due else []
    facts += [f"news ({item.news.kind}) on {show_date(item.news.day)}"] if item.news else []
    outcomes = [(each.day, "Too late" if each.late else each.outcome) for each in item.expectations]
    changes = [next(group) for _, group in groupby(outcomes, key=itemgetter(1))]
    sentences = [f"From {show_date(day)}: {words}." if day > item.arrived else f"{words}." for day, words in changes]
    return _comment(f"{item.id}: {', '.join(facts)}. {' '.join(sentences)}", "    ")


def _backlog_text(built: BuiltInstance, settings: BacklogSettings) -> str:
    """Return a backlog's settings as a scenario file, with its items on this seed as comments."""
    task, items = built.task, built.instance.backlog
    heading = _comment(
        f"The task {task.id}. The comments at the end list its {len(items)} items on seed {built.instance.seed}, and "
        "what is right for each. Another seed, other settings or another name for the variant gives other items. "
        "After an edit, prove it with `portalsim tasks check FILE`."
    )
    contents = {
        "format": FORMAT,
        "title": task.scenario.title,
        "workflow": task.scenario.workflow,
        "difficulty": task.difficulty,
        **({} if built.spec.goal == spec_of(settings).goal else {"goal": built.spec.goal}),
        "variants": {task.variant: {"backlog": settings.model_dump()}},
    }
    return f"{heading}{_serialized(contents)}\n{''.join(map(_item_comment, items))}"


def scenario_text(built: BuiltInstance) -> str:
    """Return an instance as a scenario file with one variant.

    A task from a file of format 1 keeps that format, since format 2 would read some of its checks otherwise.
    """
    spec, scenario = built.spec, built.task.scenario
    if spec.backlog:
        return _backlog_text(built, spec.backlog)
    checks = [{"name": each.name} | each.model_dump(by_alias=True, exclude_defaults=True) for each in spec.checks]
    source = built.task.spec(built.instance.seed)  # What the rules gave is left to them, so that it follows an edit.
    variant: dict[str, Any] = {"expect": spec.expect} if spec.expect else {}
    variant |= {"solution": spec.solution} if source.solution else {}
    variant |= ({"checks": checks} if source.checks else {}) | ({"rubric": spec.rubric} if spec.rubric else {})
    contents = {
        "format": 1 if spec.format_1 else FORMAT,
        "title": scenario.title,
        "workflow": scenario.workflow,
        "difficulty": built.task.difficulty,
        **({"fhir": True} if scenario.fhir else {}),
        "goal": spec.goal,
        "case": drawn_case(built),
        "variants": {built.task.variant: variant},
    }
    return _heading(built) + _serialized(contents)
