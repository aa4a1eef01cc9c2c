"""Writing a run's digest: its new, changed and gone pages, and its moves between tiers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, case, delete, exists, insert, literal, select, update

from webmine.features.cases import link_again
from webmine.features.categories import outdate_evaluation, taxonomy_rows
from webmine.features.changes.comparing import Wording
from webmine.features.changes.news import ARRIVALS, TIER_MOVES, NewsKind
from webmine.features.changes.queries.saving import WORDINGS, pack_edits, waits_in
from webmine.features.changes.schema import changes, digests, page_versions, uncompared_pages
from webmine.features.reading_lists import by_standing
from webmine.outcomes import ABSENCES, Outcome
from webmine.store.database import Collection, now
from webmine.store.packing import compress
from webmine.store.pages import announce_change
from webmine.store.runs import Status
from webmine.store.schema import frontier, gone_page_ids, is_live, pages, runs, searches
from webmine.store.summaries import among
from webmine.text.differences.edits import Edit

_SHORTEST_INTERVAL, _LONGEST_INTERVAL = 3600.0, 90 * 24 * 3600.0


class Closing(NamedTuple):
    """The run that writes a digest."""

    collection: Collection
    run_id: int
    crawl_id: int
    round: int


def open_digest(connection: Connection, run: Closing) -> int:
    """Start the run's digest, with its new pages."""
    is_new = uncompared_pages.c.earlier.is_(None)
    is_old = ~exists().where(uncompared_pages.c.page_id == pages.c.id, is_new)
    had_pages = connection.scalar(select(exists().where(pages.c.collection == run.collection.name, is_old)))
    digest = insert(digests).values(
        collection=run.collection.name, run_id=run.run_id, at=now(connection), is_first=not had_pages
    )
    digest_id = connection.execute(digest.returning(digests.c.id)).scalar_one()
    kind = case((uncompared_pages.c.is_judgment, NewsKind.JUDGMENT.value), else_=NewsKind.NEW.value)
    copy = case((pages.c.duplicate_of.is_not(None), "a copy of another page"))
    new = select(literal(digest_id), kind, pages.c.url, pages.c.id, copy).join_from(uncompared_pages, pages)
    new = new.where(_is_due(run), is_new).order_by(pages.c.id).with_for_update(of=uncompared_pages)
    connection.execute(insert(changes).from_select(["digest_id", "kind", "url", "page_id", "detail"], new))
    noted = select(changes.c.page_id).filter_by(digest_id=digest_id)
    connection.execute(delete(uncompared_pages).where(uncompared_pages.c.page_id.in_(noted)))
    return digest_id


def replaced_pages(connection: Connection, run: Closing) -> Sequence[int]:
    waiting = select(pages.c.id).join_from(uncompared_pages, pages).order_by(pages.c.id)
    return connection.scalars(waiting.where(_is_due(run), uncompared_pages.c.earlier.is_not(None))).all()


def load_replaced(connection: Connection, page_ids: Sequence[int]) -> Sequence[Any]:
    """Return each page as it is now, with its `earlier` self."""
    query = WORDINGS.add_columns(uncompared_pages.c.earlier)
    query = query.join(uncompared_pages, uncompared_pages.c.page_id == pages.c.id)
    return connection.execute(query.where(pages.c.id.in_(page_ids)).order_by(pages.c.id)).all()


def claim(connection: Connection, page_id: int, digest: str) -> bool:
    """Take a page off the list, unless another run has done so, or has replaced the page meanwhile."""
    same = select(pages.c.id).filter_by(id=page_id, digest=digest).with_for_update(skip_locked=True)
    taken = delete(uncompared_pages).where(uncompared_pages.c.page_id.in_(same))
    return connection.execute(taken).rowcount == 1


def add_change(
    connection: Connection, digest_id: int, page_id: int, url: str, edits: Sequence[Edit], earlier_text: str
) -> None:
    # Until now, these rows could stand on the page's own text.
    without_text = update(changes).filter_by(page_id=page_id, edits=None)
    for kinds, whole in ((ARRIVALS, Edit("", earlier_text)), ((NewsKind.GONE,), Edit(earlier_text, ""))):
        connection.execute(without_text.where(changes.c.kind.in_(kinds)).values(edits=pack_edits([whole])))
    row = {"kind": NewsKind.CHANGED, "url": url, "page_id": page_id, "edits": pack_edits(edits)}
    add_rows(connection, digest_id, [row])


