"""The SQL of records."""

from collections.abc import Iterator

from sqlalchemy import select

from webmine.pages.document import Record
from webmine.store.packing import unpack_records
from webmine.store.schema import page_parts, pages
from webmine.toolkit.exports import Export


def records_by_url(export: Export) -> Iterator[tuple[str, list[Record]]]:
    query = select(pages.c.url, page_parts.c.records).join_from(pages, page_parts)
    for row in export.of_pages(query.where(page_parts.c.records.is_not(None))):
        yield row["url"], unpack_records(row["records"])
