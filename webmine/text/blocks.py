"""A document's text as a list of blocks, which every reader makes.

Plain text is rendered here, Markdown in markdown.py and passages in passages.py. The store keeps the text
and its outline, from which outline.py makes the blocks again.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import chain
from typing import NamedTuple

STRONG, EMPHASIS, MONOSPACE, STRUCK, PICTURE = 1, 2, 4, 8, 16  # the bits of a style
QUOTED, STILL_QUOTED = "> ", ">"

# A line of 160 characters ends its paragraph, since no one wraps a text so wide.
_TYPED_BLOCK = re.compile(
    r"^(?:(?P<code>(?:```|~~~)(?s:.*?)(?:\n(?:```|~~~).*|\Z))"
    r"|(?P<hashes>#{1,6}) +\S.{0,200}$(?=\n\n)"
    r"|(?:(?=.*\S).{1,159}\n(?!```|~~~|#)(?=.*\S))*.*\S)",
    re.MULTILINE,
)


class BlockKind(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    ITEM = "item"
    CODE = "code"
    TABLE = "table"
    QUOTATION = "quotation"


class Speaker(StrEnum):
    """Whose words a stretch of a judgment gives, other than the court's own account and reasoning."""

    HEADNOTE = "headnote"
    COUNSEL = "counsel"
    LOWER_COURT = "lower court"
    QUOTATION = "quotation"  # of a statute or an earlier case
    RULING = "ruling"


class Inline(NamedTuple):
    """A stretch of a block's text that Markdown shows in its own way. In a table it stays within one cell."""

    start: int
    end: int
    style: int = 0
    href: str = ""  # it may be relative to the page's address
    words: str | None = None  # shown in place of the stretch, and no part of the plain text


class Block(NamedTuple):
    """A picture or a struck paragraph is a block without text, which only Markdown shows.

    The fields from `nesting` on are stored by their position, so a new one goes last.
    """

    kind: BlockKind
    text: str  # a table has a line for each row, and a tab between its cells
    gap: str = "\n"  # what comes before it; without a line break, it goes on with the block before
    level: int = 0  # of a heading, from 1
    anchor: str = ""  # what follows "#" in the address of the section, page or slide that begins here
    # The items and quotations that it lies in, outermost first: "- ", "3. " or QUOTED. After the first block
    # of an item, spaces stand for its bullet; after that of a quotation, STILL_QUOTED for its mark.
    nesting: tuple[str, ...] = ()
    inlines: tuple[Inline, ...] = ()  # in order, and none overlaps another
    is_links: bool = False  # most of its text is the text of links
    has_header: bool = False  # a table whose first row names its columns
    in_box: bool = False  # a heading of a note or warning, which does not head the text after that
    is_markdown: bool = False  # its text was typed with its own hashes, bullets and fences
    language: str = ""  # of code
    turn: int = 0  # of a judgment, from 1: a stretch with one speaker and number, which ends its passage
    speaker: str = ""
    paragraph: str = ""  # its printed number

    @property
    def title(self) -> str:
        """The words of a heading, on one line."""
        return " ".join(self.text[self.level * self.is_markdown :].split())


def to_text(blocks: Iterable[Block]) -> str:
    return "".join([block.gap + block.text for block in blocks])


def placed(blocks: Iterable[Block]) -> Iterator[tuple[int, Block]]:
    """Each block with the place in the plain text where it starts."""
    end = 0
    for block in blocks:
        start = end + len(block.gap)
        end = start + len(block.text)
        yield start, block


def typed_blocks(text: str) -> list[Block]:
    """The blocks of a text without markup, which is taken to be Markdown.

    >>> [(block.kind.value, block.text) for block in typed_blocks("# Tides\\n\\nTwice\\na day.")]
    [('heading', '# Tides'), ('paragraph', 'Twice\\na day.')]
    """
    blocks, end = [], 0
    for found in _TYPED_BLOCK.finditer(text):
        level = len(found["hashes"] or "")
        kind = BlockKind.HEADING if level else BlockKind.CODE if found["code"] else BlockKind.PARAGRAPH
        blocks.append(Block(kind, found[0], text[end : found.start()], level, is_markdown=True))
        end = found.end()
    return blocks


