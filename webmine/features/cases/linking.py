"""The work that needs all of a collection's judgments: linking their citations, and merging their judges."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Select, bindparam, delete, select, update

from webmine.features.cases.schema import citations, unlinked_judgments
from webmine.pages.judgments.fields import is_judgment, printed_bench
from webmine.pages.judgments.judges import merge_benches
from webmine.store.database import Collection
from webmine.store.fulltext.index import Index
from webmine.store.prepared import Terms, language_and_terms
from webmine.store.schema import is_live, pages
from webmine.text.tokens import tokenize

_BATCH_PAGES = 100


class _Merged(NamedTuple):
    stored_at: float
    fields: dict[str, Any]


def link_judgments(collection: Collection) -> None:
    """Bring the links and the judges up to date. It only reads, unless judgments were saved since."""
    with collection.read() as connection:
        if connection.scalar(_waiting(collection.name).limit(1)) is None:
            return
        batches = _with_other_judges(_judgments(connection, collection.name))
    # Indexing thousands of judgments again takes minutes, for which other writers must not wait.
    for batch in batches:
        with collection.read() as connection:
            terms = _terms_of(connection, batch)
        with collection.write() as connection:
            _save_judges(connection, collection.name, batch, terms)
    with collection.write() as connection:
        link_in(connection, collection.name)


def link_in(connection: Connection, collection: str) -> None:
    waiting = unlinked_judgments.c.page_id.in_(_waiting(collection))
    if not connection.execute(delete(unlinked_judgments).where(waiting)).rowcount:
        return
    judgments = _judgments(connection, collection)
    _link_citations(connection, collection, judgments)
    for batch in _with_other_judges(judgments):
        _save_judges(connection, collection, batch, _terms_of(connection, batch))


def _judgments(connection: Connection, collection: str) -> list[Row[Any]]:
    query = select(*pages.c["id", "published", "stored_at", "fields"]).where(pages.c.collection == collection)
    originals_first = query.where(is_live).order_by(pages.c.duplicate_of.is_not(None), pages.c.id)
    return [page for page in connection.execute(originals_first) if is_judgment(page.fields)]


def _waiting(collection: str) -> Select[Any]:
    return select(unlinked_judgments.c.page_id).join(pages).where(pages.c.collection == collection)


def _link_citations(connection: Connection, collection: str, judgments: Sequence[Row[Any]]) -> None:
    from webmine.pages.judgments.cases import Judgment, identify_cases  # its patterns are slow to compile

    columns = [column for column in citations.c if column.name != "sentence"]
    query = select(*columns).join(pages, pages.c.id == citations.c.page_id)
    rows = connection.execute(query.where(pages.c.collection == collection)).all()
    stored = {page.id: Judgment(page.id, page.published, page.fields, []) for page in judgments}
    for row in rows:
        if row.is_own and row.page_id in stored:
            stored[row.page_id].citations.append(row.citation)
    cited = [row for row in rows if not row.is_own]
    cases = identify_cases(list(stored.values()), [(row.citation, row.parallel, row.name) for row in cited])
    changed = [
        {"page": row.page_id, "at": row.position, "main_citation": main, "cited_id": cited_id}
        for row in cited
        for main, cited_id in [cases[row.citation]]
        if (main, cited_id) != (row.main_citation, row.cited_id)
    ]
    if changed:
        place = citations.c.page_id == bindparam("page"), citations.c.position == bindparam("at")
        connection.execute(update(citations).where(*place), changed)


def _with_other_judges(judgments: Sequence[Row[Any]]) -> list[dict[int, _Merged]]:
    """Return, in batches and by page, the judgments whose judges change when all names are merged."""
    benches = [(printed_bench(page.fields), page.published and page.published.year) for page in judgments]
    changed = [
        (page.id, _Merged(page.stored_at, page.fields | {"judges": judges}))
        for page, judges in zip(judgments, merge_benches(benches), strict=True)
        if judges and judges != page.fields.get("judges")
    ]
    return [dict(changed[start : start + _BATCH_PAGES]) for start in range(0, len(changed), _BATCH_PAGES)]


def _terms_of(connection: Connection, batch: dict[int, _Merged]) -> dict[int, Terms]:
    texts = connection.execute(select(*pages.c["id", "title", "text"]).where(pages.c.id.in_(batch)))
    return {
        page_id: language_and_terms(title, text, tokenize(text), batch[page_id].fields)[1]
        for page_id, title, text in texts
    }


def _save_judges(
    connection: Connection, collection: str, batch: dict[int, _Merged], terms: dict[int, Terms]
) -> None:
    """A page that has been stored again since it was read is left for the next linking."""
    saved = {}
    for page_id, (stored_at, fields) in batch.items():
        unchanged = update(pages).filter_by(id=page_id, stored_at=stored_at)
        if connection.execute(unchanged.values(fields=fields)).rowcount:
            saved[page_id] = terms[page_id]
    if saved:
        Index(connection, collection).add(saved)
