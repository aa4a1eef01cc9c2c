"""The `local` engine: a stored collection searched by BM25, and its pages taken without a fetch."""

from sqlalchemy import Connection, func, select

from webmine.library.prepare import prepare_page
from webmine.pages.document import Document
from webmine.pages.filter.profile import Profile
from webmine.pages.reading import read_plain_text
from webmine.store.fulltext.index import Index
from webmine.store.pages import load_source
from webmine.store.prepared import PreparedPage
from webmine.store.schema import page_parts, pages
from webmine.store.searches import NewResult
from webmine.text.density import keyword_terms
from webmine.text.query import any_word_of

_SNIPPET_CHARACTERS = 200


def search_collection(connection: Connection, collection: str, keyword: str, wanted: int) -> list[NewResult]:
    index = Index(connection, collection)
    query = any_word_of([" ".join(term) for term in keyword_terms(keyword)], index.vocabulary())
    if query is None:
        return []
    hits = index.matching(query)
    best = (
        select(pages.c.id, hits.c.score)
        .join(hits, hits.c.page_id == pages.c.id)
        .where(pages.c.collection == collection)
        .order_by(hits.c.score.desc(), pages.c.url)
        .limit(wanted)
        .subquery()
    )
    shown = select(pages.c.url, pages.c.title, func.substr(pages.c.text, 1, _SNIPPET_CHARACTERS))
    rows = connection.execute(
        shown.join(best, best.c.id == pages.c.id).order_by(best.c.score.desc(), pages.c.url)
    )
    return [NewResult(*row) for row in rows]


def restore_page(
    connection: Connection, collection: str, url: str, profile: Profile | None = None
) -> PreparedPage:
    """A stored page, ready to be saved in another collection.

    The profile is applied only to a page that has no source to be read again.
    """
    stored = select(pages, page_parts).outerjoin(page_parts)
    row = connection.execute(stored.where(pages.c.collection == collection, pages.c.url == url)).one()
    document = Document(row.text, row.title, row.published, fields=row.fields)
    source = load_source(connection, collection, url)
    if profile and not source:
        from webmine.pages.filter.documents import filter_text_document

        document.segments = read_plain_text(row.text).segments
        return prepare_page(filter_text_document(document, profile), url, label=row.label)
    page = prepare_page(document, url, label=row.label)
    page.source = source
    page.segments, page.records, page.outline = row.segments, row.records, row.outline
    return page
