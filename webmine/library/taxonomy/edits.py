"""Editing a taxonomy. Each function returns a sentence that says what it did, and `undo` reverts it.

Renaming and moving touch a few rows. Edits that need vectors import their libraries when called.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import Connection, Row

from webmine.errors import InputError
from webmine.library.explore.page_finder import PageFinder
from webmine.library.taxonomy.categories import (
    Category,
    How,
    Origin,
    clean_name,
    find_category,
    look_up,
    mistyped,
    unused_name,
    unused_number,
)
from webmine.library.taxonomy.loading import (
    cache_path,
    count_unfiled,
    load_categories,
    require_head,
    require_taxonomy,
)
from webmine.store.database import Store
from webmine.store.taxonomy import taxonomy_changes as changes
from webmine.store.taxonomy.taxonomy_changes import Filing
from webmine.store.taxonomy.topic_pages import one_page, stream_scope, with_url
from webmine.text.wording import counted

_SCATTER = 0.015  # of moved pages on the map, round the middle of their category


def rename_category(
    store: Store, collection: str, old: str | int, new: str, *, taxonomy: str | None = None
) -> str:
    with store.write() as connection:
        head, categories = _begin(connection, collection, taxonomy)
        category = find_category(categories, old)
        name = unused_name((other for other in categories if other is not category), new)
        summary = f"Renamed {category.name!r} to {name!r}."
        changes.record_step(connection, head.id, summary, [], [])
        category.name, category.named, category.kept = name, True, True
        changes.replace_categories(connection, head.id, list(map(asdict, categories)))
    return summary


def move_pages(
    store: Store,
    collection: str,
    urls: Sequence[str],
    to: str | int,
    *,
    new: bool = False,
    taxonomy: str | None = None,
) -> str:
    """Pin pages to a category. An unknown name makes one, unless it looks like a slip and `new` is off."""
    with store.read() as connection:
        digests = _find_pages(connection, collection, urls)
    with store.write() as connection:
        head, categories = _begin(connection, collection, taxonomy)
        target = (None if new else look_up(categories, to)) or _new_target(categories, to, new)
        is_new = target not in categories
        summary = f"Moved {counted(len(digests), 'page')} to {'the new category ' * is_new}{target.name!r}."
        before = changes.load_filings(connection, head.id, list(digests))
        changes.record_step(connection, head.id, summary, before, list(digests))
        target.kept = True
        changes.replace_categories(connection, head.id, list(map(asdict, categories + [target] * is_new)))
        place = changes.category_place(connection, head.id, target.number)
        changes.replace_filings(connection, head.id, _moved(before, digests, target, place), list(digests))
        changes.outdate_evaluation(connection, head.id)
    return summary


def create_category(
    store: Store, collection: str, name: str, query: str | None = None, *, taxonomy: str | None = None
) -> str:
    """Empty, or with the pages that match a query, now and later. Pages that were moved stay put."""
    if query is not None:
        from webmine.library.taxonomy import reshaping

        return reshaping.apply(store, collection, taxonomy, lambda d: reshaping.create(store, d, name, query))
    with store.write() as connection:
        head, categories = _begin(connection, collection, taxonomy)
        categories.append(_empty_category(categories, name))
        summary = f"Created the empty category {categories[-1].name!r}."
        changes.record_step(connection, head.id, summary, [], [])
        changes.replace_categories(connection, head.id, list(map(asdict, categories)))
    return summary


def merge_categories(
    store: Store,
    collection: str,
    categories: Sequence[str | int],
    name: str | None = None,
    *,
    taxonomy: str | None = None,
) -> str:
    """Into the first. Without `name`, the first name that a user gave stays, or a new one is made."""
    from webmine.library.taxonomy import reshaping

    return reshaping.apply(store, collection, taxonomy, lambda d: reshaping.merge(store, d, categories, name))


def split_category(
    store: Store, collection: str, category: str | int, parts: int = 2, *, taxonomy: str | None = None
) -> str:
    from webmine.library.taxonomy import reshaping

    return reshaping.apply(store, collection, taxonomy, lambda d: reshaping.split(store, d, category, parts))


def delete_category(
    store: Store, collection: str, category: str | int, *, taxonomy: str | None = None
) -> str:
    """The pages of a cluster are set aside; those of a category that the user made are filed again."""
    from webmine.library.taxonomy import reshaping

    return reshaping.apply(store, collection, taxonomy, lambda d: reshaping.delete(store, d, category))


def undo(store: Store, collection: str, *, taxonomy: str | None = None) -> str:
    """Revert the latest edit or clustering. Pages that were filed since are filed again."""
    before = require_taxonomy(store, collection, taxonomy)
    with store.write() as connection:
        changes.claim(connection, before.id)
        summary = changes.revert_step(connection, before.id)
        if summary is None:
            raise InputError(f"There is nothing to undo in the taxonomy {before.name!r}.")
    after = require_taxonomy(store, collection, before.name)
    if 0 < after.filed < before.filed and count_unfiled(store, after):
        from webmine.library.taxonomy.classify import classify_pages

        classify_pages(store, collection, taxonomy=after.name)
    return f"Undone: {summary}"


def drop_taxonomy(store: Store, collection: str, name: str) -> str:
    """With its edits, for good. The pages stay."""
    with store.write() as connection:
        head = require_head(connection, collection, name)
        changes.remove_taxonomy(connection, head.id)
    cache_path(store, collection, head.name).unlink(missing_ok=True)
    return f"Dropped the taxonomy {head.name!r}."


def _begin(connection: Connection, collection: str, taxonomy: str | None) -> tuple[Row, list[Category]]:
    head = require_head(connection, collection, taxonomy)
    changes.claim(connection, head.id)
    return head, load_categories(connection, head.id)


def _find_pages(connection: Connection, collection: str, urls: Sequence[str]) -> dict[int, str]:
    """The digest of each page, by id."""
    if not urls:
        raise InputError("Name at least one page to move.")
    digests: dict[int, str] = {}
    finder = None
    for url in urls:
        found = list(stream_scope(connection, with_url(collection, url), "digest"))
        if not found:
            finder = finder or PageFinder(connection, collection)
            if (page_id := finder.find(url)) is None:
                raise InputError(
                    f"There is no page {url!r} in {collection!r}. `webmine find` gives addresses."
                )
            found = list(stream_scope(connection, one_page(page_id), "digest"))
        digests |= {page.id: page.digest for page in found}
    return digests


def _new_target(categories: list[Category], wanted: str | int, is_meant: bool) -> Category:
    name = clean_name(str(wanted))
    advice = "To make a new category of that name, add --new."
    if not is_meant and name.isdigit():
        raise InputError(f"There is no category number {name}. {advice}")
    if not is_meant and (close := mistyped(categories, name)):
        raise InputError(f"There is no category {name!r}. Did you mean {close.name!r}? {advice}")
    return _empty_category(categories, name)


def _empty_category(categories: list[Category], name: str) -> Category:
    name = unused_name(categories, name)
    return Category(unused_number(categories), name, Origin.HAND, named=True, kept=True)


def _moved(
    before: list[Filing], digests: dict[int, str], target: Category, place: tuple[float, float] | None
) -> list[Filing]:
    filed = {row.page_id for row in before}
    unfiled = [
        Filing(page_id, 0, 0, "", None, 0, 0.5, 0.5, digests[page_id]) for page_id in digests.keys() - filed
    ]
    rows = []
    for row in before + unfiled:
        if row.category != target.number:
            x, y = place or (row.x, row.y)
            angle = row.page_id + row.part
            x, y = x + _SCATTER * math.cos(angle), y + _SCATTER * math.sin(angle)
            row = row._replace(category=target.number, typicality=0, x=min(max(x, 0), 1), y=min(max(y, 0), 1))
        rows.append(row._replace(how=How.MOVED.value, confidence=None))
    return rows
