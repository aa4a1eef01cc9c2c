"""The work that needs all of a collection's judgments: linking citations and copies, and merging judges."""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

from more_itertools import chunked
from sqlalchemy import Connection, Row

from webmine.features.cases import queries
from webmine.pages.judgments.fields import listed
from webmine.pages.judgments.judges import merge_benches
from webmine.store.database import Collection
from webmine.store.fulltext.index import Index
from webmine.store.prepared import Terms, language_and_terms
from webmine.text.tokens import tokenize

_BATCH_PAGES = 100


class _Merged(NamedTuple):
    stored_at: float
    fields: dict[str, Any]


def link_judgments(collection: Collection) -> None:
    """Bring the links and the judges up to date. It only reads, unless judgments were saved since."""
    with collection.read() as connection:
        if not queries.has_unlinked(connection, collection.name):
            return
        batches = _with_other_judges(queries.live_judgments(connection, collection.name))
    # Indexing thousands of judgments again takes minutes, for which other writers must not wait.
    for batch in batches:
        with collection.read() as connection:
            terms = _terms_of(connection, batch)
        with collection.write() as connection:
            _save_judges(connection, collection.name, batch, terms)
    with collection.write() as connection:
        if queries.take_unlinked(connection, collection.name):
            judgments = queries.live_judgments(connection, collection.name)
            _link_citations(connection, collection.name, judgments)
            for batch in _with_other_judges(judgments):
                _save_judges(connection, collection.name, batch, _terms_of(connection, batch))


def _link_citations(connection: Connection, collection: str, judgments: Sequence[Row[Any]]) -> None:
    from webmine.pages.judgments import cases  # its patterns are slow to compile

    rows = queries.all_citations(connection, collection)
    stored = {
        page.id: cases.Judgment(
            page.id, page.published, page.fields, [], page.digest, page.signature, page.word_count
        )
        for page in judgments
    }
    for row in rows:
        if row.is_own and row.page_id in stored:
            stored[row.page_id].citations.append(row.citation)
    cited = [row for row in rows if not row.is_own]
    known = cases.identify_cases(
        [*stored.values()], [(row.citation, row.parallel, row.name) for row in cited]
    )
    changed = []
    for row in cited:
        main, cited_id = known[row.citation or row.name]
        if cited_id and not row.citation and _is_later(stored[cited_id].published, row.published):
            cited_id = None  # another case between the same parties
        if (main, cited_id) != (row.main_citation, row.cited_id):
            changed.append(
                {"page": row.page_id, "at": row.position, "main_citation": main, "cited_id": cited_id}
            )
    if changed:
        queries.set_links(connection, changed)
    queries.set_copies(connection, collection, cases.same_judgments([*stored.values()]))


def _is_later(first: date | None, second: date | None) -> bool:
    return bool(first and second and first > second)


def _with_other_judges(judgments: Sequence[Row[Any]]) -> list[dict[int, _Merged]]:
    """Return, in batches and by page, the judgments whose judges change when all names are merged."""
    benches = [(listed(page.fields, "bench"), page.published and page.published.year) for page in judgments]
    changed = [
        (page.id, _Merged(page.stored_at, page.fields | {"judges": judges}))
        for page, judges in zip(judgments, merge_benches(benches), strict=True)
        if judges and judges != page.fields.get("judges")
    ]
    return list(map(dict, chunked(changed, _BATCH_PAGES)))


def _terms_of(connection: Connection, batch: dict[int, _Merged]) -> dict[int, Terms]:
    return {
        page_id: language_and_terms(title, text, tokenize(text), batch[page_id].fields)[1]
        for page_id, title, text in queries.texts_of(connection, batch)
    }


def _save_judges(
    connection: Connection, collection: str, batch: dict[int, _Merged], terms: dict[int, Terms]
) -> None:
    """A page that has been stored again since it was read is left for the next linking."""
    if saved := {
        one: terms[one] for one, merged in batch.items() if queries.set_fields(connection, one, *merged)
    }:
        Index(connection, collection).add(saved)
