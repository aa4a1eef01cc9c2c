"""Reading lists: each keyword's results, a person's corrections, and the moves since the search before."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import MISSING, dataclass, field, fields, replace
from datetime import UTC, date, datetime
from itertools import chain
from typing import Any
from urllib.parse import quote, unquote

from more_itertools import map_reduce
from sqlalchemy import Connection, Row

from webmine.features.reading_lists import queries
from webmine.features.reading_lists.keywords import keyword_key
from webmine.features.reading_lists.places import Sections, books_of
from webmine.features.reading_lists.queries import HIDDEN
from webmine.features.reading_lists.tiers.impact import Tier
from webmine.outcomes import READ_RESULTS, Outcome
from webmine.text.matching.quotations import quotation
from webmine.text.messages.wording import counted

UNJUDGED: dict[str, Any] = dict.fromkeys(
    ("tier", "score", "reason", "passage", "passage_url", "passage_heading", "minutes")
)
NOT_SEARCHED = "This topic has not been searched yet."
BOOK = "book"  # the outcome of a reading that was typed in
_NAMED_KEYWORDS, _NAMED_TOPICS = 5, 10
_NO_GOOD_PAGE = {
    False: "The engine found nothing. Check the spelling, or try other words.",
    True: "No good page was found. Try other words, or pin a page yourself.",
}


@dataclass(slots=True)
class Result:
    rank: int | None  # None for a book, and for a pinned page that the engine does not give
    url: str
    title: str
    snippet: str
    outcome: str
    detail: str | None
    page_id: int | None
    published: date | None
    keyword_count: int | None
    word_count: int | None
    density: float | None
    stuffed: bool | None
    subjectivity: float | None
    score: float | None
    tier: str | None
    reason: str | None
    passage: str | None
    passage_url: str | None
    passage_heading: str | None
    minutes: int | None
    author: Any = None  # the page's field of that name
    previous_rank: int | None = None
    previous_tier: str | None = None
    move: str = ""  # "new", "up 2", "down 1, was high", or empty
    is_chosen: bool = False  # a person gave the tier
    chosen_anchor: str = ""
    earlier_tier: str | None = None  # the person's, before they hid it
    position: int | None = None  # the person's, in its tier
    book: str = ""  # the manual or file that a high page belongs to
    book_number: int | None = None  # of a reading that was typed in

    @property
    def anchor(self) -> str:
        is_part = self.passage_url and self.passage_url != self.url
        return self.chosen_anchor or (unquote(str(self.passage_url).partition("#")[2]) if is_part else "")

    @property
    def address(self) -> str:
        """What names it in a correction."""
        if self.book_number:
            return f"{BOOK}:{self.book_number}"
        return f"{self.url}#{quote(self.anchor)}" if self.anchor and "#" not in self.url else self.url

    @property
    def section(self) -> str:
        """The heading of the part to read, or "" if the reading is the whole page."""
        is_part = self.book_number or (self.passage_url != self.url and "#" in (self.passage_url or ""))
        return (self.passage_heading or "").rpartition(" > ")[2] if is_part else ""

    @property
    def link(self) -> str | None:
        """Where the reading opens: on the web, or in a file of this machine that was imported."""
        address = self.passage_url or self.url
        is_own_file = self.page_id is not None and re.match(r"file:///[^/\\]", address)
        return address if is_own_file or re.match(r"https?://[^/]", address, re.I) else None

    def quotation(self, *names: str) -> str:
        """A few sentences of the passage that explains the topic, or "" if there is none."""
        return quotation(self.passage, self.passage_heading or "", *names) if self.passage else ""


@dataclass(slots=True)
class ReadingList:
    keyword: str
    unit: str
    engine: str | None = None
    searched_at: datetime | None = None  # None if its search failed, or was stopped before it
    results: list[Result] = field(default_factory=list)  # by rank
    other_names: Sequence[str] = ()
    note: str = ""  # the teacher's
    previous_at: datetime | None = None  # of the search before, if there was one
    dropped: list[Result] = field(default_factory=list)  # results of the search before that are gone
    advice: str = ""  # what to try, where no page is high
    setback: str = ""  # a sentence on why a later search did not replace this list
    method: str | None = None  # that made the tiers
    coverage: str = ""  # which parts of a keyword such as "X and Y" are explained

    @property
    def names(self) -> list[str]:
        return [self.keyword, *self.other_names]

    @property
    def tiers(self) -> dict[str, list[Result]]:
        """High, average and low, each with those that were put in order, the pinned, and then the best."""
        best_first = sorted(
            self.results,
            key=lambda one: (one.position is None, one.position, not one.is_chosen, -(one.score or 0)),
        )
        return {tier.value: [result for result in best_first if result.tier == tier] for tier in Tier}

    @property
    def without_tier(self) -> list[Result]:
        """Results that were not read or were left out; `outcome` says why."""
        return [result for result in self.results if result.tier is None]

    @property
    def hidden(self) -> list[Result]:
        return [result for result in self.results if result.tier == HIDDEN]

    @property
    def in_reading_order(self) -> list[Result]:
        """All results: tier by tier, then those without one, then the hidden."""
        return [*chain.from_iterable(self.tiers.values()), *self.without_tier, *self.hidden]


def reading_lists(connection: Connection, collection: str, keyword: str | None = None) -> list[ReadingList]:
    """A list for each keyword that was searched, or for just one, in the syllabus's order."""
    only = keyword and keyword_key(keyword)
    histories = queries.histories(connection, collection, only)
    needed = {search.id for made in histories.values() for search in (*made[:2], newest(made))}
    by_search: dict[int, list[Result]] = defaultdict(list)
    names = {part.name for part in fields(Result)}
    for row in queries.results_to_list(connection, collection, needed):
        result = Result(**{name: value for name, value in row._asdict().items() if name in names})
        by_search[row.search_id].append(_as_chosen(result, row.choice) if row.choice else result)
    gone = queries.gone_pages(connection, collection)
    remarks = queries.remarks(connection, collection)
    choices = map_reduce(queries.choices(connection, collection, only), lambda row: row.keyword_key)
    books = map_reduce(queries.books(connection, collection, only), lambda row: row.keyword_key, _as_book)
    lists = []
    for key, unit in queries.units(connection, collection).items():
        if made := histories.get(key):
            one = _reading_list(made, unit, by_search)
            if topic := remarks.get(key):
                one.other_names, one.note = topic.other_names or (), topic.note or ""
            _add_choices(connection, one, choices.get(key, []))
            one.results = [_as_gone(r) if (r.page_id or r.url) in gone else r for r in one.results]
            one.results += books.get(key, [])
            if not one.tiers[Tier.HIGH]:
                one.advice = made[0].advice or _NO_GOOD_PAGE[bool(one.results)]
            lists.append(one)
    _name_books(connection, collection, lists, {made[0].crawl_id for made in histories.values()})
    return lists


