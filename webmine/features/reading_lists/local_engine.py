"""The `local` engine: search a stored collection by words and meaning, and take its pages with no fetch."""

from sqlalchemy import Connection

from webmine.features.reading_lists.queries import NewResult, page_with_parts
from webmine.pages.document import Document
from webmine.pages.filter.profile import Profile
from webmine.pages.reading import read_plain_text
from webmine.store.database import Collection
from webmine.store.fulltext.index import Index
from webmine.store.pages import load_source
from webmine.store.prepared import PreparedPage, prepare_page
from webmine.store.summaries import load_summaries

_SNIPPET_CHARACTERS = 200


def search_collection(
    collection: Collection, keyword: str, wanted: int, model_name: str | None = None
) -> tuple[list[NewResult], str | None]:
    """Rank as `find --ask` does; a result's snippet is the start of the passage that answers.

    The second value says why meaning had no say, if it had none.
    """
    from webmine.store.ranking.ranking import rank_by_question

    with collection.read() as connection:
        ranking = rank_by_question(
            collection, Index(connection, collection.name), keyword, model_name=model_name
        )
        best = list(ranking.scores)[:wanted]
        passages = {page_id: answer.passage.body for page_id, answer in ranking.answers(best).items()}
        found = [
            NewResult(page.url, page.title, passages.get(page.id, "")[:_SNIPPET_CHARACTERS])
            for page in load_summaries(connection, best)
        ]
    return found, ranking.note


def restore_page(
    connection: Connection, collection: str, url: str, profile: Profile | None = None
) -> PreparedPage:
    """A stored page, ready to be saved in another collection.

    The profile is applied only to a page that has no source to be read again.
    """
    row = page_with_parts(connection, collection, url)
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
