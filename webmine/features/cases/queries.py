"""The SQL of citations and judges."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Select, Text, bindparam, cast, delete, insert, select, update

from webmine.features.cases.schema import citations, judgment_copies, unlinked_judgments
from webmine.pages.judgments.fields import is_judgment
from webmine.store.database import upsert
from webmine.store.fulltext.fields import index_fields
from webmine.store.hooks import PagesById
from webmine.store.schema import is_live, pages
from webmine.store.summaries import among

_cited = pages.alias("cited")
_OF_CITING = pages.c.id == citations.c.page_id


def save_citations(connection: Connection, by_page: PagesById) -> None:
    """Replace what was saved for these pages. The judgments among them then wait to be linked."""
    connection.execute(delete(citations).where(citations.c.page_id.in_(by_page)))
    judgments = {page_id: page.citations for page_id, page in by_page.items() if page.citations is not None}
    rows = [
        row | {"page_id": page_id, "position": position, "main_citation": row["parallel"]}
        for page_id, found in judgments.items()
        for position, row in enumerate(found)
    ]
    if rows:
        connection.execute(insert(citations), rows)
    link_again(connection, judgments)


def unlink_citing(connection: Connection, _collection: str, page_ids: Sequence[int]) -> None:
    """The judgments that cite these pages are linked again, since a copy may stand in for one."""
    citing = select(citations.c.page_id).where(citations.c.cited_id.in_(page_ids)).distinct()
    link_again(connection, connection.scalars(citing).all())


def link_again(connection: Connection, page_ids: Iterable[int]) -> None:
    """Have the citations in these pages' collections linked anew before they are next read."""
    if rows := [{"page_id": page_id} for page_id in page_ids]:
        connection.execute(upsert(connection, unlinked_judgments).on_conflict_do_nothing(), rows)


def has_unlinked(connection: Connection, collection: str) -> bool:
    return connection.scalar(_unlinked(collection).limit(1)) is not None


def take_unlinked(connection: Connection, collection: str) -> bool:
    """Empty the list of judgments that wait. False if another process has just done so."""
    waiting = unlinked_judgments.c.page_id.in_(_unlinked(collection))
    return bool(connection.execute(delete(unlinked_judgments).where(waiting)).rowcount)


def live_judgments(connection: Connection, collection: str) -> list[Any]:
    """Originals come before their copies."""
    query = select(*pages.c["id", "published", "stored_at", "fields", "digest", "signature", "word_count"])
    query = query.where(pages.c.collection == collection)
    originals_first = query.where(is_live).order_by(pages.c.duplicate_of.is_not(None), pages.c.id)
    return [page for page in connection.execute(originals_first) if is_judgment(page.fields)]


def all_citations(connection: Connection, collection: str) -> Sequence[Any]:
    query = select(*(column for column in citations.c if column.name != "sentence"), pages.c.published)
    query = query.join_from(citations, pages, _OF_CITING)
    return connection.execute(query.where(pages.c.collection == collection)).all()


def set_links(connection: Connection, links: list[dict[str, Any]]) -> None:
    """Each names its citation by `page` and `at`."""
    place = citations.c.page_id == bindparam("page"), citations.c.position == bindparam("at")
    connection.execute(update(citations).where(*place), links)


def set_copies(connection: Connection, collection: str, groups: Iterable[set[int]]) -> None:
    ours = select(pages.c.id).filter_by(collection=collection)
    connection.execute(delete(judgment_copies).where(judgment_copies.c.page_id.in_(ours)))
    if rows := [{"page_id": one, "judgment": n} for n, group in enumerate(groups, 1) for one in group]:
        connection.execute(insert(judgment_copies), rows)


def copy_groups(connection: Connection, collection: str) -> dict[int, int]:
    """For each page of a judgment that has several, the number that they share."""
    query = select(judgment_copies).join(pages).where(pages.c.collection == collection)
    return {row.page_id: row.judgment for row in connection.execute(query)}


def fields_of(connection: Connection, page_ids: Sequence[int]) -> dict[int, Any]:
    query = select(*pages.c["id", "url", "fields"]).where(among(page_ids))
    return {page.id: page for page in connection.execute(query)}


def with_word_in_fields(connection: Connection, collection: str, word: str) -> Sequence[Any]:
    """The newest first."""
    query = select(*pages.c["id", "fields"]).filter_by(collection=collection)
    query = query.where(cast(pages.c.fields, Text).icontains(word, autoescape=True))
    return connection.execute(query.order_by(pages.c.published.desc().nulls_last(), pages.c.id)).all()


def with_citation(connection: Connection, collection: str, citation: str) -> Sequence[Any]:
    query = select(citations).join(pages, _OF_CITING).where(pages.c.collection == collection)
    return connection.execute(query.where(citations.c.citation == citation).order_by(pages.c.id)).all()


def citing(
    connection: Connection, collection: str, stored: Iterable[int], main: Iterable[str]
) -> Sequence[Any]:
    """The pages that cite these judgments, or the cases of these main citations, with their sentences."""
    query = cited_in(collection, gone=True).with_only_columns(citations.c.page_id, citations.c.sentence)
    is_it = citations.c.cited_id.in_(stored) | citations.c.main_citation.in_(main)
    return connection.execute(query.where(is_it)).all()


def texts_of(connection: Connection, page_ids: Iterable[int]) -> Sequence[Any]:
    return connection.execute(select(*pages.c["id", "title", "text"]).where(pages.c.id.in_(page_ids))).all()


def set_fields(connection: Connection, page_id: int, stored_at: float, fields: dict[str, Any]) -> bool:
    """False if the page has been stored again since."""
    unchanged = update(pages).filter_by(id=page_id, stored_at=stored_at).values(fields=fields)
    saved = connection.execute(unchanged.returning(*pages.c["id", "label", "fields"])).all()
    index_fields(connection, saved)
    return bool(saved)


def cited_in(collection: str, *, gone: bool = False) -> Select[Any]:
    """Each citation of another case, with the address of the judgment that cites and of the cited one."""
    query = select(citations, pages.c.url, _cited.c.url.label("cited_url"))
    query = query.join_from(citations, pages, _OF_CITING)
    query = query.outerjoin(_cited, _cited.c.id == citations.c.cited_id)
    query = query if gone else query.where(is_live)
    is_other = ~citations.c.is_own & citations.c.cited_id.is_distinct_from(citations.c.page_id)
    return query.where(pages.c.collection == collection, is_other).order_by(pages.c.id, citations.c.position)


def has_citations(connection: Connection, collection: str) -> bool:
    query = select(1).join_from(citations, pages, _OF_CITING)
    return bool(connection.scalar(query.where(pages.c.collection == collection, is_live).limit(1)))


def cited_by_page(connection: Connection, collection: str, page_id: int) -> Sequence[Any]:
    return connection.execute(cited_in(collection, gone=True).where(citations.c.page_id == page_id)).all()


def cited_by_originals(connection: Connection, collection: str, cited_id: int | None = None) -> Sequence[Any]:
    """A copy of a judgment adds no citations. Only those of one judgment come with their sentences."""
    query = cited_in(collection).where(pages.c.duplicate_of.is_(None))
    if cited_id is not None:
        return connection.execute(query.where(citations.c.cited_id == cited_id)).all()
    columns = citations.c["page_id", "cited_id", "citation", "main_citation", "name"]
    return connection.execute(query.with_only_columns(*columns)).all()


def _unlinked(collection: str) -> Select[Any]:
    return select(unlinked_judgments.c.page_id).join(pages).where(pages.c.collection == collection)
