"""The pages that a taxonomy covers, with what clustering and analysis need to know of them."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, false, func, select

from webmine.features.categories.schema import filings
from webmine.store.schema import is_live, page_parts, pages
from webmine.store.sets import members_of

Scope = ColumnElement[bool]  # a condition on `pages`


def whole_collection(collection: str) -> Scope:
    return pages.c.collection == collection


def live(scope: Scope) -> Scope:
    return scope & is_live


def one_page(page_id: int) -> Scope:
    return pages.c.id == page_id


def with_url(collection: str, url: str) -> Scope:
    return whole_collection(collection) & (pages.c.url == url)


def filed_in(taxonomy_id: int) -> Scope:
    return pages.c.id.in_(_filed(taxonomy_id))


def set_and_moved(connection: Connection, collection: str, set_name: str, taxonomy_id: int | None) -> Scope:
    """A saved set, and the pages that were moved into the taxonomy by hand."""
    moved = pages.c.id.in_(_filed(taxonomy_id).where(filings.c.how == "moved")) if taxonomy_id else false()
    return pages.c.id.in_(members_of(connection, collection, set_name)) | moved


def stream_scope(connection: Connection, scope: Scope, *columns: str) -> Iterator[Row[Any]]:
    """`id` and the named columns, oldest first. `segments` are packed."""
    segments = select(page_parts.c.segments).where(page_parts.c.page_id == pages.c.id).scalar_subquery()
    chosen = (segments.label(name) if name == "segments" else pages.c[name] for name in columns)
    query = select(pages.c.id, *chosen).where(scope).order_by(pages.c.id)
    yield from connection.execute(query.execution_options(yield_per=500))


def count_scope(connection: Connection, scope: Scope) -> int:
    return connection.scalar(select(func.count()).select_from(pages).where(scope)) or 0


def _filed(taxonomy_id: int) -> Select[Any]:
    return select(filings.c.page_id).where(filings.c.taxonomy_id == taxonomy_id)
