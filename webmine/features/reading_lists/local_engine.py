"""The `local` engine: search a stored collection by words and meaning, and take its pages with no fetch."""

from typing import TYPE_CHECKING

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
from webmine.text.grading.signals import Corpus
from webmine.text.grading.wordings import Query

if TYPE_CHECKING:
    from webmine.text.meaning.model import ModelNames

_SNIPPET_CHARACTERS = 200


def search_collection(
    collection: Collection, query: Query, wanted: int, model_names: "ModelNames"
) -> tuple[list[NewResult], str | None]:
    """Rank as `find --ask` does; a result's snippet is the start of the passage that answers.

    The second value says why meaning had no say, or not all that it could.
    """
    from webmine.store.ranking.ranking import rank_by_question

    with collection.read() as connection:
        ranking = rank_by_question(
            collection,
            Index(connection, collection.name),
            query.text,
            other_names=query.other_names,
            model_names=model_names,
        )
        best = list(ranking.scores)[:wanted]
        passages = {page_id: passage.body for page_id, passage in ranking.passages(best).items()}
        found = [
            NewResult(page.url, page.title, passages.get(page.id, "")[:_SNIPPET_CHARACTERS])
            for page in load_summaries(connection, best)
        ]
    return found, ranking.note


def corpus_for(connection: Connection, source: str, query: Query) -> Corpus | None:
    """What the searched collection knows of a keyword: how rare its words are, and what links to it."""
    from webmine.store.ranking.proposing import Proposer
    from webmine.store.ranking.question import typed_question

    index = Index(connection, source)
    proposer = Proposer(index)
    proposer.by_words(query, typed_question(index, query.text, {}))
    return proposer.corpus if proposer.proposals else None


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
