"""Reading lists: each keyword's results, a person's corrections, and the moves since the search before."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, date, datetime
from itertools import chain
from typing import Any

from sqlalchemy import Connection, Row

from webmine.features.reading_lists import queries
from webmine.features.reading_lists.keywords import keyword_key
from webmine.features.reading_lists.queries import HIDDEN
from webmine.features.reading_lists.tiers.impact import Tier
from webmine.outcomes import READ_RESULTS, Outcome
from webmine.text.matching.quotations import quotation
from webmine.text.messages.wording import counted

UNJUDGED: dict[str, Any] = dict.fromkeys(
    ("tier", "score", "reason", "passage", "passage_url", "passage_heading", "minutes")
)
NOT_SEARCHED = "This topic has not been searched yet."
_NAMED_KEYWORDS, _NAMED_TOPICS = 5, 10
_NO_GOOD_PAGE = {
    False: "The engine found nothing. Check the spelling, or try other words.",
    True: "No good page was found. Try other words, or pin a page yourself.",
}


@dataclass(slots=True)
class Result:
    rank: int | None  # None for a pinned page that the engine no longer gives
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

    @property
    def section(self) -> str:
        """The heading of the part to read, or "" if the reading is the whole page."""
        is_part = self.passage_url and self.passage_url != self.url and "#" in self.passage_url
        return (self.passage_heading or "").rpartition(" > ")[2] if is_part else ""

    @property
    def link(self) -> str | None:
        """Where the reading opens: on the web, or in a file of this machine that was imported."""
        address = self.passage_url or self.url
        is_own_file = self.page_id is not None and re.match(r"file:///[^/\\]", address)
        return address if is_own_file or re.match(r"https?://[^/]", address, re.I) else None

    def quotation(self, keyword: str) -> str:
        """A few sentences of the passage that answers the keyword, or "" if there is none."""
        return quotation(self.passage, self.passage_heading or "", keyword) if self.passage else ""


@dataclass(slots=True)
class ReadingList:
    keyword: str
    unit: str
    engine: str | None = None
    searched_at: datetime | None = None  # None if its search failed, or was stopped before it
    results: list[Result] = field(default_factory=list)  # by rank
    previous_at: datetime | None = None  # of the search before, if there was one
    dropped: list[Result] = field(default_factory=list)  # results of the search before that are gone
    advice: str = ""  # what to try, where no page is high
    setback: str = ""  # a sentence on why a later search did not replace this list
    method: str | None = None  # that made the tiers

    @property
    def tiers(self) -> dict[str, list[Result]]:
        """High, average and low, each with its best page first, and pinned pages before those."""
        best_first = sorted(self.results, key=lambda result: (not result.is_chosen, -(result.score or 0)))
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
    histories = queries.histories(connection, collection, keyword and keyword_key(keyword))
    needed = {search.id for made in histories.values() for search in (*made[:2], newest(made))}
    by_search: dict[int, list[Result]] = defaultdict(list)
    names = {part.name for part in fields(Result)}
    for row in queries.results_to_list(connection, collection, needed):
        result = Result(**{name: value for name, value in row._asdict().items() if name in names})
        by_search[row.search_id].append(_as_chosen(result, row.choice) if row.choice else result)
    gone = queries.gone_pages(connection, collection)
    units = queries.units(connection, collection).items()
    return [_reading_list(histories[key], unit, by_search, gone) for key, unit in units if key in histories]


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


def _reading_list(
    made: list[Row[Any]], unit: str, by_search: dict[int, list[Result]], gone: set[int | str]
) -> ReadingList:
    """`made` holds one keyword's searches, with the one that stands first."""
    standing, last = made[0], newest(made)
    found = ReadingList(standing.keyword, unit, standing.engine, _time_of(standing), method=standing.method)
    current = by_search[standing.id]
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
    found.results = [_as_gone(one) if (one.page_id or one.url) in gone else one for one in current]
    if last is not standing:
        found.setback = _setback(last, by_search[last.id])
    if not found.tiers[Tier.HIGH]:
        found.advice = standing.advice or _NO_GOOD_PAGE[bool(current)]
    return found


def _as_chosen(result: Result, choice: str) -> Result:
    yours = "You hid this page." if choice == HIDDEN else f"You pinned this page as {choice}."
    ours = (
        f"webmine's own verdict was {result.tier}." if result.tier else f"Its outcome was: {result.outcome}."
    )
    return replace(result, tier=choice, reason=f"{yours} {ours}", is_chosen=True)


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
