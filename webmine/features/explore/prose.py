"""A stored text laid out for reading: its headings, paragraphs, code and tables, with the matches marked."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from webmine.outcomes import NotRead
from webmine.pages.markup.parsing import parse_html
from webmine.text.matching.query import Phrase
from webmine.text.matching.snippets import Piece, highlight
from webmine.text.outline import Kind, Landmark, locate, markdown_landmarks
from webmine.text.passages import cut_passages

BlockKind = Literal["paragraph", "heading", "code", "table"]
_CONTEXT = 45  # characters on either side of a listed match
_LONG_LINE = 160  # characters; no one wraps a text wider than this
_PARAGRAPH_END = re.compile(rf"\n\n|\n(?<=[^\n]{{{_LONG_LINE}}}\n)")
_FENCES = ("```", "~~~")


class Block(NamedTuple):
    kind: BlockKind
    rows: list[list[list[Piece]]]  # of cells; only a table has more than one cell
    level: int = 0  # of a heading, from 1
    is_passage: bool = False

    @property
    def pieces(self) -> list[Piece]:
        return self.rows[0][0]

    @property
    def has_long_lines(self) -> bool:
        """Preformatted text with such lines is prose rather than code, and reads better wrapped."""
        return max(map(len, "".join(piece.text for piece in self.pieces).split("\n"))) > _LONG_LINE


class _Line(NamedTuple):
    text: str
    kind: BlockKind
    level: int = 0


def lay_out(
    text: str,
    outline: Sequence[Landmark],
    html: str | None,
    phrases: Sequence[Phrase],
    language: str | None,
    passage: int | None = None,
) -> list[Block]:
    """`html` is the page that the text was read from. `passage` is the position of one to set off."""
    landmarks = locate(text, outline) if outline else markdown_landmarks(text)
    levels = {each.start: each.level for each in landmarks if each.kind == Kind.HEADING}
    code = _code_lines(html) if html else _fenced_lines(text)
    start = end = len(text)
    if found := passage and next((p for p in cut_passages(text, outline) if p.position == passage), None):
        start, end = found.start, found.start + len(found.text)
        line_start = text.rfind("\n", 0, start) + 1
        start = start if text[line_start:start].strip() else line_start  # with its indentation
    # A text that was typed may be wrapped, and then only its blank lines part its paragraphs.
    is_wrapped = not html and "\n\n" in text
    blocks = []
    for first, last, is_passage in ((0, start, False), (start, end, True), (end, len(text), False)):
        for line in _joined(_lines(text, first, last, levels, code, has_tables=bool(html)), is_wrapped):
            cells = [row.split("\t") for row in line.text.split("\n")] if line.kind == "table" else None
            rows = [[highlight(cell, phrases, language) for cell in row] for row in cells or [[line.text]]]
            blocks.append(Block(line.kind, rows, line.level, is_passage))
    return blocks


def matches_in(blocks: Sequence[Block]) -> Iterator[tuple[str, str, str]]:
    """Each match in the order of the text, between the few words before and after it."""
    for pieces in (cell for block in blocks for row in block.rows for cell in row):
        whole, start = "".join(piece.text for piece in pieces), 0
        for piece in pieces:
            end = start + len(piece.text)
            if piece.marked:
                before, after = whole[max(start - _CONTEXT, 0) : start], whole[end : end + _CONTEXT]
                yield (
                    f"… {before.split(' ', 1)[-1]}" if start > _CONTEXT else before,
                    piece.text,
                    f"{after.rsplit(' ', 1)[0]} …" if end + _CONTEXT < len(whole) else after,
                )
            start = end


def _code_lines(html: str) -> set[str]:
    with suppress(NotRead):
        dom = parse_html(html)
        edges = np.flatnonzero(np.diff(dom.preformatted, prepend=False, append=False)).reshape(-1, 2)
        return {line.rstrip() for run in edges.tolist() for line in dom.text_between(*run).split("\n")}
    return set()


def _fenced_lines(text: str) -> set[str]:
    lines, in_code = set(), False
    for line in text.split("\n"):
        is_fence = line.startswith(_FENCES)
        if in_code or is_fence:
            lines.add(line.rstrip())
        in_code ^= is_fence
    return lines


def _lines(
    text: str, start: int, end: int, levels: dict[int, int], code: set[str], has_tables: bool
) -> Iterator[_Line]:
    """A blank line has the kind of the line above it."""
    kind: BlockKind = "paragraph"
    for whole in text[start:end].split("\n"):
        if line := whole.rstrip():
            is_row = has_tables and "\t" in line
            kind = "code" if line in code else "table" if is_row else "paragraph"
        if line and start in levels and kind != "table":
            yield _Line(line.removeprefix("#" * levels[start] + " "), "heading", levels[start])
        else:
            yield _Line(line, kind)
        start += len(whole) + 1


def _joined(lines: Iterator[_Line], is_wrapped: bool) -> Iterator[_Line]:
    """The lines of one listing, table or wrapped paragraph become one."""
    for kind, run in groupby(lines, lambda line: line.kind):
        if kind == "heading" or (kind == "paragraph" and not is_wrapped):
            yield from (line for line in run if line.text)
        else:
            text = "\n".join(line.text for line in run)
            parts = [part.strip("\n") for part in ([text] if kind == "code" else _PARAGRAPH_END.split(text))]
            yield from (_Line(part, kind) for part in parts if part)
