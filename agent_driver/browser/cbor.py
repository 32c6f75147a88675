"""The binary form of the DevTools protocol, in which a screenshot needs no base64.

It is CBOR with rules of Chromium's own, which general libraries do not follow: each map or list is of open length and
wrapped in an envelope that gives its size, a plain byte string is UTF-16 text, and real bytes have a tag.
"""

import struct
from typing import Any

_ENVELOPE = b"\xd8\x18\x5a"
HEAD_SIZE = len(_ENVELOPE) + 4
"""The bytes at the start of a message that give its size."""
_POSITIVE, _NEGATIVE, _UTF16, _UTF8 = range(4)
_LIST, _MAP, _BYTES, _FLOAT, _END = 0x9F, 0xBF, 0xD6, 0xFB, 0xFF
_CONSTANTS = {0xF4: False, 0xF5: True, 0xF6: None}


def _head(kind: int, number: int) -> bytes:
    return bytes([kind << 5 | number]) if number < 24 else struct.pack(">BI", kind << 5 | 26, number)


def _wrap(kind: int, items: list[Any]) -> bytes:
    inside = bytes([kind]) + b"".join(map(encode, items)) + bytes([_END])
    return _ENVELOPE + len(inside).to_bytes(4) + inside


def encode(value: Any) -> bytes:
    """Encode a value of one of JSON's types."""
    if isinstance(value, str):
        kind, text = (_UTF8, value.encode()) if value.isascii() else (_UTF16, value.encode("utf-16le", "surrogatepass"))
        return _head(kind, len(text)) + text
    if isinstance(value, dict):
        return _wrap(_MAP, [part for pair in value.items() for part in pair])
    if isinstance(value, list | tuple):
        return _wrap(_LIST, list(value))
    if value is None or isinstance(value, bool):
        return bytes(code for code, constant in _CONSTANTS.items() if constant is value)
    if isinstance(value, int) and abs(value) < 2**31:
        return _head(_POSITIVE, value) if value >= 0 else _head(_NEGATIVE, -1 - value)
    return struct.pack(">Bd", _FLOAT, value)


def size_of(data: bytes | bytearray) -> int:
    """Return the size of the message that `data` begins with. It must have `HEAD_SIZE` bytes."""
    if not data.startswith(_ENVELOPE):
        raise ValueError(f"no message begins with {bytes(data[:HEAD_SIZE])!r}")
    return HEAD_SIZE + int.from_bytes(data[len(_ENVELOPE) : HEAD_SIZE])


def decode(message: bytes) -> Any:
    """Decode one message, as JSON would be, except that binary fields are bytes."""
    return _read(message, 0)[0]


def _read(data: bytes, at: int, as_bytes: bool = False) -> tuple[Any, int]:
    """Read the value that begins at an index, and return it with the index of the next."""
    first, at = data[at], at + 1
    if (kind := first >> 5) <= _UTF8:
        if (number := first & 31) >= 24:
            width = 1 << number - 24
            number, at = int.from_bytes(data[at : at + width]), at + width
        if kind <= _NEGATIVE:
            return number if kind == _POSITIVE else -1 - number, at
        part = data[at : at + number]
        text = part if as_bytes else part.decode("utf-8" if kind == _UTF8 else "utf-16le", "replace")
        return text, at + number
    if first == _ENVELOPE[0]:
        return _read(data, at + HEAD_SIZE - 1)
    if first in (_LIST, _MAP):
        items = []
        while data[at] != _END:
            item, at = _read(data, at)
            items.append(item)
        return items if first == _LIST else dict(zip(items[::2], items[1::2], strict=True)), at + 1
    if first == _BYTES:
        return _read(data, at, as_bytes=True)
    if first == _FLOAT:
        [number] = struct.unpack_from(">d", data, at)
        return int(number) if number.is_integer() else number, at + 8
    return _CONSTANTS[first], at
