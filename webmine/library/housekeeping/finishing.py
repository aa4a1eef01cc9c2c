"""Take the words of deleted pages out of all that was made of them. Each step may be done twice."""

from contextlib import suppress

from sqlalchemy import Connection

from webmine.errors import WebmineError
from webmine.library.housekeeping import local_files
from webmine.library.housekeeping.other_nodes import outdate_copies
from webmine.store.database import Store
from webmine.store.fulltext.index import Index
from webmine.store.housekeeping.space import empty_log, free_space
from webmine.store.housekeeping.unfinished import load_unfinished, mark_finished
from webmine.store.runs import Status, list_runs


def finish_interrupted(store: Store) -> None:
    """Finish what a killed command or a stopped crawl has left. A running crawl finishes its own."""
    with store.read() as connection:
        left = set(load_unfinished(connection))
        if left:
            left -= {run["collection"] for run in list_runs(connection) if run["status"] == Status.RUNNING}
    for collection in left:
        with suppress(WebmineError):  # a store that can only be read must still open
            finish_tidying(store, collection)


def finish_tidying(store: Store, collection: str, *, renews_analyses: bool = True) -> list[str]:
    """Returns notes on what remains. A crawl's closing analysis renews copies and tiers by itself."""
    with store.read() as connection:
        if not (unfinished := load_unfinished(connection).get(collection)):
            return []
    from webmine.library.housekeeping.topics import describe_again
    from webmine.library.rereading import renew_analyses

    with store.write() as connection:
        Index(connection, collection).purge()
        notes = delete_derived_files(store, connection, collection)
    if renews_analyses:
        renew_analyses(store, collection)
    describe_again(store, collection, unfinished.taxonomy_ids)
    notes += filter(None, [free_space(store)])
    with store.write() as connection:
        mark_finished(connection, unfinished)
    empty_log(store)
    return notes


def delete_derived_files(store: Store, connection: Connection, collection: str) -> list[str]:
    """Delete this node's reports and caches, and tell the other nodes to. Returns notes on what remains."""
    notes = outdate_copies(store, connection, collection)
    return notes + local_files.delete_files(local_files.derived_files(store, collection))
