"""Named sets of pages. A set keeps the pages that it had when it was saved."""

import random
from collections.abc import Callable, Sequence

from sqlalchemy import Connection

from webmine.errors import InputError
from webmine.features.explore.criteria import Criteria
from webmine.features.explore.finding import matching_ids
from webmine.store.database import Collection
from webmine.store.prepared import storable
from webmine.store.schema import gone_page_ids
from webmine.store.sets import PageSet, insert_set, load_sets, members_of, remove_set

MAX_NAME_CHARACTERS = 100
# name: what it does to the first set with the others, and the word that joins their names
OPERATIONS: dict[str, tuple[Callable[..., set[int]], str]] = {
    "union": (set.union, "or"),
    "intersect": (set.intersection, "and"),
    "subtract": (set.difference, "without"),
}


def list_sets(collection: Collection) -> list[PageSet]:
    with collection.read() as connection:
        return load_sets(connection, collection.name)


def save_set(collection: Collection, name: str, criteria: Criteria, *, wait: bool = True) -> PageSet:
    """Keep the pages that meet the criteria under a new name. `wait` is as for `find`."""
    return _save(collection, name, str(criteria), matching_ids(collection, criteria, wait))


def combine_sets(collection: Collection, name: str, operation: str, names: Sequence[str]) -> PageSet:
    """Make a new set by `union`, `intersect` or `subtract` (the first set without the others)."""
    if operation not in OPERATIONS:
        raise InputError(f"There is no operation {operation!r}. Choose from: {', '.join(OPERATIONS)}.")
    if len(names) < 2:
        raise InputError("Name at least two sets to combine.")
    combine, joiner = OPERATIONS[operation]
    with collection.read() as connection:
        page_ids = combine(*(_members(connection, collection.name, other) for other in names))
        live = page_ids.difference(connection.scalars(gone_page_ids))
    saved = _save(collection, name, f" {joiner} ".join(names), sorted(page_ids))
    return saved._replace(size=len(live))


def sample_set(
    collection: Collection, name: str, size: int, source: str | None = None, seed: int = 0
) -> PageSet:
    """Make a new set of `size` pages drawn at random from a set, or from the whole collection."""
    if size < 1:
        raise InputError(f"A sample needs at least 1 page, not {size}.")
    pool = matching_ids(collection, Criteria(page_set=source or ""))
    drawn = random.Random(seed).sample(pool, min(size, len(pool)))
    return _save(collection, name, f"sample of {source or 'all pages'}, seed {seed}", drawn)


def delete_set(collection: Collection, name: str) -> None:
    """The pages stay in the collection."""
    with collection.write() as connection:
        remove_set(connection, collection.name, name)


def _members(connection: Connection, collection: str, name: str) -> set[int]:
    return set(connection.scalars(members_of(connection, collection, name)))


def _save(collection: Collection, name: str, origin: str, page_ids: Sequence[int]) -> PageSet:
    name = " ".join(storable(name).split())
    if not 0 < len(name) <= MAX_NAME_CHARACTERS:
        raise InputError(f"A set needs a name of 1 to {MAX_NAME_CHARACTERS} characters.")
    saved = PageSet(name, len(page_ids), storable(origin))
    with collection.write() as connection:
        insert_set(connection, collection.name, saved.name, saved.origin, page_ids)
    return saved
