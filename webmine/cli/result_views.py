"""Reading lists, as a terminal shows them."""

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from webmine.library.results import ReadingList

_KEYWORDS_IN_FULL = 3
_KEYWORDS_SHOWN = 15
_TIER_STYLES = {"high": "bold green", "average": "yellow", "low": "dim"}


def render_reading_lists(lists: list[ReadingList]) -> list[RenderableType]:
    """A few keywords in full; of a syllabus, a line each for the first."""
    if len(lists) <= _KEYWORDS_IN_FULL:
        return [_whole_list(reading_list) for reading_list in lists if reading_list.results]
    table = Table("Keyword", "High", "Average", "Low", "No tier", "Best page", box=box.SIMPLE_HEAD)
    for column in table.columns[1:5]:
        column.justify = "right"
    for reading_list in lists[:_KEYWORDS_SHOWN]:
        tiers = [reading_list.tiers.get(tier, []) for tier in _TIER_STYLES]
        best = next((result.title or result.url for tier in tiers for result in tier), "")
        sizes = [str(len(results)) for results in (*tiers, reading_list.without_tier)]
        table.add_row(Text(reading_list.keyword), *sizes, _line(best))
    if len(lists) > _KEYWORDS_SHOWN:
        table.caption = f"and {len(lists) - _KEYWORDS_SHOWN} more keywords in the report"
    return [table]


def _whole_list(reading_list: ReadingList) -> Table:
    table = Table(
        "Tier", "Rank", "Page", "Why", title=Text(reading_list.keyword, "bold"), box=box.SIMPLE_HEAD
    )
    table.columns[1].justify = "right"
    table.columns[2].overflow = "fold"
    for tier, results in [*reading_list.tiers.items(), ("", reading_list.without_tier)]:
        for result in results:
            page = Text.assemble(_line(result.title), "\n" if result.title else "", _line(result.url, "dim"))
            rank = f"{result.rank} ({result.move})" if result.move else str(result.rank)
            why = result.reason if tier else result.outcome
            table.add_row(Text(tier, _TIER_STYLES.get(tier, "")), rank, page, _line(why or ""))
    return table


def _line(text: str, style: str = "") -> Text:
    return Text("".join(filter(str.isprintable, text)), style)
