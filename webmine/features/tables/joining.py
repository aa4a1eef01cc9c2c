"""Items and their own pages: the fields that those add, and the lists on them that are no listings."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from webmine.features.tables.addresses import stem_of
from webmine.features.tables.learning import Found, Row
from webmine.files.values import as_text
from webmine.pages.metadata.schema_org import SCHEMA_FIELDS
from webmine.text.differences.fields import stated

_RELATED = 0.3  # the share of a list's links that lead to items of the same listing


class OwnPage(NamedTuple):
    id: int
    url: str
    title: str
    fields: dict[str, Any]
    selected: Collection[str]  # the fields that the user's selectors gave
    manner: str  # differs if the page was read in another way


OwnPages = Mapping[str, OwnPage]  # by the link that leads there


def own_page_of(row: Row, pages: OwnPages) -> OwnPage | None:
    """What is sold out often redirects to its listing or to the front page."""
    page = pages.get(row.link)
    if page is None or page.url == row.page.url:
        return None
    is_turned_away = stem_of(page.url) == stem_of(row.page.url) or "/" not in stem_of(page.url)
    return None if page.url != row.link and is_turned_away else page


def joined(values: dict[str, Any], page: OwnPage, spelling: dict[str, str]) -> dict[str, Any]:
    """What the page adds. The user's fields go before the listing's, and those before schema.org's.

    `spelling` has the listing's names by their lower case, and gains the new ones.
    """
    added = {}
    for name, value in stated(page.fields).items():
        column = spelling.setdefault(name.casefold(), name)
        if column not in values or name in page.selected or name not in SCHEMA_FIELDS:
            added[column] = value if isinstance(value, int | float) else as_text(value)
    return added


def keep_true_listings(listings: Sequence[Found], pages: OwnPages, former: Collection[int]) -> None:
    """Empty the lists that are a part of an item's page, and those that only lead to listings.

    `former` are the own pages of the stored items, which may be listed no more.
    """
    owned: dict[Found, set[int | None]]
    owned = {one: {page.id for row in one.rows if (page := own_page_of(row, pages))} for one in listings}
    carried = {one: {row.page.id for row in one.rows} for one in listings}
    listing_pages = {region.page for one in listings for region in one.regions}
    for owner in sorted(listings, key=lambda one: -len(owned[one])):
        if not (own := owned[owner]):
            continue
        addresses = {row.link for row in owner.rows}
        own = own | {
            page.id for page in listing_pages if page.url.partition("?")[0] in addresses
        }  # its views
        links = {row.link for row in owner.rows if row.page.id not in own}
        for other in (one for one in listings if not carried[one].isdisjoint(own)):
            inner = [row for row in other.rows if row.page.id in own]
            if links and inner and _is_part_of_page(owner, other, inner, links):
                is_all = other is not owner and 2 * len(carried[other] & own) >= len(carried[other])
                other.is_dismissed |= is_all
                other.rows = [
                    r for r in other.rows if not (is_all or r.page.id in own or r.page.id in former)
                ]
    for owner in listings:
        below = [one for one in listings if one is not owner and one.rows and carried[one] & owned[owner]]
        leading = owned[owner].intersection(row.page.id for one in below for row in one.rows)
        if below and 2 * len(leading) >= len(owned[owner]) and _is_menu(owner, below):
            owner.rows, owner.is_dismissed = [], True
    for listing in listings:
        kept = {row.page for row in listing.rows}
        listing.regions = [region for region in listing.regions if region.page in kept]


def _is_part_of_page(owner: Found, other: Found, inner: list[Row], links: set[str]) -> bool:
    """As related products, reviews and a table of sizes are."""
    if other.learnt.link:
        theirs = {row.link for row in inner}
        return len(theirs & links) >= _RELATED * min(len(theirs), len(links))
    firsts = {next(iter(row.values.values()), None) for row in inner}
    return owner.is_priced or 2 * len(firsts) <= len(inner)


def _is_menu(owner: Found, below: list[Found]) -> bool:
    """As a shop's categories are: only names, or no prices where the pages below have some."""
    if owner.is_priced or owner.is_feed:
        return False
    texts = [
        [
            v
            for v in map(str, row.values.values())
            if v[:1].isalpha() and not v.startswith(("http:", "https:"))
        ]
        for row in owner.rows
    ]
    return max(map(len, texts), default=0) <= 1 or any(one.is_priced for one in below)
