"""The public Python API: these names, as docs/python.md describes them. All other modules may change."""

import functools
import inspect
import os
import reprlib
from collections import abc
from dataclasses import is_dataclass
from numbers import Integral
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import (
    AfterValidator,
    BeforeValidator,
    InstanceOf,
    StrictInt,
    TypeAdapter,
    ValidationError,
)

from webmine.errors import InputError, StoreError, WebmineError
from webmine.features.categories import (
    Recipe,
    classify_pages,
    cluster_collection,
    create_category,
    delete_category,
    evaluate_taxonomy,
    load_taxonomy,
    merge_categories,
    move_pages,
    redo,
    rename_category,
    split_category,
    undo,
)
from webmine.features.explore import Criteria, combine_sets, find, sample_set, save_set
from webmine.features.housekeeping import (
    allow_again,
    delete_collection,
    list_collections,
    remove_pages,
    rename_collection,
)
from webmine.features.jobs import crawl
from webmine.features.reading_lists import recommend
from webmine.features.report import write_report
from webmine.features.transfer import export_table, import_paths, read_table, save_originals
from webmine.features.trends import find_correlations, find_trends
from webmine.outcomes import NotRead
from webmine.pages.filter.profile import Profile
from webmine.pages.filter.showing import filter_html
from webmine.pages.reading import read_page
from webmine.store.database import Collection, Store
from webmine.store.pages import require_collection

__all__ = [
    "Criteria",
    "InputError",
    "NotRead",
    "Profile",
    "Recipe",
    "Store",
    "StoreError",
    "WebmineError",
    "allow_again",
    "classify_pages",
    "cluster_collection",
    "combine_sets",
    "crawl",
    "create_category",
    "delete_category",
    "delete_collection",
    "evaluate_taxonomy",
    "export_table",
    "filter_html",
    "find",
    "find_correlations",
    "find_trends",
    "import_paths",
    "list_collections",
    "load_taxonomy",
    "merge_categories",
    "move_pages",
    "read_page",
    "read_table",
    "recommend",
    "redo",
    "remove_pages",
    "rename_category",
    "rename_collection",
    "sample_set",
    "save_originals",
    "save_set",
    "split_category",
    "undo",
    "write_report",
]

# These make the collection, or look for it themselves, as it may have no page left.
_ANY_COLLECTION = ("import_paths", "rename_collection", "delete_collection", "allow_again")


def _checked(public: Any) -> Any:
    """The function or class, with its arguments checked. A Collection is given as a store and a name."""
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
            given[name] = _valid(public.__name__, signature.parameters[name], value)
        if given.get("collection") is not None and public.__name__ not in _ANY_COLLECTION:
            with given["store"].read() as connection:
                require_collection(connection, given["collection"])
        args = (Collection(*call.args[:2]), *call.args[2:]) if takes_collection else call.args
        return function(*args, **call.kwargs)

    check_and_call.__signature__ = signature  # type: ignore[attr-defined]
    if function is public:
        check_and_call.__module__ = __name__  # where pickle, and so a process pool, looks for it
        return check_and_call
    public.__init__ = check_and_call
    return public


def _valid(owner: str, parameter: inspect.Parameter, value: Any) -> Any:
    if (value is None or (isinstance(value, str) and not value)) and not parameter.default:
        return parameter.default
    if parameter.name in ("limit", "offset") and isinstance(value, Integral) and int(value) < 0:
        raise InputError(f"{owner}: {parameter.name} cannot be negative.")
    try:
        return _adapter(parameter.annotation).validate_python(value)
    except ValidationError as error:
        faults = error.errors()
    rules = (fault["msg"].removeprefix("Input should be ").removeprefix("Value error, ") for fault in faults)
    rule, wrong = " or ".join(dict.fromkeys(rules)), faults[0]["input"]
    place = parameter.name + "".join(f"[{step}]" for step in faults[0]["loc"] if isinstance(step, int))
    is_lone = faults[0]["type"] == "list_type" and isinstance(wrong, str | Path)
    hint = f"For just one, write [{reprlib.repr(str(wrong))}]." if is_lone else ""
    raise InputError(f"{owner}: {place} must be {rule}, not {reprlib.repr(wrong)}.", hint)


@functools.cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(_as_taken(annotation))


def _as_taken(annotation: Any) -> Any:
    """What pydantic is to take for an annotation: any iterable but text for a list, text for no number."""
    kind, parts = get_origin(annotation), get_args(annotation)
    if kind in (Union, UnionType):
        return Union[*(_as_taken(part) for part in parts if part is not str or Path not in parts)]
    if kind in (abc.Sequence, abc.Collection, abc.Iterable) or (kind is tuple and ... in parts):
        return Annotated[list[_as_taken(parts[0])], AfterValidator(tuple)]  # type: ignore[misc]
    if is_dataclass(annotation) or annotation is Store:
        return InstanceOf[annotation]  # type: ignore[misc]
    return {
        int: Annotated[
            StrictInt, BeforeValidator(lambda one: int(one) if isinstance(one, Integral) else one)
        ],
        bytes: Annotated[bytes, BeforeValidator(lambda one: bytes(one) if type(one) is memoryview else one)],
        Path: Annotated[Path, BeforeValidator(_path)],
        inspect.Parameter.empty: Any,
    }.get(annotation, annotation)


def _path(value: Any) -> Path:
    if not isinstance(value, str | os.PathLike) or not str(value) or "\0" in str(value):  # "" would be "."
        raise ValueError("a path")
    return Path(value).expanduser()


# Every name above checks its arguments by their annotations, so a new one needs only its line in the list.
for _name in __all__:
    if not (inspect.isclass(_public := globals()[_name]) and issubclass(_public, Exception)):
        globals()[_name] = _checked(_public)
