"""Where a listing's records lie, written so that they can be found on its other pages, however few.

A layout reads like a CSS selector: `main > dl.papers > dt + dd`. The steps lead from the body to the element
that starts a record, and those after a plus are the siblings that belong to it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from webmine.pages.markup.dom import Dom
from webmine.pages.markup.tables import is_heading_row
from webmine.pages.records.cells import ADVERT_CLASS, RecordRange
from webmine.pages.records.column_names import table_headings

_SAMPLE = 30  # records
_CLASSED_LEVELS = 3  # further up, a class is more often the page's than the listing's
_REPRODUCED, _MOST_FOUND = 0.7, 1.5  # as shares of the records that a layout was learnt from
_CLASS = re.compile(r"[\w-]+")
RunsByHeadings = dict[tuple[str, ...], list[RecordRange]]


def layout_of(dom: Dom, runs: list[RecordRange]) -> tuple[str, RunsByHeadings]:
    """With all that it finds. Empty if no layout finds these records again."""
    sample = runs[:_SAMPLE]
    levels = list(zip(*(dom.lineage(run.start) for run in sample), strict=False))
    if not levels:
        return "", {}
    steps = [_step(dom, alike, level < _CLASSED_LEVELS) for level, alike in enumerate(levels)]
    tails = [list(_further_siblings(dom, run)) for run in sample]
    if rivals := [one for tail in tails for one in tail if _matches(dom, one, steps[0])]:
        inside = set.intersection(*(_steps_inside(dom, start) for start in levels[0]))
        inside = inside.difference(*(_steps_inside(dom, rival) for rival in rivals))
        steps[0] += f":has({min(inside)})" if inside else ""
    layout = " + ".join([" > ".join(reversed(steps)), *_usual_steps(dom, tails)])
    wanted = {(run.text_start, run.text_end) for run in runs}
    by_headings = runs_at(dom, layout)
    for found in by_headings.values():
        same = sum((run.text_start, run.text_end) in wanted for run in found)
        if same >= _REPRODUCED * len(runs) and len(found) <= _MOST_FOUND * len(runs) + 2:
            return layout, by_headings
    return "", {}


def runs_at(dom: Dom, layout: str) -> RunsByHeadings:
    """The records that a page has in this layout, by the headings of their table."""
    way, *followers = layout.split(" + ")
    *above, last = way.split(" > ")
    parents = [0]
    for step in above:
        parents = [
            child for parent in parents for child in dom.children(parent) if _matches(dom, child, step)
        ]
    found: RunsByHeadings = defaultdict(list)
    for parent in parents:
        runs = [run for run in _runs_under(dom, parent, last, followers) if not has_only_headings(dom, run)]
        if len(runs) > 1 and is_heading_row(dom, runs[0].start) and not is_heading_row(dom, runs[1].start):
            del runs[0]
        if runs:
            found[tuple(table_headings(dom, runs[0].start))] += runs
    return found


def classes_in(layout: str) -> list[str]:
    """A page without one of these has no record in the layout."""
    return re.findall(rf"\.({_CLASS.pattern})", layout.partition(" + ")[0])


def has_only_headings(dom: Dom, run: RecordRange) -> bool:
    tags = dom.tags[run.start : run.end] if dom.tags[run.start] == "tr" else []
    return "th" in tags and "td" not in tags


def _step(dom: Dom, elements: Sequence[int], with_class: bool = True) -> str:
    """The tag, and the first class that all of the elements have. One with a number may be one page's."""
    classes = [dom.classes[element].split() for element in set(elements)] if with_class else [[]]
    shared = (name for name in dom.classes[elements[0]].split() if all(name in own for own in classes))
    usable = (name for name in shared if _CLASS.fullmatch(name) and not re.search(r"\d", name))
    return f"{dom.tags[elements[0]]}.{next(usable, '')}".removesuffix(".")


def _steps_inside(dom: Dom, element: int) -> set[str]:
    return {_step(dom, [inner]) for inner in range(element + 1, dom.end[element])}


def _usual_steps(dom: Dom, tails: list[list[int]]) -> list[str]:
    """Each kind of sibling that several records have, as often as any has it."""
    counts = [Counter(_step(dom, [one]) for one in tail if not _is_advert(dom, one)) for tail in tails]
    holders = Counter(step for own in counts for step in own)
    return [step for step in holders if holders[step] > 1 for _ in range(max(own[step] for own in counts))]


def _matches(dom: Dom, element: int, step: str) -> bool:
    own, _, inner = step.removesuffix(")").partition(":has(")
    tag, _, name = own.partition(".")
    if dom.tags[element] != tag or (name and name not in dom.classes[element].split()):
        return False
    return not inner or inner in _steps_inside(dom, element)


def _is_advert(dom: Dom, element: int) -> bool:
    return ADVERT_CLASS.search(dom.classes[element]) is not None


def _further_siblings(dom: Dom, run: RecordRange) -> Iterator[int]:
    element = run.start
    while (element := int(dom.end[element])) < run.end:
        yield element


def _with_lookalikes(dom: Dom, children: Sequence[int], starts: list[int]) -> list[int]:
    """A highlighted record may have another class, but holds all that the others do."""
    usual = set.intersection(*(_steps_inside(dom, children[place]) for place in starts[:_SAMPLE]))
    tag, matched = dom.tags[children[starts[0]]], set(starts)

    def is_alike(one: int) -> bool:
        return dom.tags[one] == tag and not _is_advert(dom, one) and usual <= _steps_inside(dom, one)

    return [n for n, one in enumerate(children) if n in matched or (len(usual) > 1 and is_alike(one))]


def _runs_under(dom: Dom, parent: int, step: str, followers: list[str]) -> Iterator[RecordRange]:
    children = dom.children(parent)
    starts = [place for place, child in enumerate(children) if _matches(dom, child, step)]
    if starts and not followers and len(starts) < len(children):
        starts = _with_lookalikes(dom, children, starts)
    tags = {follower.partition(".")[0] for follower in followers}
    for place, following in pairwise([*starts, len(children)]):
        start, tail = children[place], children[place + 1 : following]
        if following == len(children):  # a pager may follow the last record
            tail = list(takewhile(lambda one: _step(dom, [one]) in followers, tail))[: len(followers)]
        tail = list(takewhile(lambda one: not _is_advert(dom, one), tail))
        last = max((one for one in tail if dom.tags[one] in tags), default=start)
        end, text_end = int(dom.end[last]), dom.text_end[last]
        if followers:  # loose text belongs to it too
            text_end = dom.text_start[end] if end < dom.end[parent] else dom.text_end[parent]
        if text_end > dom.text_start[start]:
            yield RecordRange(start, end, int(dom.text_start[start]), int(text_end))
