"""The feature's SQL. It finds the other features' tables by their columns, and names none."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from more_itertools import chunked
from sqlalchemy import ColumnElement, Connection, Table, bindparam, delete, func, select, union, update

from webmine.errors import InputError
from webmine.features.housekeeping.schema import removals, report_copies
from webmine.outcomes import Outcome
from webmine.store.database import now, replace_into, upsert
from webmine.store.frontier.queue import State
from webmine.store.fulltext.index import Index
from webmine.store.pages import require_collection
from webmine.store.prepared import PreparedPage
from webmine.store.runs import active_runs, lock_collection
from webmine.store.saving import erase_pages
from webmine.store.schema import all_tables, frontier, is_live, pages, runs, sources, unfinished_tidyings

NAMING_ARGUMENTS = ("collection", "source")
_AT_ONCE = 2000  # well under the parameters that a statement may have
_OF_THE_PAGE = "detail page_id canonical etag last_modified digest change relevance pagerank hub links"


class Removal(NamedTuple):
    name: str  # a page's address, or a site
    is_site: bool


def rows_of(table: Table, collection: str) -> ColumnElement[bool]:
    """The condition for a collection's rows, in one of `owned_tables`."""
    if "collection" in table.c:
        return table.c.collection == collection
    key = _owners(table)[0]
    return key.parent.in_(select(key.column).where(rows_of(key.column.table, collection)))


def owned_tables(*columns: str) -> list[Table]:
    """The tables with these columns that belong to collections, each before those that it refers to."""
    owned = filter(_is_owned, reversed(all_tables()))
    return [table for table in owned if all(name in table.c for name in columns)]


def _is_owned(table: Table) -> bool:
    return "collection" in table.c or bool(_owners(table))


def _owners(table: Table) -> list[Any]:
    keys = sorted(table.foreign_keys, key=lambda key: key.parent.name)
    return [key for key in keys if not key.parent.nullable and _is_owned(key.column.table)]


def collection_totals(connection: Connection) -> dict[str, list[Any]]:
    """Each collection's live pages, their words, and when the newest was stored."""
    words = func.coalesce(func.sum(pages.c.word_count).filter(is_live), 0)
    totals = select(pages.c.collection, func.count().filter(is_live), words, func.max(pages.c.stored_at))
    return {name: rest for name, *rest in connection.execute(totals.group_by(pages.c.collection))}


def largest_sites(connection: Connection, collection: str, most: int) -> Sequence[str]:
    sites = select(pages.c.site).where(pages.c.collection == collection, pages.c.site != "")
    return connection.scalars(sites.group_by(pages.c.site).order_by(func.count().desc()).limit(most)).all()


def claim_idle(connection: Connection, collection: str) -> None:
    """Keep crawls from starting there until the transaction ends. Raises InputError if one is running."""
    lock_collection(connection, collection)
    for run in active_runs(connection):
        if collection in (run.collection, run.arguments.get("source")):
            use = "writing to" if run.collection == collection else "searching"
            raise InputError(
                f"A {run.spider} crawl is {use} {collection!r} (process {run.pid} on {run.machine}). "
                "Stop it, or wait until it has ended."
            )


def idle_size(connection: Connection, collection: str) -> int:
    """Claim a collection for tidying, and count its pages. Raises InputError if it is unknown or in use."""
    claim_idle(connection, collection)
    size = connection.scalars(select(func.count()).where(pages.c.collection == collection)).one()
    if not size:
        require_collection(connection, collection)
    return size


def rename_rows(connection: Connection, old: str, new: str) -> None:
    Index(connection, old).rename(new)
    for table in owned_tables("collection"):
        connection.execute(update(table).filter_by(collection=old).values(collection=new))
    # The workbench repeats a run with the arguments on record.
    for run_id, arguments in connection.execute(select(runs.c.id, runs.c.arguments)).all():
        if renamed := {name: new for name in NAMING_ARGUMENTS if arguments.get(name) == old}:
            connection.execute(update(runs).filter_by(id=run_id).values(arguments=arguments | renamed))


def delete_rows(connection: Connection, collection: str) -> None:
    Index(connection, collection).drop()
    for table in owned_tables():
        connection.execute(delete(table).where(rows_of(table, collection)))


def known_addresses(connection: Connection, collection: str) -> set[str]:
    """Every `url` in any table of the collection."""
    queries = (select(table.c.url).where(rows_of(table, collection)) for table in owned_tables("url"))
    return set(filter(None, connection.scalars(union(*queries))))


def stored_among(connection: Connection, collection: str, urls: Iterable[str]) -> set[str]:
    """Those that are the address of a page, or of a scan that has no page yet."""
    return {
        url
        for some in chunked(urls, _AT_ONCE)
        for table in (pages, sources)
        for url in connection.scalars(select(table.c.url).where(_at(table, collection, some)))
    }


def redirects_and_aliases(
    connection: Connection, collection: str, urls: Iterable[str], *, backwards: bool = False
) -> dict[str, str]:
    """Other addresses, each with that of its page. `urls` are the pages', or with `backwards` the others."""
    found: dict[str, str] = {}
    for some in chunked(urls, _AT_ONCE):
        for table in owned_tables("url", "page_id", "outcome"):
            leading = select(table.c.url, pages.c.url).join_from(table, pages, table.c.page_id == pages.c.id)
            wanted = _at(table if backwards else pages, collection, some)
            found.update(connection.execute(leading.where(wanted)).all())
        original = func.substr(frontier.c.detail, len("of ") + 1)
        aliases = select(frontier.c.url, original).filter_by(outcome=Outcome.ALIAS)
        wanted = (frontier.c.url if backwards else original).in_(some)
        found.update(connection.execute(aliases.where(rows_of(frontier, collection), wanted)).all())
    in_own_right = stored_among(connection, collection, found)
    return {address: url for address, url in found.items() if address not in in_own_right}


