"""What the feature adds to the rest."""

from datetime import datetime

from webmine.features.jobs.overview import address_sections, focus_sections
from webmine.features.jobs.queries import fetch_rows
from webmine.files.writers import Rows, columns
from webmine.store.database import Collection
from webmine.store.hooks import collection_renamed
from webmine.store.runs import list_runs
from webmine.toolkit.exports import Export, exported_table
from webmine.toolkit.layout import REPORT_SECTIONS

_RUNS = columns(
    "id job spider collection arguments status started_at seen_at counts remaining error machine",
    {int: "id remaining", dict: "arguments counts", datetime: "started_at seen_at"},
)
_FETCHES = columns(
    "url spider outcome detail fetched_at change depth number relevance pagerank hub",
    {int: "depth number", float: "relevance pagerank hub", datetime: "fetched_at"},
)


@exported_table(40, _RUNS, is_about_pages=False)
def runs(export: Export) -> Rows:
    """Every crawl, with its arguments and outcome."""
    return reversed(list_runs(export.connection, export.collection.name))


@exported_table(50, _FETCHES)
def fetches(export: Export) -> Rows:
    """Every address that was tried, and what became of it."""
    return fetch_rows(export, list(_FETCHES))


REPORT_SECTIONS.register(20)(focus_sections)
REPORT_SECTIONS.register(60)(address_sections)


@collection_renamed.register()
def _rename_jobs(collection: Collection, new: str) -> None:
    from flask import current_app

    if current_app:
        current_app.extensions["jobs"].rename(collection.name, new)
