"""Index again the pages that a migration has listed in `unindexed_pages`, and link its judgments."""

from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, func, select, update

from webmine.features.cases import link_in, save_citations
from webmine.pages.judgments.fields import is_judgment
from webmine.store.database import Store
from webmine.store.fulltext.index import Index
from webmine.store.fulltext.schema import unindexed_pages
from webmine.store.prepared import Terms, citations_of, language_and_terms
from webmine.store.schema import pages, results
from webmine.text.languages import is_english
from webmine.text.messages.progress import progress_bar
from webmine.text.tokens import tokenize

_PAGES_AT_ONCE = 100


def index_again(store: Store) -> None:
    """Each batch commits with its removal from the list, so a killed upgrade goes on where it stopped."""
    with store.read() as connection:
        total = connection.scalars(select(func.count()).select_from(unindexed_pages)).one()
    with progress_bar("Upgrading the store: indexing its pages by language", total) as advance:
        while True:
            with store.write() as connection:
                done = _index_some(connection)
            if not done:
                return
            advance(done)


def _index_some(connection: Connection) -> int:
    listed = unindexed_pages.c.page_id
    first = select(listed).order_by(listed).limit(_PAGES_AT_ONCE).with_for_update()
    page_ids = connection.scalars(first).all()
    if not page_ids:
        return 0
    languages: dict[int, str | None] = {}
    by_collection: dict[str, dict[int, Terms]] = {}
    stored = select(*pages.c["id", "collection", "title", "text", "fields"]).where(pages.c.id.in_(page_ids))
    for page in connection.execute(stored).all():
        fields = _complete_judgment(connection, page) if is_judgment(page.fields) else page.fields
        languages[page.id], terms = language_and_terms(page.title, page.text, tokenize(page.text), fields)
        by_collection.setdefault(page.collection, {})[page.id] = terms
    for collection, by_page in by_collection.items():
        Index(connection, collection).add(by_page)
    connection.execute(
        update(pages).where(pages.c.id == bindparam("page")),
        [{"page": page_id, "language": language} for page_id, language in languages.items()],
    )
    foreign = [page_id for page_id, language in languages.items() if not is_english(language)]
    connection.execute(update(results).where(results.c.page_id.in_(foreign)).values(subjectivity=None))
    connection.execute(delete(unindexed_pages).where(listed.in_(page_ids)))
    if connection.scalar(first) is None:
        for collection in connection.scalars(select(pages.c.collection).distinct()).all():
            link_in(connection, collection)
    return len(page_ids)


def _complete_judgment(connection: Connection, page: Row[Any]) -> dict[str, Any]:
    """Save its citations and the fields that the first release lacked. Returns all its fields."""
    from webmine.pages.judgments.judgment import derived_fields  # its patterns are slow to compile

    fields = page.fields | derived_fields(page.text, page.fields)
    connection.execute(update(pages).filter_by(id=page.id).values(fields=fields))
    save_citations(connection, {page.id: citations_of(page.text, fields)})
    return fields
