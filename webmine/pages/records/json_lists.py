"""A JSON answer that holds a list of like objects, as a paged API gives it."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from webmine.outcomes import NotRead, Outcome
from webmine.pages.document import Document, Link, Record
from webmine.text.blocks import typed_blocks
from webmine.urls import resolve

JSON_LAYOUT = "json"
LINK_NAME = re.compile(
    r"(?!.*(?:image|img|thumb|photo|picture|icon|logo|avatar)).*(?:url|uri|link|href)", re.I
)
_LIST_NAME = re.compile(
    r"|results?|items|data|products|records|hits|entries|rows|docs|content|value|edges", re.I
)
_BESIDE_THE_LIST = re.compile(r"_?(?:errors?|warnings?|links|facets|filters|meta|paging|pagination)", re.I)
_NEXT_NAME = re.compile(r"(?:.*\.)?next(?:[_.]?(?:page|url|link|href))*", re.I)
_DEEPEST = 4  # objects within objects

Flat = dict[str, Any]


def read_json_list(text: str, url: str) -> Document:
    """Raises NotRead for other JSON, and for an empty list."""
    answer = _parse(text)
    objects = _objects_in(answer, url)
    shown = [{name: _as_text(value) for name, value in one.items()} for one in objects]
    names = dict.fromkeys((name for one in shown for name in one), "")
    texts = ["\n".join(f"{name}: {value}" for name, value in one.items()) for one in shown]
    addresses = [value for one in shown for name, value in one.items() if LINK_NAME.fullmatch(name)]
    addresses += [value for name, value in _members(answer) if _NEXT_NAME.fullmatch(name)]
    return Document.of(
        typed_blocks("\n\n".join(texts)),
        records=[Record(text, 0, names | one, JSON_LAYOUT) for text, one in zip(texts, shown, strict=True)],
        links=[Link(href) for href in dict.fromkeys(filter(_is_address, addresses))],
    )


def listed_objects(text: str, url: str) -> list[Flat]:
    """The objects, with numbers and truth values as they are. Inner objects give names such as `size.cm`."""
    return _objects_in(_parse(text), url)


def _parse(text: str) -> Any:
    try:
        return json.loads(text, strict=False, parse_constant=lambda _: None, parse_float=_finite)
    except (ValueError, RecursionError):
        raise NotRead(Outcome.UNREADABLE, "the JSON is damaged or cut off") from None


def _finite(text: str) -> float | str:
    return number if math.isfinite(number := float(text)) else text


def _objects_in(answer: Any, url: str) -> list[Flat]:
    lists = [
        (bool(_LIST_NAME.fullmatch(name.rpartition(".")[2])), found)
        for name, found in _members(answer)
        if isinstance(found, list) and _are_alike(found)
        if not any(map(_BESIDE_THE_LIST.fullmatch, name.split(".")))
    ]
    if not lists:
        raise NotRead(Outcome.UNSUPPORTED_TYPE, "JSON without a list of like objects")
    _, found = max(lists, key=lambda one: (one[0], len(one[1])))
    if not found:
        raise NotRead(Outcome.NO_TEXT, "an empty list")
    return [dict(_flat(one, url)) for one in found]


def _are_alike(found: list[Any]) -> bool:
    if not all(isinstance(one, dict) for one in found):
        return False
    return 2 * sum(not one.keys().isdisjoint(found[0]) for one in found) >= len(found)


def _members(value: Any, name: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and depth < _DEEPEST:
        for key, inner in value.items():
            yield from _members(inner, f"{name}.{key}" if depth else key, depth + 1)
    else:
        yield name, value


def _flat(one: Flat, url: str) -> Iterator[tuple[str, Any]]:
    for name, value in _members(one):
        if isinstance(value, list) and not any(isinstance(entry, list | dict) for entry in value):
            value = "; ".join(map(_as_text, value))
        elif isinstance(value, list | dict):
            value = _as_text(value)
        if _is_address(value) and LINK_NAME.fullmatch(name):
            value = resolve(url, value) or value
        if value not in (None, ""):
            yield name, value


def _is_address(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(("http://", "https://", "/", "?"))


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
