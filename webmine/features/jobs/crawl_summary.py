"""What became of a collection's addresses, for the report and the workbench."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, case, func, select

from webmine.features.reading_lists import ReadingList
from webmine.outcomes import ADVICE, READ_RESULTS, Outcome
from webmine.store.schema import crawls, frontier, gone_page_ids, pages
from webmine.toolkit.charts import Figure, axes

_NO_FAILURES = (
    Outcome.OK,
    Outcome.OFF_TOPIC,
    Outcome.BLOCKED,
    Outcome.ALIAS,
    Outcome.SITEMAP,
    Outcome.REMOVED,
)
EXAMPLES = 100
_HARVEST_POINTS = 300
_BEST = 15


@dataclass(frozen=True)
class Unread:
    outcome: str
    count: int
    advice: str
    examples: list[tuple[str, str | None]]  # address and detail


@dataclass(frozen=True)
class Change:
    change: str  # new, changed or gone
    count: int
    examples: list[str]


@dataclass(frozen=True)
class Hub:
    url: str
    title: str | None  # an off-topic page has none stored
    hub: float
    pagerank: float
    relevance: float


@dataclass(frozen=True)
class SiteHarvest:
    host: str
    fetched: int
    on_topic: int


@dataclass(frozen=True)
class Focus:
    harvest: list[tuple[int, float]]  # pages fetched so far, and the on-topic share of them
    hubs: list[Hub]
    sites: list[SiteHarvest]

    @property
    def chart(self) -> Figure:
        return harvest(self.harvest)


@dataclass(frozen=True)
class CrawlSection:
    unread: list[Unread]
    changes: list[Change]


def crawl_section(connection: Connection, collection: str, lists: list[ReadingList]) -> CrawlSection:
    return CrawlSection(
        _unread_results(lists) + unread_addresses(connection, collection),
        changes(connection, collection),
    )


def _unread_results(lists: list[ReadingList]) -> list[Unread]:
    details: dict[str, dict[str, str | None]] = defaultdict(dict)
    for entry in lists:
        for result in entry.without_tier:
            if result.outcome not in READ_RESULTS:
                details[result.outcome][result.url] = result.detail
    return [
        Unread(outcome, len(by_url), ADVICE.get(outcome, ""), list(by_url.items())[:EXAMPLES])
        for outcome, by_url in sorted(details.items(), key=lambda item: -len(item[1]))
    ]


def harvest(points: Sequence[tuple[int, float]]) -> Figure:
    trace = {
        "x": [fetched for fetched, _ in points],
        "y": [round(rate, 4) for _, rate in points],
        "mode": "lines" if len(points) > 1 else "markers",
        "line": {"color": "var(--accent)"},
        "hovertemplate": "%{y:.0%} of the first %{x:,}<extra></extra>",
    }
    layout = axes("Pages fetched", "On topic")
    layout["yaxis"] |= {"tickformat": ".0%", "range": [0, 1.03]}
    return {"data": [trace], "layout": layout}


def unread_addresses(connection: Connection, collection: str) -> list[Unread]:
    """By outcome, commonest first. A search's are in its reading lists instead."""
    unread = _in(collection) & frontier.c.outcome.not_in(_NO_FAILURES)
    counts = _counts(frontier.c.outcome, unread)
    listed = select(frontier.c.url, frontier.c.detail).where(unread).order_by(frontier.c.id).limit(EXAMPLES)
    return [
        Unread(
            outcome,
            count,
            ADVICE.get(outcome, ""),
            [(url, detail) for url, detail in connection.execute(listed.filter_by(outcome=outcome))],
        )
        for outcome, count in connection.execute(counts).all()
    ]


def changes(connection: Connection, collection: str) -> list[Change]:
    """What the latest revisit found. Empty until a crawl has been run a second time."""
    last_round = select(crawls.c.round).where(crawls.c.id == frontier.c.crawl_id, crawls.c.round > 1)
    news = (
        _in(collection)
        & (frontier.c.round == last_round.scalar_subquery())
        & (frontier.c.change != "unchanged")
    )
    listed = select(frontier.c.url).where(news).order_by(frontier.c.id).limit(EXAMPLES)
    return [
        Change(change, count, list(connection.scalars(listed.filter_by(change=change))))
        for change, count in connection.execute(_counts(frontier.c.change, news)).all()
    ]


def focus(connection: Connection, collection: str) -> Focus | None:
    """None unless a focused crawl has filled the collection."""
    judged = _in(collection) & frontier.c.relevance.is_not(None)
    is_on_topic = case((frontier.c.outcome == Outcome.OFF_TOPIC, 0), else_=1)
    verdicts = list(
        connection.scalars(select(is_on_topic).where(judged).order_by(frontier.c.fetched_at, frontier.c.id))
    )
    if not verdicts:
        return None
    hubs = (
        select(frontier.c.url, pages.c.title, frontier.c.hub, frontier.c.pagerank, frontier.c.relevance)
        .outerjoin(pages)
        .where(judged, frontier.c.hub > 0, func.coalesce(frontier.c.page_id, 0).not_in(gone_page_ids))
        .order_by(frontier.c.hub.desc())
    )
    sites = (
        select(frontier.c.host, func.count(), func.sum(is_on_topic)).where(judged).group_by(frontier.c.host)
    )
    return Focus(
        _running_share(verdicts),
        [Hub(*row) for row in connection.execute(hubs.limit(_BEST))],
        [
            SiteHarvest(*row)
            for row in connection.execute(sites.order_by(func.sum(is_on_topic).desc()).limit(_BEST))
        ],
    )


def _in(collection: str) -> ColumnElement[bool]:
    jobs = crawls.alias("jobs")
    return frontier.c.crawl_id.in_(
        select(jobs.c.id).where(jobs.c.collection == collection, jobs.c.spider != "search")
    )


def _counts(column: ColumnElement[Any], which: ColumnElement[bool]) -> Select[Any, int]:
    return select(column, func.count()).where(which).group_by(column).order_by(func.count().desc(), column)


def _running_share(verdicts: list[int]) -> list[tuple[int, float]]:
    every = max(len(verdicts) // _HARVEST_POINTS, 1)
    points, on_topic = [], 0
    for fetched, verdict in enumerate(verdicts, 1):
        on_topic += verdict
        if fetched % every == 0 or fetched == len(verdicts):
            points.append((fetched, on_topic / fetched))
    return points
