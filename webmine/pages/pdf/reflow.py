"""Turn printed lines back into paragraphs."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

_SENTENCE_END = re.compile(r"""[.!?:;。！？]-?["'’”)\]]*$""")
_ITEM_START = re.compile(r"(?:\d{1,3}[.)](?!\d)|\((?:\d{1,2}|[a-z]|[ivx]+)\)\s|[•▪●◦])")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
_LAST_WORD = re.compile(r"([^\W\d_]{1,40})-$")
_FIRST_WORD = re.compile(r"[^\W\d_]+")
_RULER = re.compile(r"[-_=*~–— ]{3,}")
_SHORTEST_WRAPPED_LINE = 30  # characters; shorter ones are headings, names or addresses
_NEIGHBOURS = 5
PARAGRAPH_BREAK = "\n\n"


@dataclass(slots=True)
class Line:
    """A printed line. `y` grows down the page; `size` is the height of its type, in the same unit."""

    text: str
    left: float
    right: float
    y: float
    size: float
    page: int = 0


def typed_lines(text: str) -> list[Line]:
    """The lines of fixed-width text, measured in columns."""
    rows = (row.expandtabs().rstrip() for row in text.splitlines())
    return [
        Line(" ".join(row.split()), len(row) - len(row.lstrip()), len(row), y=2 * number, size=2)
        for number, row in enumerate(rows)
        if row
    ]


def paragraphs(lines: list[Line]) -> list[str]:
    """Join wrapped lines and broken words. A line that its writer ended stays a line."""
    lines = _without_folios([line for line in lines if not _RULER.fullmatch(line.text)])
    if not lines:
        return []
    steps = [below.y - above.y for above, below in pairwise(lines) if below.y > above.y]
    usual_step = median(steps) if len(steps) > 10 else min(steps, default=0)
    usual_step = min(usual_step, 2.5 * median(line.size for line in lines))
    vocabulary = Counter(_WORD.findall(" ".join(_whole_words(lines)).lower()))
    parts = [lines[0].text]
    for index, (above, below) in enumerate(pairwise(lines)):
        if above.text.endswith("-") and above.text[-2:-1].isalnum() and _continues_word(above, below):
            if _is_soft_hyphen(above.text, below.text, vocabulary):
                parts[-1] = parts[-1][:-1]
        else:
            nearby = lines[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS]
            parts.append(_separator(above, below, _is_full(above, below, nearby), usual_step))
        parts.append(below.text)
    return "".join(parts).split(PARAGRAPH_BREAK)


def _without_folios(lines: list[Line]) -> list[Line]:
    """A number on a line of its own inside running text is the page number of an earlier printing."""
    folios = {
        index + 1
        for index, (above, line, below) in enumerate(zip(lines, lines[1:], lines[2:], strict=False))
        if line.text.isdigit()
        and len(line.text) <= 4
        and len(above.text) >= _SHORTEST_WRAPPED_LINE
        and (len(below.text) >= _SHORTEST_WRAPPED_LINE or below.text[0].islower())
    }
    return [line for index, line in enumerate(lines) if index not in folios]


def _whole_words(lines: list[Line]) -> list[str]:
    """The lines without the halves of words that are broken between them."""
    texts = [line.text for line in lines]
    for index, line in enumerate(lines[:-1]):
        if line.text.endswith("-"):
            texts[index] = texts[index].rpartition(" ")[0]
            texts[index + 1] = texts[index + 1].partition(" ")[2]
    return texts


def _continues_word(above: Line, below: Line) -> bool:
    if below.text[0].islower():
        return True
    return len(above.text) >= _SHORTEST_WRAPPED_LINE and not below.text.isupper()


def _is_soft_hyphen(above: str, below: str, vocabulary: Counter[str]) -> bool:
    """Tell "govern-ment" from "well-known" by how the rest of the document spells them."""
    last, first = _LAST_WORD.search(above[-41:]), _FIRST_WORD.match(below)
    if not last or not first or not below[0].islower():
        return False
    start, end = last[1].lower(), first[0].lower()
    joined, hyphenated = vocabulary[start + end], vocabulary[f"{start}-{end}"]
    if joined or hyphenated:
        return joined >= hyphenated
    return not all(len(half) > 2 and vocabulary[half] for half in (start, end))


def _is_full(line: Line, following: Line, nearby: list[Line]) -> bool:
    """Whether the next word would not have fitted into the line's column."""
    if len(line.text) < _SHORTEST_WRAPPED_LINE:
        return False
    margin = max((other.right for other in nearby if other.left < line.right), default=line.right)
    letter = (line.right - line.left) / len(line.text)
    return line.right + letter * (len(following.text.partition(" ")[0]) + 4) > margin


def _separator(above: Line, below: Line, is_full: bool, usual_step: float) -> str:
    ended = _SENTENCE_END.search(above.text[-8:]) is not None
    in_capitals = any(len(line.text) > 3 and line.text.isupper() for line in (above, below))
    if below.text[0].islower() and not in_capitals and (is_full or not ended):
        return " "
    flows_down = above.page == below.page and below.y > above.y
    if flows_down and below.y - above.y > 1.4 * usual_step:
        return PARAGRAPH_BREAK
    if max(above.size, below.size) > 1.25 * min(above.size, below.size) and not is_full:
        return PARAGRAPH_BREAK
    indented = flows_down and below.left > above.left + above.size
    if ended and not in_capitals and (not is_full or indented or _ITEM_START.match(below.text)):
        return PARAGRAPH_BREAK
    return " " if is_full and not in_capitals and not below.text.isdigit() else "\n"
