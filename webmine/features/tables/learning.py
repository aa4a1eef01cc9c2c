"""From the regions of a site's pages to its listings, each with one set of columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any

from webmine.features.tables.addresses import in_page_order, stem_of, tidied, without_whence
from webmine.features.tables.regions import FEED_LAYOUT, NAMED_LAYOUTS, ListingPage, Region
from webmine.pages.records.cells import Entry
from webmine.pages.records.column_names import LINK, TEXT, Place, look_of
from webmine.pages.records.columns import align
from webmine.pages.records.json_lists import JSON_LAYOUT, LINK_NAME
from webmine.store.prepared import storable

_USUAL = 0.6  # the share of the entries that fill a usual place
_ALIKE = 0.4  # the share of their usual places that two pages of a listing have in common
_DISTINCT = 0.8  # the share of the entries that a naming column tells apart
_LEAST_LINKED = 0.3
_SAMPLE = 200
_AN_ACTION = re.compile(r"[/?&]add[-_]?to|/(?:cart|basket|wishlist|compare)(?:/add|\?)", re.I)
_A_CONTACT = re.compile("mailto:|tel:")
_NAMES_A_PLACE = re.compile(r"pos|position|rank|index|row", re.I)
_NAMES_AN_ID = re.compile(r"(?:.*[\W_])?(?:id|uuid|sku|code|ref|reference|isbn|key|slug)\W*", re.I)


@dataclass(slots=True)
class Row:
    page: ListingPage
    values: dict[str, Any]
    link: str = ""  # as a crawl has followed it


@dataclass
class Learnt:
    """What is kept of a listing from one crawl to the next, so that its columns keep their meaning."""

    site: str
    root: str  # the last step of its layouts
    headings: Sequence[str] = ()
    usual: Sequence[str] = ()  # the places that most entries fill
    seen: Sequence[str] = ()  # and those that any does
    layouts: Sequence[str] = ()
    names: dict[str, str] = field(default_factory=dict)  # see `align`
    link: str = ""  # the column that leads to an item's own page
    title: str = ""  # the column by which a person knows it
    natural_key: str = ""  # the column that names an item without a link
    item_key: str = ""  # the column that the user has chosen for that
    doubted: Sequence[str] = ()  # pages that listed nothing in the last crawl, though they should have
    reader: int = 0


@dataclass(eq=False)
class Found:
    """A listing as the pages now give it."""

    learnt: Learnt
    id: int | None = None  # if it is stored
    stems: set[str] = field(default_factory=set)
    weight: int = 0  # the values that are stored of it, or that single pages have found in it
    regions: list[Region] = field(default_factory=list)
    subjects: set[Any] = field(default_factory=set)  # see `_subjects`
    rows: list[Row] = field(default_factory=list)
    is_dismissed: bool = False  # it is a menu, or a part of items' own pages
    unsteady: set[str] = field(default_factory=set)  # columns whose differences are not the site's changes

    @property
    def is_feed(self) -> bool:
        return self.learnt.root == FEED_LAYOUT

    @property
    def is_priced(self) -> bool:
        sample = [map(look_of, map(str, row.values.values())) for row in self.rows[:_SAMPLE]]
        return 2 * sum("price" in looks for looks in sample) > len(sample)


def learn_listings(site: str, regions: Iterable[Region], known: Sequence[Found] = ()) -> list[Found]:
    """The known listings and any new ones, with their rows in the order of the pages."""
    listings = list(known)
    stored = {stem for listing in known for stem in listing.stems}
    for region in sorted(
        regions, key=lambda one: (not one.is_found, stem_of(one.page.url) not in stored, -len(one.entries))
    ):
        if region.entries and (listing := _listing_of(site, region, listings)):
            listing.regions.append(region)
            listing.stems.add(stem_of(region.page.url))
    for listing in listings:
        listing.regions.sort(key=lambda one: (in_page_order(one.page.url), not one.is_found))
        _leave_out_strangers(listing)
    _read_each_text_once(listings)
    listings = [one for one in listings if one.id or not _is_mistaken(one, listings)]
    for listing in listings:
        _make_rows(listing)
    return listings


def _filled(entry: Entry) -> set[str]:
    return {place.key for place in entry.places if place.kind == TEXT}


def _usual(entries: Sequence[Entry], share: float = _USUAL) -> set[str]:
    counts = Counter(key for entry in entries for key in _filled(entry))
    return {key for key, holders in counts.items() if holders >= share * len(entries)}


def _subjects(region: Region) -> set[Any]:
    """Regions of one template are one listing if they share any of these.

    All that has a price is one catalogue. Other things are told apart by the folder that they link to, or
    else by the part of the site that lists them.
    """
    entries = region.entries[:_SAMPLE]
    if 2 * sum(map(_has_price, entries)) > len(entries):
        return {"price"}
    [(folder, linking)] = Counter(map(_linked_folder, entries)).most_common(1)
    path = stem_of(region.page.url).partition("?")[0]
    if region.layout != JSON_LAYOUT:  # the pages under /staff/ are one directory, and so is A to Z
        path = re.sub(r"[_-]\w$", "", "/".join(path.split("/")[:2]))
    place = re.sub(r"\d+", "#", folder) if folder and 2 * linking > len(entries) else path
    return {place, *(entry.values for entry in entries)}


def _listing_of(site: str, region: Region, listings: list[Found]) -> Found | None:
    """A region that the page alone did not give may join a listing, but begins none."""
    root = region.layout.partition(" + ")[0].rpartition(" > ")[2]
    usual, seen = _usual(region.entries, _USUAL if region.is_found else 0.5), _usual(region.entries, 0)

    subjects = _subjects(region)

    def fit(listing: Found) -> float:
        """Too short a region to stand alone joins its like, whatever it lists."""
        if stem_of(region.page.url) in listing.stems or not subjects.isdisjoint(listing.subjects):
            return likeness(listing)
        return 0 if region.is_found and listing.regions else min(likeness(listing), _ALIKE)

    def likeness(listing: Found) -> float:
        learnt, theirs = listing.learnt, set(listing.learnt.usual)
        headings = sorted([set(region.headings), set(learnt.headings)], key=len)
        if root != learnt.root or not headings[0] <= headings[1] or bool(headings[0]) != bool(headings[1]):
            return 0
        is_kin = stem_of(region.page.url) in listing.stems
        if root == FEED_LAYOUT or headings[0] == headings[1] != set():
            return 1 if is_kin or root != FEED_LAYOUT else 0
        if not is_kin and not usual.issubset(learnt.seen) and not theirs <= seen:
            return 0  # each has a field of its own, as a price and a telephone number
        shared = len(usual & theirs) / max(len(usual | theirs), 1)
        is_next_page = is_kin and region.layout in learnt.layouts and not seen.isdisjoint(learnt.seen)
        return max(shared, _ALIKE) if is_next_page else shared

    best = max(listings, key=fit, default=None)
    if best is None or fit(best) < _ALIKE:
        if not region.is_found:
            return None
        listings.append(best := Found(Learnt(site, root, region.headings, sorted(usual))))
    if region.is_found:
        best.subjects |= subjects
        best.weight += sum(len(entry.values) for entry in region.entries)
        best.learnt.seen = sorted(seen.union(best.learnt.seen))
        best.learnt.layouts = list(dict.fromkeys([*best.learnt.layouts, region.layout]))
    return best


def _leave_out_strangers(listing: Found) -> None:
    """Such as advertisements: an entry with few of the usual fields, or with two signs of another kind."""
    entries = [entry for region in listing.regions for entry in region.entries]
    if not entries or listing.learnt.root in NAMED_LAYOUTS:
        return
    usual = _usual(entries)
    [(folder, linking)] = Counter(map(_linked_folder, entries)).most_common(1)
    is_priced = sum(map(_has_price, entries[:_SAMPLE])) >= _DISTINCT * len(entries[:_SAMPLE])
    is_mark = 2 * sum(entry.is_set_apart for entry in entries) < len(entries)

    def belongs(entry: Entry, region: Region) -> bool:
        own = _filled(entry)
        lacking = max(len(usual - own) - sum(place.is_struck for place in entry.places), 0)
        leads_away = linking >= _DISTINCT * len(entries) and _linked_folder(entry) not in (folder, "")
        is_marked = is_mark and entry.is_set_apart
        is_foreign = lacking > len(usual) * (1 - _ALIKE) and not (region.headings and not is_marked)
        if is_foreign or (is_marked and leads_away):
            return False
        is_unlinked = bool(folder) and not _linked_folder(entry)
        if is_marked or leads_away or is_unlinked:
            return not (lacking and (is_marked or leads_away)) and (not is_priced or _has_price(entry))
        return True

    counts = Counter(place for entry in entries[: 10 * _SAMPLE] for place in set(entry.places))
    places = [place for place, count in counts.items() if 2 * count > len(entries[: 10 * _SAMPLE])]
    for region in listing.regions:
        unwrapped = (_unwrapped(entry, places, usual) for entry in region.entries)
        region.entries = [entry for entry in unwrapped if belongs(entry, region)]


def _unwrapped(entry: Entry, places: list[Place], usual: set[str]) -> Entry:
    """A featured card may hold all the usual fields inside one more element."""
    if not usual.isdisjoint(_filled(entry)):
        return entry
    by_path = {(place.kind, place.key.partition("/")[2]): place for place in places}
    moved = (by_path.get((place.kind, place.key.split("/", 2)[-1]), place) for place in entry.places)
    plain = entry._replace(places=tuple(moved))
    return plain if usual <= _filled(plain) else entry


def _has_price(entry: Entry) -> bool:
    return "price" in map(look_of, map(str, entry.values))


def _linked_folder(entry: Entry) -> str:
    link = next((value for place, value in zip(*entry[:2], strict=True) if place.kind == LINK), "")
    return "/".join(link.partition("?")[0].rstrip("/").split("/")[:-1][:4])


def _read_each_text_once(listings: list[Found]) -> None:
    """Where layouts overlap, that of the larger listing counts."""
    taken: dict[ListingPage, list[range]] = defaultdict(list)
    for listing in sorted(listings, key=lambda one: -one.weight):
        for region in listing.regions:
            if others := set().union(*taken[region.page]):
                region.entries = [entry for entry in region.entries if others.isdisjoint(entry.texts)]
            taken[region.page] += [entry.texts for entry in region.entries]
        listing.regions = [region for region in listing.regions if region.entries]


def _is_mistaken(listing: Found, listings: list[Found]) -> bool:
    """Whether most pages that have it did not take it for a listing, and it is a menu or the like."""
    found = {region.page for region in listing.regions if region.is_found}
    if not found:
        return True
    if 2 * len(found) >= len({region.page for region in listing.regions if len(region.entries) > 2}):
        return False
    entries = [entry.values for region in listing.regions for entry in region.entries]
    served = {region.page for other in listings if other is not listing for region in other.regions}
    return found <= served or 2 * len(set(entries)) <= len(entries)


def _make_rows(listing: Found) -> None:
    learnt = listing.learnt
    entries = [entry for region in listing.regions for entry in region.entries]
    if learnt.root in NAMED_LAYOUTS:
        rows = [
            {storable(place.key): _storable(value) for place, value in zip(*entry[:2], strict=True)}
            for entry in entries
        ]
        links = [name for name in _names_in(rows) if LINK_NAME.fullmatch(name)]
    else:
        before = dict(learnt.names)
        columns = {
            name: column
            for name, column in align(entries, learnt.names).items()
            if column.place.kind != LINK or not _AN_ACTION.search(next(iter(column.values.values())))
        }
        rows = [{} for _ in entries]
        for name, column in columns.items():
            for number, value in column.values.items():
                rows[number][name] = storable(value)
        links = [name for name, column in columns.items() if column.place.kind == LINK]
        # A column that was left out until now had values all along.
        listing.unsteady = {learnt.names[key] for key in before if not before[key]} - {*before.values()}
        listing.unsteady |= {name for name in links if _only_repeats(rows, name)}
    first = list(rows[0])[:1] if rows and learnt.root != JSON_LAYOUT else []
    counting = {*first, *filter(_NAMES_A_PLACE.fullmatch, _names_in(rows))}
    listing.unsteady |= {name for name in counting if _counts_rows(rows, name)}
    pages = (region.page for region in listing.regions for _ in region.entries)
    listing.rows = list(map(Row, pages, rows))
    if rows:
        _choose_naming_columns(listing, links)
    for row in listing.rows:
        row.link = tidied(str(row.values.get(learnt.link, "")))
    for name in links if not listing.is_feed else ():
        _tidy_links([row for row in rows if name in row], name)
    for region in listing.regions:
        region.entries = []


def _storable(value: Any) -> Any:
    return storable(value) if isinstance(value, str) else value


def _names_in(rows: Sequence[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def _tidy_links(rows: Sequence[dict[str, Any]], name: str) -> None:
    """Take out what changes from page to page, unless that is what tells the links apart."""
    whole = [tidied(link) + "".join(link.partition("#")[1:]) for link in (str(row[name]) for row in rows)]
    plain = [without_whence(link) if "?" in link else link for link in whole]
    is_telling = len(set(plain)) < min(len(set(whole)), max(2, len(set(whole)) / 4))
    for row, link in zip(rows, whole if is_telling else plain, strict=True):
        row[name] = link


def _only_repeats(rows: Sequence[dict[str, Any]], name: str) -> bool:
    """Whether its links write to an address or dial a number that another column shows."""
    plain = partial(re.sub, r"mailto:|tel:|\W", "")
    return all(
        _A_CONTACT.match(row[name]) and list(map(plain, row.values())).count(plain(row[name])) > 1
        for row in rows
        if name in row
    )


def _counts_rows(rows: Sequence[dict[str, Any]], name: str) -> bool:
    numbers = [str(row.get(name, "")).strip("#.)") for row in rows]
    if numbers[:1] != ["1"] or not all(number.isdecimal() and len(number) < 9 for number in numbers):
        return False
    steps = sum(int(later) in (1, int(earlier) + 1) for earlier, later in pairwise(numbers))
    return steps >= 0.9 * (len(rows) - 1)


def _most(rows: Sequence[dict[str, Any]], name: str, test: Callable[[str], Any]) -> bool:
    values = [str(row[name]) for row in rows[:_SAMPLE] if name in row]
    return 2 * sum(map(bool, map(test, values))) > len(values)


def _choose_naming_columns(listing: Found, links: list[str]) -> None:
    """Those whose values tell the rows of a page apart."""
    learnt, sample = listing.learnt, listing.rows[: 10 * _SAMPLE]
    rows = [row.values for row in sample]

    def first_telling(names: Iterable[str], least_filled: float = _DISTINCT) -> str:
        for name in names:
            values = [(row.page, row.values[name]) for row in sample if name in row.values]
            if len(set(values)) >= _DISTINCT * len(values) and len(values) >= least_filled * len(rows):
                return name
        return ""

    names = [
        name for name in _names_in(rows) if name not in (*links, *listing.unsteady) and "image" not in name
    ]
    worded = [name for name in names if not _most(rows, name, look_of)]
    ids = [name for name in sorted(names, key=len) if _NAMES_AN_ID.fullmatch(name)]
    numbered = [name for name in names[:1] if _most(rows, name, str.isdecimal)]
    titles = [name for name in worded if re.search("title|name", name, re.I)]
    leading = [name for name in links if not _most(rows, name, _A_CONTACT.match)]
    if listing.is_feed:
        learnt.link, learnt.title, learnt.natural_key = "link", "title", "id"
    learnt.link = learnt.link or first_telling(leading, _LEAST_LINKED)
    learnt.title = learnt.title or first_telling([*titles, *worded]) or next(iter(worded), "")
    learnt.natural_key = learnt.natural_key or first_telling([*ids, *numbered, *worded])