def add_rows(connection: Connection, digest_id: int, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        connection.execute(insert(changes).values(digest_id=digest_id), rows)


def keep_version(connection: Connection, page_id: int, earlier: Wording, most: int) -> None:
    """Add an earlier text with its fields, and delete those before the `most` newest."""
    replaced_at = select(pages.c.stored_at).filter_by(id=page_id).scalar_subquery()
    text = compress(earlier.text.encode(errors="replace"))
    version = {"page_id": page_id, "title": earlier.title, "text": text, "fields": earlier.fields}
    connection.execute(insert(page_versions).values(replaced_at=replaced_at), version)
    newest = select(page_versions.c.id).filter_by(page_id=page_id).order_by(page_versions.c.id.desc())
    older = delete(page_versions).filter_by(page_id=page_id)
    connection.execute(older.where(page_versions.c.id.not_in(newest.limit(most))))


def correct_flags(connection: Connection, run: Closing, page_ids: Sequence[int], *, changed: bool) -> None:
    """A fetch is flagged by its text alone. Where that was wrong, turn the flag and the interval round."""
    wrong, right, factor = ("unchanged", "changed", 0.25) if changed else ("changed", "unchanged", 4)
    interval = factor * frontier.c.revisit_after
    flagged = update(frontier).where(
        frontier.c.page_id.in_(page_ids),
        # With the crawl's id as it is, SQLite would search the whole crawl instead of the pages' rows.
        frontier.c.crawl_id + 0 == run.crawl_id,
        frontier.c.change == wrong,
    )
    capped = case(
        (interval < _SHORTEST_INTERVAL, _SHORTEST_INTERVAL),
        (interval < _LONGEST_INTERVAL, interval),
        else_=_LONGEST_INTERVAL,
    )
    connection.execute(flagged.values(change=right, revisit_after=capped))


def end_digest(connection: Connection, run: Closing, failure: str | None) -> int | None:
    ended = update(digests).filter_by(run_id=run.run_id).values(failure=failure or None)
    return connection.scalar(ended.returning(digests.c.id))


def _is_due(run: Closing) -> ColumnElement[bool]:
    """What a stopped crawl has left is due too. What another is still storing is for that one to tell."""
    others = select(runs.c.crawl_id).where(runs.c.status == Status.RUNNING, runs.c.crawl_id != run.crawl_id)
    return waits_in(run.collection.name) & uncompared_pages.c.crawl_id.not_in(others)


def mark_gone(connection: Connection, run: Closing) -> None:
    """Mark the pages that are gone. Unmark those that a 304 has confirmed; storing a page does so too."""
    stored_before = pages.c.stored_at <= frontier.c.fetched_at
    gone = [page_id for page_id, _ in _causes(connection, run, is_live & stored_before)]
    back = connection.scalars(select(pages.c.id).where(pages.c.id.in_(gone_page_ids), _is_read(run))).all()
    if not (gone or back):
        return
    announce_change(connection, [*gone, *back])
    connection.execute(update(pages).where(among(gone)).values(gone_at=now(connection)))
    connection.execute(update(pages).where(among(back)).values(gone_at=None))
    link_again(connection, [*gone, *back])
    for taxonomy in taxonomy_rows(connection, run.collection.name):
        outdate_evaluation(connection, taxonomy.id)


def note_absences(connection: Connection, run: Closing, digest_id: int) -> None:
    """Tell of each page that is gone and was not known to be, and of each that is back."""
    causes = sorted(_causes(connection, run, ~_is_gone()).items())
    ours = select(digests.c.id).filter_by(collection=run.collection.name)
    once_gone = select(changes.c.page_id).where(
        changes.c.digest_id.in_(ours), changes.c.kind == NewsKind.GONE
    )
    back = select(pages.c.id, pages.c.url).where(pages.c.id.in_(once_gone), _is_gone(), _is_read(run))
    found = [
        *((NewsKind.GONE, *page, cause) for page, cause in causes),
        *((NewsKind.GONE, None, url, Outcome.NOINDEX) for url in _withdrawn(connection, run)),
        *((NewsKind.NEW, *page, "back again") for page in connection.execute(back.order_by(pages.c.id))),
    ]
    add_rows(
        connection,
        digest_id,
        [dict(zip(("kind", "page_id", "url", "detail"), one, strict=True)) for one in found],
    )


def _causes(connection: Connection, run: Closing, which: ColumnElement[bool]) -> dict[tuple[int, str], str]:
    """Why each page is gone, by its id and address."""
    at_address = (pages.c.collection == run.collection.name) & (pages.c.url == frontier.c.url)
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


def _withdrawn(connection: Connection, run: Closing) -> Sequence[str]:
    """A page that now says `noindex` is deleted, so only its address is left."""
    is_told = exists().where(
        changes.c.digest_id == digests.c.id,
        digests.c.collection == run.collection.name,
        digests.c.at >= frontier.c.fetched_at,
        changes.c.kind == NewsKind.GONE,
        changes.c.url == frontier.c.url,
    )
    deleted = select(frontier.c.url).filter_by(outcome=Outcome.NOINDEX, change="gone", page_id=None)
    return connection.scalars(deleted.where(_in_round(run), ~is_told)).all()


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
    last = select(told.c.kind).where(
        told.c.page_id == pages.c.id, told.c.kind.in_((*ARRIVALS, NewsKind.GONE))
    )
    return last.order_by(told.c.id.desc()).limit(1).scalar_subquery().is_not_distinct_from(NewsKind.GONE)


def comparable_keywords(connection: Connection, run: Closing) -> set[str]:
    """Those whose lists this round has replaced. Tiers made by another method or release are no measure."""
    this_round = select(searches.c.id).filter_by(crawl_id=run.crawl_id, round=run.round)
    if connection.scalar(this_round.limit(1)) is None:
        return set()
    ranked = by_standing(run.collection.name)
    rows = connection.execute(select(ranked).where(ranked.c.standing <= 2, ranked.c.is_judged)).all()
    earlier = {row.keyword_key: row.method for row in rows if row.standing == 2}
    return {
        row.keyword_key
        for row in rows
        if (row.standing, row.crawl_id, row.round) == (1, run.crawl_id, run.round)
        and earlier.get(row.keyword_key) == row.method
    }


def moves_told(connection: Connection, run: Closing) -> set[tuple[Any, ...]]:
    """The kind, keyword and address of each. A run that goes on with a stopped one meets the same lists."""
    began = select(searches.c.searched_at).filter_by(crawl_id=run.crawl_id, round=run.round)
    since = digests.c.at >= began.order_by(searches.c.id).limit(1).scalar_subquery()
    moves = select(*changes.c["kind", "keyword", "url"]).join(digests).where(changes.c.kind.in_(TIER_MOVES))
    return set(
        map(tuple, connection.execute(moves.where(digests.c.collection == run.collection.name, since)))
    )
