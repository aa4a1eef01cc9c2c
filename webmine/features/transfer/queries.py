"""The SQL of exports and imports."""

from sqlalchemy import select

from webmine.features.categories import page_categories
from webmine.files.writers import Rows
from webmine.store.schema import page_parts, pages
from webmine.toolkit.exports import Export


def filed_pages(export: Export, names: list[str]) -> Rows:
    """These columns of the pages and of their places in the taxonomy."""
    filed = page_categories(export.connection, export.collection.name, export.taxonomy)
    query = select(*(pages.c[name] if name in pages.c else filed.c[name] for name in names))
    return export.of_pages(query.outerjoin_from(pages, filed, filed.c.page_id == pages.c.id))


def page_fields(export: Export) -> Rows:
    return export.of_pages(select(pages.c.fields))


def outlined_pages(export: Export) -> Rows:
    query = select(*pages.c["url", "title", "text"], page_parts.c.outline)
    return export.of_pages(query.outerjoin_from(pages, page_parts))
