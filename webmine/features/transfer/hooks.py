"""What the feature adds to the rest."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from webmine.crawling.hooks import closing_step
from webmine.features.cases import link_judgments
from webmine.features.transfer import queries
from webmine.files.writers import Rows, columns
from webmine.store import hooks
from webmine.store.database import Collection
from webmine.toolkit.exports import Export, exported_table

if TYPE_CHECKING:
    from webmine.crawling.run import Run

_PAGES = columns(
    "url title published text word_count label cluster category confidence duplicate_of fields language "
    "gone_at",
    {date: "published", int: "word_count cluster", float: "confidence", dict: "fields", datetime: "gone_at"},
)
_PASSAGES = columns(
    "url position heading anchor text markdown title passage_url id speaker paragraph", {int: "position"}
)


def _page_fields(export: Export) -> Rows:
    link_judgments(export.collection)  # it merges the judges, and a crawl that was killed has not done it
    return queries.page_fields(export)


@exported_table(20, _PAGES, fields=_page_fields, types_fields=True)
def pages(export: Export) -> Rows:
    """Title, date, text, category and fields of every page."""
    link_judgments(export.collection)
    return queries.filed_pages(export, list(_PAGES))


@exported_table(60, _PASSAGES)
def passages(export: Export) -> Rows:
    """Each page in runs of 100 to 200 words, with their headings and Markdown."""
    from webmine.features.transfer.passages import passage_rows

    for page in queries.outlined_pages(export):
        yield from passage_rows(export.connection, export.collection.name, page)


@closing_step("mirror", order=80, needs_pages=False)
def _mirror(run: "Run") -> None:
    if folder := run.arguments.mirror_to:
        from webmine.features.transfer.mirror.syncing import mirror_collection

        mirrored = mirror_collection(run.collection, folder)
        run.summary += [f"Mirror ({mirrored}): {folder}", *(f"Warning: {note}" for note in mirrored.notes)]


@hooks.pages_changing.register()
def _note_revisions(connection: Connection, page_ids: Sequence[int]) -> None:
    from webmine.features.transfer.revising import note_revisions

    note_revisions(connection, page_ids)


@hooks.tidying.register()
def _forget_removed_sites(collection: Collection, _touched: hooks.Touched) -> None:
    from webmine.features.transfer.revising import forget_removed_sites

    with collection.write() as connection:
        forget_removed_sites(connection, collection.name)


hooks.pages_saved.register()(queries.add_first_revisions)
