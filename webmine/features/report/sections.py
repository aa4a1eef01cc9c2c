"""What the report and the app both show of a collection. Each section is None where it does not apply."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from webmine.features.categories import HeatTable, Member, Taxonomy, heat_tables, map_points, typical_examples
from webmine.features.jobs import EXAMPLES, Change, Focus, Unread, crawl_summary
from webmine.features.reading_lists import ReadingList, describe_unsearched, reading_lists, warnings_about
from webmine.outcomes import ADVICE, READ_RESULTS
from webmine.store.analyses import load_analysis
from webmine.store.database import Store
from webmine.toolkit import charts
from webmine.toolkit.charts import Figure, PageLink


@dataclass(frozen=True)
class ReadingSection:
    lists: list[ReadingList]
    method: str | None
    warnings: list[str]
    fit: dict[str, Any] | None
    scatter: Figure | None
    elbow: Figure | None


@dataclass(frozen=True)
class TopicSection:
    taxonomy: Taxonomy
    examples: dict[int, list[Member]]
    map: Figure | None
    is_sampled: bool
    heat: list[HeatTable]


@dataclass(frozen=True)
class CrawlSection:
    unread: list[Unread]
    changes: list[Change]
    focus: Focus | None
    harvest: Figure | None


def reading_section(connection: Connection, collection: str, link: PageLink) -> ReadingSection | None:
    if not (lists := reading_lists(connection, collection)):
        return None
    analysis = load_analysis(connection, collection, "tiers") or {}
    fit = analysis.get("density_fit")
    elbow = charts.elbow(fit["elbow"]) if fit and len(fit["elbow"]) > 1 else None
    scatter = charts.rank_and_density(lists, link)
    unsearched = describe_unsearched(connection, collection)
    warnings = [unsearched] * bool(unsearched) + warnings_about(lists) + analysis.get("model_warnings", [])
    return ReadingSection(lists, analysis.get("method"), warnings, fit, scatter, elbow)


def topic_section(store: Store, taxonomy: Taxonomy, link: PageLink) -> TopicSection:
    points = map_points(store, taxonomy, charts.MAP_POINTS)
    units = sum(category.passages or category.size for category in taxonomy.categories)
    return TopicSection(
        taxonomy,
        typical_examples(store, taxonomy),
        charts.document_map(taxonomy, points, link) if len(points) > 1 else None,
        is_sampled=units > len(points),
        heat=heat_tables(taxonomy.evaluation.measures["table"]) if taxonomy.evaluation else [],
    )


def crawl_section(connection: Connection, collection: str, lists: list[ReadingList]) -> CrawlSection:
    focus = crawl_summary.focus(connection, collection)
    return CrawlSection(
        _unread_results(lists) + crawl_summary.unread_addresses(connection, collection),
        crawl_summary.changes(connection, collection),
        focus,
        charts.harvest(focus.harvest) if focus else None,
    )


def _unread_results(lists: list[ReadingList]) -> list[Unread]:
    details: dict[str, dict[str, str | None]] = defaultdict(dict)
    for entry in lists:
        for result in entry.without_tier:
            if result.outcome not in READ_RESULTS:
                details[result.outcome][result.url] = result.detail
    return [
        Unread(outcome, len(by_url), ADVICE.get(outcome, ""), list(by_url.items())[:EXAMPLES])
        for outcome, by_url in sorted(details.items(), key=lambda item: -len(item[1]))
    ]
