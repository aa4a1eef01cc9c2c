"""What a person does to the reading lists: tiers, order, notes and books, and the removal of a keyword."""

import re
from collections.abc import Container
from functools import partial
from typing import Any
from urllib.parse import unquote

from sqlalchemy import Connection, Row

from webmine.errors import Hint, InputError
from webmine.features.housekeeping import Removed, find_address, stored_among
from webmine.features.reading_lists import queries
from webmine.features.reading_lists.keywords import MAX_KEYWORD_CHARACTERS, keyword_key
from webmine.features.reading_lists.local_engine import restore_page
from webmine.features.reading_lists.places import Sections
from webmine.features.reading_lists.queries import HIDDEN
from webmine.features.reading_lists.results import reading_lists
from webmine.features.reading_lists.syllabus.names import split_names
from webmine.features.reading_lists.tiers.impact import Tier
from webmine.store.database import Collection
from webmine.store.pages import collection_names, save_pages
from webmine.store.prepared import storable
from webmine.text.messages.wording import did_you_mean
from webmine.toolkit.layout import is_web_address
from webmine.urls import canonical_url, without_login

AUTO = "auto"
CHOICES = (*(tier.value for tier in Tier), HIDDEN, AUTO)
MAX_NOTE_CHARACTERS, MAX_BOOK_CHARACTERS, MAX_MINUTES = 2000, 400, 10_000
_LONGEST_ADDRESS = 200  # in the app, the confirmation travels in a cookie
_NAMED_ANCHORS = 5


def set_tier(collection: Collection, keyword: str, url: str, tier: str) -> str:
    """Pin a result, a stored page or a section in a tier, hide it, or with "auto" leave it to webmine again.

    The choice outlasts new searches. Returns a sentence that confirms it.
    """
    if tier not in CHOICES:
        raise InputError(f"There is no tier {tier!r}. Choose one of {', '.join(CHOICES)}.")
    name, url = collection.name, storable(url).strip()
    with collection.write() as connection:
        key = _listed_key(connection, name, keyword)
        meant = _results_at(connection, name, key, url) or _stored_page(connection, name, key, url, tier)
        for address, page_url in meant.items():
            # A row of an imported table may have its number after the #.
            anchor = "" if address == url else unquote(url.partition("#")[2])
            if anchor and tier not in (HIDDEN, AUTO):
                chosen = [one.anchor for one in queries.choices(connection, name, key) if one.url == address]
                page = queries.page_with_parts(connection, name, page_url) if page_url else None
                if not _has_section(page, anchor, chosen):
                    anchor, url = "", url.partition("#")[0]
            queries.choose_tier(connection, name, key, address, anchor, None if tier == AUTO else tier)
    done = {HIDDEN: "is hidden", AUTO: "is left to webmine again"}.get(tier, f"is pinned as {tier}")
    return f'For "{keyword}", {url[:_LONGEST_ADDRESS]} {done}.'


def _results_at(connection: Connection, collection: str, key: str, url: str) -> dict[str, str]:
    """The addresses of the results that are meant, each with that of its page."""
    rows = queries.result_addresses(connection, collection, key)
    return {result: page for result, page in rows if result == url} or {
        result: page
        for result, page in rows
        if "#" not in result and _page_key(url) in (_page_key(result), _page_key(page or result))
    }


def _page_key(url: str) -> str:
    return canonical_url(url) or url.partition("#")[0]


def _stored_page(connection: Connection, collection: str, key: str, url: str, tier: str) -> dict[str, str]:
    """As `_results_at`. A page of another collection is copied, as the local engine copies its results."""
    source = queries.arguments_of(connection, collection, key).get("source", collection)
    for holder in dict.fromkeys((collection, source, *collection_names(connection))):
        stored = partial(stored_among, connection, holder)
        if found := find_address(url, stored) or find_address(url.partition("#")[0], stored):
            break
    else:
        guess = did_you_mean(url, [one for one, _ in queries.result_addresses(connection, collection, key)])
        raise InputError(
            f"{url} is not among the results, and no stored page has that address.{guess}",
            Hint("Crawl or import it first.", "Crawl or import it first, or add it as a book."),
        )
    if not queries.titles_at(connection, [holder], [found]):
        raise InputError(f"{found} is a scan without text, so it cannot be pinned.")
    if tier not in (HIDDEN, AUTO) and found in queries.gone_pages(connection, holder):
        raise InputError(f"{found} is gone from its site, so it cannot be pinned.")
    if holder != collection and tier != AUTO:
        if found in Removed(connection, collection):
            raise InputError(f"{found} was removed from {collection!r}. Allow it again first.")
        save_pages(connection, collection, [restore_page(connection, holder, found)])
    return {found: found}


