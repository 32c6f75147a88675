"""Registers the environment as soon as both portalsim and Gymnasium are imported, whichever is first.

Gymnasium has no plug-ins. `make("portalsim:...")` only imports portalsim, which does nothing if that was done before.
"""

import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

ID = "portalsim/Portal-v0"


def register_with_gymnasium() -> None:
    if gymnasium := sys.modules.get("gymnasium"):
        _register(gymnasium)
    else:
        sys.meta_path.insert(0, _Finder())


def _register(gymnasium: ModuleType) -> None:
    if ID not in gymnasium.registry:
        gymnasium.register(ID, "portalsim.bridges.gymnasium:PortalEnv")


class _Finder(MetaPathFinder):
    """Leaves the finding to the others, and touches no other module."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name == "gymnasium":
            for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
                if (spec := finder.find_spec(name, path, target)) and spec.loader and spec.origin:
                    spec.loader = _ThenRegister(spec.loader)
                    return spec
        return None


class _ThenRegister(Loader):
    def __init__(self, loader: Loader) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _register(module)
