"""The SQL of records."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, select

from webmine.pages.document import Record
from webmine.store.packing import unpack_records
from webmine.store.schema import is_live, page_parts, pages
from webmine.toolkit.exports import Export

_LISTINGS = select(pages.c.id).join(page_parts).where(page_parts.c.records.is_not(None))


def having_records(connection: Connection, collection: str) -> Sequence[int]:
    listings = _LISTINGS.where(pages.c.collection == collection, is_live)
    return connection.scalars(listings.order_by(pages.c.id)).all()


def records_by_url(export: Export) -> Iterator[tuple[str, list[Record]]]:
    for row in export.of_pages(_LISTINGS.add_columns(pages.c.url, page_parts.c.records)):
        yield row["url"], unpack_records(row["records"])
