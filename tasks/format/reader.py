"""YAML read without its traps. Every scalar stays text, a repeated key is an error, and each value keeps its line."""

import codecs
from collections.abc import Iterator
from typing import Any

import yaml

from portalsim.fixtures.expressions import Where

MAX_BYTES, MAX_DEPTH, MAX_VALUES = 500_000, 20, 50_000
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Unreadable(Exception):
    def __init__(self, line: int, cause: str) -> None:
        self.line, self.cause = line, cause


def decode(content: bytes) -> str:
    """Text, however an editor saved it."""
    encoding = next((name for bom, name in _BOMS.items() if content.startswith(bom)), "utf-8-sig")
    if encoding == "utf-8-sig" and b"\0" in content[:2]:
        encoding = "utf-16-be" if content[0] == 0 else "utf-16-le"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


class Reader:
    """`data` is the document, and `lines` maps each path of keys in it to a line number."""

    def __init__(self, content: bytes) -> None:
        if len(content) > MAX_BYTES:
            raise Unreadable(1, f"the file is larger than {MAX_BYTES:,} bytes")
        self.lines: dict[Where, int] = {(): 1}
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._count = 0
        text = decode(content).replace("\u00a0", " ")  # Pasting from a web page brings no-break spaces.
        self._events: Iterator[Any] = yaml.parse(text, _LOADER)
        try:
            documents = [
                self._value(next(self._events), ()) for e in self._events if isinstance(e, yaml.DocumentStartEvent)
            ]
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            start = "".join(text.split("\n")[line - 1 : line]).lstrip(" ")[:1]
            causes = {"\t": "indent with spaces, not tabs", "`": "remove the Markdown fence"}
            raise Unreadable(line, f"this is not valid YAML: {causes.get(start, error.problem)}") from None
        except yaml.YAMLError as error:
            raise Unreadable(1, f"this is not valid YAML: {str(error).splitlines()[0]}") from None
        documents = [document for document in documents if document is not None]
        if len(documents) != 1 or not isinstance(documents[0], dict):
            raise Unreadable(1, "a scenario file holds one mapping, starting with `format: 2`")
        self.data: dict[str, Any] = documents[0]

    def _value(self, event: Any, where: Where) -> Any:
        line, before = event.start_mark.line + 1, self._count
        self.lines.setdefault(where, line)
        if len(where) > MAX_DEPTH:
            raise Unreadable(line, f"values are nested more than {MAX_DEPTH} deep")
        value: Any
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise Unreadable(line, f"no anchor &{event.anchor} comes before this alias")
            value, size = self._anchors[event.anchor]
            self._count += size
        elif isinstance(event, yaml.ScalarEvent):
            value = None if not event.style and event.value in ("", "~", "null") else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, (*where, n)) for n, item in enumerate(self._until(yaml.SequenceEndEvent))]
        else:
            value = self._mapping(where)
        self._count += 1
        if self._count > MAX_VALUES:
            raise Unreadable(line, f"the file holds more than {MAX_VALUES:,} values, counting what aliases repeat")
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self._anchors[event.anchor] = value, self._count - before
        return value

    def _until(self, end: type) -> Iterator[Any]:
        while not isinstance(event := next(self._events), end):
            yield event

    def _mapping(self, where: Where) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key in self._until(yaml.MappingEndEvent):
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarEvent):
                raise Unreadable(line, 'a value that starts with a template needs quotes: "{{ ... }}"')
            if key.value in mapping:
                raise Unreadable(
                    line,
                    f"the key {key.value!r} is repeated; it is also on line {self.lines[*where, key.value]}",
                )
            self.lines[*where, key.value] = line
            mapping[key.value] = self._value(next(self._events), (*where, key.value))
        merged = mapping.pop("<<", {})
        if not isinstance(merged, dict):
            raise Unreadable(self.lines[*where, "<<"], "`<<` takes one mapping")
        return merged | mapping
