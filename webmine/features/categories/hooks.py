"""What the feature adds to the rest."""

from collections.abc import Iterator

from webmine.store.database import Collection
from webmine.toolkit.layout import CARD_PARTS, REPORT_SECTIONS, CardPart, ReportSection, outside_link


@REPORT_SECTIONS.register(30)
def _report_sections(collection: Collection) -> Iterator[ReportSection]:
    from webmine.features.categories import load_taxonomy
    from webmine.features.categories.overview import topic_section

    if (taxonomy := load_taxonomy(collection)) and (count := len(taxonomy.categories)):
        topics = topic_section(collection.store, taxonomy, outside_link)
        figures = {"topic" if count == 1 else "topics": count}
        yield ReportSection("topics", "Topics", "categories/report.html", topics, figures)


@CARD_PARTS.register(20)
def _card_part(collection: Collection) -> CardPart:
    from webmine.features.categories import load_taxonomy

    return CardPart("Categories", "categories.overview", "categories/card.html", load_taxonomy(collection))