def reading_time(lists: Iterable[ReadingList]) -> str:
    """For example "1 hour 5 minutes of reading". A reading that several topics share counts once."""
    high = (result for one in lists for result in one.tiers[Tier.HIGH])
    times = {(one.passage_url or one.url, one.title, one.section): one.minutes for one in high}.values()
    hours, minutes = divmod(sum(filter(None, times)), 60)
    parts = [counted(number, noun) for number, noun in ((hours, "hour"), (minutes, "minute")) if number]
    return f"{'At least ' * (None in times)}{' '.join(parts)} of reading" if parts else ""


def whole_syllabus(connection: Connection, collection: str) -> list[ReadingList]:
    """The lists, with an empty one for each topic that was not searched."""
    lists = {keyword_key(one.keyword): one for one in reading_lists(connection, collection)}
    waiting = queries.unsearched(connection, collection)
    return [
        lists.get(key) or ReadingList(waiting.get(key, key), unit, advice=NOT_SEARCHED)
        for key, unit in queries.units(connection, collection).items()
    ]


def high_pages(connection: Connection, keyword: str) -> list[Row[Any]]:
    """The pages of the keyword's high tier, by rank, in the collection that searched it last."""
    collection = queries.last_searched_in(connection, keyword_key(keyword))
    lists = reading_lists(connection, collection, keyword) if collection else []
    high = [r.page_id for one in lists for r in one.results if r.page_id and r.tier == Tier.HIGH]
    pages = queries.outlined_pages(connection, high)
    return [pages[page_id] for page_id in dict.fromkeys(high)]


