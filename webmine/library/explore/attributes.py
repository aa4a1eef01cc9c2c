"""What is known of pages besides their text, by name: site, label, year, a field or another taxonomy."""

from typing import Any

from sqlalchemy import Connection, Row

from webmine.errors import InputError
from webmine.store.taxonomy.taxonomies import category_names, taxonomy_rows
from webmine.store.taxonomy.topic_pages import stream_scope, whole_collection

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
        if values := _as_texts(_value(page, name)):
            found[page.id] = values
    if must_exist and not found:
        known = ", ".join(attribute_names(connection, collection)) or "none"
        raise InputError(
            f"No page of {collection!r} has a value for {name!r}. There are values for: {known}."
        )
    return found


def attribute_names(connection: Connection, collection: str) -> list[str]:
    """Those for which some page has a value."""
    columns: set[str] = set()
    fields: set[str] = set()
    for page in stream_scope(connection, whole_collection(collection), *_COLUMNS.values(), "fields"):
        columns.update(name for name in _COLUMNS if name not in columns and _value(page, name))
        fields.update(name for name, value in page.fields.items() if name not in fields and _as_texts(value))
    taxonomies = [TAXONOMY_PREFIX + row.name for row in taxonomy_rows(connection, collection)]
    return [name for name in _COLUMNS if name in columns] + sorted(fields - _COLUMNS.keys()) + taxonomies


def _value(page: Row[Any], name: str) -> Any:
    if name == "year":
        return page.published and page.published.year
    if name == "bench":  # one judge is printed in many ways, and must count as one
        return page.fields.get("judges") or page.fields.get(name)
    return getattr(page, name) if name in _COLUMNS else page.fields.get(name)


def _as_texts(value: Any) -> list[str]:
    entries = value if isinstance(value, list) else [value]
    texts = (" ".join(str(entry).split()) for entry in entries if entry is not None)
    return list(dict.fromkeys(filter(None, texts)))
