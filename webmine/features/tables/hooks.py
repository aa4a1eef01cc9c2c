"""What the feature adds to the rest."""

from itertools import starmap
from typing import TYPE_CHECKING

from webmine.crawling.hooks import closing_step
from webmine.features.tables.listing import CHANGE_COLUMNS, ITEM_COLUMNS, Crawled, ItemTable, Starmap
from webmine.features.tables.queries import reading, writing
from webmine.features.tables.records import COLUMNS, record_rows
from webmine.files.writers import Rows
from webmine.store import hooks
from webmine.store.database import Collection
from webmine.toolkit.exports import Export, exported_table

if TYPE_CHECKING:
    from webmine.crawling.run import Run


def _record_rows(export: Export) -> Rows:
    return record_rows(reading.records_by_url(export))


def _field_columns(export: Export) -> dict[str, type]:
    return ItemTable(reading.exported_listings(export)[0]).columns


@exported_table(30, COLUMNS, fields=_record_rows)
def records(export: Export) -> Rows:
    """The entries of listings, page by page and as text."""
    return _record_rows(export)


@exported_table(32, ITEM_COLUMNS, more_columns=_field_columns)
def items(export: Export) -> Rows:
    """Each thing that a site lists, once, with typed columns."""
    return reading.item_rows(export)


@exported_table(34, CHANGE_COLUMNS)
def item_changes(export: Export) -> Rows:
    """The new and gone items of every run, and each changed field with its old and new value."""
    return reading.change_rows(export)


@closing_step("table of items", order=35, needs_pages=False)
def _close(run: "Run") -> None:
    crawled = Crawled(run.run_id, *run.crawl[:2], run.arguments.item_key)
    run.summary += update_items(run.collection, crawled, run.starmap)


def update_items(
    collection: Collection, crawled: Crawled | None = None, read_all: Starmap = starmap
) -> list[str]:
    """A collection of articles need not load what reads a page."""
    with collection.read() as connection:
        if not (crawled and crawled.item_key) and not writing.may_have_items(connection, collection.name):
            return []
    from webmine.features.tables.updating import update_collection

    return update_collection(collection, crawled, read_all)


hooks.renewing.register()(update_items)
hooks.pages_withdrawn.register()(writing.forget_items)
