"""The edits that touch a few rows and need no vectors. Each returns a sentence that says what it did."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row

from webmine.errors import Hint, InputError
from webmine.features.categories.passages import page_filings
from webmine.features.categories.queries import reading, writing
from webmine.features.categories.taxonomy import (
    Category,
    Filing,
    How,
    Origin,
    Recipe,
    Stale,
    clean_name,
    find_category,
    look_up,
    mistyped,
    unused_name,
    unused_number,
)
from webmine.store.database import Collection
from webmine.store.pages import find_page
from webmine.store.prepared import digest_of
from webmine.store.summaries import PageFinder, among
from webmine.text.messages.wording import counted

_SCATTER = 0.015  # of moved pages on the map, round the middle of their category


class PagePassage(NamedTuple):
    url: str
    part: int  # from 1
    stamp: str | None = None  # of its text, as a screen showed it


class _Edit(NamedTuple):
    connection: Connection
    head: Row[Any]
    categories: list[Category]  # saved when the edit ends

    def record(self, summary: str, page_ids: Iterable[int] = ()) -> str:
        """Call it before the pages' filings change."""
        writing.record_step(self.connection, self.head.id, summary, list(page_ids))
        return summary

    def add_category(self, name: str) -> Category:
        name, number = unused_name(self.categories, name), unused_number(self.categories)
        self.categories.append(Category(number, name, Origin.HAND, named=True, kept=True))
        return self.categories[-1]


@contextmanager
def _editing(collection: Collection, taxonomy: str | None) -> Iterator[_Edit]:
    with collection.write() as connection:
        head = reading.require_head(connection, collection.name, taxonomy)
        writing.claim(connection, head.id)
        categories = reading.load_categories(connection, head.id)
        yield _Edit(connection, head, categories)
        writing.replace_categories(connection, head.id, categories)


def rename_category(collection: Collection, old: str | int, new: str, *, taxonomy: str | None = None) -> str:
    with _editing(collection, taxonomy) as edit:
        category = find_category(edit.categories, old)
        name = unused_name((other for other in edit.categories if other is not category), new)
        summary = edit.record(f"Renamed {category.name!r} to {name!r}.")
        category.name, category.named, category.kept = name, True, True
    return summary


def create_empty_category(collection: Collection, name: str, taxonomy: str | None) -> str:
    with _editing(collection, taxonomy) as edit:
        return edit.record(f"Created the empty category {edit.add_category(name).name!r}.")


def move_pages(
    collection: Collection,
    urls: Sequence[str],
    to: str | int,
    *,
    new: bool = False,
    taxonomy: str | None = None,
) -> str:
    """Pin pages to a category. An unknown name makes one, unless it looks like a slip and `new` is off."""
    page_ids = set(_find_pages(collection, urls).values())
    with _editing(collection, taxonomy) as edit:
        rows = reading.load_filings(edit.connection, edit.head.id, page_ids)
        what = counted(len(page_ids), "page")
        if passages := sum(row.part > 0 for row in rows):
            what += f", with {counted(passages, 'passage')},"
        unfiled = among(list(page_ids - {row.page_id for row in rows}))
        rows += [
            Filing(p.id, digest=p.digest) for p in reading.stream_scope(edit.connection, unfiled, "digest")
        ]
        summary, moved = _move(edit, what, rows, to, new)
        writing.replace_filings(edit.connection, edit.head.id, moved, page_ids)
    return summary


def move_passages(
    collection: Collection,
    passages: Sequence[PagePassage],
    to: str | int,
    *,
    new: bool = False,
    taxonomy: str | None = None,
) -> str:
    """As `move_pages`, in a taxonomy of passages. The others stay; a page follows most of its words."""
    ids = _find_pages(collection, [passage.url for passage in passages])
    with _editing(collection, taxonomy) as edit:
        if not (recipe := Recipe(**edit.head.recipe)).partitioned:
            raise InputError(
                f"The taxonomy {edit.head.name!r} sorts whole pages, so it has no passages to move."
            )
        texts = reading.load_texts(edit.connection, ids.values(), recipe)
        for url, part, stamp in passages:
            if stamp not in (None, digest_of(texts[ids[url], part]) if (ids[url], part) in texts else None):
                raise Stale("A ticked passage")
            if (ids[url], part) not in texts:
                last = sum(page_id == ids[url] for page_id, _ in texts)
                raise InputError(f"{url} has no passage {part}: they are numbered from 1 to {last}.")
        chosen = {(ids[url], part) for url, part, _ in passages}
        filed = reading.load_filings(edit.connection, edit.head.id, list(ids.values()))
        if len(own := [row for row in filed if row[:2] in chosen]) < len(chosen):
            raise InputError(
                "The page is new or has changed, so its passages are not all filed. Classify first."
            )
        summary, moved = _move(edit, counted(len(chosen), "passage"), own, to, new)
        rows = sorted(moved + [row for row in filed if row.part and row not in own])
        rows += page_filings(rows, [len(texts.get(row[:2], "").split()) for row in rows])
        writing.replace_filings(edit.connection, edit.head.id, rows, list(ids.values()))
    return summary


