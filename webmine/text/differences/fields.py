"""The fields in which two versions of a page differ."""

import json
from collections.abc import Mapping
from typing import Any

from webmine.text.differences.edits import Edit
from webmine.text.differences.noise import without_noise

Fields = Mapping[str, Any]
# These can change while the page does not: they depend on other pages, or on the machine that read it.
_NOT_THE_SITES = ("relevance", "judges", "ocr", "unread")


def stated(fields: Fields) -> dict[str, Any]:
    """The fields that have a value, and have it from the page."""
    return {name: value for name, value in fields.items() if name not in _NOT_THE_SITES and _entries(value)}


def field_lines(fields: Fields) -> list[str]:
    return [_line(name, value) for name, value in stated(fields).items()]


def field_edits(old: Fields, new: Fields, *, in_order: bool = True) -> list[Edit]:
    """One edit a field. Without `in_order`, a list whose entries only swap places makes none.

    >>> field_edits({"price": "2", "sizes": [3, 3, 8]}, {"price": "2", "sizes": [3, 8]})
    [Edit(removed='sizes: 3; 3; 8', added='sizes: 3; 8', after='')]
    """

    def key(value: Any) -> list[str]:
        entries = list(filter(None, map(without_noise, _entries(value))))
        return entries if in_order else sorted(entries)

    old, new = stated(old), stated(new)
    return [
        Edit(_line(name, old.get(name)), _line(name, new.get(name)))
        for name in {**old, **new}
        if key(old.get(name)) != key(new.get(name))
    ]


def _line(name: str, value: Any) -> str:
    return "" if value is None else f"{name}: {'; '.join(_entries(value))}"


def _entries(value: Any) -> list[str]:
    return [
        " ".join(entry.split())
        if isinstance(entry, str)
        else json.dumps(entry, ensure_ascii=False, sort_keys=True)
        for entry in (value if isinstance(value, list) else [value])
        if entry not in (None, "")
    ]
