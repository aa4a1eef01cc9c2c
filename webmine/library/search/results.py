"""Reading lists: each keyword's latest results, and how they moved since the search before."""

from collections import defaultdict
from dataclasses import dataclass, fields
from datetime import UTC, date, datetime
from typing import Any

from sqlalchemy import Connection, Row, func, select

from webmine.library.search.keywords import keyword_key
from webmine.mining.impact import Tier
from webmine.store.schema import pages, results, searches


@dataclass(slots=True)
class Result:
    rank: int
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
    previous_rank: int | None = None
    previous_tier: str | None = None
    move: str = ""  # "new", "up 2", "down 1, was high", or empty


@dataclass(slots=True)
class ReadingList:
    keyword: str
    engine: str
    searched_at: datetime
    results: list[Result]  # by rank
    previous_at: datetime | None  # of the search before, if there was one
    dropped: list[Result]  # results of the search before that are gone

    @property
    def tiers(self) -> dict[str, list[Result]]:
        """High, average and low, each with its best page first."""
        best_first = sorted(self.results, key=lambda result: -(result.score or 0))
        return {tier.value: [result for result in best_first if result.tier == tier] for tier in Tier}

    @property
    def without_tier(self) -> list[Result]:
        """Results that were not read or were left out; `outcome` says why."""
        return [result for result in self.results if result.tier is None]


def reading_lists(connection: Connection, collection: str, keyword: str | None = None) -> list[ReadingList]:
    """A list for each keyword, or for just one, in the order in which they were first searched."""
    age = func.row_number().over(partition_by=searches.c.keyword_key, order_by=searches.c.id.desc())
    first = func.min(searches.c.id).over(partition_by=searches.c.keyword_key)
    query = select(searches, age.label("age"), first.label("first")).where(
        searches.c.collection == collection
    )
    if keyword is not None:
        query = query.where(searches.c.keyword_key == keyword_key(keyword))
    aged = query.subquery()
    recent = select(aged).where(aged.c.age <= 2)
    by_keyword = defaultdict(list)
    for search in connection.execute(recent.order_by(aged.c.first, aged.c.age)):
        by_keyword[search.keyword_key].append(search)

    stored = [results.c[field.name] for field in fields(Result) if field.name in results.c]
    rows = select(results.c.search_id, pages.c.published, *stored).outerjoin_from(results, pages)
    rows = rows.where(results.c.search_id.in_(recent.with_only_columns(aged.c.id))).order_by(results.c.rank)
    by_search = defaultdict(list)
    for row in connection.execute(rows).mappings():
        by_search[row["search_id"]].append(Result(**{k: v for k, v in row.items() if k != "search_id"}))
    return [_reading_list(by_search, *pair) for pair in by_keyword.values()]


def _reading_list(
    by_search: dict[int, list[Result]], latest: Row[Any], previous: Row[Any] | None = None
) -> ReadingList:
    current = by_search[latest.id]
    earlier = {result.url: result for result in by_search[previous.id]} if previous else {}
    for result in current:
        if before := earlier.pop(result.url, None):
            result.previous_rank, result.previous_tier = before.rank, before.tier
            result.move = _move(before, result)
        elif previous:
            result.move = "new"
    previous_at = datetime.fromtimestamp(int(previous.searched_at), UTC) if previous else None
    searched_at = datetime.fromtimestamp(int(latest.searched_at), UTC)
    return ReadingList(
        latest.keyword, latest.engine, searched_at, current, previous_at, list(earlier.values())
    )


def _move(before: Result, after: Result) -> str:
    climbed = before.rank - after.rank
    remarks = [f"{'up' if climbed > 0 else 'down'} {abs(climbed)}"] if climbed else []
    if before.tier != after.tier:
        remarks.append(f"was {before.tier or before.outcome}")
    return ", ".join(remarks)
