"""The pages that a search has put into a keyword's high tier, or taken out of it."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection, select

from webmine.features.changes.kinds import TIER_MOVES, Kind
from webmine.features.changes.recording import Closing, add_rows
from webmine.features.changes.schema import changes, digests
from webmine.features.reading_lists import ReadingList, Result, Tier, by_standing, keyword_key, reading_lists
from webmine.store.schema import searches


def note_tier_moves(connection: Connection, run: Closing, digest_id: int) -> None:
    if not (keys := _comparable_keywords(connection, run)):
        return
    # A run that goes on with a stopped one meets the same lists again.
    began = select(searches.c.searched_at).filter_by(crawl_id=run.crawl_id, round=run.round)
    since = (
        select(digests.c.id)
        .filter_by(collection=run.collection)
        .where(digests.c.at >= began.order_by(searches.c.id).limit(1).scalar_subquery())
    )
    moves = select(*changes.c["kind", "keyword", "url"]).where(changes.c.kind.in_(TIER_MOVES))
    told = set(map(tuple, connection.execute(moves.where(changes.c.digest_id.in_(since)))))
    rows: list[dict[str, Any]] = [
        {"kind": kind, "keyword": one.keyword, "url": result.url, "page_id": result.page_id, "detail": detail}
        for one in reading_lists(connection, run.collection)
        if keyword_key(one.keyword) in keys and one.previous_at
        for kind, result, detail in _moves(one)
        if (kind, one.keyword, result.url) not in told
    ]
    add_rows(connection, digest_id, rows)


def _comparable_keywords(connection: Connection, run: Closing) -> set[str]:
    """Those whose lists this round has replaced. Tiers made by another method or release are no measure."""
    this_round = select(searches.c.id).filter_by(crawl_id=run.crawl_id, round=run.round)
    if connection.scalar(this_round.limit(1)) is None:
        return set()
    ranked = by_standing(run.collection)
    rows = connection.execute(select(ranked).where(ranked.c.standing <= 2, ranked.c.is_judged)).all()
    earlier = {row.keyword_key: row.method for row in rows if row.standing == 2}
    return {
        row.keyword_key
        for row in rows
        if (row.standing, row.crawl_id, row.round) == (1, run.crawl_id, run.round)
        and earlier.get(row.keyword_key) == row.method
    }


def _moves(found: ReadingList) -> Iterator[tuple[Kind, Result, str]]:
    for result in found.results:
        was_high, is_high = result.previous_tier == Tier.HIGH, result.tier == Tier.HIGH
        if result.is_chosen or was_high == is_high:
            continue
        if is_high:
            was = f"was {result.previous_tier}" if result.previous_tier else "had no tier"
            yield Kind.ENTERED, result, was if result.previous_rank else "a new result"
        else:
            yield Kind.LEFT, result, f"now {result.tier or result.outcome}"
    for result in found.dropped:
        if result.tier == Tier.HIGH:
            yield Kind.LEFT, result, "no longer a result"
