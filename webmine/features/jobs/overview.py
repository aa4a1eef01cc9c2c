"""What the report and the app both show of a collection's crawls."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from webmine.features.jobs import queries
from webmine.features.jobs.queries import EXAMPLES, Addresses
from webmine.outcomes import ADVICE, READ_RESULTS
from webmine.store.database import Collection
from webmine.toolkit.charts import Figure, axes
from webmine.toolkit.layout import ReportSection

_HARVEST_POINTS = 300


def focus_sections(collection: Collection) -> Iterator[ReportSection]:
    if (found := queries.harvest(collection)).verdicts:
        rate = f"{sum(found.verdicts) / len(found.verdicts):.0%}"
        shown = found, rate, _harvest_chart(found.verdicts)
        yield ReportSection("focus", "Focus", "jobs/focus.html", shown, {"harvest rate": rate})


def address_sections(collection: Collection) -> Iterator[ReportSection]:
    if changed := queries.changed_addresses(collection):
        yield ReportSection("changes", "Changes", "jobs/addresses.html", (changed, {}))
    if unread := _unread_results(collection) + queries.unread_addresses(collection):
        figures = {"not read": sum(group.size for group in unread)}
        yield ReportSection("unread", "Not read", "jobs/addresses.html", (unread, ADVICE), figures)


def _unread_results(collection: Collection) -> list[Addresses]:
    from webmine.features.reading_lists import reading_lists

    details: dict[str, dict[str, str | None]] = defaultdict(dict)
    with collection.read() as connection:
        for result in (
            one for found in reading_lists(connection, collection.name) for one in found.without_tier
        ):
            if result.outcome not in READ_RESULTS:
                details[result.outcome][result.url] = result.detail
    groups = (Addresses(name, len(urls), list(urls.items())[:EXAMPLES]) for name, urls in details.items())
    return sorted(groups, key=lambda group: -group.size)


def _harvest_chart(verdicts: Sequence[int]) -> Figure:
    on_topic, every = list(accumulate(verdicts)), max(len(verdicts) // _HARVEST_POINTS, 1)
    fetched = [*range(every, len(verdicts), every), len(verdicts)]
    trace = {
        "x": fetched,
        "y": [round(on_topic[count - 1] / count, 4) for count in fetched],
        "mode": "lines" if len(fetched) > 1 else "markers",
        "line": {"color": "var(--accent)"},
        "hovertemplate": "%{y:.0%} of the first %{x:,}<extra></extra>",
    }
    layout = axes("Pages fetched", "On topic")
    layout["yaxis"] |= {"tickformat": ".0%", "range": [0, 1.03]}
    return {"data": [trace], "layout": layout}
