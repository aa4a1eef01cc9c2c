"""The work that needs all of a collection's judgments: linking their citations, and merging their judges."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, Select, bindparam, delete, select, update

from webmine.pages.judgments.fields import is_judgment, printed_bench
from webmine.pages.judgments.judges import merge_benches
from webmine.store.database import Store
from webmine.store.fulltext.index import Index
from webmine.store.judgments.schema import citations, unlinked_judgments
from webmine.store.prepared import language_and_terms
from webmine.store.schema import pages
from webmine.text.tokens import tokenize


def link_judgments(store: Store, collection: str) -> None:
    """Bring the links and the judges up to date. It only reads, unless judgments were saved since."""
    with store.read() as connection:
        if connection.scalar(_waiting(collection).limit(1)) is None:
            return
    with store.write() as connection:
        link_in(connection, collection)


def link_in(connection: Connection, collection: str) -> None:
    waiting = unlinked_judgments.c.page_id.in_(_waiting(collection))
    if not connection.execute(delete(unlinked_judgments).where(waiting)).rowcount:
        return
    query = select(*pages.c["id", "published", "stored_at", "fields"]).where(pages.c.collection == collection)
    originals_first = query.order_by(pages.c.duplicate_of.is_not(None), pages.c.id)
    judgments = [page for page in connection.execute(originals_first) if is_judgment(page.fields)]
    _link_citations(connection, collection, judgments)
    _merge_judges(connection, collection, judgments)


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


def _merge_judges(connection: Connection, collection: str, judgments: Sequence[Row[Any]]) -> None:
    benches = [(printed_bench(page.fields), page.published and page.published.year) for page in judgments]
    index = Index(connection, collection)
    for page, judges in zip(judgments, merge_benches(benches), strict=True):
        if judges and judges != page.fields.get("judges"):
            fields = page.fields | {"judges": judges}
            changed = update(pages).filter_by(id=page.id, stored_at=page.stored_at).values(fields=fields)
            for title, text in connection.execute(changed.returning(pages.c.title, pages.c.text)).all():
                index.add({page.id: language_and_terms(title, text, tokenize(text), fields)[1]})
