"""Check the arguments of the public API against their annotations, before any work is done."""

import functools
import inspect
import numbers
import os
import reprlib
from collections import abc
from contextlib import suppress
from enum import Enum
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from webmine.errors import InputError
from webmine.store.database import Collection, Store
from webmine.store.pages import require_collection

_LISTS = (list, tuple, set, frozenset, abc.Sequence, abc.Collection, abc.Iterable)
_ALIKE: dict[Any, Any] = {int: numbers.Integral, float: numbers.Real, bytes: (bytes, bytearray, memoryview)}
_COUNTS = ("limit", "offset")
_NAMES = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    Path: "a path",
    NoneType: "None",
    abc.Callable: "a function",
}


class _Mismatch(Exception):
    """The value is not of the annotated type."""


def checked(public: Any, *, may_create: bool = False) -> Any:
    """Give the function or class back with its arguments checked. A wrong one raises InputError.

    A `collection` must exist in the `store` beside it, unless the function `may_create` it. Values that only
    look different are converted, such as a string for a path, or a generator for a list.
    """
    function = public.__init__ if inspect.isclass(public) else public
    signature = inspect.signature(function)
    if takes_collection := function.__annotations__.get("collection") is Collection:
        first, *others = signature.parameters.values()
        pair = first.replace(name="store", annotation=Store), first.replace(annotation=str)
        signature = signature.replace(parameters=[*pair, *others])

    @functools.wraps(function)
    def check_and_call(*args: Any, **kwargs: Any) -> Any:
        call = signature.bind(*args, **kwargs)
        given = call.arguments
        for name, value in given.items():
            given[name] = _argument(public.__name__, signature.parameters[name], value)
        if "store" in given and given.get("collection") is not None and not may_create:
            with given["store"].read() as connection:
                require_collection(connection, given["collection"])
        args = (Collection(*call.args[:2]), *call.args[2:]) if takes_collection else call.args
        return function(*args, **call.kwargs)

    check_and_call.__signature__ = signature  # type: ignore[attr-defined]

    if function is public:
        check_and_call.__module__ = "webmine.api"  # where pickle, and so a process pool, looks for it
        return check_and_call
    public.__init__ = check_and_call
    return public


def _argument(owner: str, parameter: inspect.Parameter, value: Any) -> Any:
    if (value is None or (isinstance(value, str) and not value)) and not parameter.default:
        return parameter.default
    if parameter.name in _COUNTS and isinstance(value, numbers.Integral) and int(value) < 0:
        raise InputError(f"{owner}: {parameter.name} cannot be negative.")
    try:
        return _converted(value, parameter.annotation)
    except _Mismatch:
        wanted = _described(parameter.annotation)
        is_lone = isinstance(value, str | Path) and wanted.startswith("a list")
        hint = f" For just one, write [{reprlib.repr(str(value))}]." if is_lone else ""
        raise InputError(
            f"{owner}: {parameter.name} must be {wanted}, not {reprlib.repr(value)}.{hint}"
        ) from None


def _converted(value: Any, annotation: Any) -> Any:
    kind, parts = get_origin(annotation) or annotation, get_args(annotation)
    if kind in (Union, UnionType):
        for part in (part for part in parts if part is not str or Path not in parts):
            with suppress(_Mismatch):
                return _converted(value, part)
    elif choices := _choices(annotation):
        if isinstance(value, abc.Hashable) and value in choices:
            return choices[value]
    elif kind in _LISTS:
        if isinstance(value, abc.Iterable) and not isinstance(value, str | bytes):
            return _entries(list(value), kind, parts)
    elif kind in (dict, abc.Mapping):
        if isinstance(value, abc.Mapping):
            return {_converted(key, parts[0]): _converted(entry, parts[1]) for key, entry in value.items()}
    elif kind is Path:
        if isinstance(value, str | os.PathLike) and str(value) and "\0" not in str(value):  # "" would be "."
            return Path(value).expanduser()
    elif kind is bool:
        if isinstance(value, abc.Hashable) and value in (True, False):
            return bool(value)
    elif kind in _ALIKE:
        if isinstance(value, _ALIKE[kind]):
            return kind(value)
    elif kind in (Any, inspect.Parameter.empty) or not isinstance(kind, type) or isinstance(value, kind):
        return value
    raise _Mismatch


def _entries(entries: list[Any], kind: Any, parts: tuple[Any, ...]) -> Any:
    if kind is not tuple or ... in parts:
        parts = parts[:1] * len(entries)
    if len(parts) != len(entries):
        raise _Mismatch
    return (kind if kind in (list, set, frozenset) else tuple)(map(_converted, entries, parts))


def _choices(annotation: Any) -> dict[Any, Any]:
    """What may be given for a Literal or an Enum, and the value that each stands for."""
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        return {spelling: member for member in annotation for spelling in (member.value, member)}
    return {value: value for value in get_args(annotation)} if get_origin(annotation) is Literal else {}


def _described(annotation: Any) -> str:
    kind, parts = get_origin(annotation) or annotation, get_args(annotation)
    if kind in (Union, UnionType):
        return " or ".join(map(_described, parts))
    if choices := _choices(annotation):
        return " or ".join(repr(choice) for choice in choices if type(choice) is str)
    if kind is tuple and ... not in parts:
        return f"({', '.join(map(_described, parts))})"
    if kind in _LISTS:
        entry = _described(parts[0])
        return f"a list (each entry {entry})" if " or " in entry else f"a list of {entry}"
    if kind in (dict, abc.Mapping):
        return f"a dict from {_described(parts[0])} to {_described(parts[1])}"
    return _NAMES.get(kind) or ("bytes" if kind is bytes else f"a {kind.__name__}")
