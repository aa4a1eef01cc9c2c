"""The SQL of exports and imports."""

import math
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from sqlalchemy import Connection, CursorResult, RowMapping, bindparam, exists, func, insert, select, update

from webmine.features.categories import page_categories
from webmine.features.housekeeping import removals
from webmine.features.transfer.schema import revisions
from webmine.files.writers import Rows
from webmine.outcomes import Outcome
from webmine.store.database import Collection, now
from webmine.store.pages import announce_change, find_page
from webmine.store.prepared import CAPTURED_AT
from webmine.store.schema import crawls, frontier, is_live, page_parts, pages, sources
from webmine.store.sets import members_of
from webmine.store.summaries import shown_title
from webmine.toolkit.exports import Export, Query

_IS_OWN_SOURCE = (pages.c.collection == sources.c.collection) & (pages.c.url == sources.c.url)
_OUTLINED = select(*pages.c["id", "url", "title", "text"], page_parts.c.outline).outerjoin_from(
    pages, page_parts
)
_ONE_PAGE = _OUTLINED.add_columns(*pages.c["published", "gone_at", "fields"]).where(
    pages.c.id == bindparam("id")
)


def filed_pages(export: Export, names: list[str]) -> Rows:
    """These columns of the pages and of their places in the taxonomy."""
    filed = page_categories(export.connection, export.collection.name, export.taxonomy)
    query = select(pages.c.id, *(pages.c[name] if name in pages.c else filed.c[name] for name in names))
    return export.of_pages(query.outerjoin_from(pages, filed, filed.c.page_id == pages.c.id))


def page_fields(export: Export) -> Rows:
    return export.of_pages(select(pages.c.fields, pages.c.language))


def outlined_pages(export: Export) -> Rows:
    return export.of_pages(_OUTLINED)


def outlined_page(connection: Connection, page_id: int) -> RowMapping | None:
    return connection.execute(_ONE_PAGE, {"id": page_id}).mappings().first()


def mirrored_pages(connection: Connection, collection: str) -> Sequence[Any]:
    filed = page_categories(connection, collection)
    revised_at = select(func.max(revisions.c.at)).where(revisions.c.page_id == pages.c.id).scalar_subquery()
    listed = select(
        pages.c.id,
        pages.c.url,
        shown_title,
        pages.c.published,
        revised_at.label("revised_at"),
        filed.c.category,
    ).outerjoin_from(pages, filed, filed.c.page_id == pages.c.id)
    return connection.execute(listed.where(pages.c.collection == collection, is_live)).all()


def aliases(connection: Connection, collection: str) -> Sequence[Any]:
    """The addresses that redirect to a page or name it as their true one, each with that of the page."""
    fetched = select(frontier.c.url).join_from(frontier, crawls).where(crawls.c.collection == collection)
    redirects = fetched.add_columns(pages.c.url).join(pages, pages.c.id == frontier.c.page_id)
    copies = fetched.add_columns(func.substr(frontier.c.detail, len("of ") + 1))
    return [
        *connection.execute(redirects.where(pages.c.url != frontier.c.url).order_by(frontier.c.id)),
        *connection.execute(copies.where(frontier.c.outcome == Outcome.ALIAS).order_by(frontier.c.id)),
    ]


def pages_with_sources(export: Export) -> Rows:
    query = select(*pages.c["url", "text", "stored_at"], *sources.c["content_type", "body", "reading"])
    return export.of_pages(query.outerjoin_from(pages, sources, _IS_OWN_SOURCE))


def addresses_with_queries(connection: Connection, collection: str) -> Sequence[str]:
    query = select(pages.c.url).where(pages.c.collection == collection, pages.c.url.contains("="))
    return connection.scalars(query).all()


def pages_to_revise(connection: Connection, page_ids: Sequence[int]) -> Iterable[RowMapping]:
    query = _OUTLINED.add_columns(*pages.c["collection", "gone_at"]).where(pages.c.id.in_(page_ids))
    return connection.execute(query).mappings()


def add_revisions(connection: Connection, rows: list[dict[str, Any]]) -> None:
    if rows:
        connection.execute(insert(revisions).values(at=now(connection)), rows)


def add_first_revisions(connection: Connection, saved: Iterable[int]) -> None:
    is_new = pages.c.id.in_(saved) & ~exists().where(revisions.c.page_id == pages.c.id)
    new = select(*pages.c["collection", "id", "stored_at"]).where(is_new)
    connection.execute(insert(revisions).from_select(["collection", "page_id", "at"], new))


