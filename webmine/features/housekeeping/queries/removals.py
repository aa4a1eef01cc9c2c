"""Taking pages out of a collection, and the list that keeps crawls from bringing them back."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, delete, or_, select, update

from webmine.features.cases import citations, unlinked_judgments
from webmine.features.housekeeping.schema import removals
from webmine.outcomes import Outcome
from webmine.store.database import upsert
from webmine.store.frontier.queue import State
from webmine.store.pages import delete_pages
from webmine.store.schema import frontier, pages, results
from webmine.store.tables import all_tables, rows_of

_AT_ONCE = 2000  # well under the parameters that a statement may have
_OF_THE_PAGE = "detail page_id canonical etag last_modified digest change relevance pagerank hub links"


class Removal(NamedTuple):
    name: str  # a page's address, or a site
    is_site: bool


def known_addresses(connection: Connection, collection: str) -> set[str]:
    """Every `url` in any table of the collection."""
    found: set[str] = set()
    for table in _tables_with_urls():
        found.update(connection.scalars(select(table.c.url).where(*_own(table, collection)).distinct()))
    return set(filter(None, found))


def other_addresses(connection: Connection, collection: str, urls: Sequence[str]) -> dict[str, str]:
    """The addresses that redirect to the pages or are their aliases, each with its page's own address."""
    found: dict[str, str] = {}
    for some in _batches(urls):
        for table in (frontier, results):
            leading = select(table.c.url, pages.c.url).join_from(table, pages, table.c.page_id == pages.c.id)
            found.update(
                connection.execute(
                    leading.where(pages.c.collection == collection, pages.c.url.in_(some))
                ).all()
            )
    wanted = set(urls)
    aliases = select(frontier.c.url, frontier.c.detail).filter_by(outcome=Outcome.ALIAS)
    for alias, detail in connection.execute(aliases.where(*_own(frontier, collection))):
        if (original := (detail or "").removeprefix("of ")) in wanted:
            found[alias] = original
    stored = select(pages.c.url).filter_by(collection=collection)
    for some in _batches(list(found)):
        for url in connection.scalars(stored.where(pages.c.url.in_(some))):
            del found[url]  # it is a page in its own right
    return found


def delete_addresses(
    connection: Connection, collection: str, urls: Sequence[str], *, keep_in_frontier: bool
) -> None:
    """Delete the pages, and every row about these addresses.

    An address that stays in the frontier is visited again, and so still leads to the pages behind it.
    """
    for some in _batches(urls):
        if keep_in_frontier:
            _mark_removed(connection, collection, some)
        stored = select(pages.c.id).where(pages.c.collection == collection, pages.c.url.in_(some))
        page_ids = connection.scalars(stored).all()
        _unlink_citing(connection, page_ids)
        delete_pages(connection, page_ids)
        for table in _tables_with_urls():
            if table is not frontier or not keep_in_frontier:
                connection.execute(delete(table).where(*_own(table, collection), table.c.url.in_(some)))
        copies = update(pages).where(pages.c.collection == collection, pages.c.duplicate_of.in_(some))
        connection.execute(copies.values(duplicate_of=None))


def add_removals(connection: Connection, collection: str, by_address: dict[str, Removal]) -> None:
    rows = [{"address": address, **removal._asdict()} for address, removal in by_address.items()]
    connection.execute(
        upsert(connection, removals).values(collection=collection).on_conflict_do_nothing(), rows
    )


def load_removals(connection: Connection, collection: str) -> dict[str, Removal]:
    """What each address was removed with, in the order of the names."""
    query = select(removals).filter_by(collection=collection).order_by(removals.c.name)
    return {row.address: Removal(row.name, row.is_site) for row in connection.execute(query)}


def lift_removals(connection: Connection, collection: str, names: Collection[str]) -> None:
    for some in _batches(list(names)):
        connection.execute(delete(removals).filter_by(collection=collection).where(removals.c.name.in_(some)))
    if names:  # so that a crawl with revisit=due does not wait
        passed_over = update(frontier).filter_by(outcome=Outcome.REMOVED).where(*_own(frontier, collection))
        connection.execute(passed_over.values(revisit_after=0))


def _mark_removed(connection: Connection, collection: str, urls: Sequence[str]) -> None:
    fetched = or_(frontier.c.state == State.DONE, frontier.c.outcome.is_not(None))
    rows = select(frontier.c.id, frontier.c.hints, frontier.c.outcome).where(
        *_own(frontier, collection), frontier.c.url.in_(urls), fetched
    )
    for row in connection.execute(rows).all():
        values: dict[str, Any] = dict.fromkeys(_OF_THE_PAGE.split())
        values["outcome"] = row.outcome and Outcome.REMOVED  # the end of a redirect has none
        values["hints"] = row.hints and {name: hint for name, hint in row.hints.items() if name != "terms"}
        connection.execute(update(frontier).filter_by(id=row.id).values(values))


def _unlink_citing(connection: Connection, page_ids: Sequence[int]) -> None:
    """The judgments that cite these pages are linked again, since a copy may stand in for one."""
    citing = select(citations.c.page_id).where(citations.c.cited_id.in_(page_ids)).distinct()
    connection.execute(
        upsert(connection, unlinked_judgments).from_select(["page_id"], citing).on_conflict_do_nothing()
    )


def _tables_with_urls() -> list[Table]:
    return [table for table in reversed(all_tables()) if "url" in table.c and _own(table, "")]


def _own(table: Table, collection: str) -> list[Any]:
    return [] if (condition := rows_of(table, collection)) is None else [condition]


def _batches(urls: Iterable[str]) -> Iterator[list[str]]:
    listed = list(urls)
    return (listed[start : start + _AT_ONCE] for start in range(0, len(listed), _AT_ONCE))
