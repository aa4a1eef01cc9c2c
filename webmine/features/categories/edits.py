"""Editing a taxonomy. Each function returns a sentence that says what it did, and `undo` reverts it.

Renaming and moving touch a few rows. Edits that need vectors import their libraries when called.
"""

from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import Connection, Row

from webmine.errors import InputError
from webmine.features.categories.categories import (
    Category,
    Origin,
    Stale,
    clean_name,
    find_category,
    look_up,
    mistyped,
    unused_name,
    unused_number,
)
from webmine.features.categories.loading import (
    cache_path,
    count_unfiled,
    load_categories,
    require_head,
    require_taxonomy,
)
from webmine.features.categories.moving import (
    PagePassage,
    find_pages,
    find_passages,
    with_pages_moved,
    with_passages_moved,
)
from webmine.features.categories.queries import taxonomy_changes as changes
from webmine.features.categories.queries.steps import list_steps, record_step, reverse_step
from webmine.features.categories.queries.taxonomy_changes import Filing
from webmine.features.categories.recipe import Recipe
from webmine.store.database import Collection
from webmine.text.messages.wording import counted


def rename_category(collection: Collection, old: str | int, new: str, *, taxonomy: str | None = None) -> str:
    with collection.write() as connection:
        head, categories = _begin(connection, collection.name, taxonomy)
        category = find_category(categories, old)
        name = unused_name((other for other in categories if other is not category), new)
        summary = f"Renamed {category.name!r} to {name!r}."
        record_step(connection, head.id, summary, [], [])
        category.name, category.named, category.kept = name, True, True
        changes.replace_categories(connection, head.id, list(map(asdict, categories)))
    return summary


def move_pages(
    collection: Collection,
    urls: Sequence[str],
    to: str | int,
    *,
    new: bool = False,
    taxonomy: str | None = None,
) -> str:
    """Pin pages to a category. An unknown name makes one, unless it looks like a slip and `new` is off."""
    with collection.read() as connection:
        digests = {
            page.id: page.digest for page in find_pages(connection, collection.name, urls, "digest").values()
        }
    with collection.write() as connection:
        head, categories = _begin(connection, collection.name, taxonomy)
        before = changes.load_filings(connection, head.id, list(digests))
        what = counted(len(digests), "page")
        if passages := sum(row.part > 0 for row in before):
            what += f", with {counted(passages, 'passage')},"
        target, summary = _record_move(connection, head, categories, to, new, what, before, list(digests))
        place = changes.category_place(connection, head.id, target)
        changes.replace_filings(
            connection, head.id, with_pages_moved(before, digests, target, place), list(digests)
        )
    return summary


def move_passages(
    collection: Collection,
    passages: Sequence[PagePassage],
    to: str | int,
    *,
    new: bool = False,
    taxonomy: str | None = None,
) -> str:
    """As `move_pages`, in a taxonomy of segments or paragraphs. The pages' other passages stay."""
    with collection.write() as connection:
        head, categories = _begin(connection, collection.name, taxonomy)
        if not Recipe(**head.recipe).partitioned:
            raise InputError(f"The taxonomy {head.name!r} sorts whole pages, so it has no passages to move.")
        chosen, texts = find_passages(connection, collection.name, head.recipe["by"], passages)
        before = changes.load_filings(connection, head.id, list(texts))
        what = counted(len(chosen), "passage")
        target, summary = _record_move(connection, head, categories, to, new, what, before, list(texts))
        place = changes.category_place(connection, head.id, target)
        rows = with_passages_moved(before, chosen, texts, target, place)
        changes.replace_filings(connection, head.id, rows, list(texts))
    return summary


def create_category(
    collection: Collection, name: str, query: str | None = None, *, taxonomy: str | None = None
) -> str:
    """Empty, or with the pages that match a query, now and later. Pages that were moved stay put."""
    if query is not None:
        from webmine.features.categories.editing import reshaping

        return reshaping.apply(
            collection, taxonomy, lambda d: reshaping.create(collection.store, d, name, query)
        )
    with collection.write() as connection:
        head, categories = _begin(connection, collection.name, taxonomy)
        categories.append(_empty_category(categories, name))
        summary = f"Created the empty category {categories[-1].name!r}."
        record_step(connection, head.id, summary, [], [])
        changes.replace_categories(connection, head.id, list(map(asdict, categories)))
    return summary


