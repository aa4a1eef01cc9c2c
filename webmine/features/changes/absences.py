"""The pages that a round found gone, and those that are back."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, exists, select, update

from webmine.features.cases import link_again
from webmine.features.categories import outdate_evaluation, taxonomy_rows
from webmine.features.changes.kinds import ARRIVALS, Kind
from webmine.features.changes.recording import Closing
from webmine.features.changes.schema import changes, digests
from webmine.outcomes import ABSENCES, Outcome
from webmine.store.database import now
from webmine.store.schema import frontier, gone_page_ids, is_live, pages
from webmine.store.summaries import among


def mark_gone(connection: Connection, run: Closing) -> None:
    """Mark the pages that are gone. Unmark those that a 304 has confirmed; storing a page does so too."""
    stored_before = pages.c.stored_at <= frontier.c.fetched_at
    gone = [page_id for page_id, _ in _causes(connection, run, is_live & stored_before)]
    back = connection.scalars(select(pages.c.id).where(pages.c.id.in_(gone_page_ids), _is_read(run))).all()
    if not (gone or back):
        return
    connection.execute(update(pages).where(among(gone)).values(gone_at=now(connection)))
    connection.execute(update(pages).where(among(back)).values(gone_at=None))
    link_again(connection, [*gone, *back])
    for taxonomy in taxonomy_rows(connection, run.collection):
        outdate_evaluation(connection, taxonomy.id)


def gone_pages(connection: Connection, run: Closing) -> list[dict[str, Any]]:
    """Return a row of `changes` for each page that is gone, and was not known to be."""
    causes = sorted(_causes(connection, run, ~_is_gone()).items())
    return [_row(Kind.GONE, *page, cause) for page, cause in causes] + _withdrawn(connection, run)


def _causes(connection: Connection, run: Closing, which: ColumnElement[bool]) -> dict[tuple[int, str], str]:
    """Why each page is gone, by its id and address."""
    at_address = (pages.c.collection == run.collection) & (pages.c.url == frontier.c.url)
    is_absent = frontier.c.outcome.in_(ABSENCES)
    is_moved = (frontier.c.outcome == Outcome.OK) & (frontier.c.page_id != pages.c.id)
    found = select(pages.c.id, pages.c.url, frontier.c.outcome).where(_in_round(run), ~_is_read(run), which)
    rows = [
        *connection.execute(found.join_from(frontier, pages, at_address).where(is_absent | is_moved)),
        *connection.execute(
            found.join_from(frontier, pages, pages.c.id == frontier.c.page_id).where(is_absent)
        ),
    ]
    return {
        (page_id, url): "redirects to another page" if outcome == Outcome.OK else outcome
        for page_id, url, outcome in rows
    }


def returned_pages(connection: Connection, run: Closing) -> list[dict[str, Any]]:
    ours = select(digests.c.id).filter_by(collection=run.collection)
    once_gone = select(changes.c.page_id).where(changes.c.digest_id.in_(ours), changes.c.kind == Kind.GONE)
    back = select(pages.c.id, pages.c.url).where(pages.c.id.in_(once_gone), _is_gone(), _is_read(run))
    return [_row(Kind.NEW, *page, "back again") for page in connection.execute(back.order_by(pages.c.id))]


def _withdrawn(connection: Connection, run: Closing) -> list[dict[str, Any]]:
    """A page that now says `noindex` is deleted, so only its address is left."""
    is_told = exists().where(
        changes.c.digest_id == digests.c.id,
        digests.c.collection == run.collection,
        digests.c.at >= frontier.c.fetched_at,
        changes.c.kind == Kind.GONE,
        changes.c.url == frontier.c.url,
    )
    deleted = select(frontier.c.url).filter_by(outcome=Outcome.NOINDEX, change="gone", page_id=None)
    urls = connection.scalars(deleted.where(_in_round(run), ~is_told))
    return [_row(Kind.GONE, None, url, Outcome.NOINDEX) for url in urls]


def _row(kind: Kind, page_id: int | None, url: str, detail: str) -> dict[str, Any]:
    return {"kind": kind, "page_id": page_id, "url": url, "detail": detail}


def _in_round(run: Closing) -> ColumnElement[bool]:
    return (frontier.c.crawl_id == run.crawl_id) & (frontier.c.round == run.round)


def _is_read(run: Closing) -> ColumnElement[bool]:
    """Whether any address gave the page in this round."""
    visit = frontier.alias("visit")
    # With the crawl's id as it is, SQLite would search the whole crawl instead of the page's rows.
    in_round = (visit.c.crawl_id + 0 == run.crawl_id) & (visit.c.round == run.round)
    return exists().where(visit.c.page_id == pages.c.id, in_round, visit.c.outcome == Outcome.OK)


def _is_gone() -> ColumnElement[bool]:
    """Whether the last word on the page's coming and going is that it went."""
    told = changes.alias("told")
    last = select(told.c.kind).where(told.c.page_id == pages.c.id, told.c.kind.in_((*ARRIVALS, Kind.GONE)))
    return last.order_by(told.c.id.desc()).limit(1).scalar_subquery().is_not_distinct_from(Kind.GONE)