def describe_unsearched(connection: Connection, collection: str) -> str:
    """A sentence that names the syllabus's topics without a list, or "" if every topic has one."""
    if not (topics := list(queries.unsearched(connection, collection).values())):
        return ""
    named = "; ".join(topics[:_NAMED_TOPICS]) + ("; …" if len(topics) > _NAMED_TOPICS else ".")
    return f"The search was stopped or got no answer for {counted(len(topics), 'topic')}: {named}"


def warnings_about(lists: list[ReadingList]) -> list[str]:
    """Doubts about the lists as they stand, so that one goes when its cause does."""
    unmentioned, only_opinion = [], []
    for one in lists:
        read = [result for result in one.results if result.outcome in READ_RESULTS]
        if not read or any(result.is_chosen for result in one.tiers[Tier.HIGH]):
            continue
        # keyword_count misses other forms of a word, so a keyword that a page explains is not doubted.
        if (one.advice or one.method == "density") and not any(result.keyword_count for result in read):
            unmentioned.append(one.keyword)
        if all(result.outcome != Outcome.OK for result in read):
            only_opinion.append(one.keyword)
    return [
        *_warning("No result mentions the keyword {}. Check the spelling, or try other words.", unmentioned),
        *_warning("Every result for {} was left out as opinion. Raise max_subjectivity.", only_opinion),
    ]


def _warning(template: str, keywords: list[str]) -> list[str]:
    named = ", ".join(f'"{keyword}"' for keyword in keywords[:_NAMED_KEYWORDS])
    others = f" and {len(keywords) - _NAMED_KEYWORDS} more" if len(keywords) > _NAMED_KEYWORDS else ""
    return [template.format(named + others)] if keywords else []


def newest(searches: list[Row[Any]]) -> Row[Any]:
    return max(searches, key=lambda search: search.id)


def _reading_list(made: list[Row[Any]], unit: str, by_search: dict[int, list[Result]]) -> ReadingList:
    """`made` holds one keyword's searches, with the one that stands first."""
    standing, last = made[0], newest(made)
    found = ReadingList(standing.keyword, unit, standing.engine, _time_of(standing), method=standing.method)
    current, found.coverage = by_search[standing.id], standing.coverage or ""
    if len(made) > 1 and made[1].id < standing.id:
        earlier = {result.url: result for result in by_search[made[1].id]}
        current = [_as_moved(result, earlier.pop(result.url, None)) for result in current]
        found.previous_at = _time_of(made[1])
        found.dropped = [result for result in earlier.values() if not result.is_chosen]
    shown = {result.url for result in current}
    for result in (result for search in made[1:] for result in by_search[search.id]):
        if result.is_chosen and result.tier != HIDDEN and result.url not in shown:
            current.append(replace(result, rank=None, move="no longer a result"))
            shown.add(result.url)
    found.results = current
    if last is not standing:
        found.setback = _setback(last, by_search[last.id])
    return found


