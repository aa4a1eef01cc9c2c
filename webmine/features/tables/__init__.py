"""What sites list: the records of a page, and the items of a whole listing with their changes."""

from typing import TYPE_CHECKING

from webmine.registry import import_on_use

if TYPE_CHECKING:
    from webmine.features.tables.hooks import update_items
    from webmine.features.tables.queries.reading import (
        ITEM_CHANGES,
        ItemNews,
        count_item_news,
        has_item_news,
        item_news,
    )
    from webmine.features.tables.queries.writing import save_feed_entries
    from webmine.features.tables.records import record_tables, records_to_write
    from webmine.features.tables.showing import Sample, sample_items
else:
    __getattr__ = import_on_use(__name__)
