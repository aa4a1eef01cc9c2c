"""What became of a collection's addresses, of a trial and of a run."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, case, func, select

from webmine.features.tables import Sample, sample_items
from webmine.files.writers import Rows
from webmine.outcomes import Outcome
from webmine.store.database import Collection, Store
from webmine.store.frontier import queue
from webmine.store.frontier.crawls import outcome_counts
from webmine.store.frontier.queue import State
from webmine.store.pages import collection_sizes
from webmine.store.runs import list_runs
from webmine.store.schema import crawls, frontier, gone_page_ids, is_live, pages
from webmine.store.sets import members_of
from webmine.toolkit.exports import Export

EXAMPLES = 100
_BEST = 15
_MOST_TRIED = 10
_NO_FAILURES = (
    Outcome.OK,
    Outcome.OFF_TOPIC,
    Outcome.BLOCKED,
    Outcome.ALIAS,
    Outcome.SITEMAP,
    Outcome.REMOVED,
)


class Addresses(NamedTuple):
    """Those with one outcome, or one kind of change."""

    name: str
    size: int
    examples: Sequence[Sequence[Any]]  # address and detail


class Harvest(NamedTuple):
    verdicts: Sequence[int]  # 1 for a page that was on topic, in the order of fetching
    hubs: Sequence[Any]
    sites: Sequence[Any]


class Tried(NamedTuple):
    pages: Sequence[Any]
    unread: Sequence[Any]
    run: Mapping[str, Any] | None
    listings: Sequence[Sample]


def unread_addresses(collection: Collection) -> list[Addresses]:
    """A search's are in its reading lists instead."""
    return _grouped(collection, frontier.c.outcome, frontier.c.outcome.not_in(_NO_FAILURES))


def changed_addresses(collection: Collection) -> list[Addresses]:
    """What the latest revisit found. Empty until a crawl has been run a second time."""
    last_round = select(crawls.c.round).where(crawls.c.id == frontier.c.crawl_id, crawls.c.round > 1)
    is_news = (frontier.c.round == last_round.scalar_subquery()) & (frontier.c.change != "unchanged")
    return _grouped(collection, frontier.c.change, is_news)


def harvest(collection: Collection) -> Harvest:
    judged = _in(collection) & frontier.c.relevance.is_not(None)
    on_topic = case((frontier.c.outcome == Outcome.OFF_TOPIC, 0), else_=1)
    verdicts = select(on_topic).where(judged).order_by(frontier.c.fetched_at, frontier.c.id)
    hubs = select(frontier.c.url, pages.c.title, frontier.c.hub, frontier.c.relevance).outerjoin(pages)
    hubs = hubs.where(judged, frontier.c.hub > 0, func.coalesce(frontier.c.page_id, 0).not_in(gone_page_ids))
    sites = select(frontier.c.host, func.count(), func.sum(on_topic)).where(judged).group_by(frontier.c.host)
    with collection.read() as connection:
        return Harvest(
            connection.scalars(verdicts).all(),
            connection.execute(hubs.order_by(frontier.c.hub.desc()).limit(_BEST)).all(),
            connection.execute(sites.order_by(func.sum(on_topic).desc()).limit(_BEST)).all(),
        )


def totals(connection: Connection, run: Mapping[str, Any]) -> tuple[dict[str, int], bool]:
    """The outcomes of the run's crawl, with those from before it was resumed, and whether addresses wait."""
    if (crawl_id := run["crawl_id"]) is None:
        return run["counts"], False
    this_round = connection.scalar(select(crawls.c.round).filter_by(id=crawl_id))
    waiting = queue.count(connection, crawl_id, State.WAITING, at_most=1)
    return outcome_counts(connection, crawl_id, this_round), bool(waiting)


def read_trial(store: Store) -> Tried:
    """What a trial put into its own store. Of a long text, only the start and the end are shown."""
    stored = select(*pages.c["url", "title", "published", "word_count", "fields"])
    start, end = (
        func.substr(pages.c.text, 1, 481).label("start"),
        func.substr(pages.c.text, -120).label("end"),
    )
    unread = select(*frontier.c["url", "outcome", "detail"]).order_by(frontier.c.id).limit(_MOST_TRIED)
    with store.read() as connection:
        names = list(collection_sizes(connection))
    listings = [sample for name in names for sample in sample_items(Collection(store, name))]
    with store.read() as connection:
        return Tried(
            connection.execute(stored.add_columns(start, end).order_by(pages.c.id).limit(_MOST_TRIED)).all(),
            connection.execute(unread.where(frontier.c.outcome.not_in((Outcome.OK, Outcome.SITEMAP)))).all(),
            next(iter(list_runs(connection)), None),
            listings,
        )


def ticked_ids(
    collection: Collection, urls: Sequence[str], page_set: str | None, limit: int
) -> Sequence[int]:
    with collection.read() as connection:
        members = members_of(connection, collection.name, page_set) if page_set else None
        chosen = pages.c.url.in_(urls[:limit]) if members is None else pages.c.id.in_(members) & is_live
        found = select(pages.c.id).where(pages.c.collection == collection.name, chosen)
        return connection.scalars(found.order_by(pages.c.id).limit(limit)).all()


def uploaded_urls(collection: Collection) -> Sequence[str]:
    uploaded = select(pages.c.url).where(pages.c.url.like("file:%/uploads/%")).order_by(pages.c.id)
    with collection.read() as connection:
        return connection.scalars(uploaded.filter_by(collection=collection.name)).all()


def fetch_rows(export: Export, names: list[str]) -> Rows:
    collection = export.collection.name
    query = select(crawls.c.spider, *(frontier.c[name] for name in names if name != "spider"))
    query = query.join_from(frontier, crawls).where(crawls.c.collection == collection)
    if export.members is not None:
        query = query.where(frontier.c.page_id.in_(export.members))
    # The end of a redirect has no fetch of its own. It is listed while another address leads to it.
    is_target = (frontier.c.state == State.DONE) & frontier.c.outcome.is_(None)
    led = frontier.alias("led")
    reached = select(pages.c.url).join(led, led.c.page_id == pages.c.id)
    reached = reached.where(pages.c.collection == collection, led.c.outcome == Outcome.OK)
    query = query.add_columns(is_target.label("is_target")).where(~is_target | frontier.c.url.in_(reached))
    for row in export.stream(query.order_by(frontier.c.id)):
        if row["is_target"]:
            row |= {"outcome": Outcome.OK.value, "detail": "read at the end of a redirect"}
        yield row | {"outcome": row["outcome"] or Outcome.PENDING.value}


def _in(collection: Collection) -> ColumnElement[bool]:
    own = crawls.alias("own")
    return frontier.c.crawl_id.in_(
        select(own.c.id).where(own.c.collection == collection.name, own.c.spider != "search")
    )


def _grouped(
    collection: Collection, column: ColumnElement[Any], which: ColumnElement[bool]
) -> list[Addresses]:
    """The commonest first."""
    which &= _in(collection)
    sizes = select(column, func.count()).where(which).group_by(column).order_by(func.count().desc(), column)
    listed = select(frontier.c.url, frontier.c.detail).where(which).order_by(frontier.c.id).limit(EXAMPLES)
    with collection.read() as connection:
        return [
            Addresses(name, size, connection.execute(listed.where(column == name)).all())
            for name, size in connection.execute(sizes).all()
        ]
