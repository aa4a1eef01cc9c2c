"""The words in which the two sides of an edit differ."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from webmine.text.differences.alignment import gaps
from webmine.text.differences.edits import Edit

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff，。、"
_WORD = re.compile(rf"(?:[{_UNSPACED}]|[^\s{_UNSPACED}]+?(?=[.,;:!?]?(?:[\s{_UNSPACED}]|$)))\s*")
_LEAST_SHARED = 0.3  # of their words; below it, two passages are shown whole
_CONTEXT_CHARACTERS = 100


class EditPiece(NamedTuple):
    text: str
    state: Literal["same", "removed", "added"]


def pieces_of(edit: Edit) -> list[EditPiece]:
    """Mark the words of an edit.

    >>> [tuple(piece) for piece in pieces_of(Edit("Tea is £2.", "Tea is £3."))]
    [('Tea is ', 'same'), ('£2', 'removed'), ('£3', 'added'), ('.', 'same')]
    """
    old, new = _WORD.findall(edit.removed), _WORD.findall(edit.added)
    found = list(gaps([word.strip() for word in old], [word.strip() for word in new]))
    shared = len(new) - sum(right.stop - right.start for _, right in found)
    if shared < _LEAST_SHARED * min(len(old), len(new)):
        found = [(slice(0, len(old)), slice(0, len(new)))]
    pieces, place = [], 0
    for left, right in _merged(found, new):
        removed, added = "".join(old[left]), "".join(new[right])
        pieces += [
            EditPiece("".join(new[place : right.start]), "same"),
            EditPiece(removed.rstrip() if added else removed, "removed"),
            EditPiece(added.rstrip(), "added"),
            EditPiece(added[len(added.rstrip()) :], "same"),
        ]
        place = right.stop
    return [piece for piece in (*pieces, EditPiece("".join(new[place:]), "same")) if piece.text]


def shortened(edit: Edit, most: int) -> Edit:
    """Cut each side to about `most` characters, from just before the first that differs."""
    if max(len(edit.removed), len(edit.added)) <= most:
        return edit
    start = max(Prefix.similarity(edit.removed, edit.added) - _CONTEXT_CHARACTERS, 0)
    if start:  # to the start of a word, if one is near
        start = max(start, edit.added.find(" ", start, start + _CONTEXT_CHARACTERS) + 1)
    tail = max(Postfix.similarity(edit.removed[start:], edit.added[start:]) - 2 * _CONTEXT_CHARACTERS, 0)

    def cut(text: str) -> str:
        end = min(len(text) - tail, start + most)
        return ("…" if start else "") + text[start:end] + (" …" if end < len(text) else "")

    return Edit(cut(edit.removed), cut(edit.added), "" if start else edit.after)


def _merged(found: list[tuple[slice, slice]], words: list[str]) -> Iterator[tuple[slice, slice]]:
    """Join the gaps that only a short word parts, such as "of": it is shared by chance."""
    starts = [
        number
        for number, (_, right) in enumerate(found)
        if not number or len("".join(words[found[number - 1][1].stop : right.start]).strip()) > 3
    ]
    for first, end in pairwise([*starts, len(found)]):
        (left, right), (last_left, last_right) = found[first], found[end - 1]
        yield slice(left.start, last_left.stop), slice(right.start, last_right.stop)