def divide(blocks: Iterable[Block], places: Sequence[int]) -> list[list[Block]]:
    """The blocks before, between and after some ascending places in their text. One that spans any is cut."""
    parts: list[list[Block]] = [[] for _ in range(len(places) + 1)]
    for start, block in placed(blocks):
        first, last = bisect_right(places, start), bisect_left(places, start + len(block.text))
        if first >= last:
            parts[first].append(block)
            continue
        done = 0
        for number in range(first, last + 1):
            stop = places[number] - start if number < last else len(block.text)
            if length := len(block.text[done:stop].rstrip()):
                parts[number].append(_piece(block, done, done + length))
                done += length
    return parts


def _piece(block: Block, start: int, end: int) -> Block:
    text, above = block.text, []
    first = bisect_right(block.inlines, start, key=lambda inline: inline.end) if start else 0
    last = bisect_right(block.inlines, (end, end), key=lambda inline: inline[:2])
    if start:
        blank = text[start:end].removesuffix(text[start:end].lstrip())
        gap = blank[: blank.rfind("\n") + 1] or blank  # a line keeps its indentation
        start += len(gap)
        block = block._replace(gap=gap, anchor="", nesting=tuple(map(margin_of, block.nesting)))
        if block.kind == BlockKind.TABLE:  # its first row must not pass for the header
            header = text[: text.find("\n") + 1] if block.has_header else ""
            above.append(Inline(0, 0, words=header or "\n"))
    inlines = (
        inline._replace(start=max(inline.start - start, 0), end=max(min(inline.end, end) - start, 0))
        for inline in block.inlines[first:last]
    )
    return block._replace(text=text[start:end], inlines=(*above, *inlines))


def without_struck(blocks: Iterable[Block]) -> list[Block]:
    """The blocks with their struck stretches taken out of the text, and left for Markdown to show."""
    current, has_text = [], False
    for block in blocks:
        if block.inlines and any(inline.style & STRUCK for inline in block.inlines):
            block = _without_struck(block)
        current.append(block if block.text and has_text else block._replace(gap=""))
        has_text = has_text or bool(block.text)
    return current


def _without_struck(block: Block) -> Block:
    whole, parts, inlines, done, length = block.text, [], [], 0, 0
    blanks, last = (" ",) if block.kind == BlockKind.TABLE else (" ", "\n"), "\n"
    for inline in block.inlines:
        start, end = inline[:2]
        before, after = whole[done:start], whole[end : end + 1]
        if is_struck := inline.style & STRUCK and inline.words is None:  # a space goes with it
            if before.endswith(blanks) and after in " \t\n.,;:!?)":
                start -= 1
            elif after in blanks and (last + before)[-1].isspace():
                end += 1
            inline = inline._replace(words=whole[start:end])
        parts.append(kept := whole[done : start if is_struck else end])
        inlines.append(inline._replace(start=length + start - done, end=length + len(kept)))
        done, length, last = end, length + len(kept), kept[-1:] or last
    text = ("".join(parts) + whole[done:]).rstrip(" ")
    inlines = [
        each._replace(start=min(each.start, len(text)), end=min(each.end, len(text))) for each in inlines
    ]
    return block._replace(text=text, inlines=tuple(inlines))


def margin_of(opener: str) -> str:
    """What stands for an item's bullet, or for the mark of a quotation, in the blocks after the first."""
    return STILL_QUOTED if opener.startswith(">") else " " * len(opener)


def with_anchors(blocks: Iterable[Block], anchors: Mapping[int, str]) -> list[Block]:
    """The blocks with these anchors at these places in their text, even within a sentence."""
    places = sorted(anchors)
    parts = divide(blocks, places)
    for part, place in zip(parts[1:], places, strict=True):
        part[:1] = [block._replace(anchor=anchors[place]) for block in part[:1]]
    return list(chain.from_iterable(parts))


def rejoined(blocks: Iterable[Block]) -> list[Block]:
    """The blocks with each paragraph in one piece again, wherever a new page has cut it."""
    whole: list[Block] = []
    for block in blocks:
        goes_on = whole and whole[-1].text and block.text and "\n" not in block.gap
        if goes_on and block.kind == whole[-1].kind == BlockKind.PARAGRAPH:
            before = whole.pop()
            shift = len(before.text + block.gap)
            moved = (each._replace(start=each.start + shift, end=each.end + shift) for each in block.inlines)
            block = before._replace(
                text=before.text + block.gap + block.text, inlines=(*before.inlines, *moved)
            )
        whole.append(block)
    return whole
