"""What a move of pages or passages does to their filings."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row

from webmine.errors import InputError
from webmine.features.categories.categories import How, Stale
from webmine.features.categories.passages import page_filings, passage_columns, passages_of
from webmine.features.categories.queries.taxonomy_changes import Filing
from webmine.features.categories.queries.topic_pages import one_page, stream_scope, with_url
from webmine.store.page_finder import PageFinder
from webmine.text.stamps import stamp_of

_SCATTER = 0.015  # of moved pages on the map, round the middle of their category
Place = tuple[float, float] | None  # the middle of a category on the map


class PagePassage(NamedTuple):
    url: str
    part: int  # from 1
    stamp: str | None = None  # of its text, as a screen showed it


def find_pages(
    connection: Connection, collection: str, urls: Sequence[str], *columns: str
) -> dict[str, Row[Any]]:
    """Return the page that each address, or end of one, stands for."""
    if not urls:
        raise InputError("Name at least one page to move.")
    pages, finder = {}, None
    for url in dict.fromkeys(urls):
        found = list(stream_scope(connection, with_url(collection, url), *columns))
        if not found:
            finder = finder or PageFinder(connection, collection)
            if (page_id := finder.find(url)) is None:
                raise InputError(
                    f"There is no page {url!r} in {collection!r}. `webmine find` gives addresses."
                )
            found = list(stream_scope(connection, one_page(page_id), *columns))
        pages[url] = found[0]
    return pages


def find_passages(
    connection: Connection, collection: str, by: str, wanted: Sequence[PagePassage]
) -> tuple[set[tuple[int, int]], dict[int, list[str]]]:
    """Return the page id and part of each passage, and all the passages of those pages."""
    pages = find_pages(connection, collection, [passage.url for passage in wanted], *passage_columns(by))
    texts = {page.id: passages_of(page, by) for page in pages.values()}
    for url, part, stamp in wanted:
        own = texts[pages[url].id]
        if stamp is not None and not (0 < part <= len(own) and stamp_of(own[part - 1]) == stamp):
            raise Stale("A ticked passage")
        if not 0 < part <= len(own):
            raise InputError(f"{url} has no passage {part}: they are numbered from 1 to {len(own)}.")
    return {(pages[url].id, part) for url, part, _ in wanted}, texts


def with_pages_moved(
    before: list[Filing], digests: dict[int, str], number: int, place: Place
) -> list[Filing]:
    """`digests` are those of the pages, which need not be filed yet."""
    new = digests.keys() - {row.page_id for row in before}
    unfiled = [Filing(page_id, 0, 0, "", None, 0, 0.5, 0.5, digests[page_id]) for page_id in new]
    return [_moved(row, number, place) for row in before + unfiled]


def with_passages_moved(
    before: list[Filing], chosen: set[tuple[int, int]], texts: dict[int, list[str]], number: int, place: Place
) -> list[Filing]:
    """The other passages stay, and each page follows most of its words."""
    if not chosen <= {row[:2] for row in before}:
        raise InputError("The page is new or has changed, so its passages are not all filed. Classify first.")
    rows = [_moved(row, number, place) if row[:2] in chosen else row for row in sorted(before) if row.part]
    sizes = [sum(len(text.split()) for text in texts[row.page_id][row.part - 1 : row.part]) for row in rows]
    return rows + page_filings(rows, sizes)


def _moved(row: Filing, number: int, place: Place) -> Filing:
    if row.category != number:
        x, y = place or (row.x, row.y)
        angle = row.page_id + row.part
        x, y = x + _SCATTER * math.cos(angle), y + _SCATTER * math.sin(angle)
        row = row._replace(category=number, typicality=0, x=min(max(x, 0), 1), y=min(max(y, 0), 1))
    return row._replace(how=How.MOVED.value, confidence=None)
