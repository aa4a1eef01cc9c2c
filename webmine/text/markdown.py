"""Write blocks as Markdown."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from webmine.text.blocks import (
    EMPHASIS,
    MONOSPACE,
    QUOTED,
    STRONG,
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
    in_list = False
    for block in rejoined(blocks):
        if block.is_markdown:
            parts += [block.gap, block.text]
            continue
        opened.update(depth for depth, opener in enumerate(block.nesting) if opener.strip())
        nesting = [opener for depth, opener in enumerate(block.nesting) if depth in opened]
        is_new_item = bool(nesting) and nesting[-1] != margin_of(nesting[-1])
        lines = _written(block, base_url).replace("\n", "\n" + "".join(map(margin_of, nesting)))
        parts += ["\n" if in_list and is_new_item else "\n\n", "".join(nesting) + lines]
        in_list = any(opener != QUOTED for opener in nesting)
    return "".join(parts[1:])


def _written(block: Block, base_url: str) -> str:
    if block.kind == BlockKind.CODE:
        fence = _fence(block.text, shortest=3)
        return f"{fence}\n{block.text}\n{fence}"
    parts, end = [], 0
    for inline in block.inlines:
        words = block.text[inline.start : inline.end] if inline.words is None else inline.words
        parts += [_escaped(block.text[end : inline.start]), _decorated(words, inline, base_url)]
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


def _decorated(words: str, inline: Inline, base_url: str) -> str:
    if inline.style & MONOSPACE:
        fence, padding = _fence(words, shortest=1), " " if "`" in words else ""
        words = f"{fence}{padding}{' '.join(words.split())}{padding}{fence}"
    else:
        stars = "**" * bool(inline.style & STRONG) + "*" * bool(inline.style & EMPHASIS)
        words = stars + _escaped(words) + stars
    address = resolve(base_url, inline.href)
    return f"[{words}]({quote(address, safe=':/?#@!$&+,;=%~*')})" if address else words


def _table(text: str) -> str:
    rows = [line.split("\t") for line in re.sub(r"(?<!\\)\|", r"\\|", text).split("\n")]
    width = max(map(len, rows))
    rows.insert(1, ["---"] * width)
    for row in rows if width <= _WIDEST_PADDED else rows[:1]:
        row += [""] * (width - len(row))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _fence(code: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
