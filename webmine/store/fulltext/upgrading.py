"""Index again the pages that a migration has listed in `unindexed_pages`."""

from sqlalchemy import Connection, bindparam, delete, func, select, update

from webmine.store.database import Store
from webmine.store.fulltext.index import Index
from webmine.store.index_schema import unindexed_pages
from webmine.store.prepared import Terms, language_and_terms
from webmine.store.schema import pages, results
from webmine.text.languages import is_english
from webmine.text.progress import progress_bar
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
    for page in connection.execute(stored):
        languages[page.id], terms = language_and_terms(
            page.title, page.text, tokenize(page.text), page.fields
        )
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
    return len(page_ids)
