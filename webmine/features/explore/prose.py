"""A stored text laid out for reading: its headings, paragraphs, code and tables, with the matches marked."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from webmine.text.blocks import BlockKind, divide, rejoined
from webmine.text.matching.query import Phrase
from webmine.text.matching.snippets import Piece, highlight
from webmine.text.outline import Landmark, blocks_of
from webmine.text.passages import cut_passages

_CONTEXT = 45  # characters on either side of a listed match
_LONG_LINE = 160  # characters; no one wraps a text wider than this


class ShownBlock(NamedTuple):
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


def lay_out(
    text: str,
    outline: Sequence[Landmark],
    whole_outline: Sequence[Landmark],
    phrases: Sequence[Phrase],
    language: str | None,
    position: int | None = None,
) -> list[ShownBlock]:
    """The passage at `position`, among those that the stored `outline` gives, is set off."""
    passages = cut_passages(text, outline) if position else []
    edges = next(([p.start, p.start + len(p.text)] for p in passages if p.position == position), [])
    shown = []
    for number, part in enumerate(divide(blocks_of(text, whole_outline), edges)):
        for block in rejoined(each for each in part if each.text):
            kind = BlockKind.PARAGRAPH if block.in_box else block.kind
            cells = [[block.title if kind == BlockKind.HEADING else block.text]]
            if kind == BlockKind.TABLE:
                cells = [row.split("\t") for row in block.text.split("\n")]
            rows = [[highlight(cell, phrases, language) for cell in row] for row in cells]
            shown.append(ShownBlock(kind, rows, block.level, is_passage=number == 1))
    return shown


def matches_in(blocks: Sequence[ShownBlock]) -> Iterator[tuple[str, str, str]]:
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
