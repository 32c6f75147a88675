"""Conventions: the text formats in which a chat model is asked for actions, and writes them."""

from .base import Convention
from .json_actions import JsonActions
from .qwen import Qwen, QwenXml
from .ui_tars import UiTars

CONVENTIONS: dict[str, type[Convention]] = {kind.name: kind for kind in (JsonActions, Qwen, QwenXml, UiTars)}
