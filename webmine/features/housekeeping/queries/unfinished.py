"""What is left to do after pages were deleted. It is noted in their transaction, so a kill loses none."""

import uuid
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from webmine.features.categories import filings
from webmine.features.housekeeping.schema import unfinished_tidyings
from webmine.store.fulltext.index import by_collection
from webmine.store.pages import delete_pages
from webmine.store.schema import results


class Unfinished(NamedTuple):
    ids: list[str]
    taxonomy_ids: set[int]  # those that held a deleted page


def note_unfinished(connection: Connection, collection: str, taxonomy_ids: Iterable[int] = ()) -> None:
    row = {"id": uuid.uuid4().hex, "name": collection, "taxonomy_ids": list(taxonomy_ids)}
    connection.execute(insert(unfinished_tidyings), row)


def load_unfinished(connection: Connection) -> dict[str, Unfinished]:
    """By collection."""
    found: dict[str, Unfinished] = {}
    for row in connection.execute(select(unfinished_tidyings)):
        unfinished = found.setdefault(row.name, Unfinished([], set()))
        unfinished.ids.append(row.id)
        unfinished.taxonomy_ids.update(row.taxonomy_ids)
    return found


def mark_finished(connection: Connection, unfinished: Unfinished) -> None:
    done = [{"done": one} for one in unfinished.ids]
    connection.execute(delete(unfinished_tidyings).filter_by(id=bindparam("done")), done)


def erase_pages(connection: Connection, page_ids: Sequence[int]) -> None:
    """Delete pages of which no word may stay, unlike a copy's or a notice's."""
    for collection, members in by_collection(connection, page_ids).items():
        holding = select(filings.c.taxonomy_id).where(filings.c.page_id.in_(members)).distinct()
        note_unfinished(connection, collection, connection.scalars(holding).all())
    quoting = update(results).where(results.c.page_id.in_(page_ids))
    passage = dict.fromkeys(("passage", "passage_url", "passage_heading", "reason"))
    connection.execute(quoting.values(title=results.c.url, snippet="", **passage))
    delete_pages(connection, page_ids)
