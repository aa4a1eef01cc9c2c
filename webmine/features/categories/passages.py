"""Partitioning a page into passages that are long enough to have a subject."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from sqlalchemy import Row

from webmine.features.categories.queries.taxonomy_changes import Filing
from webmine.store.packing import unpack_segments

_ENOUGH_CHARACTERS = 150


def passage_columns(by: str | None) -> tuple[str, ...]:
    """What `passages_of` reads."""
    return ("text", "segments") if by == "segment" else ("text",)


def passages_of(page: Row[Any], by: str | None) -> list[str]:
    """At least one. A page without segments gives its paragraphs; a heading joins what follows it."""
    pieces = []
    if by == "segment":
        pieces = [segment.text for segment in unpack_segments(page.segments) if segment.is_content]
    return _joined(pieces or _paragraphs(page.text))


def page_filings(passages: list[Filing], sizes: Sequence[float]) -> list[Filing]:
    """A page is in the category that holds most of its words."""
    rows = []
    for _, group in groupby(zip(passages, sizes, strict=True), lambda pair: pair[0].page_id):
        own = list(group)
        words: Counter[int] = Counter()
        for passage, size in own:
            words[passage.category] += int(size)
        chosen = words.most_common(1)[0][0]
        within = (passage for passage, _ in own if passage.category == chosen)
        rows.append(max(within, key=lambda passage: passage.typicality)._replace(part=0))
    return rows


def _paragraphs(text: str) -> list[str]:
    spaced = re.split(r"\n[^\S\n]*\n", text.strip())
    return spaced if len(spaced) > 1 else text.splitlines()


def _joined(pieces: list[str]) -> list[str]:
    passages = [""]
    for piece in filter(None, map(str.strip, pieces)):
        if len(passages[-1]) >= _ENOUGH_CHARACTERS:
            passages.append(piece)
        else:
            passages[-1] = f"{passages[-1]}\n{piece}".lstrip()
    if len(passages) > 1 and len(passages[-1]) < _ENOUGH_CHARACTERS:
        passages[-2:] = ["\n".join(passages[-2:])]
    return passages
