"""The steps that undo and redo go through. Each holds the state on its other side."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from webmine.features.categories.queries import taxonomy_changes as changes
from webmine.features.categories.queries.taxonomies import category_rows
from webmine.features.categories.queries.taxonomy_changes import Filing
from webmine.features.categories.schema import filings, taxonomies, taxonomy_centres, taxonomy_steps
from webmine.store import packing

MAX_STEPS = 100
_HEAD = ("clustered", "recipe", "evaluation", "classifier")


class Step(NamedTuple):
    revision: int  # of the taxonomy, which the step brought it to
    summary: str


class State(NamedTuple):
    recipe: dict[str, Any]
    categories: list[dict[str, Any]]
    filings: list[Filing]


def record_step(
    connection: Connection,
    taxonomy_id: int,
    summary: str,
    rows: Sequence[Filing],
    page_ids: Sequence[int] | None,
    *,
    only_files: bool = False,
) -> None:
    """Call before a change to the filings of `page_ids` (None for all), which are `rows` so far.

    The steps that were undone can then no longer be redone.
    """
    own = taxonomy_steps.c.taxonomy_id == taxonomy_id
    connection.execute(delete(taxonomy_steps).where(own, taxonomy_steps.c.undone))
    connection.execute(
        insert(taxonomy_steps).values(
            taxonomy_id=taxonomy_id,
            revision=connection.scalar(select(taxonomies.c.revision).filter_by(id=taxonomy_id)),
            summary=summary,
            before=_packed_state(connection, taxonomy_id, rows, page_ids, only_files),
        )
    )
    newest = select(taxonomy_steps.c.revision).where(own).order_by(taxonomy_steps.c.revision.desc())
    too_old = taxonomy_steps.c.revision.not_in(newest.limit(MAX_STEPS).correlate(None))
    connection.execute(delete(taxonomy_steps).where(own, too_old))


def list_steps(connection: Connection, taxonomy_id: int, *, undone: bool = False) -> list[Step]:
    """Return the steps in the order in which undo takes them; or the undone ones, in that of redo."""
    query = select(*taxonomy_steps.c["revision", "summary"]).filter_by(taxonomy_id=taxonomy_id, undone=undone)
    return sorted(map(Step._make, connection.execute(query)), reverse=not undone)


def earlier_states(connection: Connection, taxonomy_id: int) -> Iterator[State]:
    """Yield the taxonomy as it was before each step that kept all of it, the latest first."""
    for step in list_steps(connection, taxonomy_id):
        state = _other_side(connection, taxonomy_id, step)
        if state["head"]:
            yield State(
                state["head"]["recipe"], state["categories"], list(map(Filing._make, state["filings"]))
            )


def reverse_step(connection: Connection, taxonomy_id: int, step: Step) -> bool:
    """Undo the step, or redo it if it is undone. Pages filed since may lose their category.

    Returns whether the step did nothing but file new pages.
    """
    it = (taxonomy_steps.c.taxonomy_id == taxonomy_id) & (taxonomy_steps.c.revision == step.revision)
    other = _other_side(connection, taxonomy_id, step)
    page_ids, only_files = other["page_ids"], other.get("only_files", False)
    rows = changes.load_filings(connection, taxonomy_id, page_ids)
    present = _packed_state(connection, taxonomy_id, rows, page_ids, only_files)
    connection.execute(
        update(taxonomy_steps).where(it).values(before=present, undone=~taxonomy_steps.c.undone)
    )
    if other["head"]:
        changes.update_taxonomy(connection, taxonomy_id, **other["head"])
        connection.execute(delete(taxonomy_centres).filter_by(taxonomy_id=taxonomy_id))
    elif page_ids:
        changes.outdate_evaluation(connection, taxonomy_id)
    changes.replace_categories(connection, taxonomy_id, other["categories"])
    changes.replace_filings(connection, taxonomy_id, list(map(Filing._make, other["filings"])), page_ids)
    _unfile_strays(connection, taxonomy_id, [row["number"] for row in other["categories"]])
    return only_files


def _other_side(connection: Connection, taxonomy_id: int, step: Step) -> dict[str, Any]:
    packed = select(taxonomy_steps.c.before).filter_by(taxonomy_id=taxonomy_id, revision=step.revision)
    return json.loads(packing.decompress(connection.scalars(packed).one()))


def _packed_state(
    connection: Connection,
    taxonomy_id: int,
    rows: Sequence[Filing],
    page_ids: Sequence[int] | None,
    only_files: bool,
) -> bytes:
    head = connection.execute(select(*taxonomies.c[_HEAD]).filter_by(id=taxonomy_id)).one()
    state: dict[str, Any] = {
        "head": head._asdict() if page_ids is None else None,
        "categories": category_rows(connection, taxonomy_id),
        "page_ids": page_ids,
        "filings": rows,
        "only_files": only_files,
    }
    return packing.compress(json.dumps(state, separators=(",", ":")).encode())


def _unfile_strays(connection: Connection, taxonomy_id: int, numbers: list[int]) -> None:
    own = filings.c.taxonomy_id == taxonomy_id
    strays = select(filings.c.page_id).where(own, filings.c.category.not_in(numbers)).correlate(None)
    connection.execute(delete(filings).where(own, filings.c.page_id.in_(strays)))
