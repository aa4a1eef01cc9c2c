"""What the feature adds to the rest."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection

from webmine.files.writers import Rows, columns
from webmine.outcomes import Outcome
from webmine.pages.document import as_dict
from webmine.store import hooks
from webmine.store.database import Collection
from webmine.store.prepared import PreparedPage
from webmine.store.runs import list_runs
from webmine.toolkit.exports import Export, exported_table
from webmine.toolkit.layout import REPORT_SECTIONS, TEMPLATE_FILTERS, ReportSection, outside_link

if TYPE_CHECKING:
    from webmine.features.reading_lists.results import ReadingList, Result

_RESULTS = columns(
    "keyword rank url title published outcome keyword_count word_count density subjectivity score tier "
    "reason stuffed detail previous_rank previous_tier move engine searched_at "
    "unit passage passage_url minutes passage_heading is_chosen advice"
    " other_names note book author quotation coverage",
    {
        int: "rank keyword_count word_count previous_rank minutes",
        float: "density subjectivity score",
        bool: "stuffed is_chosen",
        date: "published",
        datetime: "searched_at",
    },
)


@exported_table(10, _RESULTS)
def results(export: Export) -> Rows:
    """Each keyword’s results, with rank, measures, tier and reason."""
    from webmine.features.reading_lists.results import whole_syllabus

    rows: list[dict[str, Any]] = []
    for found in whole_syllabus(export.connection, export.collection.name):
        said = {
            name: getattr(found, name) or None
            for name in ("keyword", "unit", "engine", "searched_at", "advice", "coverage")
        }
        topic = dict.fromkeys(_RESULTS) | said
        empty = {"outcome": "no results" if found.searched_at else "not searched"}
        topic |= {"other_names": "; ".join(found.other_names) or None, "note": found.note or None}
        rows += [topic | own for own in [_row(one, found) for one in found.in_reading_order] or [empty]]
    wanted = None if export.members is None else set(export.connection.scalars(export.members))
    return [row for row in rows if wanted is None or row.get("page_id") in wanted]


def _row(result: "Result", found: "ReadingList") -> dict[str, Any]:
    from webmine.pages.metadata.names import entries_of

    texts = {
        "url": result.url,
        "book": result.book,
        "author": "; ".join(entries_of("author", result.author)),
        "quotation": result.quotation(*found.names) if result.tier == "high" else "",
    }
    return as_dict(result) | {name: text or None for name, text in texts.items()}


@REPORT_SECTIONS.register(10)
def _report_sections(collection: Collection) -> Iterator[ReportSection]:
    from webmine.features.reading_lists.overview import reading_section

    with collection.read() as connection:
        reading = reading_section(connection, collection.name, outside_link)
    if reading:
        keywords, high = len(reading.lists), sum(len(one.tiers["high"]) for one in reading.lists)
        figures = {"keyword" if keywords == 1 else "keywords": keywords, "high-impact results": high}
        yield ReportSection("reading", "Reading list", "reading_lists/report.html", reading, figures)
        if reading.scatter:
            yield ReportSection("tiers", "Tiers", "reading_lists/report.html", reading)


@TEMPLATE_FILTERS.register()
def _template_filters() -> dict[str, Any]:
    from webmine.features.reading_lists import reading_time, unit_title

    return {"unit_title": unit_title, "reading_time": reading_time}


@hooks.page_reread.register()
def _measure_again(
    connection: Connection, collection: str, page_id: int, digest: str | None, page: PreparedPage
) -> None:
    from webmine.features.reading_lists.queries import results_of_page, update_result
    from webmine.text.matching.density import measure_for

    if not (rows := results_of_page(connection, collection, page_id, page.url)):
        return
    found: dict[str, Any] = {} if digest else {"outcome": Outcome.OK, "detail": None, "page_id": page_id}
    found |= {"title": page.title} if page.title else {}
    for row, measures in zip(rows, measure_for([row.keyword for row in rows], page.text), strict=True):
        update_result(connection, row.search_id, row.rank, **measures, **found)


@hooks.renewing.register()
def _reassign_tiers(collection: Collection) -> None:
    with collection.read() as connection:
        is_searched = any(run["spider"] == "search" for run in list_runs(connection, collection.name))
    if is_searched:
        from webmine.features.reading_lists import reassign_tiers

        reassign_tiers(collection)
