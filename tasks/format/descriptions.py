"""The description of a record's or a step's key, which is the docstring below its field.

It is read from the source only when it is wanted. Pydantic can read it as each class is made, but that would take
a quarter of the time in which portalsim loads.
"""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise

from pydantic import BaseModel


@cache
def _docstrings(module: str) -> dict[tuple[str, str], str]:
    """Return the docstring of each field that has one in a module, by the names of its class and of the field."""
    classes = (
        each for each in ast.parse(inspect.getsource(sys.modules[module])).body if isinstance(each, ast.ClassDef)
    )
    found = {}
    for kind in classes:
        for pair in pairwise(kind.body):
            match pair:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                    found[kind.name, name] = inspect.cleandoc(text)
    return found


def description(model: type[BaseModel], name: str) -> str:
    """Return what a model's field means, or "" if nothing says."""
    if given := model.model_fields[name].description:
        return given
    owner = next(each for each in model.__mro__ if name in inspect.get_annotations(each))
    return _docstrings(owner.__module__).get((owner.__name__, name), "")
