"""Write blocks as Markdown."""

import re
from collections.abc import Iterable
from itertools import takewhile
from urllib.parse import quote

from webmine.text.blocks import (
    EMPHASIS,
    MONOSPACE,
    PICTURE,
    QUOTED,
    STILL_QUOTED,
    STRONG,
    STRUCK,
    Block,
    BlockKind,
    Inline,
    margin_of,
    rejoined,
)
from webmine.urls import resolve

_WIDEST_PADDED = 100  # columns; the short rows of a wider table are left short
_SPECIAL = re.compile(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_LINE_OPENER = re.compile(r"^(?:(\d+)(?=[.)](?:\s|$))|(?=[#>]|[-+=]+(?:\s|$)))", re.MULTILINE)


def to_markdown(blocks: Iterable[Block], base_url: str = "") -> str:
    """The blocks may be a whole page's, or a passage's that begins amid a list or a table.

    >>> to_markdown([Block(BlockKind.ITEM, "a *b*", nesting=("- ",), inlines=(Inline(0, 1, STRONG),))])
    '- **a** \\\\*b\\\\*'
    """
    parts: list[str] = []
    opened: set[int] = set()  # the depths at which a bullet has been written
    before: list[str] = []  # the nesting of the last block
    for block in rejoined(each for each in blocks if each.text or each.inlines):
        if block.is_markdown:
            parts += [block.gap, block.text]
            continue
        opened.update(depth for depth, opener in enumerate(block.nesting) if opener.strip())
        nesting = [opener for depth, opener in enumerate(block.nesting) if depth in opened]
        is_new_item = bool(nesting) and nesting[-1].strip() not in ("", ">")
        if is_new_item and len(nesting) > len(before):  # no other number may break into a paragraph
            is_new_item = nesting[-1] in ("- ", "1. ")
        going_on = takewhile(lambda opener: opener == margin_of(opener), nesting[: len(before)])
        blank = (
            "" if is_new_item and set(before) - {QUOTED, STILL_QUOTED} else _lead(going_on).rstrip() + "\n"
        )
        lines = _written(block, base_url).replace("\n", "\n" + _lead(map(margin_of, nesting)))
        parts += ["\n" + blank, _lead(nesting) + lines]
        before = nesting
    return "".join(parts[1:])


def _lead(nesting: Iterable[str]) -> str:
    return "".join(QUOTED if opener == STILL_QUOTED else opener for opener in nesting)


def _written(block: Block, base_url: str) -> str:
    if block.kind == BlockKind.CODE:
        fence = _fence(block.text, shortest=3)
        return f"{fence}{block.language}\n{block.text}\n{fence}"
    parts, end, link = [""], 0, ""
    for inline in block.inlines:
        words = block.text[inline.start : inline.end] if inline.words is None else inline.words
        before = _escaped(block.text[end : inline.start])
        around = block.text[max(inline.start - 1, 0) : inline.start], block.text[inline.end : inline.end + 1]
        marked = _decorated(words, inline, around, base_url)
        if link and inline.href == link and before in ("", " ") and parts[-1][-1:] + marked[:1] == ")[":
            parts[-1], marked = parts[-1].rpartition("](")[0], marked[1:]  # one link in several styles
        link = inline.href
        parts += [before[:-1] + "\\!" if before.endswith("!") and marked.startswith("[") else before, marked]
        end = inline.end
    text = "".join(parts) + _escaped(block.text[end:])
    if block.kind == BlockKind.TABLE:
        return _table(text)
    if block.kind == BlockKind.HEADING:
        return f"{'#' * block.level} {' '.join(text.split())}"
    lines = filter(None, (" ".join(line.split()) for line in text.split("\n")))
    return _LINE_OPENER.sub(r"\1\\", "  \n".join(lines))


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _decorated(words: str, inline: Inline, around: tuple[str, str], base_url: str) -> str:
    """`around` has the characters on either side."""
    address = quote(resolve(base_url, inline.href) or "", safe=":/?#@!$&+,;=%~*")
    if inline.style & PICTURE:
        return f" ![{_escaped(words)}]({address}) "
    start, end = len(words) - len(words.lstrip()), len(words.rstrip())
    if not (
        address or inline.style & (MONOSPACE | STRUCK)
    ):  # marks between a letter and a sign would be read as text
        while around[0].isalnum() and start < end and not (words[:start].isspace() or words[start].isalnum()):
            start += 1
        while around[1].isalnum() and start < end and not (words[end:].isspace() or words[end - 1].isalnum()):
            end -= 1
    if start >= end:
        return _escaped(words)
    core = words[start:end]
    if inline.style & MONOSPACE:
        fence, padding = _fence(core, shortest=1), " " if "`" in core else ""
        core = f"{fence}{padding}{' '.join(core.split())}{padding}{fence}"
    else:
        stars = "**" * bool(inline.style & STRONG) + "*" * bool(inline.style & EMPHASIS)
        core = stars + _escaped(core) + stars
    core = f"~~{core}~~" if inline.style & STRUCK else core
    return _escaped(words[:start]) + (f"[{core}]({address})" if address else core) + _escaped(words[end:])


def _table(text: str) -> str:
    rows = [line.split("\t") for line in re.sub(r"(?<!\\)\|", r"\\|", text).split("\n")]
    width = max(map(len, rows))
    rows.insert(1, ["---"] * width)
    for row in rows if width <= _WIDEST_PADDED else rows[:1]:
        row += [""] * (width - len(row))
    return "\n".join(f"| {' | '.join(' '.join(cell.split()) for cell in row)} |" for row in rows)


def _fence(code: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
