"""Reading lists: each keyword's results, a person's corrections, and the moves since the search before."""

import re
from collections import defaultdict
from dataclasses import dataclass, fields, replace
from datetime import UTC, date, datetime
from itertools import chain
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, select

from webmine.features.reading_lists.keywords import keyword_key
from webmine.features.reading_lists.queries.searches import by_standing
from webmine.features.reading_lists.queries.syllabus import HIDDEN, chosen_tier, units, unsearched
from webmine.features.reading_lists.tiers.impact import Tier
from webmine.outcomes import READ_RESULTS, Outcome
from webmine.store.schema import is_live, pages, results, searches
from webmine.text.matching.quotations import quotation

NOT_SEARCHED = "This topic has not been searched yet."
_NAMED_KEYWORDS = 5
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
    engine: str
    searched_at: datetime
    results: list[Result]  # by rank
    previous_at: datetime | None  # of the search before, if there was one
    dropped: list[Result]  # results of the search before that are gone
    unit: str = ""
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


class Unsearched(NamedTuple):
    """A topic without a list, since its search failed or was stopped before it."""

    keyword: str
    unit: str


def whole_syllabus(connection: Connection, collection: str) -> list[ReadingList | Unsearched]:
    """Every topic, in the syllabus's order."""
    lists = {keyword_key(one.keyword): one for one in reading_lists(connection, collection)}
    waiting = unsearched(connection, collection)
    return [
        lists.get(key) or Unsearched(waiting.get(key, key), unit)
        for key, unit in units(connection, collection).items()
    ]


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


def reading_lists(connection: Connection, collection: str, keyword: str | None = None) -> list[ReadingList]:
    """A list for each keyword, or for just one, in the syllabus's order."""
    ranked = by_standing(collection)
    query = select(ranked).order_by(ranked.c.standing)
    if keyword is not None:
        query = query.where(ranked.c.keyword_key == keyword_key(keyword))
    history = defaultdict(list)
    for search in connection.execute(query):
        history[search.keyword_key].append(search)
    needed = {search.id for made in history.values() for search in (*made[:2], _newest(made))}

    stored = [results.c[field.name] for field in fields(Result) if field.name in results.c]
    rows = select(results.c.search_id, chosen_tier().label("choice"), pages.c.published, *stored)
    rows = rows.join_from(results, searches).outerjoin(pages, pages.c.id == results.c.page_id)
    is_needed = searches.c.id.in_(bindparam(None, list(needed), expanding=True, literal_execute=True))
    rows = rows.where(searches.c.collection == collection, is_needed | chosen_tier().is_not(None))
    by_search: dict[int, list[Result]] = defaultdict(list)
    choices = {}
    for row in connection.execute(rows.order_by(results.c.rank)).mappings():
        values = dict(row)
        search_id, choice = values.pop("search_id"), values.pop("choice")
        by_search[search_id].append(Result(**values))
        if choice:
            choices[search_id, row["url"]] = choice
    gone = select(*pages.c["id", "url"]).where(pages.c.collection == collection, ~is_live)
    gone_pages = set(chain.from_iterable(connection.execute(gone)))
    return [
        _reading_list(history[key], unit, by_search, choices, gone_pages)
        for key, unit in units(connection, collection).items()
        if key in history
    ]


def _reading_list(
    made: list[Row[Any]],
    unit: str,
    by_search: dict[int, list[Result]],
    choices: dict[tuple[int, str], str],
    gone_pages: set[int | str],
) -> ReadingList:
    """`made` holds one keyword's searches, with the one that stands first; `gone_pages` ids and URLs."""
    latest, newest = made[0], _newest(made)
    previous = made[1] if len(made) > 1 and made[1].id < latest.id else None
    for search in made:
        for result in by_search[search.id]:
            if choice := choices.get((search.id, result.url)):
                result.tier, result.reason, result.is_chosen = choice, _own_reason(choice, result), True
    current = by_search[latest.id]
    earlier = {result.url: result for result in by_search[previous.id]} if previous else {}
    for result in current:
        if before := earlier.pop(result.url, None):
            result.previous_rank, result.previous_tier = before.rank, before.tier
            result.move = _move(before, result)
        elif previous:
            result.move = "new"
    shown = {result.url for result in current}
    for result in (result for search in made[1:] for result in by_search[search.id]):
        if result.is_chosen and result.tier != HIDDEN and result.url not in shown:
            current.append(replace(result, rank=None, move="no longer a result"))
            shown.add(result.url)
    current = [_as_gone(one) if (one.page_id or one.url) in gone_pages else one for one in current]
    dropped = [result for result in earlier.values() if not result.is_chosen]
    setback = _setback(newest, by_search[newest.id]) if newest is not latest else ""
    previous_at = _time_of(previous) if previous else None
    has_high = any(result.tier == Tier.HIGH for result in current)
    advice = "" if has_high else latest.advice or _NO_GOOD_PAGE[bool(current)]
    return ReadingList(
        latest.keyword,
        latest.engine,
        _time_of(latest),
        current,
        previous_at,
        dropped,
        unit,
        advice,
        setback,
        latest.method,
    )


def _as_gone(result: Result) -> Result:
    """It keeps its place in the list, but is nothing to read, even if it was pinned."""
    if result.tier == HIDDEN:
        return result
    if result.page_id:
        result = replace(result, outcome="gone", detail="The site has taken the page down since this search.")
    unjudged = ("tier", "score", "reason", "passage", "passage_url", "passage_heading", "minutes")
    nothing: dict[str, Any] = dict.fromkeys(unjudged)
    return replace(result, is_chosen=False, **nothing)


def _newest(made: list[Row[Any]]) -> Row[Any]:
    return max(made, key=lambda search: search.id)


def _time_of(search: Row[Any]) -> datetime:
    return datetime.fromtimestamp(int(search.searched_at), UTC)


def _own_reason(choice: str, result: Result) -> str:
    yours = "You hid this page." if choice == HIDDEN else f"You pinned this page as {choice}."
    if result.tier is None:
        return f"{yours} Its outcome was: {result.outcome}."
    return f"{yours} webmine's own verdict was {result.tier}."


def _setback(search: Row[Any], found: list[Result]) -> str:
    outcomes = {result.outcome for result in found}
    if not found:
        cause = "found nothing"
    elif Outcome.PENDING in outcomes or (Outcome.OK in outcomes and not search.is_judged):
        cause = "has not finished"
    else:
        cause = "could read too few of its results"
    return f"The last search {cause}, so the list from before is kept."


def _move(before: Result, after: Result) -> str:
    climbed = (before.rank or 0) - (after.rank or 0)
    remarks = [f"{'up' if climbed > 0 else 'down'} {abs(climbed)}"] if climbed else []
    if before.tier != after.tier:
        remarks.append(f"was {before.tier or before.outcome}")
    return ", ".join(remarks)
