"""Whether a crawl has read the whole of a listing. Only then does an item's absence mean that it is gone."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from webmine.features.tables.addresses import in_page_order, stem_of
from webmine.features.tables.learning import Found
from webmine.outcomes import ABSENCES, LISTS, PASSING_FAILURES, WALLS, Outcome, http_outcome
from webmine.store.frontier.queue import State

_READ = (Outcome.OK, Outcome.ALIAS, Outcome.REMOVED, *LISTS)
# An API may refuse a page past its end, or a cursor that it no longer gives.
_NOTHING_THERE = (*ABSENCES, Outcome.NO_TEXT, *map(http_outcome, (400, 416, 422)))
_MAY_HIDE_A_PAGE = (*PASSING_FAILURES, *WALLS, Outcome.PENDING, Outcome.UNREADABLE, Outcome.NEEDS_BROWSER)


@dataclass
class Round:
    """What became of a crawl's addresses in its latest round."""

    known: set[str] = field(default_factory=set)
    read: set[str] = field(default_factory=set)
    absent: set[str] = field(default_factory=set)  # nothing is there, or nothing but an empty list
    failed: set[str] = field(default_factory=set)
    waiting: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, fetches: Iterable[Any], number: int) -> Self:
        this = cls()
        for fetch in fetches:
            this.known.add(fetch.url)
            if fetch.state != State.DONE:
                this.waiting.add(fetch.url)
            elif fetch.round == number and fetch.outcome in _READ and not fetch.is_edited:
                this.read |= {fetch.url, fetch.page_url or fetch.url}
            elif fetch.round == number and fetch.outcome in _NOTHING_THERE:
                this.absent |= {fetch.url, fetch.page_url or fetch.url}
            elif fetch.round == number and fetch.outcome in _MAY_HIDE_A_PAGE:
                this.failed.add(fetch.url)
        this.absent -= this.read
        return this


def whole_stems(listing: Found, former: Collection[str], links: Collection[str], this: Round) -> set[str]:
    """The stems of those of the listing's addresses whose every page was read.

    `former` are the pages that listed its items until now, and `links` lead to the items' own pages.
    """
    regions = [region for region in listing.regions if region.page.url in this.read]
    if not regions or listing.is_feed:
        return set()
    listing_now = {region.page.url for region in regions}
    own = {*former, *(region.page.url for region in listing.regions)}
    stems = set(map(stem_of, own))
    pagers = {url for region in regions for url in region.pagers}
    answered = this.read | this.absent
    # A page that lists nothing, though the others say that it should, is believed the second time.
    last = {stem_of(url): in_page_order(url) for url in sorted(listing_now, key=in_page_order)}
    emptied = (own & answered) - listing_now
    doubted = {url for url in emptied if url in pagers or in_page_order(url) < last.get(stem_of(url), ("",))}
    doubted |= {url for url in emptied if stem_of(url) not in last and url in this.read}
    doubted_before, listing.learnt.doubted = listing.learnt.doubted, sorted(doubted)
    further = {url for url in pagers if stem_of(url) in stems} or (pagers if len(own) == 1 else set())
    unread = (own & this.known | further | {url for url in this.failed if stem_of(url) in stems}) - answered
    if doubted.difference(doubted_before) or (unread | this.waiting).difference(links):
        return set()
    return stems - {stem_of(url) for url in own - answered}  # those are another crawl's
