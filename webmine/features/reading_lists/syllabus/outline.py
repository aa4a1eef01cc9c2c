"""Decide which lines of a syllabus are unit headings, which are topics, and which are neither."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from webmine.features.reading_lists.syllabus.lines import TypedLine, heading_name, take_apart

_TOTAL = re.compile(
    r"(?:grand |sub-? ?)?totals?(?:[\W\d]|hours?|hrs|h\b|periods|lectures|marks|credits|weeks"
    r"|contact|teaching|no\b|number|of|topics|keywords)*",
    re.I,
)
_LIST_TITLE = re.compile(
    r"(?:key ?words|search terms|topics(?: covered)?|(?:course )?contents?|syllabus)", re.I
)
_OTHER_MATTER = re.compile(
    r"(?:(?:course|learning|suggested|recommended|required|further) )?(?:objectives?|outcomes?|aims"
    r"|(?P<plain>text ?books?|reference books)|references?|taken?|bibliography|assessment|grading"
    r"|pre-?requisites?|instructor|office hours)(?:\(s\))?(?P<colon>:.*)?",
    re.I,
)
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\"[^\"]*\"")
# Each separator, and how many of it make a line a list of topics rather than one topic.
_SEPARATORS = (
    (re.compile(r"; "), 1),
    (re.compile(r" [-–—] |[–—] | [–—](?=[A-Z])"), 2),
    (re.compile(r"(?<=[a-z]{4})\. (?=[A-Z].*\.$)"), 1),  # in a line of sentences
    (re.compile(r", (?:and )?"), 3),
)
_SEMICOLON = re.compile(r"[;\uff1b\u061b]")
_COMMA = re.compile(r"(?:(?<!\d),|,(?!\d{3})|[\uff0c\u3001\u060c])(?: and )?")  # not in 1,000
_FULL_LINE = 60  # characters; a list in a shorter line does not run on


class OutlinePart(NamedTuple):
    """What a line, or a part of one, was taken for."""

    line: TypedLine
    topic: str = ""
    unit: str = ""
    left_out_as: str = ""


def read_outline(
    lines: list[TypedLine], has_unit_column: bool = False, is_markdown: bool = False
) -> list[OutlinePart]:
    """The topics with their units, and the lines that were left out, in the order of the lines."""
    take_apart(lines)
    left_out = dict(_not_topics(lines, is_markdown))
    kept = [line for place, line in enumerate(lines) if place not in left_out]
    taken = [OutlinePart(lines[place], left_out_as=why) for place, why in left_out.items() if why]
    if has_unit_column:
        taken += [OutlinePart(line, line.text, line.unit) for line in kept]
    else:
        taken += _under_headings(kept)
    order = {id(line): place for place, line in enumerate(lines)}
    return sorted(taken, key=lambda part: order[id(part.line)])


def split_lone_line(taken: list[OutlinePart]) -> list[OutlinePart]:
    """A syllabus that seems to have one topic is a list if it has semicolons, or else commas.

    Commas in brackets or after a colon belong to their topic: "Sorting: quick, merge".
    """
    topics = [part for part in taken if part.topic]
    if len(topics) != 1:
        return taken
    [lone] = topics
    title, _, rest = lone.topic.partition(":")
    text = rest if rest and _LIST_TITLE.fullmatch(title.strip()) else lone.topic
    masked = _without_brackets(text)
    cuts = list(_SEMICOLON.finditer(masked)) or list(_COMMA.finditer(masked.partition(":")[0]))
    if not cuts:
        return taken
    place = taken.index(lone)
    return [
        *taken[:place],
        *(lone._replace(topic=topic) for topic in _between(text, cuts)),
        *taken[place + 1 :],
    ]


def _not_topics(lines: list[TypedLine], is_markdown: bool) -> Iterator[tuple[int, str]]:
    """The places of totals, comments and matter such as textbooks, each with the word to report, if any."""
    hashed = [place for place, line in enumerate(lines) if line.heading == "#"]
    hashes_head = is_markdown or (len(hashed) > 1 and all(lines[n].follows_gap or not n for n in hashed))
    has_labels = any(line.label for line in lines)
    section: TypedLine | None = None
    for place, line in enumerate(lines):
        matter = None if line.mark or line.label else _OTHER_MATTER.fullmatch(line.text)
        is_title = bool(line.heading) or (has_labels and line.text.isupper())
        if line.heading or (line.follows_gap and not has_labels and section is not lines[place - 1]):
            section = None
        if matter and (is_title or matter["colon"] or (has_labels and matter["plain"])):
            section = None if matter["colon"] else line
            yield place, "no topic"
        elif (
            not line.mark and not line.label and _LIST_TITLE.fullmatch(line.text) and (is_title or not place)
        ):
            section = None
            yield place, ""
        elif section:
            yield place, f"under {section.text}"
        elif _TOTAL.fullmatch(line.unit) or (not line.mark and _TOTAL.fullmatch(line.text)):
            yield place, "a total"
        elif (line.heading == "#" and not hashes_head) or not (line.text or line.label):
            yield place, ""


def _under_headings(lines: list[TypedLine]) -> Iterator[OutlinePart]:
    kinds = _heading_kinds(lines)
    unit_kind = _unit_kind(lines, kinds)
    if unit_kind is None or not (_is_labelled(lines, unit_kind) or _count(lines, unit_kind) > 1):
        _mark_outline(lines)
        kinds = _heading_kinds(lines)
        unit_kind = _unit_kind(lines, kinds)
    outer = kinds[: kinds.index(unit_kind)] if unit_kind else []
    unit = ""
    for line, following in pairwise([*_joined(lines, unit_kind), None]):
        assert line is not None
        if line.heading == unit_kind:
            unit = heading_name(line)
            if following is None or following.heading in (*outer, unit_kind):
                yield OutlinePart(line, left_out_as="a heading without topics")
        elif line.heading in outer or line.heading == "#" or not line.text:
            yield OutlinePart(line, left_out_as="a heading")
        elif unit_kind not in (None, "outline", ":") and not (unit or line.mark or line.label):
            yield OutlinePart(line, left_out_as="above the first unit")
        else:
            topics = _topics_in(line.text) if unit or line.label else [line.text]
            yield from (OutlinePart(line, topic, unit or line.label) for topic in topics)


def _heading_kinds(lines: list[TypedLine]) -> list[str]:
    """The kinds of heading, outermost first."""
    return list(dict.fromkeys(line.heading for line in lines if line.heading))


def _count(lines: list[TypedLine], kind: str) -> int:
    return sum(line.heading == kind for line in lines)


def _is_labelled(lines: list[TypedLine], kind: str) -> bool:
    return any(line.label for line in lines if line.heading == kind)


def _unit_kind(lines: list[TypedLine], kinds: list[str]) -> str | None:
    """The kind of heading that groups the topics. "Week 3: Recursion" with nothing under it is a topic."""
    grouping = []
    for depth, kind in enumerate(kinds):
        filled = sum(a.heading == kind and b.heading not in kinds[: depth + 1] for a, b in pairwise(lines))
        if 2 * filled >= _count(lines, kind):
            grouping.append(kind)
    if "unit" in grouping:
        return "unit"
    repeated = [kind for kind in grouping if _count(lines, kind) > 1]
    return repeated[0] if repeated else grouping[-1] if grouping else None


def _mark_outline(lines: list[TypedLine]) -> None:
    """Find headings that show only by their layout: "1." above "1.1", or a line above an indented list."""
    plain = [line for line in lines if not line.heading]
    for start in range(min(len(plain), 6)):  # a few lines of title may come first
        style = _style(plain[start])
        alike = sum(_style(line) == style for line in plain[start:])
        opening = [
            (line, below)
            for line, below in pairwise(plain[start:])
            if _style(line) == style != _style(below) and _may_open(line, below)
        ]
        if len(opening) > 1 and 2 * len(opening) >= alike:
            for title in plain[:start]:
                title.heading = "" if title.mark else "title"
            break
    else:
        opening = [(line, below) for line, below in pairwise(plain) if _surely_opens(line, below, plain)]
    for line, _ in opening:
        line.heading = "outline"


def _style(line: TypedLine) -> tuple[int, str, bool]:
    is_shouted = not line.mark and line.text.isupper() and (len(line.text) > 5 or line.follows_gap)
    return line.indent // 2, line.mark, is_shouted


def _may_open(line: TypedLine, below: TypedLine) -> bool:
    if below.indent // 2 != line.indent // 2:
        return below.indent > line.indent
    if line.mark == below.mark:
        return _style(line)[2] and len(line.text) > 5
    return line.mark != "-" and not line.mark.startswith("1.1")


def _surely_opens(line: TypedLine, below: TypedLine, lines: list[TypedLine]) -> bool:
    """Whether a heading shows even if it is the only one of its kind."""
    if line.mark == "1" and below.mark == "1.1":
        return below.number[:1] == line.number
    is_deeper = below.indent // 2 > line.indent // 2 or bool(below.mark and not line.mark)
    return line is lines[0] and is_deeper and len(lines) > 2 and _style(line) not in map(_style, lines[1:])


def _joined(lines: list[TypedLine], unit_kind: str | None) -> list[TypedLine]:
    """The lines, with a paragraph of topics that was wrapped put together again."""
    joined: list[TypedLine] = []
    runs_on = False
    for line in lines:
        if runs_on and not (line.mark or line.heading or line.follows_gap):
            joined[-1].text += f" {line.text}"
        else:
            joined.append(line)
        is_list = unit_kind is not None and not joined[-1].heading and len(line.text) > _FULL_LINE
        runs_on = is_list and not line.text.endswith(".") and len(_topics_in(line.text)) > 1
    return joined


def _topics_in(text: str) -> list[str]:
    """The topics of a line within a unit, which may list several: "Stacks – Queues – Trees"."""
    masked = _without_brackets(text)
    for separator, least in _SEPARATORS:
        if len(cuts := list(separator.finditer(masked))) >= least:
            return [topic for part in _between(text, cuts) for topic in _topics_in(part)]
    return [text]


def _without_brackets(text: str) -> str:
    return _BRACKETS.sub(lambda inside: "_" * len(inside[0]), text)


def _between(text: str, cuts: list[re.Match[str]]) -> list[str]:
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), None]
    parts = (
        text[start:end].strip(" ,;–—").removesuffix(".") for start, end in zip(starts, ends, strict=True)
    )
    return [part for part in parts if part.strip(".…")]
