"""Reading lists, as a terminal shows them."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from rich.text import Text

from webmine.features.reading_lists.keywords import unit_title
from webmine.features.reading_lists.results import ReadingList, Result
from webmine.features.reading_lists.syllabus.reading import Syllabus
from webmine.text.messages.terminal import printable
from webmine.text.messages.wording import counted
from webmine.toolkit.commands import plain

_KEYWORDS_SHOWN = 15
_KEYWORDS_WITH_ALL_HIGH_PAGES = 4  # of more keywords, each shows its best page
_TIER_STYLES = {"high": "bold green", "average": "yellow", "low": "dim"}
_TIER_WIDTH = 9


def render_reading_lists(lists: list[ReadingList], most: int = _KEYWORDS_SHOWN) -> list[Text]:
    """Lines for one keyword in full, or for the high pages of the first `most`. Then what has moved.

    They are meant to be printed without wrapping, so that an address can be clicked or copied.
    """
    lines = []
    for unit, members in groupby(lists[:most], lambda one: one.unit):
        lines += [Text(), plain(unit_title(unit), "bold underline")] if unit else [Text()]
        for one in members:
            lines.append(_keyword_line(one))
            lines += [plain(f"  {remark}", "yellow") for remark in (one.setback, one.advice) if remark]
            lines += [plain(f"  {one.coverage}", "dim")] if one.coverage else []
            if len(lists) == 1:
                lines += _whole_list(one)
            else:
                high = one.tiers["high"][: None if len(lists) <= _KEYWORDS_WITH_ALL_HIGH_PAGES else 1]
                lines += [line for result in high or one.tiers["average"][:1] for line in _page(result)]
    if rest := lists[most:]:
        lacking = sum(not one.tiers["high"] for one in rest)
        without = f", {lacking:,} of them without a good page" if lacking else ""
        lines += [Text(), Text(f"The report has {counted(len(rest), 'more keyword')}{without}.")]
    if kept := sum(bool(one.setback) for one in rest):
        lines.append(
            Text(f"For {kept:,} of them the last search fell short, and the list from before is kept.")
        )
    if repeated := [one for one in lists if one.previous_at and not one.setback]:
        lines += [Text(), Text(f"Since the search before: {_movement(repeated)}.")]
    return [*lines, Text()] if lines else []


def _keyword_line(one: ReadingList) -> Text:
    groups = {**one.tiers, "without a tier": one.without_tier, "hidden": one.hidden}
    sizes = ", ".join(f"{len(results)} {name}" for name, results in groups.items() if results)
    return Text.assemble(plain(one.keyword, "bold"), (f" ({sizes or 'no results'})", "dim"))


def _whole_list(one: ReadingList) -> Iterator[Text]:
    """High pages with their reasons and quotations, and a line for each of the others."""
    yield from (plain(f"  {line}", "italic") for line in one.note.splitlines())
    for result in one.in_reading_order:
        if result.tier == "high":
            yield from _page(result)
            quoted = result.quotation(*one.names)
            yield from (_indented(text) for text in (result.reason, quoted and f"“{quoted}”") if text)
        else:
            yield _title_line(result, "" if result.tier else result.outcome).append(
                plain(f"  {result.url}", "dim")
            )
    for result in one.dropped:
        yield _indented(f"{result.url} is no longer a result; it was rank {result.rank}", "dim")


def _page(result: Result) -> list[Text]:
    minutes = f"{result.minutes} min" if result.minutes else ""
    return [_title_line(result, minutes), _indented(result.passage_url or result.url, "dim")]


def _title_line(result: Result, remark: str) -> Text:
    tier = result.tier or ""
    section = "" if result.section in result.title else result.section
    remarks = ", ".join(filter(None, (remark, "your choice" * result.is_chosen, result.move)))
    title = " › ".join(filter(None, (result.title, section))) + (f" ({remarks})" if remarks else "")
    return Text.assemble((f"  {tier:<{_TIER_WIDTH}}", _TIER_STYLES.get(tier, "")), plain(title.strip()))


def _indented(text: str, style: str = "") -> Text:
    return plain(" " * (_TIER_WIDTH + 2) + text, style)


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


_MOST_SHOWN = 12  # units, topics of a unit, and lines that were left out


def describe_syllabus(syllabus: Syllabus, in_full: bool = False) -> str:
    """A line for each unit with its topics, and one for each line of the file that was left out."""

    def first(entries: list[str]) -> list[str]:
        rest = 0 if in_full else len(entries) - _MOST_SHOWN
        return entries if rest <= 1 else [*entries[:_MOST_SHOWN], f"and {rest:,} more"]

    also = {
        one.keyword: f" (also: {', '.join(one.other_names)})" for one in syllabus.topics if one.other_names
    }
    units = [
        (f"[{unit_title(unit)}] " if unit else "") + "; ".join(first([k + also.get(k, "") for k in keywords]))
        for unit, keywords in syllabus.units.items()
    ]
    left_out = [f'Left out "{text[:70]}": {why}' for text, why in syllabus.left_out]
    lines = (f"  {printable(line)}" for line in (*first(units), *first(left_out)))
    return "\n".join([f"The file holds {syllabus.summary}:", *lines])
