"""What a site's stored pages have in the layouts that any of them has shown."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from webmine.features.tables.addresses import families_of
from webmine.pages.document import Record
from webmine.pages.markup.dom import Dom
from webmine.pages.markup.parsing import parse_html
from webmine.pages.metadata.head import read_head
from webmine.pages.reading import FileType, decode, kind_of
from webmine.pages.records.cells import Entry
from webmine.pages.records.column_names import Place
from webmine.pages.records.json_lists import JSON_LAYOUT, listed_objects
from webmine.pages.records.layouts import classes_in, runs_at
from webmine.pages.records.listed import Listed, read_listed
from webmine.pages.sources import READER
from webmine.store.packing import unpack_listed, unpack_records
from webmine.store.prepared import Source
from webmine.urls import resolve

FEED_LAYOUT = "feed"
NAMED_LAYOUTS = ("", JSON_LAYOUT, FEED_LAYOUT)  # whose values come with their names
_KIN_A_PAGE, _KIN = 20, 50  # how large a family may be, so that a site of articles is not read twice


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
    pagers: Sequence[str] = ()  # the page's links to further pages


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
    page: ListingPage, source: Source | None, packed_records: bytes | None, layouts: Sequence[str]
) -> list[Region]:
    """Without a source, or where a profile has filtered it, the stored records are all that may be used."""
    records, reading = unpack_records(packed_records), (source and source.reading) or {}
    if source is None or reading.get("options", {}).get("profile"):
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
    listed = list(map(Listed.from_json, unpack_listed(packed_records)))
    known = {one.layout for one in listed if one.base_url == page.url and reading.get("reader") == READER}
    if known.issuperset(possible) and not without_layout:  # the first parse has given all
        return [Region(page, *one[1:]) for layout in possible for one in listed if one.layout == layout]
    dom = parse_html(html)
    base_url = resolve(page.url, read_head(dom).base) or (page.url if page.url.startswith("http") else "")
    listed = list(read_listed(dom, base_url, records, {one: runs_at(dom, one) for one in possible}, {}))
    return [*_as_stored(page, without_layout, dom), *(Region(page, *one[1:]) for one in listed)]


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
