"""Writing taxonomies, and the steps of undo and redo, each of which holds the state on its other side."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, delete, exists, insert, select, update

from webmine.features.categories.queries.reading import list_revisions, load_categories, load_filings
from webmine.features.categories.schema import (
    categories,
    filings,
    taxonomies,
    taxonomy_centres,
    taxonomy_steps,
)
from webmine.features.categories.taxonomy import Category, Filing
from webmine.store import packing
from webmine.store.database import replace_into, upsert
from webmine.store.schema import gone_page_ids, pages

MAX_STEPS = 100
_HEAD = ("clustered", "recipe", "evaluation", "classifier")


def add_taxonomy(connection: Connection, collection: str, name: str) -> int | None:
    """The new id; None if the name is taken."""
    row = {"collection": collection, "name": name, "revision": 1, "clustered": 0, "recipe": {}}
    return connection.scalar(
        upsert(connection, taxonomies).on_conflict_do_nothing().returning(taxonomies.c.id), row
    )


def remove_taxonomy(connection: Connection, taxonomy_id: int) -> None:
    connection.execute(delete(taxonomies).filter_by(id=taxonomy_id))


def claim(connection: Connection, taxonomy_id: int, seen_revision: int | None = None) -> bool:
    """Begin a change, keeping other writers out. False if there was one since `seen_revision`."""
    raised = update(taxonomies).filter_by(id=taxonomy_id)
    if seen_revision is not None:
        raised = raised.where(taxonomies.c.revision == seen_revision)
    return connection.execute(raised.values(revision=taxonomies.c.revision + 1)).rowcount == 1


def update_taxonomy(connection: Connection, taxonomy_id: int, **values: Any) -> None:
    connection.execute(update(taxonomies).filter_by(id=taxonomy_id).values(values))


def save_evaluation(connection: Connection, taxonomy_id: int, revision: int, data: dict[str, Any]) -> None:
    """`revision` is the one that was measured."""
    current = connection.scalar(select(taxonomies.c.revision).filter_by(id=taxonomy_id))
    update_taxonomy(connection, taxonomy_id, evaluation=data | {"outdated": current != revision})


def outdate_evaluation(connection: Connection, taxonomy_id: int) -> None:
    if data := connection.scalar(select(taxonomies.c.evaluation).filter_by(id=taxonomy_id)):
        update_taxonomy(connection, taxonomy_id, evaluation=data | {"outdated": True})


def replace_categories(connection: Connection, taxonomy_id: int, new: Iterable[Category]) -> None:
    connection.execute(delete(categories).filter_by(taxonomy_id=taxonomy_id))
    if rows := [{column.name: getattr(one, column.name) for column in categories.c[1:]} for one in new]:
        connection.execute(insert(categories).values(taxonomy_id=taxonomy_id), rows)


def drop_empty_categories(connection: Connection, taxonomy_id: int) -> bool:
    """Those that the user made or edited stay. Returns whether any page is still filed."""
    claim(connection, taxonomy_id)
    outdate_evaluation(connection, taxonomy_id)
    connection.execute(delete(taxonomy_centres).filter_by(taxonomy_id=taxonomy_id))
    used = select(filings.c.category).filter_by(taxonomy_id=taxonomy_id)
    is_empty = (categories.c.taxonomy_id == taxonomy_id) & categories.c.number.not_in(used)
    connection.execute(delete(categories).where(is_empty, ~categories.c.kept))
    connection.execute(update(categories).where(is_empty).values(terms=[]))
    return connection.scalar(used.limit(1)) is not None


def replace_filings(
    connection: Connection, taxonomy_id: int, rows: Sequence[Filing], page_ids: Collection[int] | None = None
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


def keep_filed(connection: Connection, page_id: int, old_digest: str | None, digest: str) -> None:
    """After a rereading. Only a page that is filed passage by passage has to be filed again."""
    parts = filings.alias()
    by_passage = exists().where(
        parts.c.page_id == page_id, parts.c.taxonomy_id == filings.c.taxonomy_id, parts.c.part > 0
    )
    filed = update(filings).filter_by(page_id=page_id, digest=old_digest).where(~by_passage)
    connection.execute(filed, {"digest": digest})


def gone_pages(connection: Connection) -> set[int]:
    return set(connection.scalars(gone_page_ids))


def save_centres(connection: Connection, taxonomy_id: int, revision: int, pages: int, data: bytes) -> None:
    row = {"taxonomy_id": taxonomy_id, "revision": revision, "pages": pages, "data": packing.compress(data)}
    connection.execute(replace_into(connection, taxonomy_centres), row)


def record_step(
    connection: Connection,
    taxonomy_id: int,
    summary: str,
    page_ids: list[int] | None,
    only_files: bool = False,
) -> None:
    """Call before a change to the filings of `page_ids` (None for all). What was undone is then lost."""
    connection.execute(delete(taxonomy_steps).filter_by(taxonomy_id=taxonomy_id, undone=True))
    revision = connection.scalar(select(taxonomies.c.revision).filter_by(id=taxonomy_id))
    before = _packed(_present(connection, taxonomy_id, page_ids) | {"only_files": only_files})
    step = {"taxonomy_id": taxonomy_id, "revision": revision, "summary": summary, "before": before}
    connection.execute(insert(taxonomy_steps), step)
    for old in list_revisions(connection, taxonomy_id)[MAX_STEPS:]:
        connection.execute(delete(taxonomy_steps).filter_by(taxonomy_id=taxonomy_id, revision=old.number))


def earlier_states(connection: Connection, taxonomy_id: int) -> Iterator[dict[str, Any]]:
    """Yield the taxonomy as it was before each step that kept all of it, the latest first."""
    for step in list_revisions(connection, taxonomy_id):
        if (state := _other_side(connection, taxonomy_id, step.number))["head"]:
            yield state


def reverse_step(connection: Connection, taxonomy_id: int, revision: int) -> bool:
    """Undo the step, or redo it if it is undone. Pages filed since may lose their category.

    Returns whether the step did nothing but file new pages.
    """
    other = _other_side(connection, taxonomy_id, revision)
    present = _packed(other | _present(connection, taxonomy_id, other["page_ids"]))
    step = update(taxonomy_steps).filter_by(taxonomy_id=taxonomy_id, revision=revision)
    connection.execute(step.values(before=present, undone=~taxonomy_steps.c.undone))
    if other["head"]:
        update_taxonomy(connection, taxonomy_id, **other["head"])
        connection.execute(delete(taxonomy_centres).filter_by(taxonomy_id=taxonomy_id))
    elif other["page_ids"]:
        outdate_evaluation(connection, taxonomy_id)
    replace_categories(connection, taxonomy_id, other["categories"])
    replace_filings(connection, taxonomy_id, other["filings"], other["page_ids"])
    own, numbers = filings.c.taxonomy_id == taxonomy_id, [one.number for one in other["categories"]]
    strays = select(filings.c.page_id).where(own, filings.c.category.not_in(numbers)).correlate(None)
    connection.execute(delete(filings).where(own, filings.c.page_id.in_(strays)))
    return other.get("only_files", False)


def reword_categories(
    connection: Connection, taxonomy_id: int, reword: Callable[[Category], Category]
) -> None:
    """Also those that undo or redo would bring back."""
    claim(connection, taxonomy_id)
    replace_categories(connection, taxonomy_id, map(reword, load_categories(connection, taxonomy_id)))
    steps = select(*taxonomy_steps.c["revision", "summary"]).filter_by(taxonomy_id=taxonomy_id)
    for revision, summary in connection.execute(steps).all():
        state = _other_side(connection, taxonomy_id, revision)
        for place, category in enumerate(state["categories"]):
            state["categories"][place] = reworded = reword(category)
            summary = summary.replace(category.name, reworded.name)
        if state["head"]:  # their measures name categories too
            state["head"] |= {"evaluation": None, "classifier": None}
        step = update(taxonomy_steps).filter_by(taxonomy_id=taxonomy_id, revision=revision)
        connection.execute(step.values(summary=summary, before=_packed(state)))


def _present(connection: Connection, taxonomy_id: int, page_ids: list[int] | None) -> dict[str, Any]:
    head = connection.execute(select(*taxonomies.c[_HEAD]).filter_by(id=taxonomy_id)).one()
    return {
        "head": head._asdict() if page_ids is None else None,
        "categories": load_categories(connection, taxonomy_id),
        "page_ids": page_ids,
        "filings": load_filings(connection, taxonomy_id, page_ids),
    }


def _packed(state: dict[str, Any]) -> bytes:
    return packing.compress(json.dumps(state, separators=(",", ":"), default=asdict).encode())


def _other_side(connection: Connection, taxonomy_id: int, revision: int) -> dict[str, Any]:
    packed = select(taxonomy_steps.c.before).filter_by(taxonomy_id=taxonomy_id, revision=revision)
    state = json.loads(packing.decompress(connection.scalars(packed).one()))
    state["categories"] = [Category(**values) for values in state["categories"]]
    state["filings"] = list(map(Filing._make, state["filings"]))
    return state