def _find_pages(collection: Collection, urls: Sequence[str]) -> dict[str, int]:
    """Return the page that each address, or end of one, stands for."""
    if not urls:
        raise InputError("Name at least one page to move.")
    found = {}
    with collection.read() as connection:
        finder = cache(partial(PageFinder, connection, collection.name))  # it reads every address
        for url in urls:
            page = find_page(connection, collection.name, url)
            if (page_id := page.id if page else finder().find(url)) is None:
                advice = Hint("`webmine find` gives addresses.")
                raise InputError(f"There is no page {url!r} in {collection.name!r}.", advice)
            found[url] = page_id
    return found


def _move(edit: _Edit, what: str, rows: list[Filing], to: str | int, new: bool) -> tuple[str, list[Filing]]:
    """Do all of a move but the filing. Returns the summary, and the rows as they are to be."""
    known = None if new else look_up(edit.categories, to)
    if not (known or new):
        _refuse_slip(edit.categories, clean_name(str(to)))
    target = known or edit.add_category(str(to))
    target.kept = True
    summary = f"Moved {what} to {'the new category ' * (not known)}{target.name!r}."
    edit.record(summary, {row.page_id for row in rows})
    writing.outdate_evaluation(edit.connection, edit.head.id)
    place = reading.category_place(edit.connection, edit.head.id, target.number)
    return summary, [_moved(row, target.number, place) for row in rows]


def _refuse_slip(categories: list[Category], name: str) -> None:
    advice = Hint("To make a new category of that name, add --new.")
    if name.isdigit():
        raise InputError(f"There is no category number {name}.", advice)
    if close := mistyped(categories, name):
        raise InputError(f"There is no category {name!r}. Did you mean {close.name!r}?", advice)


def _moved(row: Filing, number: int, place: tuple[float, float] | None) -> Filing:
    if row.category != number:
        x, y = place or (row.x, row.y)
        angle = row.page_id + row.part
        x, y = x + _SCATTER * math.cos(angle), y + _SCATTER * math.sin(angle)
        row = row._replace(category=number, typicality=0, x=min(max(x, 0), 1), y=min(max(y, 0), 1))
    return row._replace(how=How.MOVED.value, confidence=None)


def undo(collection: Collection, *, taxonomy: str | None = None) -> str:
    """Revert the latest edit or clustering. Pages that were filed since are filed again."""
    return reverse(collection, taxonomy, is_redo=False)


def redo(collection: Collection, *, taxonomy: str | None = None) -> str:
    """Make again the edit or clustering that was undone last, unless another was made since."""
    return reverse(collection, taxonomy, is_redo=True)


def reverse(collection: Collection, taxonomy: str | None, *, is_redo: bool, seen: int | None = None) -> str:
    """Undo or redo. `seen` is the revision of the step that a screen offered; it must be the next."""
    before, verb = reading.require_taxonomy(collection, taxonomy), "redo" if is_redo else "undo"
    with collection.write() as connection:
        writing.claim(connection, before.id)
        step = next(iter(reading.list_revisions(connection, before.id, undone=is_redo)), None)
        if seen is not None and (step is None or step.number != seen):
            raise Stale(f"What there is to {verb}")
        if step is None:
            raise InputError(f"There is nothing to {verb} in the taxonomy {before.name!r}.")
        only_files = writing.reverse_step(connection, before.id, step.number)
    after = reading.require_taxonomy(collection, before.name)
    if not only_files and 0 < after.filed < before.filed and reading.count_unfiled(collection, after):
        from webmine.features.categories.classify import classify_pages

        classify_pages(collection, taxonomy=after.name)
    return f"{'Redone' if is_redo else 'Undone'}: {step.summary}"


def drop_taxonomy(collection: Collection, name: str) -> str:
    """With its edits, for good. The pages stay."""
    with collection.write() as connection:
        head = reading.require_head(connection, collection.name, name)
        writing.remove_taxonomy(connection, head.id)
    reading.cache_path(collection, head.name).unlink(missing_ok=True)
    return f"Dropped the taxonomy {head.name!r}."