def merge_categories(
    collection: Collection,
    categories: Sequence[str | int],
    name: str | None = None,
    *,
    taxonomy: str | None = None,
) -> str:
    """Into the first. Without `name`, the first name that a user gave stays, or a new one is made."""
    from webmine.features.categories.editing import reshaping

    return reshaping.apply(
        collection, taxonomy, lambda d: reshaping.merge(collection.store, d, categories, name)
    )


def split_category(
    collection: Collection, category: str | int, parts: int = 2, *, taxonomy: str | None = None
) -> str:
    from webmine.features.categories.editing import reshaping

    return reshaping.apply(
        collection, taxonomy, lambda d: reshaping.split(collection.store, d, category, parts)
    )


def delete_category(collection: Collection, category: str | int, *, taxonomy: str | None = None) -> str:
    """The pages of a cluster are set aside; those of a category that the user made go back."""
    from webmine.features.categories.editing import reshaping

    return reshaping.apply(collection, taxonomy, lambda d: reshaping.delete(collection.store, d, category))


def undo(collection: Collection, *, taxonomy: str | None = None) -> str:
    """Revert the latest edit or clustering. Pages that were filed since are filed again."""
    return reverse(collection, taxonomy, is_redo=False)


def redo(collection: Collection, *, taxonomy: str | None = None) -> str:
    """Make again the edit or clustering that was undone last, unless another was made since."""
    return reverse(collection, taxonomy, is_redo=True)


def reverse(collection: Collection, taxonomy: str | None, *, is_redo: bool, seen: int | None = None) -> str:
    """Undo or redo. `seen` is the revision of the step that a screen offered; it must be the next."""
    before, verb = require_taxonomy(collection, taxonomy), "redo" if is_redo else "undo"
    with collection.write() as connection:
        changes.claim(connection, before.id)
        step = next(iter(list_steps(connection, before.id, undone=is_redo)), None)
        if seen is not None and (step is None or step.revision != seen):
            raise Stale(f"What there is to {verb}")
        if step is None:
            raise InputError(f"There is nothing to {verb} in the taxonomy {before.name!r}.")
        only_files = reverse_step(connection, before.id, step)
    after = require_taxonomy(collection, before.name)
    if not only_files and 0 < after.filed < before.filed and count_unfiled(collection.store, after):
        from webmine.features.categories.classify import classify_pages

        classify_pages(collection, taxonomy=after.name)
    return f"{'Redone' if is_redo else 'Undone'}: {step.summary}"


def drop_taxonomy(collection: Collection, name: str) -> str:
    """With its edits, for good. The pages stay."""
    with collection.write() as connection:
        head = require_head(connection, collection.name, name)
        changes.remove_taxonomy(connection, head.id)
    cache_path(collection, head.name).unlink(missing_ok=True)
    return f"Dropped the taxonomy {head.name!r}."


def _begin(connection: Connection, collection: str, taxonomy: str | None) -> tuple[Row, list[Category]]:
    head = require_head(connection, collection, taxonomy)
    changes.claim(connection, head.id)
    return head, load_categories(connection, head.id)


def _record_move(
    connection: Connection,
    head: Row,
    categories: list[Category],
    to: str | int,
    new: bool,
    what: str,
    before: list[Filing],
    page_ids: list[int],
) -> tuple[int, str]:
    """Do all of a move but the filing. Returns the target's number, and the summary."""
    target = (None if new else look_up(categories, to)) or _new_target(categories, to, new)
    is_new = target not in categories
    summary = f"Moved {what} to {'the new category ' * is_new}{target.name!r}."
    record_step(connection, head.id, summary, before, page_ids)
    target.kept = True
    changes.replace_categories(connection, head.id, list(map(asdict, categories + [target] * is_new)))
    changes.outdate_evaluation(connection, head.id)
    return target.number, summary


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
