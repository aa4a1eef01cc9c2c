"""A list of blocks without its text, which is what the store keeps beside the text.

The text is the truth. Where it has been edited since, a block that is no longer there leaves no trace, and
one that has changed becomes plain paragraphs.
"""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap, zip_longest
from typing import Any, NamedTuple

from webmine.text.blocks import Block, BlockKind, Inline, placed, typed_blocks, with_anchors

CUE_CHARACTERS = 40
_PAGE = "page"  # the anchor of any block but a heading
_LINKS = "links"  # lines that are mostly links, in outlines of the second format
_NEARBY = 2000  # characters
_MOST_FAR_SEARCHES = 300  # each may read the whole text
_LINE = re.compile(r"(?:^[^\S\n]*)?\S(?:.*\S)?", re.MULTILINE)
_INSIDE_A_WORD = re.compile(r"(?<=\w)\w")
_KINDS = {kind.value: kind for kind in BlockKind}
_FIRST_DETAIL = Block._fields.index("nesting")
_NO_DETAILS = Block(BlockKind.PARAGRAPH, "")[_FIRST_DETAIL:]


class Landmark(NamedTuple):
    """A place in a text. Its cue finds it again after the text has been edited."""

    kind: str  # of its block, or _PAGE or _LINKS
    start: int
    cue: str  # the text that stands there; for a heading, all of it
    length: int = 0
    level: int = 0
    anchor: str = ""
    checksum: int = 0  # of the block's text; the second format has none
    details: Sequence[Any] = _NO_DETAILS  # the block's other fields


def outline_of(blocks: Iterable[Block]) -> list[Landmark]:
    """What the plain text does not tell of its blocks. Only a typed text has an empty outline."""
    outline: list[Landmark] = []
    for start, block in placed(blocks):
        kind, text, details = block.kind, block.text, block[_FIRST_DETAIL:]
        cue, anchor = (text, block.anchor) if kind == BlockKind.HEADING else (text[:CUE_CHARACTERS], "")
        is_plain_line = kind == BlockKind.PARAGRAPH and details == _NO_DETAILS and "\n" not in text
        if block.anchor != anchor:
            outline.append(Landmark(_PAGE, start, cue, anchor=block.anchor))
        if not (block.is_markdown or (is_plain_line and outline)) and (text or block.inlines):
            outline.append(
                Landmark(kind, start, cue, len(text), block.level, anchor, _checksum(text), details)
            )
    return outline


def blocks_of(text: str, outline: Sequence[Landmark] = (), *, with_inlines: bool = True) -> list[Block]:
    """The blocks of a text, which hold all of it. A line that the outline does not know is a paragraph."""
    if not outline:
        return typed_blocks(text)
    # A repeated item that is found in the wrong place must not cost the headings before that place.
    sections = [each for each in outline if each.kind in (BlockKind.HEADING, _PAGE) and each.cue]
    others = [each for each in outline if each.kind not in (BlockKind.HEADING, _PAGE) or not each.cue]
    found = [*_locate(text, sections), *_locate(text, others)]
    found.sort(key=lambda each: (each.start, each.cue != ""))
    landmarks = [each for each in found if each.kind != _PAGE]
    pages = {each.start: each.anchor for each in found if each.kind == _PAGE}
    blocks: list[Block] = []
    end = links_end = 0
    for landmark, following in zip_longest([*landmarks, Landmark(_LINKS, len(text), "")], landmarks[1:]):
        start, stop = landmark.start, landmark.start + (landmark.length or len(landmark.cue))
        for line in _LINE.finditer(text, end, start) if text[end:start] != "\n" else ():
            is_links = line.start() < links_end
            blocks.append(Block(BlockKind.PARAGRAPH, line[0], text[end : line.start()], is_links=is_links))
            end = line.end()
        if landmark.kind == _LINKS:
            links_end = stop - 1
        elif stop not in pages and _INSIDE_A_WORD.match(text, stop):
            continue
        elif start >= end and (stop <= len(text) or not following):
            blocks.append(_block(landmark, text[start:stop], text[end:start], with_inlines))
            end = stop
    return with_anchors(blocks, pages) if pages else blocks


def _block(landmark: Landmark, text: str, gap: str, with_inlines: bool) -> Block:
    nesting, rows, *others = landmark.details
    inlines = tuple(starmap(Inline, rows)) if with_inlines and len(text) == landmark.length else ()
    kind, level, anchor = _KINDS[landmark.kind], landmark.level, landmark.anchor
    return Block(kind, text, gap, level, anchor, tuple(nesting), inlines, *others)


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _locate(text: str, outline: list[Landmark]) -> Iterator[Landmark]:
    """The landmarks that the text still has, in order, each with its true start."""
    earliest = drift = far_searches = 0
    # The words of a heading may also stand in a sentence, so a cue must begin a line if there are lines.
    lined, has_lines = "", "\n" in text
    for landmark in sorted(outline, key=lambda each: each.start):
        expected = max(earliest, landmark.start + drift)
        start: int | None = expected
        if not landmark.cue:  # nothing finds a picture again once the text before it has moved
            start = None if drift or (expected and text[expected : expected + 1] not in "\n") else expected
        elif not text.startswith(landmark.cue, expected):
            searched, cue = text, landmark.cue
            if has_lines and landmark.kind != _PAGE:
                lined = lined or "\n" + text.replace("\t", "\n")
                searched, cue = lined, "\n" + cue.replace("\t", "\n")
            start = _nearest(searched, cue, expected, max(earliest, expected - _NEARBY), expected + _NEARBY)
            if start is None and far_searches < _MOST_FAR_SEARCHES:
                far_searches += 1
                start = _nearest(searched, cue, expected, earliest, len(text))
        if (
            start is not None
            and start <= len(text)
            and _is_unchanged(landmark, text[start : start + landmark.length])
        ):
            earliest, drift = start, start - landmark.start
            yield landmark._replace(start=start) if drift else landmark


def _is_unchanged(landmark: Landmark, text: str) -> bool:
    """Ranking reads only the start of a long text, which may end amid a block."""
    return len(text) < landmark.length or landmark.checksum in (0, _checksum(text))


def _nearest(text: str, cue: str, expected: int, first: int, last: int) -> int | None:
    places = text.find(cue, expected, last + len(cue)), text.rfind(cue, first, expected + len(cue))
    return min((place for place in places if place >= 0), key=lambda at: abs(at - expected), default=None)
