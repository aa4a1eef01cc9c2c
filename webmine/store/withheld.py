"""Forgetting what the store has of a page from before a pipeline changed its text."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, exists, func, select, update

from webmine.features.categories import filings
from webmine.features.changes import Kind, changes, page_versions, uncompared_pages
from webmine.features.housekeeping import note_unfinished
from webmine.store.pages import save_pages
from webmine.store.prepared import PreparedPage, mark_of, words_in
from webmine.store.ranking.schema import passage_vectors
from webmine.store.schema import frontier, pages, results, sources


def forget_unedited(connection: Connection, collection: str, prepared: Sequence[PreparedPage]) -> None:
    """Call it before pages are saved, and before they are put down to be compared with the stored ones."""
    bare = {page.url: page for page in prepared if page.source is None}
    if not bare:
        return
    has_source = exists().where(sources.c.collection == collection, sources.c.url == pages.c.url)
    stored = select(
        *pages.c["id", "url", "pipelines", "title", "fields", "text"], has_source.label("has_source")
    )
    rows = connection.execute(stored.where(pages.c.collection == collection, pages.c.url.in_(bare))).all()
    connection.execute(delete(sources).where(sources.c.collection == collection, sources.c.url.in_(bare)))
    if unedited := {row.id: bare[row.url] for row in rows if _is_unedited(row, bare[row.url])}:
        holding = select(filings.c.taxonomy_id).where(filings.c.page_id.in_(unedited)).distinct()
        note_unfinished(connection, collection, connection.scalars(holding).all())
        for page_id, page in unedited.items():
            _forget_past(connection, page_id, page.title)
        save_pages(connection, collection, list(unedited.values()))  # so that the edit is no change


def fetch_whole(connection: Connection, crawl_id: int, pipelines: str) -> None:
    """A 304 would keep a page from the pipelines that it has not passed yet."""
    other = exists().where(
        pages.c.id == frontier.c.page_id, func.coalesce(pages.c.pipelines, "") != pipelines
    )
    has_validator = frontier.c.etag.is_not(None) | frontier.c.last_modified.is_not(None)
    validated = update(frontier).where(frontier.c.crawl_id == crawl_id, has_validator, other)
    connection.execute(validated.values(etag=None, last_modified=None))


def _is_unedited(stored: Row[*tuple[Any, ...]], page: PreparedPage) -> bool:
    """Whether the stored text missed the pipeline. If it did not, what differs is the site's own change."""
    if page.removed is None:
        return False
    removed = set(page.removed)
    if any(mark_of(f"\n{line}") in removed for line in stored.text.split("\n") if line.strip()):
        return stored.text != page.text
    if stored.pipelines == page.pipelines:
        return False
    words = words_in(f"{stored.title} {stored.text} {list(stored.fields.values())}")
    return stored.has_source or not removed.isdisjoint(map(mark_of, words))


def _forget_past(connection: Connection, page_id: int, title: str) -> None:
    for table in (page_versions, passage_vectors):
        connection.execute(delete(table).filter_by(page_id=page_id))
    waiting = delete(uncompared_pages).filter_by(page_id=page_id)
    connection.execute(waiting.where(uncompared_pages.c.earlier.is_not(None)))
    connection.execute(delete(changes).filter_by(page_id=page_id, kind=Kind.CHANGED))
    connection.execute(update(changes).filter_by(page_id=page_id).values(edits=None))
    quoted = dict.fromkeys(("passage", "passage_url", "passage_heading", "reason"))
    connection.execute(update(results).filter_by(page_id=page_id).values(title=title, snippet="", **quoted))
