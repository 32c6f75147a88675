"""Reading YAML safely: every scalar stays text, a repeated key is an error, and each value keeps its line number."""

from collections.abc import Iterator
from json import detect_encoding
from typing import Any

import yaml
from bs4 import UnicodeDammit

from portalsim.fixtures.expressions import KeyPath

MAX_BYTES, MAX_DEPTH, MAX_VALUES = 500_000, 20, 50_000
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Unreadable(Exception):
    """A file that is not valid YAML, or is past a limit."""

    def __init__(self, line: int, cause: str) -> None:
        self.line, self.cause = line, cause


def decode(content: bytes) -> str:
    """Return a file's text. It is read as Unicode if it can be, and otherwise as Windows-1252 or Mac Roman."""
    # The encodings are tried in order. A library that guesses by statistics misreads a file with only a few accents.
    text = UnicodeDammit(content, user_encodings=[detect_encoding(content), "cp1252", "mac_roman"]).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


class Reader:
    """Parses one file. `data` is its mapping, and `lines` has the line number of each path of keys in it."""

    def __init__(self, content: bytes) -> None:
        if len(content) > MAX_BYTES:
            raise Unreadable(1, f"the file is larger than {MAX_BYTES:,} bytes")
        self.lines: dict[KeyPath, int] = {(): 1}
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

    def _value(self, event: Any, where: KeyPath) -> Any:
        """Read the value that starts with this event, and count it against the limits."""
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
        """Yield the event that starts each entry of a list or a mapping, up to its end."""
        while not isinstance(event := next(self._events), end):
            yield event

    def _mapping(self, where: KeyPath) -> dict[str, Any]:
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
