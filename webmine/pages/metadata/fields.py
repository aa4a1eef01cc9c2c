"""The fields that a user names by selector, in a TOML file of `name = "CSS or XPath"`."""

import re
import tomllib
from pathlib import Path
from typing import Any

from webmine.errors import InputError
from webmine.pages.markup.selection import Selector, css_or_xpath
from webmine.pages.typed_files import read_typed_file

Fields = tuple[tuple[str, Selector], ...]
_VALUE_ATTRIBUTES = ("content", "datetime", "value", "href", "src")
_BREAKING = {"br", "p", "div", "li", "tr", "td", "th", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6"}
_CURLY_QUOTES = re.compile(r"(?m)=\s*[“”„](.*)[“”]\s*$")


def read_fields(path: Path) -> Fields:
    """Raises InputError, naming the file and the field."""
    return read_typed_file(path, "file of fields", _parse)


def pick_fields(html: str, fields: Fields) -> dict[str, str | list[str]]:
    """One match gives a text, several give a list, and none leaves the field out.

    >>> fields = (("judge", css_or_xpath("b")), ("tags", css_or_xpath("//i")))
    >>> pick_fields("<b>Roy</b><i>a</i><i>b</i>", fields)
    {'judge': 'Roy', 'tags': ['a', 'b']}
    """
    import parsel

    page = parsel.Selector(html or " ", type="html")
    for element in page.root.iter(*_BREAKING):  # so that "a<br>b" is two words
        element.tail = f" {element.tail or ''}"
    picked: dict[str, str | list[str]] = {}
    for name, selector in fields:
        try:
            values = list(filter(None, map(_value, selector.pick(page))))
        except ValueError:  # XPath finds an unknown function only when it gets to call it
            continue
        if values:
            picked[name] = values[0] if len(values) == 1 else values
    return picked


def _value(match: Any) -> str:
    if isinstance(match.root, float):
        return f"{match.root:.15g}"
    if not hasattr(match.root, "tag"):
        return " ".join(match.get().split())
    texts = match.xpath("text() | .//*[not(self::script or self::style)]/text()").getall()
    attributes = (match.attrib.get(name, "").strip() for name in _VALUE_ATTRIBUTES)
    return " ".join("".join(texts).split()) or next(filter(None, attributes), "")


def _parse(text: str) -> Fields:
    try:
        table = tomllib.loads(
            _CURLY_QUOTES.sub(r"= '''\1'''", "\n".join(text.splitlines()).replace("\xa0", " "))
        )
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'{error}. Write a line such as judge = "span.judge" for each field, '
            "with single quotes round a selector that holds double ones."
        ) from None
    if len(table) == 1 and isinstance(inner := next(iter(table.values())), dict):
        table = inner  # under a heading, such as [fields]
    if not table:
        raise InputError('It names no field. Write a line such as judge = "span.judge".')
    return tuple((name, _selector(name, value)) for name, value in sorted(table.items()))


def _selector(name: str, value: object) -> Selector:
    try:
        if not isinstance(value, str):
            raise ValueError("a CSS or XPath selector, in quotes")
        return css_or_xpath(value.strip())
    except ValueError as error:
        raise InputError(f"The field {name!r} must be {error}, not {value!r}.") from None
