"""Saving what a crawl has read, and withdrawing the pages and texts of which no word may stay."""

import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, exists, func, insert, select, update

from webmine.store import hooks
from webmine.store.pages import by_collection, delete_pages, save_pages
from webmine.store.prepared import PreparedPage, mark_of, words_in
from webmine.store.schema import frontier, pages, passage_vectors, results, sources, unfinished_tidyings


def save_crawled_pages(
    connection: Connection, collection: str, crawl_id: int, prepared: Sequence[PreparedPage]
) -> dict[str, int]:
    """As `save_pages`, but the features learn what is new and what is replaced."""
    latest = {page.url: page for page in prepared}
    if not latest:
        return {}
    if bare := {url: page for url, page in latest.items() if page.source is None}:
        _forget_unedited(connection, collection, bare)
    stored = select(pages.c.id, pages.c.url).where(pages.c.collection == collection, pages.c.url.in_(latest))
    if replaced := {page_id: latest[url] for page_id, url in connection.execute(stored)}:
        for note in hooks.crawl_replaces:
            note(connection, crawl_id, replaced)
    ids = save_pages(connection, collection, prepared)
    if added := {page_id: latest[url] for url, page_id in ids.items() if page_id not in replaced}:
        for note in hooks.crawl_adds:
            note(connection, crawl_id, added)
    return ids


def erase_pages(connection: Connection, page_ids: Sequence[int]) -> None:
    """Delete pages of which no word may stay, unlike a copy's or a notice's."""
    for collection, members in by_collection(connection, page_ids).items():
        _withdraw(connection, collection, members)
    delete_pages(connection, page_ids)


def note_unfinished(connection: Connection, collection: str, **touched: Sequence[int]) -> None:
    """Ask for a tidying, in the transaction that makes it necessary. `hooks.tidying` is given `touched`."""
    row = {"id": uuid.uuid4().hex, "name": collection, "touched": touched}
    connection.execute(insert(unfinished_tidyings), row)


def fetch_whole(connection: Connection, crawl_id: int, pipelines: str) -> None:
    """A 304 would keep a page from the pipelines that it has not passed yet."""
    other = exists().where(
        pages.c.id == frontier.c.page_id, func.coalesce(pages.c.pipelines, "") != pipelines
    )
    has_validator = frontier.c.etag.is_not(None) | frontier.c.last_modified.is_not(None)
    validated = update(frontier).where(frontier.c.crawl_id == crawl_id, has_validator, other)
    connection.execute(validated.values(etag=None, last_modified=None))


def _forget_unedited(connection: Connection, collection: str, bare: Mapping[str, PreparedPage]) -> None:
    """Forget what the store has of pages from before a pipeline changed their text."""
    has_source = exists().where(sources.c.collection == collection, sources.c.url == pages.c.url)
    stored = select(
        *pages.c["id", "url", "pipelines", "title", "fields", "text"], has_source.label("has_source")
    )
    rows = connection.execute(stored.where(pages.c.collection == collection, pages.c.url.in_(bare))).all()
    connection.execute(delete(sources).where(sources.c.collection == collection, sources.c.url.in_(bare)))
    if unedited := {row.id: bare[row.url] for row in rows if _is_unedited(row, bare[row.url])}:
        _withdraw(connection, collection, list(unedited))
        for page_id, page in unedited.items():
            connection.execute(update(results).filter_by(page_id=page_id).values(title=page.title))
        save_pages(connection, collection, list(unedited.values()))  # so that the edit is no change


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


def _withdraw(connection: Connection, collection: str, page_ids: list[int]) -> None:
    note_unfinished(connection, collection, pages=page_ids)
    for forget in hooks.pages_withdrawn:
        forget(connection, collection, page_ids)
    connection.execute(delete(passage_vectors).where(passage_vectors.c.page_id.in_(page_ids)))
    quotes = dict.fromkeys(("passage", "passage_url", "passage_heading", "reason"))
    quoting = update(results).where(results.c.page_id.in_(page_ids))
    connection.execute(quoting.values(title=results.c.url, snippet="", **quotes))
