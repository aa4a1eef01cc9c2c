"""What a crawl says of itself at the end."""

from collections.abc import Mapping

from rich import box
from rich.console import RenderableType
from rich.table import Table
from sqlalchemy import Connection

from webmine.outcomes import ABSENCES, ADVICE, LISTS, SUCCESSES, Outcome, describe_counts
from webmine.store.frontier import crawls


def closing_table(counts: Mapping[str, int]) -> RenderableType:
    if not counts:
        return "Nothing was fetched."
    table = Table("Outcome", "Addresses", "", box=box.SIMPLE_HEAD)
    table.columns[1].justify = "right"
    for outcome, count in sorted(counts.items(), key=lambda entry: -entry[1]):
        table.add_row(outcome, f"{count:,}", ADVICE.get(outcome, ""))
    return table


def verdict(connection: Connection, crawl: crawls.Crawl, counts: Mapping[str, int]) -> str | None:
    """Why the round did not do its work, if it did not. Finding an archive's old gaps still empty is work."""
    no_pages = (*LISTS, Outcome.REMOVED)
    asked = {outcome: count for outcome, count in counts.items() if outcome not in no_pages}
    if not asked or any(outcome in SUCCESSES for outcome in asked):
        return None
    has_pages = any(outcome in SUCCESSES for outcome in crawls.outcome_counts(connection, crawl.id))
    if has_pages and any(outcome in ABSENCES for outcome in asked):
        return None
    commonest = max(asked, key=lambda outcome: asked[outcome])
    url, detail = crawls.example_of(connection, crawl, commonest)
    example = f"{url} ({detail})" if detail else url
    advice = ADVICE.get(commonest, "Check the address and any selector, then run again.")
    return f"No page could be read: {describe_counts(asked)}. For example {example}. {advice}"
