"""What the feature adds to the rest."""

from collections.abc import Iterator
from datetime import datetime

from webmine.features.jobs.queries import fetch_rows
from webmine.files.writers import Rows, columns
from webmine.store.database import Collection
from webmine.store.hooks import collection_renamed
from webmine.store.runs import list_runs
from webmine.toolkit.exports import Export, exported_table
from webmine.toolkit.layout import REPORT_SECTIONS, ReportSection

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


@REPORT_SECTIONS.register(20)
def _focus_section(collection: Collection) -> Iterator[ReportSection]:
    from webmine.features.jobs.crawl_summary import focus

    with collection.read() as connection:
        found = focus(connection, collection.name)
    if found:
        figures = {"harvest rate": f"{found.harvest[-1][1]:.0%}"}
        yield ReportSection("focus", "Focus", "jobs/report.html", found, figures)


@REPORT_SECTIONS.register(60)
def _report_sections(collection: Collection) -> Iterator[ReportSection]:
    from webmine.features.jobs.crawl_summary import crawl_section
    from webmine.features.reading_lists import reading_lists

    with collection.read() as connection:
        crawl = crawl_section(connection, collection.name, reading_lists(connection, collection.name))
    if crawl.changes:
        yield ReportSection("changes", "Changes", "jobs/report.html", crawl)
    if unread := sum(group.count for group in crawl.unread):
        yield ReportSection("unread", "Not read", "jobs/report.html", crawl, {"not read": unread})


@collection_renamed.register()
def _rename_jobs(collection: Collection, new: str) -> None:
    from flask import current_app

    if current_app:
        current_app.extensions["jobs"].rename(collection.name, new)
