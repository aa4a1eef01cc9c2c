"""Writing taxonomies."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from webmine.features.categories.schema import categories, filings, taxonomies, taxonomy_centres
from webmine.store import packing
from webmine.store.database import replace_into, upsert
from webmine.store.schema import pages


class Filing(NamedTuple):
    page_id: int
    part: int
    category: int
    how: str
    confidence: float | None
    typicality: float
    x: float
    y: float
    digest: str


class StoredCentres(NamedTuple):
    revision: int
    data: bytes


def add_taxonomy(connection: Connection, collection: str, name: str) -> int | None:
    """The new id; None if the name is taken."""
    added = upsert(connection, taxonomies).values(
        collection=collection, name=name, revision=1, clustered=0, recipe={}
    )
    return connection.scalar(added.on_conflict_do_nothing().returning(taxonomies.c.id))


def remove_taxonomy(connection: Connection, taxonomy_id: int) -> None:
    connection.execute(delete(taxonomies).where(taxonomies.c.id == taxonomy_id))


def claim(connection: Connection, taxonomy_id: int, seen_revision: int | None = None) -> bool:
    """Begin a change, keeping other writers out. False if there was one since `seen_revision`."""
    raised = update(taxonomies).where(taxonomies.c.id == taxonomy_id)
    if seen_revision is not None:
        raised = raised.where(taxonomies.c.revision == seen_revision)
    return connection.execute(raised.values(revision=taxonomies.c.revision + 1)).rowcount == 1


def update_taxonomy(connection: Connection, taxonomy_id: int, **values: Any) -> None:
    connection.execute(update(taxonomies).where(taxonomies.c.id == taxonomy_id).values(values))


def save_evaluation(connection: Connection, taxonomy_id: int, revision: int, data: dict[str, Any]) -> None:
    """`revision` is the one that was measured."""
    current = connection.scalar(select(taxonomies.c.revision).where(taxonomies.c.id == taxonomy_id))
    update_taxonomy(connection, taxonomy_id, evaluation=data | {"outdated": current != revision})


def outdate_evaluation(connection: Connection, taxonomy_id: int) -> None:
    if data := connection.scalar(select(taxonomies.c.evaluation).where(taxonomies.c.id == taxonomy_id)):
        update_taxonomy(connection, taxonomy_id, evaluation=data | {"outdated": True})


def replace_categories(connection: Connection, taxonomy_id: int, rows: Sequence[dict[str, Any]]) -> None:
    connection.execute(delete(categories).where(categories.c.taxonomy_id == taxonomy_id))
    if rows:
        columns = [name for name in categories.c.keys() if name in rows[0]]  # noqa: SIM118
        values = [{name: row[name] for name in columns} for row in rows]
        connection.execute(insert(categories).values(taxonomy_id=taxonomy_id), values)


def load_filings(
    connection: Connection, taxonomy_id: int, page_ids: Sequence[int] | None = None
) -> list[Filing]:
    """Those of some pages, or of all."""
    query = select(*(filings.c[name] for name in Filing._fields)).where(filings.c.taxonomy_id == taxonomy_id)
    if page_ids is not None:
        query = query.where(filings.c.page_id.in_(page_ids))
    return list(map(Filing._make, connection.execute(query)))


def replace_filings(
    connection: Connection, taxonomy_id: int, rows: Sequence[Filing], page_ids: Sequence[int] | None = None
) -> None:
    """Those of some pages, or of all. Pages that were deleted meanwhile are left out."""
    collection = select(taxonomies.c.collection).where(taxonomies.c.id == taxonomy_id).scalar_subquery()
    old = delete(filings).where(filings.c.taxonomy_id == taxonomy_id)
    stored = select(pages.c.id).where(pages.c.collection == collection)
    if page_ids is not None:
        old, stored = old.where(filings.c.page_id.in_(page_ids)), stored.where(pages.c.id.in_(page_ids))
    connection.execute(old)
    existing = set(connection.scalars(stored))
    if values := [row._asdict() for row in rows if row.page_id in existing]:
        connection.execute(insert(filings).values(taxonomy_id=taxonomy_id), values)


def save_centres(connection: Connection, taxonomy_id: int, revision: int, pages: int, data: bytes) -> None:
    values = {
        "taxonomy_id": taxonomy_id,
        "revision": revision,
        "pages": pages,
        "data": packing.compress(data),
    }
    connection.execute(replace_into(connection, taxonomy_centres).values(values))


def load_centres(connection: Connection, taxonomy_id: int) -> StoredCentres | None:
    row = connection.execute(select(taxonomy_centres).filter_by(taxonomy_id=taxonomy_id)).first()
    return StoredCentres(row.revision, packing.decompress(row.data)) if row else None


def centres_state(connection: Connection, taxonomy_id: int) -> Row[int, int] | None:
    """Return the `revision` at which the centres were made, and from how many `pages`."""
    state = select(taxonomy_centres.c.revision, taxonomy_centres.c.pages)
    return connection.execute(state.filter_by(taxonomy_id=taxonomy_id)).first()


def category_place(connection: Connection, taxonomy_id: int, number: int) -> tuple[float, float] | None:
    """The middle of a category on the map."""
    middle = select(func.avg(filings.c.x), func.avg(filings.c.y))
    x, y = connection.execute(
        middle.where(filings.c.taxonomy_id == taxonomy_id, filings.c.category == number)
    ).one()
    return None if x is None else (x, y)
