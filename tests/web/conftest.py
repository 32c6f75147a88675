"""The fixtures that this folder's tests share."""

from support.runs import inline_cli  # noqa: F401