def revisions_since(collection: str, since: float) -> Query:
    query = select(revisions).where(revisions.c.collection == collection, revisions.c.at >= since)
    return query.order_by(revisions.c.at, revisions.c.id)


def revised_ids(collection: str, since: float) -> Query:
    return revisions_since(collection, since).with_only_columns(revisions.c.page_id).order_by(None)


def deleted_addresses(connection: Connection, collection: str) -> Sequence[str]:
    is_deleted = revisions.c.address.is_not(None) & ~exists().where(pages.c.id == revisions.c.page_id)
    query = select(revisions.c.address).filter_by(collection=collection).where(is_deleted)
    return connection.scalars(query.distinct()).all()


def replace_addresses(connection: Connection, collection: str, new: dict[str, str]) -> None:
    named = select(*revisions.c["id", "address"]).filter_by(collection=collection)
    rows = [{"row": row, "address": new[old]} for row, old in connection.execute(named) if old in new]
    connection.execute(update(revisions).filter_by(id=bindparam("row")), rows)


def originals(
    connection: Connection, collection: str, page_set: str | None, gone: bool
) -> tuple[CursorResult[*tuple[Any, ...]], int]:
    """The kept files, each with its page's title and date, and how many pages have none."""
    wanted = [] if gone else [is_live]
    wanted += [pages.c.id.in_(members_of(connection, collection, page_set))] if page_set else []
    bare = select(func.count()).where(pages.c.collection == collection, ~exists().where(_IS_OWN_SOURCE))
    without = connection.scalars(bare.where(*wanted)).one()
    kept = select(*sources.c["url", "content_type", "body"], pages.c.title, pages.c.published)
    kept = kept.outerjoin_from(sources, pages, _IS_OWN_SOURCE).where(
        sources.c.collection == collection, *wanted
    )
    return connection.execute(kept.order_by(sources.c.url).execution_options(yield_per=10)), without


def list_scans(connection: Connection, collection: str) -> Sequence[str]:
    """The addresses of the files that are kept but have no text yet."""
    unread = select(sources.c.url).where(sources.c.collection == collection, ~exists().where(_IS_OWN_SOURCE))
    return connection.scalars(unread.order_by(func.length(sources.c.url), sources.c.url)).all()


def stored_though_removed(connection: Connection, collection: str) -> Sequence[str]:
    same_page = (pages.c.collection == removals.c.collection) & (pages.c.url == removals.c.name)
    stored = select(pages.c.url).join_from(removals, pages, same_page).distinct()
    return connection.scalars(stored.where(removals.c.collection == collection)).all()


def stored_dates(collection: Collection) -> dict[str, date | None]:
    dates = select(pages.c.url, pages.c.published).filter_by(collection=collection.name)
    with collection.read() as connection:
        return dict(connection.execute(dates).all())


def set_dates(collection: Collection, by_url: dict[str, date | None], before: dict[str, date | None]) -> None:
    """`before` has the dates of the pages that are not new."""
    dated = update(pages).where(pages.c.collection == collection.name, pages.c.url == bindparam("at"))
    with collection.write() as connection:
        changed = (url for url, day in by_url.items() if before.get(url, day) != day)
        found = (find_page(connection, collection.name, url) for url in changed)
        announce_change(connection, [page.id for page in found if page])
        connection.execute(dated, [{"at": url, "published": day} for url, day in by_url.items()])


def last_captured(collection: Collection, url: str) -> float:
    """When the site is last known to have given what is stored. 0 if nothing is."""
    place = {"collection": collection.name, "url": url}
    with collection.read() as connection:
        reading = connection.scalar(select(sources.c.reading).filter_by(**place)) or {}
        if not (page := connection.execute(select(pages.c.id, pages.c.stored_at).filter_by(**place)).first()):
            return float(reading.get(CAPTURED_AT, 0))
        confirmed = select(func.max(frontier.c.fetched_at)).filter_by(page_id=page.id, outcome=Outcome.OK)
        fetched_at = math.floor(connection.scalar(confirmed) or 0)  # whole seconds, as archives give them
    return float(max(fetched_at, reading.get(CAPTURED_AT, fetched_at or math.floor(page.stored_at))))