def _add_choices(connection: Connection, found: ReadingList, choices: list[Row[Any]]) -> None:
    """A page's first choice takes the place of its result. Its others, and other pages, are added."""
    if not choices:
        return
    page_ids = {one.url: one.page_id for one in choices if one.page_id}
    page_ids |= {one.url: one.page_id for one in found.results if one.page_id}
    pages = queries.outlined_pages(connection, [page_ids[one.url] for one in choices if one.url in page_ids])
    places = {result.url: place for place, result in enumerate(found.results)}
    for choice in choices:
        page = pages.get(page_ids.get(choice.url, 0))
        if (place := places.pop(choice.url, None)) is not None:
            result = found.results[place]
        elif page:
            stored = {"title": page.title, "published": page.published, "author": page.fields.get("author")}
            stored |= {"page_id": page.id, "reason": _yours(choice.tier)}
            result = _added(choice.url, Outcome.OK, choice.tier, **stored)
        else:
            continue
        if page and (not result.passage or choice.anchor not in ("", result.anchor)):
            sections = Sections(page)
            result = replace(result, **sections.reading(choice.url, choice.anchor, found.names))
            if choice.anchor and choice.anchor not in sections.openings:
                result.reason = f"{result.reason} It has no section #{choice.anchor} now."
        own = {"chosen_anchor": choice.anchor, "earlier_tier": choice.earlier_tier}
        result = replace(result, position=choice.position, **own)
        if place is None:
            found.results.append(result)
        else:
            found.results[place] = result


def _added(url: str, outcome: str, tier: str, **known: Any) -> Result:
    empty: dict[str, Any] = {part.name: None for part in fields(Result) if part.default is MISSING}
    known |= {"url": url, "snippet": "", "outcome": outcome, "tier": tier}
    return Result(**empty | known, is_chosen=True)


def _as_book(book: Row[Any]) -> Result:
    typed = {name: getattr(book, name) for name in ("title", "author", "minutes", "position")}
    own = {"passage_heading": book.part, "book_number": book.number, "reason": "You added this by hand."}
    return _added(book.url, BOOK, Tier.HIGH.value, **typed, **own)


def _name_books(connection: Connection, collection: str, lists: list[ReadingList], crawls: set[int]) -> None:
    sources = {queries.run_arguments(connection, crawl_id).get("source", collection) for crawl_id in crawls}
    high = [result for one in lists for result in one.tiers[Tier.HIGH] if result.page_id]
    books = books_of(connection, {collection, *sources}, {result.url for result in high})
    for result in high:
        result.book = "" if books[result.url] == result.title else books[result.url]


def _yours(choice: str) -> str:
    return "You hid this page." if choice == HIDDEN else f"You pinned this page as {choice}."


def _as_chosen(result: Result, choice: str) -> Result:
    ours = (
        f"webmine's own verdict was {result.tier}." if result.tier else f"Its outcome was: {result.outcome}."
    )
    return replace(result, tier=choice, reason=f"{_yours(choice)} {ours}", is_chosen=True)


def _as_moved(result: Result, before: Result | None) -> Result:
    if before is None:
        return replace(result, move="new")
    climbed = (before.rank or 0) - (result.rank or 0)
    remarks = [f"{'up' if climbed > 0 else 'down'} {abs(climbed)}"] if climbed else []
    if before.tier != result.tier:
        remarks.append(f"was {before.tier or before.outcome}")
    return replace(result, previous_rank=before.rank, previous_tier=before.tier, move=", ".join(remarks))


def _as_gone(result: Result) -> Result:
    """It keeps its place in the list, but is nothing to read, even if it was pinned."""
    if result.tier == HIDDEN:
        return result
    if result.page_id:
        result = replace(result, outcome="gone", detail="The site has taken the page down since this search.")
    return replace(result, is_chosen=False, **UNJUDGED)


def _time_of(search: Row[Any]) -> datetime:
    return datetime.fromtimestamp(int(search.searched_at), UTC)


def _setback(search: Row[Any], found: list[Result]) -> str:
    outcomes = {result.outcome for result in found}
    if not found:
        cause = "found nothing"
    elif Outcome.PENDING in outcomes or (Outcome.OK in outcomes and not search.is_judged):
        cause = "has not finished"
    else:
        cause = "could read too few of its results"
    return f"The last search {cause}, so the list from before is kept."
