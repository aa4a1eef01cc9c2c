"""The categories of a stored collection against sites, fields or another taxonomy."""

from dataclasses import dataclass

from webmine.errors import InputError
from webmine.library.explore.attributes import TAXONOMY_PREFIX, attribute_names, attribute_values
from webmine.library.taxonomy.categories import name_key
from webmine.library.taxonomy.loading import require_head
from webmine.mining.correlations import Link, correlate
from webmine.store.database import Store
from webmine.store.taxonomy.taxonomies import category_names
from webmine.store.taxonomy.topic_pages import copies_in, stream_scope


@dataclass(frozen=True)
class Correlations:
    against: str
    pages: int  # that have both a category and a value, without copies
    comparisons: int
    links: list[Link]  # the most significant first


def find_correlations(
    store: Store, collection: str, against: str = "site", *, taxonomy: str | None = None
) -> Correlations:
    """`against` is one of `attributes`. Each entry of a list, such as a judge of a bench, is a value."""
    with store.read() as connection:
        head = require_head(connection, collection, taxonomy)
        if against.casefold() == (TAXONOMY_PREFIX + head.name).casefold():
            raise InputError(f"The taxonomy {head.name!r} cannot be compared with itself. Name another.")
        categories = category_names(connection, collection, head.name)
        values = attribute_values(connection, collection, against)
        copies = {page.id for page in stream_scope(connection, copies_in(collection))}
    pages = sorted((categories.keys() & values.keys()) - copies)
    spellings: dict[str, str] = {}
    own_values = [{spellings.setdefault(name_key(value), value) for value in values[page]} for page in pages]
    links, comparisons = correlate([categories[page] for page in pages], own_values)
    return Correlations(against, len(pages), comparisons, links)


def attributes(store: Store, collection: str, *, taxonomy: str | None = None) -> list[str]:
    """What the taxonomy can be correlated against."""
    with store.read() as connection:
        itself = TAXONOMY_PREFIX + require_head(connection, collection, taxonomy).name
        return [name for name in attribute_names(connection, collection) if name != itself]
