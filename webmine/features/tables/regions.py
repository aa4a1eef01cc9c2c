"""Read a site's stored pages again, with the layouts that any of them has shown."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from webmine.features.tables.addresses import families_of
from webmine.pages.document import Record
from webmine.pages.markup.dom import Dom
from webmine.pages.markup.parsing import parse_html
from webmine.pages.metadata.head import read_head
from webmine.pages.reading import FileType, decode, kind_of
from webmine.pages.records.cells import Entry, read_entries
from webmine.pages.records.column_names import Place
from webmine.pages.records.json_lists import JSON_LAYOUT, listed_objects
from webmine.pages.records.layouts import classes_in, runs_at
from webmine.store.prepared import Source
from webmine.urls import canonical_url, resolve

FEED_LAYOUT = "feed"
NAMED_LAYOUTS = ("", JSON_LAYOUT, FEED_LAYOUT)  # whose values come with their names
_KIN_A_PAGE, _KIN = 20, 50  # how large a family may be, so that a site of articles is not read twice
_PAGER_TEXT = re.compile(r"\d{1,4}|(?:next|weiter|suivant|siguiente|older)\b.{0,10}|[›»>→]", re.I)


class ListingPage(NamedTuple):
    id: int | None  # a feed has none
    url: str
    language: str | None = None


@dataclass
class Region:
    """The entries that one page has in one layout."""

    page: ListingPage
    layout: str
    entries: list[Entry]
    is_found: bool = True  # by reading this page alone
    headings: tuple[str, ...] = ()
    pagers: set[str] = field(default_factory=set)  # the page's links to further pages


def layouts_to_try(urls: Sequence[str], shown_on: Mapping[str, set[str]]) -> dict[str, list[str]]:
    """By address, the layouts of the page and of its kin. `shown_on` has the addresses of each layout."""
    members = defaultdict(list)
    for url in urls:
        for family in set(families_of(url)):
            members[family].append(url)
    tried = defaultdict(list)
    for layout, own in shown_on.items():
        families = Counter(family for url in own for family in set(families_of(url)))
        kin = (members[one] for one, n in families.items() if len(members[one]) <= _KIN + _KIN_A_PAGE * n)
        for url in own.union(*(() if layout in NAMED_LAYOUTS else kin)):
            tried[url].append(layout)
    return tried


def read_regions(
    page: ListingPage, source: Source | None, records: Sequence[Record], layouts: Sequence[str]
) -> list[Region]:
    """Without a source, or where a profile has filtered it, the stored records are all that may be used."""
    if source is None or (source.reading or {}).get("options", {}).get("profile"):
        return list(_as_stored(page, records))
    body = source.body
    if kind_of(body, source.content_type) is not FileType.HTML:
        objects = (
            listed_objects(decode(body, source.content_type), page.url)
            if JSON_LAYOUT in layouts and records
            else []
        )
        return [named_region(page, JSON_LAYOUT, objects)] if objects else []
    html = decode(body, source.content_type)
    possible = [
        one for one in layouts if one not in NAMED_LAYOUTS and all(c in html for c in classes_in(one))
    ]
    without_layout = [record for record in records if not record.layout]
    if not possible:
        return list(_as_stored(page, without_layout))
    dom = parse_html(html)
    return [*_as_stored(page, without_layout, dom), *_in_layouts(page, dom, records, possible)]


def named_region(page: ListingPage, layout: str, rows: Iterable[Mapping[str, Any]]) -> Region:
    places: dict[tuple[str, ...], tuple[Place, ...]] = {}
    entries = []
    for row in rows:
        if (names := tuple(row)) not in places:
            places[names] = tuple(map(Place, names))
        entries.append(Entry(places[names], tuple(row.values())))
    return Region(page, layout, entries)


def _as_stored(page: ListingPage, records: Sequence[Record], dom: Dom | None = None) -> Iterator[Region]:
    """With the `dom`, they are found in it again, since another layout may hold the same texts."""
    pieces = dom.pieces if dom and records else []
    whole, ends, position = "".join(pieces), list(accumulate(map(len, pieces))), 0
    for _, some in groupby(records, lambda record: record.region):
        filled = [record for record in some if any(record.fields.values())]
        region = named_region(page, "", ({n: v for n, v in one.fields.items() if v} for one in filled))
        for number, record in enumerate(filled):
            if (start := whole.find(record.text, position)) >= 0:
                position = start + len(record.text)
                texts = range(bisect_right(ends, start), bisect_left(ends, position) + 1)
                region.entries[number] = region.entries[number]._replace(texts=texts)
        yield region


def _in_layouts(
    page: ListingPage, dom: Dom, records: Sequence[Record], layouts: list[str]
) -> Iterator[Region]:
    base_url = resolve(page.url, read_head(dom).base) or (page.url if page.url.startswith("http") else "")
    found = {(record.layout, record.text) for record in records}
    for layout in layouts:
        for headings, runs in runs_at(dom, layout).items():
            is_found = any((layout, dom.text_between(run.text_start, run.text_end)) in found for run in runs)
            listed = range(runs[0].start, runs[-1].end)
            pagers = _pagers(dom, [one for one in dom.link_elements if one not in listed], base_url)
            yield Region(page, layout, read_entries(dom, runs, base_url), is_found, headings, pagers)


def _pagers(dom: Dom, elements: list[int], base_url: str) -> set[str]:
    named = (one for one in elements if _PAGER_TEXT.fullmatch(dom.text_of(one).strip()))
    hrefs = (dom.attributes[one]["href"] or "" for one in named)
    return {url for href in hrefs if re.search(r"\d", href) and (url := canonical_url(href, base_url))}
