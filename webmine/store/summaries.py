"""What any list or view of stored pages reads."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, func, select

from webmine.store.pages import choose_collection, collection_sizes
from webmine.store.schema import is_live, pages, runs
from webmine.store.titles import shown_title

_READ_CHARACTERS = 300_000


def among(page_ids: Sequence[int]) -> ColumnElement[bool]:
    """The ids are written into the statement, as there may be more than a database takes as parameters."""
    return pages.c.id.in_(bindparam(None, list(page_ids), expanding=True, literal_execute=True))


def count_languages(connection: Connection, collection: str) -> dict[str, int]:
    """Pages by language, commonest first."""
    counted = (
        select(pages.c.language, func.count()).filter_by(collection=collection).group_by(pages.c.language)
    )
    rows = connection.execute(counted.where(is_live).order_by(func.count().desc(), pages.c.language))
    return {language or "unknown": count for language, count in rows}


def load_summaries(connection: Connection, page_ids: Sequence[int], text: bool = False) -> list[Row[Any]]:
    """What a list of pages shows, in the order of the ids."""
    shown = select(
        *pages.c["id", "url", "site", "published", "word_count", "duplicate_of", "language", "gone_at"],
        shown_title,
    )
    if text:
        shown = shown.add_columns(func.substr(pages.c.text, 1, _READ_CHARACTERS).label("text"))
    by_id = {row.id: row for row in connection.execute(shown.where(among(page_ids)))}
    return [by_id[page_id] for page_id in page_ids if page_id in by_id]


def load_page(connection: Connection, collection: str, page_id: int) -> Row[Any] | None:
    if not 0 < page_id < 2**31:
        return None
    is_it = (pages.c.collection == collection) & (pages.c.id == page_id)
    columns = [shown_title if column is pages.c.title else column for column in pages.c]
    return connection.execute(select(*columns).where(is_it)).first()


def count_gone(connection: Connection, collection: str) -> int:
    return connection.scalars(select(func.count()).where(pages.c.collection == collection, ~is_live)).one()


def crawled_collections(connection: Connection) -> Sequence[str]:
    return connection.scalars(select(runs.c.collection).distinct()).all()


def choose_crawled_collection(connection: Connection, name: str | None) -> str:
    """As `choose_collection`, but a crawl that read nothing still has its runs and fetches to show."""
    crawled = crawled_collections(connection)
    if name is None and len(crawled) == 1 and not collection_sizes(connection):
        return crawled[0]
    return name if name and name in crawled else choose_collection(connection, name)
