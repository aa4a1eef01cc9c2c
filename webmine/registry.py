"""How the features are found. Nothing lists them, so a new one changes no file outside its folder."""

import ast
import pkgutil
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from importlib.resources import files
from importlib.util import find_spec
from types import ModuleType
from typing import Any, Generic, TypeVar

F = TypeVar("F")


@cache
def features() -> list[str]:
    """The names of the features' packages."""
    return _members(import_module("webmine.features"))


@cache
def parts(name: str) -> list[ModuleType]:
    """Import each feature's module of this name, such as `cli`. A folder so named gives all its modules."""
    found = [import_module(f"{feature}.{name}") for feature in features() if find_spec(f"{feature}.{name}")]
    return [import_module(member) for part in found for member in _members(part) or [part.__name__]]


class Hook(Generic[F]):
    """What the features add at one point. Each registers its share in its `hooks.py`."""

    def __init__(self) -> None:
        self._registered: list[tuple[int, F]] = []

    def register(self, order: int = 50) -> Callable[[F], F]:
        """A decorator. The lowest order comes first."""

        def add(function: F) -> F:
            self._registered.append((order, function))
            return function

        return add

    def __iter__(self) -> Iterator[F]:
        parts("hooks")
        return (function for _, function in sorted(self._registered, key=lambda entry: entry[0]))


def import_on_use(package: str) -> Callable[[str], Any]:
    """A `__getattr__` that does the imports which a feature's `__init__.py` shows to the type checker.

    Done at once, they would load every feature's libraries for every command. The usual library for this,
    lazy_loader, cannot read from a Scrapyd egg.
    """

    def find(name: str) -> Any:
        for node in ast.walk(ast.parse(files(package).joinpath("__init__.py").read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module and name in (one.name for one in node.names):
                return getattr(import_module(node.module), name)
        raise AttributeError(f"{package} offers no {name!r}")

    return cache(find)


def _members(package: ModuleType) -> list[str]:
    return [
        one.name for one in pkgutil.iter_modules(getattr(package, "__path__", []), f"{package.__name__}.")
    ]
