"""Reading lists, as a terminal shows them."""

from collections import Counter

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from webmine.display.cells import plain
from webmine.library.search.results import ReadingList, Result
from webmine.text.wording import counted

_KEYWORDS_IN_FULL = 3
_KEYWORDS_SHOWN = 15
_TIER_STYLES = {"high": "bold green", "average": "yellow", "low": "dim"}


def render_reading_lists(lists: list[ReadingList]) -> list[RenderableType]:
    """A few keywords in full; of a syllabus, a line each for the first. Then what has moved, if anything."""
    if len(lists) <= _KEYWORDS_IN_FULL:
        tables = [_whole_list(one) for one in lists if one.results or one.dropped]
    else:
        tables = [_overview(lists)]
    repeated = [one for one in lists if one.previous_at]
    return [*tables, *([f"Since the search before: {_movement(repeated)}."] if repeated else [])]


def _whole_list(reading_list: ReadingList) -> Table:
    table = Table(
        "Tier", "Rank", "Page", "Why", title=plain(reading_list.keyword, "bold"), box=box.SIMPLE_HEAD
    )
    table.columns[1].justify = "right"
    table.columns[2].overflow = "fold"
    if reading_list.previous_at:
        table.add_column("Moved")
    for tier, results in [*reading_list.tiers.items(), ("", reading_list.without_tier)]:
        for result in results:
            why, moved = plain(result.reason or result.outcome), [result.move] if result.move else []
            table.add_row(
                Text(tier, _TIER_STYLES.get(tier, "")), str(result.rank), _page(result), why, *moved
            )
    for result in reading_list.dropped:
        table.add_row("", "", _page(result), "no longer a result", f"was rank {result.rank}", style="dim")
    return table


def _overview(lists: list[ReadingList]) -> Table:
    table = Table("Keyword", "High", "Average", "Low", "No tier", "Best page", box=box.SIMPLE_HEAD)
    for column in table.columns[1:5]:
        column.justify = "right"
    if any(one.previous_at for one in lists):
        table.add_column("Moved")
    for one in lists[:_KEYWORDS_SHOWN]:
        tiers = list(one.tiers.values())
        best = next((result.title or result.url for tier in tiers for result in tier), "")
        sizes = [str(len(results)) for results in (*tiers, one.without_tier)]
        moved = [_movement([one])] if one.previous_at else []
        table.add_row(plain(one.keyword), *sizes, plain(best), *moved)
    if len(lists) > _KEYWORDS_SHOWN:
        table.caption = f"and {counted(len(lists) - _KEYWORDS_SHOWN, 'more keyword')} in the report"
    return table


def _page(result: Result) -> Text:
    return Text("\n").join(plain(*line) for line in ((result.title, ""), (result.url, "dim")) if line[0])


def _movement(lists: list[ReadingList]) -> str:
    counts = Counter({"new": 0, "gone": sum(len(one.dropped) for one in lists)})
    for result in (result for one in lists for result in one.results):
        if result.rank is None:
            continue
        if result.previous_rank is None:
            counts["new"] += 1
        else:
            counts["up"] += result.rank < result.previous_rank
            counts["down"] += result.rank > result.previous_rank
            counts["in another tier"] += result.tier != result.previous_tier
    return ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count) or "no change"
