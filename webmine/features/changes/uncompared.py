"""Saving a crawl's pages so that its closing step can tell what is new and what has changed."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Select, select

from webmine.features.changes.packing import Wording, pack_wording
from webmine.features.changes.schema import uncompared_pages
from webmine.store.database import upsert
from webmine.store.pages import save_pages
from webmine.store.prepared import PreparedPage, Source
from webmine.store.schema import pages, sources
from webmine.store.withheld import forget_unedited
from webmine.text.differences.fields import stated

_STATES = select(pages.c.url, pages.c.digest, pages.c.fields)


def save_crawled_pages(
    connection: Connection, collection: str, crawl_id: int, prepared: Sequence[PreparedPage]
) -> dict[str, int]:
    """As `save_pages`. Of a page that is replaced twice before the closing step, the oldest text counts."""
    latest = {page.url: page for page in prepared}
    if not latest:
        return {}
    forget_unedited(connection, collection, list(latest.values()))
    in_batch = _STATES.where(pages.c.collection == collection, pages.c.url.in_(latest))
    known = {url: (digest, stated(fields)) for url, digest, fields in connection.execute(in_batch)}
    differing = [url for url, page in latest.items() if known.get(url) != (page.digest, stated(page.fields))]
    earlier = {}
    if replaced := [url for url in differing if url in known]:
        rows = connection.execute(
            wordings().where(pages.c.collection == collection, pages.c.url.in_(replaced))
        )
        earlier = {row.url: pack_wording(wording_of(row)) for row in rows}
    ids = save_pages(connection, collection, prepared)
    if differing:
        connection.execute(
            upsert(connection, uncompared_pages).on_conflict_do_nothing(),
            [
                {
                    "page_id": ids[url],
                    "crawl_id": crawl_id,
                    "is_judgment": latest[url].citations is not None,
                    "earlier": earlier.get(url),
                }
                for url in differing
            ],
        )
    return ids


def wordings() -> Select[*tuple[Any, ...]]:
    """A query of pages with their sources, whose rows `wording_of` takes."""
    columns = (
        *pages.c["id", "url", "digest", "title", "text", "fields"],
        *sources.c["content_type", "body", "reading"],
    )
    is_own = (sources.c.collection == pages.c.collection) & (sources.c.url == pages.c.url)
    return select(*columns).outerjoin_from(pages, sources, is_own)


def wording_of(row: Any) -> Wording:
    source = None if row.body is None else Source(row.content_type, row.body, row.reading)
    return Wording(row.title, row.text, source, row.fields)
