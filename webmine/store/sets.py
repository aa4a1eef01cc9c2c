"""Saving and loading named sets of pages."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, delete, func, insert, select

from webmine.errors import Hint, InputError
from webmine.store.database import upsert
from webmine.store.schema import gone_page_ids, page_sets, set_members


class PageSet(NamedTuple):
    name: str
    size: int
    origin: str


def members_of(connection: Connection, collection: str, name: str) -> Select[Any]:
    """A subquery of the set's page ids."""
    return select(set_members.c.page_id).where(set_members.c.set_id == _set_id(connection, collection, name))


def load_sets(connection: Connection, collection: str) -> list[PageSet]:
    """A member that is gone stays one, but is not counted."""
    is_counted = (set_members.c.set_id == page_sets.c.id) & set_members.c.page_id.not_in(gone_page_ids)
    size = select(func.count()).where(is_counted).scalar_subquery()
    found = select(page_sets.c.name, size, page_sets.c.origin).where(page_sets.c.collection == collection)
    return [PageSet(*row) for row in connection.execute(found.order_by(page_sets.c.id))]


def insert_set(
    connection: Connection, collection: str, name: str, origin: str, page_ids: Iterable[int]
) -> None:
    added = upsert(connection, page_sets).values(collection=collection, name=name, origin=origin)
    set_id = connection.scalar(added.on_conflict_do_nothing().returning(page_sets.c.id))
    if set_id is None:
        raise InputError(f"There is already a set {name!r}. Choose another name, or delete that set first.")
    if rows := [{"set_id": set_id, "page_id": page_id} for page_id in page_ids]:
        connection.execute(insert(set_members), rows)


def remove_set(connection: Connection, collection: str, name: str) -> None:
    connection.execute(delete(page_sets).where(page_sets.c.id == _set_id(connection, collection, name)))


def _set_id(connection: Connection, collection: str, name: str) -> int:
    named = select(page_sets.c.name, page_sets.c.id).where(page_sets.c.collection == collection)
    known = dict(connection.execute(named.order_by(page_sets.c.name)).all())
    if name not in known:
        save = Hint("Save one with `webmine find --save NAME`.", "Save one under Search.")
        hint = f"The sets are: {', '.join(known)}." if known else save
        raise InputError(f"There is no set {name!r} in {collection}.", hint)
    return known[name]