def rows_at(connection: Connection, table: Table, collection: str, urls: Iterable[str]) -> list[Any]:
    queries = (select(table).where(_at(table, collection, some)) for some in chunked(urls, _AT_ONCE))
    return [row for query in queries for row in connection.execute(query)]


def delete_addresses(
    connection: Connection, collection: str, urls: Iterable[str], *, keep_in_frontier: bool
) -> None:
    """Delete the pages, and every row about these addresses.

    An address that stays in the frontier is visited again, and so still leads to the pages behind it.
    """
    ids = select(pages.c.id).filter_by(collection=collection)
    for some in chunked(urls, _AT_ONCE):
        if keep_in_frontier:
            _mark_removed(connection, collection, some)
        erase_pages(connection, connection.scalars(ids.where(pages.c.url.in_(some))).all())
        for table in owned_tables("url"):
            if table is not frontier or not keep_in_frontier:
                connection.execute(delete(table).where(_at(table, collection, some)))


def _mark_removed(connection: Connection, collection: str, urls: list[str]) -> None:
    for row in rows_at(connection, frontier, collection, urls):
        if row.state == State.DONE or row.outcome:
            values: dict[str, Any] = dict.fromkeys(_OF_THE_PAGE.split())
            values["outcome"] = row.outcome and Outcome.REMOVED  # the end of a redirect has none
            values["hints"] = row.hints and {name: row.hints[name] for name in row.hints if name != "terms"}
            connection.execute(update(frontier).filter_by(id=row.id).values(values))


def _at(table: Table, collection: str, urls: list[str]) -> ColumnElement[bool]:
    return rows_of(table, collection) & table.c.url.in_(urls)


def add_removals(connection: Connection, collection: str, by_address: dict[str, Removal]) -> None:
    rows = [{"collection": collection, "address": key, **one._asdict()} for key, one in by_address.items()]
    connection.execute(upsert(connection, removals).on_conflict_do_nothing(), rows)


def load_removals(connection: Connection, collection: str) -> dict[str, Removal]:
    """What each address was removed with, in the order of the names."""
    query = select(removals).filter_by(collection=collection).order_by(removals.c.name)
    return {row.address: Removal(row.name, row.is_site) for row in connection.execute(query)}


def lift_removals(connection: Connection, collection: str, names: Iterable[str]) -> None:
    passed_over = update(frontier).filter_by(outcome=Outcome.REMOVED).where(rows_of(frontier, collection))
    for some in chunked(names, _AT_ONCE):
        connection.execute(delete(removals).filter_by(collection=collection).where(removals.c.name.in_(some)))
        connection.execute(passed_over.values(revisit_after=0))  # a crawl with revisit=due must not wait


def load_unfinished(connection: Connection) -> dict[str, dict[str, dict[str, list[int]]]]:
    """What has been touched, by collection and by the id of the note."""
    found: dict[str, Any] = defaultdict(dict)
    for note_id, name, touched in connection.execute(select(unfinished_tidyings)):
        found[name][note_id] = touched
    return found


def mark_finished(connection: Connection, note_ids: Iterable[str]) -> None:
    done = [{"done": note_id} for note_id in note_ids]
    connection.execute(delete(unfinished_tidyings).filter_by(id=bindparam("done")), done)


def add_copy(connection: Connection, collection: str, node: dict[str, str]) -> None:
    connection.execute(replace_into(connection, report_copies), node | {"name": collection, "stale_at": None})


def outdate_copies(connection: Connection, collection: str, node: dict[str, str]) -> set[str]:
    """Forget this node's copy, and mark the others as stale. Returns their machines."""
    connection.execute(delete(report_copies).filter_by(name=collection, **node))
    marked = update(report_copies).filter_by(name=collection).values(stale_at=now(connection))
    return set(connection.scalars(marked.returning(report_copies.c.machine)))


def take_stale_copies(connection: Connection, node: dict[str, str]) -> Sequence[Any]:
    """Each one's collection, and since when it is stale."""
    stale = delete(report_copies).filter_by(**node).where(report_copies.c.stale_at.is_not(None))
    return connection.execute(stale.returning(*report_copies.c["name", "stale_at"])).all()


def sources_after(connection: Connection, collection: str, url: str) -> Sequence[str]:
    waiting = select(sources.c.url).where(sources.c.collection == collection, sources.c.url > url)
    return connection.scalars(waiting.order_by(sources.c.url)).all()


def record_rereading(
    connection: Connection, collection: str, page: PreparedPage, page_id: int, record: dict[str, Any]
) -> None:
    """Keep the record with the source. If that was a scan, its address now has a page."""
    connection.execute(update(sources).filter_by(collection=collection, url=page.url), {"reading": record})
    scan = update(frontier).filter_by(outcome=Outcome.SCAN).where(_at(frontier, collection, [page.url]))
    read = {"outcome": Outcome.OK, "detail": None, "page_id": page_id, "digest": record["crawl_digest"]}
    connection.execute(scan, read)


def hide_rereading(connection: Connection, page_id: int, stored_at: float, old: str, new: str) -> None:
    """The page itself has not changed, so the next crawl must expect the `new` digest for the `old`."""
    connection.execute(update(pages).filter_by(id=page_id), {"stored_at": stored_at})
    connection.execute(update(frontier).filter_by(page_id=page_id, digest=old), {"digest": new})