def _has_section(page: Row[Any] | None, anchor: str, chosen: Container[str]) -> bool:
    """False for a page without any. Raises InputError if it has only others."""
    anchors = list(Sections(page).openings) if page else []
    if anchor in anchors or anchor in chosen:
        return True
    if anchors:
        named = ", ".join(f"#{one}" for one in anchors[:_NAMED_ANCHORS])
        others = f" It has {named}{', …' if len(anchors) > _NAMED_ANCHORS else '.'}"
        raise InputError(f"The page has no section #{anchor}.{did_you_mean(anchor, anchors) or others}")
    return False


def move_reading(collection: Collection, keyword: str, address: str, step: int) -> None:
    """Move a high reading up (-1) or down (1). All of them are pinned, so that their order lasts."""
    with collection.write() as connection:
        key = _listed_key(connection, collection.name, keyword)
        high = reading_lists(connection, collection.name, key)[0].tiers[Tier.HIGH]
        place = next((place for place, one in enumerate(high) if one.address == address), None)
        if place is None:
            raise InputError("That is no longer one of the topic's high readings.")
        high.insert(max(place + step, 0), high.pop(place))
        for position, one in enumerate(high):
            if one.book_number:
                queries.place_book(connection, collection.name, key, one.book_number, position)
            else:
                queries.choose_tier(connection, collection.name, key, one.url, one.anchor, "high", position)


def set_note(collection: Collection, keyword: str, note: str) -> None:
    """An empty note deletes the one before."""
    note = "\n".join(storable(note).strip().splitlines())
    if len(note) > MAX_NOTE_CHARACTERS:
        raise InputError(f"The note has {len(note):,} characters; the limit is {MAX_NOTE_CHARACTERS:,}.")
    with collection.write() as connection:
        queries.save_note(
            connection, collection.name, _listed_key(connection, collection.name, keyword), note
        )


def add_book(collection: Collection, keyword: str, book: queries.Book) -> None:
    """Add a high reading that is not stored."""
    title, author, part, url = texts = [" ".join(storable(text).split()) for text in book[:-1]]
    if not title:
        raise InputError("Give the book's title.")
    if max(map(len, texts)) > MAX_BOOK_CHARACTERS:
        raise InputError(
            f"A book's title, author, part and link may each have {MAX_BOOK_CHARACTERS} characters."
        )
    if url and (not is_web_address(url) or re.search(r"\s", url)):
        raise InputError(f"{url!r} is no web address. Begin it with https://, or leave it out.")
    if book.minutes is not None and not 0 < book.minutes <= MAX_MINUTES:
        raise InputError(f"The minutes must be from 1 to {MAX_MINUTES:,}, not {book.minutes}.")
    with collection.write() as connection:
        key = _listed_key(connection, collection.name, keyword)
        checked = queries.Book(title, author, part, without_login(url), book.minutes)
        queries.save_book(connection, collection.name, key, checked)


def remove_book(collection: Collection, keyword: str, number: int) -> None:
    with collection.write() as connection:
        key = searched_key(connection, collection.name, keyword)
        if number not in [book.number for book in queries.books(connection, collection.name, key)]:
            raise InputError("The topic no longer has that book.")
        queries.delete_book(connection, collection.name, key, number)


def remove_keywords(collection: Collection, keywords: list[str]) -> None:
    """Remove the keywords with their searches and pins, or none if one is unknown. Their pages stay."""
    with collection.write() as connection:
        for key in [searched_key(connection, collection.name, keyword) for keyword in keywords]:
            queries.delete_keyword(connection, collection.name, key)


def searched_key(connection: Connection, collection: str, keyword: str) -> str:
    """The key of one of the collection's keywords, which may be typed with its other names."""
    known, key = list(queries.units(connection, collection)), keyword_key(keyword)
    if key not in known and (key := split_names(key[:MAX_KEYWORD_CHARACTERS])[0]) not in known:
        raise InputError(f"{keyword!r} has not been searched in {collection!r}.{did_you_mean(key, known)}")
    return key


def _listed_key(connection: Connection, collection: str, keyword: str) -> str:
    if (key := searched_key(connection, collection, keyword)) in queries.unsearched(connection, collection):
        raise InputError(f"{keyword!r} has no reading list yet. Search it first.")
    return key
