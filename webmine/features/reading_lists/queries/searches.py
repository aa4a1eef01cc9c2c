"""Searches and their ranked results."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, Subquery, case, func, insert, select, update

from webmine.features.reading_lists.queries.syllabus import chosen_tier
from webmine.outcomes import PASSING_FAILURES, Outcome
from webmine.store.database import now, upsert
from webmine.store.schema import crawls, results, runs, searches


class NewResult(NamedTuple):
    url: str
    title: str = ""
    snippet: str = ""


class Ranking(NamedTuple):
    """One place where an address ranks."""

    search_id: int
    rank: int
    keyword: str


def save_search(
    connection: Connection,
    collection: str,
    keyword: str,
    keyword_key: str,
    engine: str,
    hits: Sequence[NewResult],
    crawl_round: tuple[int, int] | None = None,
) -> int | None:
    """Returns the search's id, or None when another worker has made this search in this round."""
    crawl_id, round_ = crawl_round or (None, None)
    search = upsert(connection, searches).values(
        collection=collection,
        keyword=keyword,
        keyword_key=keyword_key,
        engine=engine,
        searched_at=now(connection),
        crawl_id=crawl_id,
        round=round_,
    )
    search_id = connection.scalar(search.on_conflict_do_nothing().returning(searches.c.id))
    if search_id is not None and hits:
        connection.execute(
            insert(results).values(search_id=search_id, outcome=Outcome.PENDING),
            [{"rank": rank, **hit._asdict()} for rank, hit in enumerate(hits, 1)],
        )
    return search_id


def newest_search_ids(collection: str) -> Select[Any]:
    """A subquery: the newest search of each of the collection's keywords, however it ended."""
    newest = searches.alias("newest")
    return (
        select(func.max(newest.c.id)).where(newest.c.collection == collection).group_by(newest.c.keyword_key)
    )


def latest_search_ids(collection: str) -> Select[Any]:
    """A subquery: for each of the collection's keywords, the search whose list stands."""
    ranked = by_standing(collection)
    return select(ranked.c.id).where(ranked.c.standing == 1)


def by_standing(collection: str) -> Subquery:
    """The collection's searches with their `standing`, which is 1 for the list that a keyword shows.

    Whole searches go before those that were stopped or mostly failed, and those before searches without
    a judged result. Among equals the newest is first. So a bad day never replaces a good list.
    """
    search, result = searches.alias("search"), results.alias("result")
    is_left_out = result.c.outcome.in_((Outcome.NEAR_DUPLICATE, Outcome.OPINION))
    judged = func.count().filter(result.c.tier.is_not(None) | is_left_out)
    pending = func.count().filter(result.c.outcome == Outcome.PENDING)
    failed = func.count().filter(result.c.outcome.in_(PASSING_FAILURES))
    shortfall = case((judged == 0, 2), ((pending > 0) | (2 * failed > func.count()), 1), else_=0)
    standing = func.row_number().over(
        partition_by=search.c.keyword_key, order_by=(shortfall, search.c.id.desc())
    )
    query = select(search, (judged > 0).label("is_judged"), standing.label("standing"))
    query = query.outerjoin_from(search, result, result.c.search_id == search.c.id)
    return query.where(search.c.collection == collection).group_by(search.c.id).subquery()


def listed(collection: str) -> ColumnElement[bool]:
    """A condition on results joined with searches: those that the reading lists show.

    They are the results of the searches that stand, and earlier ones that a person gave a tier.
    """
    stands = searches.c.id.in_(latest_search_ids(collection))
    return (searches.c.collection == collection) & (stands | chosen_tier().is_not(None))


def is_searched(connection: Connection, crawl_id: int, round_: int, keyword_key: str) -> bool:
    search = select(searches.c.id).filter_by(crawl_id=crawl_id, round=round_, keyword_key=keyword_key)
    return connection.scalar(search) is not None


def count_searched(connection: Connection, crawl_id: int | None) -> int:
    """How many keywords the crawl has searched in its present round."""
    made = select(func.count()).join_from(searches, crawls)
    made = made.where(crawls.c.id == crawl_id, searches.c.round == crawls.c.round)
    return connection.execute(made).scalar_one()


def arguments_of(connection: Connection, collection: str, keyword_key: str = "") -> dict[str, str]:
    """The recorded arguments of the search behind a keyword's list, or else behind the collection's newest.

    They name the engine that answered, also where the run left that to the settings.
    """
    made = select(searches).where(searches.c.id.in_(latest_search_ids(collection)))
    search = connection.execute(
        made.order_by(searches.c.keyword_key != keyword_key, searches.c.id.desc()).limit(1)
    ).first()
    if search is None:
        return {}
    recorded = select(runs.c.arguments).join(searches, searches.c.crawl_id == runs.c.crawl_id)
    recorded = recorded.where(searches.c.id == search.id).order_by(runs.c.id.desc()).limit(1)
    arguments = connection.scalar(recorded) or {}
    return arguments if "engine_url" in arguments else {"engine": search.engine} | arguments


def rankings_by_url(connection: Connection, crawl_id: int, round_: int) -> dict[str, list[Ranking]]:
    rows = connection.execute(
        select(results.c.url, results.c.search_id, results.c.rank, searches.c.keyword)
        .join(searches)
        .where(searches.c.crawl_id == crawl_id, searches.c.round == round_)
    )
    rankings = defaultdict(list)
    for url, *ranking in rows:
        rankings[url].append(Ranking(*ranking))
    return rankings


def update_result(connection: Connection, search_id: int, rank: int, **values: Any) -> None:
    connection.execute(
        update(results).where(results.c.search_id == search_id, results.c.rank == rank), values
    )
