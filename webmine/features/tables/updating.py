"""Bring a collection's items into step with its stored pages, and note what has changed in each."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from itertools import count, groupby
from typing import Any

from more_itertools import map_reduce
from sqlalchemy import Connection

from webmine.errors import Hint, Message
from webmine.features.housekeeping import Removed
from webmine.features.tables.addresses import name_of, stem_of
from webmine.features.tables.joining import OwnPages, joined, keep_true_listings, own_page_of
from webmine.features.tables.learning import Found, Learnt, Row, learn_listings
from webmine.features.tables.listing import Crawled, Field, Listing, Starmap
from webmine.features.tables.queries import writing
from webmine.features.tables.queries.reading import load_listings
from webmine.features.tables.queries.writing import Item
from webmine.features.tables.regions import (
    FEED_LAYOUT,
    ListingPage,
    Region,
    layouts_to_try,
    named_region,
    read_regions,
)
from webmine.features.tables.wholeness import Round, whole_stems
from webmine.files.values import ColumnType, as_text, infer_types
from webmine.pages.metadata.schema_org import SCHEMA_FIELDS
from webmine.pages.sources import READER
from webmine.store.database import Collection
from webmine.store.pages import load_source, packed_records
from webmine.store.prepared import digest_of, site_of
from webmine.store.runs import lock_collection
from webmine.text.differences.noise import without_noise
from webmine.text.messages.wording import counted

_LONGEST_KEY = 2000
_ADDRESS_NAMES = ("link", "url")
_Change = tuple[Item, str, str | None, list[Any] | None]  # with the field, and its old and new value


def update_collection(collection: Collection, crawled: Crawled | None, read_all: Starmap) -> list[str]:
    """Returns what there is to say. Only a crawl can find an item gone."""
    with collection.read() as connection:
        this = Round.of(writing.fetches(connection, crawled.crawl_id), crawled.round) if crawled else Round()
        regions = _read_sites(connection, collection.name, this, read_all)
    with collection.write() as connection:
        lock_collection(connection, collection.name)
        return _Update(connection, collection.name, crawled, this).apply(regions)


def _read_sites(
    connection: Connection, collection: str, this: Round, read_all: Starmap
) -> dict[str, list[Region]]:
    shown_on: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for url, layout in writing.layouts_shown(connection, collection):
        shown_on[site_of(url)][layout].add(url)
    regions: dict[str, list[Region]] = defaultdict(list)
    for site, layouts in shown_on.items():
        pages = [ListingPage(*row) for row in writing.live_pages(connection, collection, site)]
        tried = layouts_to_try([page.url for page in pages], layouts)
        calls = (
            (page, load_source(connection, collection, url), packed_records(connection, page.id), tried[url])
            for page in pages
            if page.id and (url := page.url) in tried and url not in this.absent
        )
        for found in read_all(read_regions, calls):
            regions[site] += found
    for feed, entries in groupby(writing.load_feed_entries(connection, collection), lambda entry: entry[0]):
        rows = (written for _, written in entries)
        regions[site_of(feed)].append(named_region(ListingPage(None, feed), FEED_LAYOUT, rows))
    return regions


@dataclass
class _Update:
    connection: Connection
    collection: str
    crawled: Crawled | None
    this: Round
    changes: list[_Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def apply(self, regions: dict[str, list[Region]]) -> list[str]:
        self.stored = {listing.id: listing for listing in load_listings(self.connection, self.collection)}
        self.old = {listing_id: writing.load_items(self.connection, listing_id) for listing_id in self.stored}
        self.at, self.removed = writing.clock(self.connection), Removed(self.connection, self.collection)
        found, own_pages = self._learn(regions)
        self.by_url = {item.url: item for some in self.old.values() for item in some if item.url}
        self.listed: dict[str | None, int] = {}  # the listing that has each address now
        self.seen: set[Item] = set()
        tables = [(one, self._take(one, own_pages)) for one in found if one.rows]
        for one in found:
            self._find_gone(one)
        everything = [item for some in self.old.values() for item in some]
        members = map_reduce(everything, lambda item: item.listing_id)  # some have moved to another listing
        for one, listing in tables:
            self._type(one, listing, members.get(listing.id, []))
            writing.save_listing(self.connection, listing)
        writing.save_items(self.connection, everything)
        run_id = self.crawled and self.crawled.run_id
        writing.add_changes(self.connection, run_id, self.at, self._news())
        writing.drop_empty_listings(self.connection, self.collection)
        return self._summary(everything, [listing for _, listing in tables])

    def _learn(self, regions: dict[str, list[Region]]) -> tuple[list[Found], OwnPages]:
        """The largest listing first, since a thing that two of them list belongs to that one."""
        known = defaultdict(list)
        for listing in self.stored.values():
            stems = {stem_of(item.listed_on) for item in self.old[listing.id]}
            weight = sum(len(item.written) for item in self.old[listing.id])
            known[listing.learnt["site"]].append(Found(Learnt(**listing.learnt), listing.id, stems, weight))
        by_site = [learn_listings(site, some, known[site]) for site, some in regions.items()]
        links = {row.link for listings in by_site for one in listings for row in one.rows if row.link}
        own_pages = writing.own_pages(self.connection, self.collection, links)
        former = {item.own_page_id for some in self.old.values() for item in some if item.own_page_id}
        for listings in by_site:
            keep_true_listings(listings, own_pages, former)
        found = [one for listings in by_site for one in listings]
        found.sort(key=lambda one: (not one.is_feed, -len({row.link or id(row) for row in one.rows})))
        return found, own_pages

    def _take(self, found: Found, own_pages: OwnPages) -> Listing:
        """Make each row an item, or the new state of the item that it was."""
        learnt, listing = found.learnt, self._listing_for(found)
        known = [one.name for one in listing.fields]
        listed = dict.fromkeys(name for row in found.rows for name in row.values)
        spelling = {name.casefold(): name for name in (*known, *listed)}
        wanted = (row for row in found.rows if row.link not in self.removed)
        rows = [self._item(listing.id, found, row, own_pages, spelling) for row in wanted]
        listing.fields += [
            Field(name) for name in listed | dict.fromkeys(spelling.values()) if name not in known
        ]
        if self.crawled and self.crawled.item_key and any(row.listed_on in self.this.read for row in rows):
            named = {n.casefold(): one.name for one in listing.fields for n in (one.name, one.label)}
            named |= dict.fromkeys(_ADDRESS_NAMES, learnt.link)
            learnt.item_key = named.get(self.crawled.item_key.casefold(), learnt.item_key)
        old = self.old[listing.id]
        if any(getattr(learnt, one) != listing.learnt[one] for one in ("item_key", "link", "natural_key")):
            self._name(found, old)
        by_key = {item.key: item for item in old}
        for key, alike in self._name(found, rows).items():
            item = by_key.get(key)
            new = min(alike, key=lambda one: self._standing(one, item))
            if new.url and self.listed.setdefault(new.url, listing.id) != listing.id:
                continue
            # It may have been named by its link, until its own page gave the key.
            if not item and (same := self.by_url.get(new.url or "")) and same not in self.seen:
                item = same if same.listing_id != listing.id or same.key == same.url else None
            self._put(found, item, new)
        return listing

    def _listing_for(self, found: Found) -> Listing:
        if found.id is None:
            pages = Counter(row.page.url for row in found.rows)
            first = min(pages, key=lambda url: (-pages[url], len(url)))
            names, own = {listing.name for listing in self.stored.values()}, name_of(first)
            if len(set(map(stem_of, pages))) > 1:  # such as the categories of a shop
                own = found.learnt.site or own
            name = next(name for n in count(1) if (name := f"{own} {n}" if n > 1 else own) not in names)
            listing = Listing(0, name, [], asdict(found.learnt))
            found.id = listing.id = writing.add_listing(self.connection, self.collection, listing)
            self.stored[listing.id], self.old[listing.id] = listing, []
        return self.stored[found.id]

    def _item(
        self, listing_id: int, found: Found, row: Row, pages: OwnPages, spelling: dict[str, str]
    ) -> Item:
        link = str(row.values.get(found.learnt.link, ""))
        page = own_page_of(row, pages) or own_page_of(replace(row, link=link), pages)
        added = joined(row.values, page, spelling) if page else {}
        if page and found.is_feed and "title" not in row.values:
            added[spelling.setdefault("title", "title")] = page.title
        manner = [page.manner, *added] if page else [""]
        url = link if link.startswith(("http://", "https://")) else None
        return Item(
            listing_id, "", url, row.page.url, row.page.id, page and page.id, row.values | added, manner
        )

    def _name(self, found: Found, rows: list[Item]) -> dict[str, list[Item]]:
        """Give the rows their keys. Those that share one though they differ are numbered."""
        learnt = found.learnt
        columns = [learnt.item_key, *(["id"] if found.is_feed else []), learnt.link, learnt.natural_key]
        by_key: dict[str, list[Item]] = defaultdict(list)
        variants: dict[tuple[str, str], list[Any]] = defaultdict(list)
        for row in rows:
            column = next((name for name in columns if name and name in row.written), "")
            steady = {name: value for name, value in row.written.items() if name not in found.unsteady}
            key = (
                as_text(row.written[column])[:_LONGEST_KEY]
                if column
                else digest_of(repr(sorted(steady.items())))
            )
            # A link names one thing on every page. Any other value may be two things'.
            is_link, is_fresh = column == learnt.link, row.listed_on in self.this.read or not self.crawled
            own = steady if learnt.title in (column, "") and not is_link else row.written.get(learnt.title)
            # Pages at other addresses may show it in another way, but under the same title.
            is_titled = learnt.title not in (column, "") and column != learnt.item_key
            among = "" if is_titled else stem_of(row.listed_on)
            others = variants[key, row.listed_on if is_link or not is_fresh else among]
            if own not in others:
                others.append(own)
            row.key = f"{key} ({others.index(own) + 1})" if own in others[1:] else key
            by_key[row.key].append(row)
        return by_key

    def _standing(self, row: Item, old: Item | None) -> tuple[bool, int, bool]:
        """Of the pages that list an item, the one that was just read, says most, and has listed it before."""
        is_stale = row.listed_on not in self.this.read
        lacking = 0 if is_stale and old else -len(row.written)
        return is_stale, lacking, not old or old.listed_on != row.listed_on

    def _put(self, found: Found, item: Item | None, new: Item) -> None:
        if new.url and new.url in self.removed:
            return
        if item is None:
            new.first_seen = self.at
            self.old[new.listing_id].append(new)
            self.changes.append((new, "new", None, None))
            self.seen.add(new)
            return
        self.seen.add(item)
        if item.gone_at and new.listed_on not in self.this.read:
            return
        if item.gone_at:
            self.changes.append((item, "new", None, None))
        elif (
            item.listing_id == new.listing_id
            and found.learnt.reader == READER
            and item.written != new.written
        ):
            self.changes += [(item, "changed", name, both) for name, both in _differences(found, item, new)]
        item.take(new)

    def _find_gone(self, found: Found) -> None:
        if not self.crawled or found.id is None:
            return
        live = [item for item in self.old[found.id] if not item.gone_at and item.listing_id == found.id]
        if found.is_dismissed:  # a crawl that saw less of the site took it for a listing, which is no news
            for item in live:
                item.gone_at = None if item in self.seen else self.at
            return
        links = {url for item in self.old[found.id] if (url := item.url)} | {row.link for row in found.rows}
        former = {item.stored.get("listed_on", item.listed_on) for item in live}
        whole = whole_stems(found, former, links, self.this)
        unlisted = [
            item for item in live if item not in self.seen and self.listed.get(item.url, found.id) == found.id
        ]
        for item in unlisted:
            if stem_of(item.listed_on) in whole:
                item.gone_at = self.at
                self.changes.append((item, "gone", None, None))
        if unsure := sum(not item.gone_at and item.listed_on in self.this.known for item in unlisted):
            name = self.stored[found.id].name
            self.notes.append(
                f"Items of {name!r} that were not seen, and stay as it was not read whole: {unsure:,}"
            )

    def _type(self, found: Found, listing: Listing, items: list[Item]) -> None:
        [(language, _)] = Counter(region.page.language for region in found.regions).most_common(1)
        types = infer_types((item.written for item in items), language)
        found.learnt.reader = READER
        listing.learnt = asdict(found.learnt)
        for one in listing.fields:
            is_url = one.name == found.learnt.link and one.name.endswith(_ADDRESS_NAMES)
            one.type = None if is_url and any(item.url for item in items) else types.get(one.name)
        for item in items:
            item.cells = [_sortable(one.type, item.written.get(one.name)) for one in listing.fields]

    def _news(self) -> Iterator[_Change]:
        """$5.00 and $5 are one price, and schema.org may only repeat the listing under another name."""
        told = set()
        for item, change, name, both in self.changes:
            if name is not None and both:
                column = self.stored[item.listing_id].field_named(name)
                old, new = map((column.type or ColumnType()).read, both)
                move = (item, old.value, new.value)
                is_repeat = move in told and name in SCHEMA_FIELDS and name in item.joined[1:]
                if column.is_hidden or old == new or is_repeat:
                    continue
                told.add(move)
            yield item, change, name, both

    def _summary(self, items: list[Item], listings: list[Listing]) -> list[str]:
        sizes = Counter(item.listing_id for item in items if not item.gone_at)
        listings = [listing for listing in listings if sizes[listing.id]]
        lines = [f"Items: {sizes.total():,} in {counted(len(sizes), 'listing')}"] if sizes else []
        for listing in listings:
            lines += [
                f"Warning: in {listing.name!r}, {counted(kind.misfits, 'value')} of {one.label!r} did not "
                f"fit its type ({kind.kind}). The column {one.label}_as_written has each as it is written."
                for _, one, kind in listing.shown
                if kind.misfits
            ]
        if self.crawled and self.crawled.item_key and not any(one.learnt["item_key"] for one in listings):
            lines.append(_unknown_key(self.crawled.item_key, listings))
        return lines + self.notes


def _differences(found: Found, old: Item, new: Item) -> Iterator[tuple[str, list[Any]]]:
    """What an own page gives counts only if it was read both times, and in the same way."""
    unsteady = found.unsteady.union(
        *(() if old.joined[0] == new.joined[0] else (old.joined[1:], new.joined[1:]))
    )
    for name in old.written | new.written:
        both = [old.written.get(name), new.written.get(name)]
        is_age = all(isinstance(value, str) and not without_noise(value) for value in both)
        if both[0] != both[1] and name not in unsteady and not is_age:
            yield name, both


def _sortable(kind: ColumnType | None, written: Any) -> Any:
    value = kind.read(written).value if kind else None
    if isinstance(value, date):
        return value.isoformat()
    return as_text(value).casefold() if isinstance(value, str | bool) else value


def _unknown_key(item_key: str, listings: list[Listing]) -> str:
    names = ", ".join(dict.fromkeys(one.label for listing in listings for _, one, _ in listing.shown))
    cause = f"Warning: no listing has the field {item_key!r}, so items keep their usual keys."
    return Message(cause, Hint(f"For item_key, choose one of: {names}.") if names else "")
