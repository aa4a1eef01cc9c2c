"""What the feature adds to the rest."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from webmine.crawling.hooks import closing_step
from webmine.features.categories.queries import reading, writing
from webmine.store import hooks
from webmine.store.database import Collection
from webmine.store.prepared import PreparedPage
from webmine.store.saving import note_unfinished
from webmine.toolkit.layout import CARD_PARTS, REPORT_SECTIONS, CardPart, ReportSection, outside_link

if TYPE_CHECKING:
    from webmine.crawling.run import Run


@REPORT_SECTIONS.register(30)
def _report_sections(collection: Collection) -> Iterator[ReportSection]:
    from webmine.features.categories.overview import topic_section

    if (taxonomy := reading.load_taxonomy(collection)) and (count := len(taxonomy.categories)):
        topics = topic_section(collection, taxonomy, outside_link)
        figures = {"topic" if count == 1 else "topics": count}
        yield ReportSection("topics", "Topics", "categories/report.html", topics, figures)


@CARD_PARTS.register(20)
def _card_part(collection: Collection) -> CardPart:
    return CardPart(
        "Categories", "categories.overview", "categories/card.html", reading.load_taxonomy(collection)
    )


@closing_step("clustering", order=60)
def _cluster(run: "Run") -> None:
    if not run.arguments.cluster:
        return
    from webmine.features.categories import analyse_topics, render_topics

    logging.getLogger(__name__).info("Grouping the pages by topic.")
    topics = analyse_topics(run.collection, run.arguments.k)
    if topics and run.prints_topics:
        run.summary.append(render_topics(topics))
    elif topics:
        count = len(topics.taxonomy.categories)
        run.summary += [f"Categories, with their measures in the report: {count:,}", *topics.notes]


@hooks.pages_withdrawn.register()
def _note_taxonomies(connection: Connection, collection: str, page_ids: Sequence[int]) -> None:
    if taxonomy_ids := reading.taxonomies_holding(connection, page_ids):
        note_unfinished(connection, collection, taxonomies=taxonomy_ids)


@hooks.tidying.register()
def _describe_again(collection: Collection, touched: hooks.Touched) -> None:
    if taxonomy_ids := touched.get("taxonomies"):
        from webmine.features.categories.forgetting import describe_again

        describe_again(collection, Counter(taxonomy_ids))


@hooks.page_reread.register()
def _keep_filed(connection: Connection, _: str, page_id: int, digest: str | None, page: PreparedPage) -> None:
    writing.keep_filed(connection, page_id, digest, page.digest)


@hooks.derived_files.register()
def _caches(collection: Collection) -> list[Path]:
    """All of them, since one that was made before the folder was copied tells of no collection."""
    return list((collection.store.directory / "cache").glob("terms-*.npz"))
