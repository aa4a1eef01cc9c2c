"""What is known of pages besides their text, by name: site, label, year, a field or another taxonomy."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from sqlalchemy import Connection, Row

from webmine.errors import InputError
from webmine.features.categories.queries.reading import (
    Scope,
    category_names,
    stream_scope,
    taxonomy_rows,
    whole_collection,
)
from webmine.features.categories.taxonomy import name_key
from webmine.pages.metadata.names import entries_of

TAXONOMY_PREFIX = "taxonomy:"
_COLUMNS = {"site": "site", "label": "label", "year": "published"}


def attribute_values(
    connection: Connection, collection: str, name: str, *, must_exist: bool = True
) -> dict[int, list[str]]:
    """The distinct values of each page that has any."""
    if name.startswith(TAXONOMY_PREFIX):
        names = category_names(connection, collection, name.removeprefix(TAXONOMY_PREFIX))
        return {page_id: [category] for page_id, category in names.items()}
    column, found = _COLUMNS.get(name, "fields"), {}
    for page in stream_scope(connection, whole_collection(collection), column):
        if values := page_values(page, name):
            found[page.id] = values
    if must_exist and not found:
        known = ", ".join(attribute_names(connection, collection)) or "none"
        raise InputError(
            f"No page of {collection!r} has a value for {name!r}. There are values for: {known}."
        )
    return found


def pages_with_value(connection: Connection, collection: str, name: str, value: str) -> list[int]:
    """Return the pages with this whole value, in any letter case; for an empty one, those with any."""
    key_of = cache(name_key)
    found = attribute_values(connection, collection, name)
    return [page for page, own in found.items() if not value or key_of(value) in map(key_of, own)]


def stream_attributes(connection: Connection, scope: Scope) -> Iterator[tuple[Row[Any], list[str]]]:
    """Yield each page with the names that `page_values` can be asked for."""
    for page in stream_scope(connection, scope, *_COLUMNS.values(), "fields"):
        yield page, [*_COLUMNS, *page.fields]


def attribute_names(connection: Connection, collection: str) -> list[str]:
    """Those for which some page has a value."""
    found: set[str] = set()
    for page, names in stream_attributes(connection, whole_collection(collection)):
        found.update(name for name in names if name not in found and page_values(page, name))
    taxonomies = [TAXONOMY_PREFIX + row.name for row in taxonomy_rows(connection, collection)]
    return [name for name in _COLUMNS if name in found] + sorted(found - _COLUMNS.keys()) + taxonomies


def page_values(page: Row[Any], name: str) -> list[str]:
    if name == "year":
        value = page.published and page.published.year
    elif name == "bench":  # one judge is printed in many ways, and must count as one
        value = page.fields.get("judges") or page.fields.get(name)
    else:
        value = getattr(page, name) if name in _COLUMNS else page.fields.get(name)
    texts = (" ".join(entry.split()) for entry in entries_of(name, value))
    return list(dict.fromkeys(filter(None, texts)))
