"""Writing taxonomies, and the steps that undo goes back through."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from webmine.store import packing
from webmine.store.database import replace_into, upsert
from webmine.store.schema import pages
from webmine.store.taxonomy.taxonomies import category_rows
from webmine.store.taxonomy_schema import categories, filings, taxonomies, taxonomy_centres, taxonomy_steps

MAX_STEPS = 100
_HEAD = ("clustered", "recipe", "evaluation", "classifier")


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


def record_step(
    connection: Connection,
    taxonomy_id: int,
    summary: str,
    rows: Sequence[Filing],
    page_ids: Sequence[int] | None,
) -> None:
    """Call before a change to the filings of `page_ids` (None for all), which are `rows` so far."""
    head = connection.execute(select(taxonomies).where(taxonomies.c.id == taxonomy_id)).one()._asdict()
    before = {
        "head": {name: head[name] for name in _HEAD} if page_ids is None else None,
        "categories": category_rows(connection, taxonomy_id),
        "page_ids": page_ids,
        "filings": rows,
    }
    packed = packing.compress(json.dumps(before, separators=(",", ":")).encode())
    connection.execute(
        insert(taxonomy_steps).values(
            taxonomy_id=taxonomy_id, revision=head["revision"], summary=summary, before=packed
        )
    )
    own = taxonomy_steps.c.taxonomy_id == taxonomy_id
    newest = select(taxonomy_steps.c.revision).where(own).order_by(taxonomy_steps.c.revision.desc())
    too_old = taxonomy_steps.c.revision.not_in(newest.limit(MAX_STEPS).correlate(None))
    connection.execute(delete(taxonomy_steps).where(own, too_old))


def step_summaries(connection: Connection, taxonomy_id: int) -> list[str]:
    """Newest first."""
    query = select(taxonomy_steps.c.summary).where(taxonomy_steps.c.taxonomy_id == taxonomy_id)
    return list(connection.scalars(query.order_by(taxonomy_steps.c.revision.desc())))


def revert_step(connection: Connection, taxonomy_id: int) -> str | None:
    """Go back before the newest step, and return its summary. Pages filed since may lose their category."""
    own = taxonomy_steps.c.taxonomy_id == taxonomy_id
    newest = select(taxonomy_steps).where(own).order_by(taxonomy_steps.c.revision.desc()).limit(1)
    step = connection.execute(newest).first()
    if step is None:
        return None
    connection.execute(delete(taxonomy_steps).where(own, taxonomy_steps.c.revision == step.revision))
    before = json.loads(packing.decompress(step.before))
    if before["head"]:
        update_taxonomy(connection, taxonomy_id, **before["head"])
        connection.execute(delete(taxonomy_centres).filter_by(taxonomy_id=taxonomy_id))
    elif before["page_ids"]:
        outdate_evaluation(connection, taxonomy_id)
    replace_categories(connection, taxonomy_id, before["categories"])
    replace_filings(connection, taxonomy_id, list(map(Filing._make, before["filings"])), before["page_ids"])
    _unfile_strays(connection, taxonomy_id, [row["number"] for row in before["categories"]])
    return step.summary


def _unfile_strays(connection: Connection, taxonomy_id: int, numbers: list[int]) -> None:
    own = filings.c.taxonomy_id == taxonomy_id
    strays = select(filings.c.page_id).where(own, filings.c.category.not_in(numbers)).correlate(None)
    connection.execute(delete(filings).where(own, filings.c.page_id.in_(strays)))
