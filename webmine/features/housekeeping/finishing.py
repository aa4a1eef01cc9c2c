"""Take the words of deleted pages out of all that was made of them. Each step may be done twice."""

from contextlib import suppress

from sqlalchemy import Connection

from webmine.errors import WebmineError
from webmine.features.housekeeping import local_files
from webmine.features.housekeeping.other_nodes import outdate_copies
from webmine.features.housekeeping.queries.space import empty_log, free_space
from webmine.features.housekeeping.queries.unfinished import load_unfinished, mark_finished
from webmine.store.database import Collection, Store
from webmine.store.fulltext.index import Index
from webmine.store.runs import Status, list_runs


def finish_interrupted(store: Store) -> None:
    """Finish what a killed command or a stopped crawl has left. A running crawl finishes its own."""
    with store.read() as connection:
        left = set(load_unfinished(connection))
        if left:
            left -= {run["collection"] for run in list_runs(connection) if run["status"] == Status.RUNNING}
    for collection in left:
        with suppress(WebmineError):  # a store that can only be read must still open
            finish_tidying(Collection(store, collection))


def finish_tidying(collection: Collection, *, renews_analyses: bool = True) -> list[str]:
    """Returns notes on what remains. A crawl's closing analysis renews copies and tiers by itself."""
    with collection.read() as connection:
        if not (unfinished := load_unfinished(connection).get(collection.name)):
            return []
    from webmine.features.categories import describe_again
    from webmine.features.housekeeping.rereading import renew_analyses

    with collection.write() as connection:
        Index(connection, collection.name).purge()
        notes = delete_derived_files(collection.store, connection, collection.name)
    if renews_analyses:
        renew_analyses(collection)
    describe_again(collection, unfinished.taxonomy_ids)
    notes += filter(None, [free_space(collection.store)])
    with collection.write() as connection:
        mark_finished(connection, unfinished)
    empty_log(collection.store)
    return notes


def delete_derived_files(store: Store, connection: Connection, collection: str) -> list[str]:
    """Delete this node's reports and caches, and tell the other nodes to. Returns notes on what remains."""
    notes = outdate_copies(store, connection, collection)
    return notes + local_files.delete_files(local_files.derived_files(Collection(store, collection)))
