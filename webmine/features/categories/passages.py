"""Partitioning a page into passages that are long enough to have a subject."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from webmine.features.categories.taxonomy import Filing

_ENOUGH_CHARACTERS = 150


def passages_of(text: str, segments: Sequence[str]) -> list[str]:
    """At least one. A page without segments gives its paragraphs; a heading joins what follows it."""
    spaced = re.split(r"\n[^\S\n]*\n", text.strip())
    pieces = segments or (spaced if len(spaced) > 1 else text.splitlines())
    passages = [""]
    for piece in filter(None, map(str.strip, pieces)):
        if len(passages[-1]) >= _ENOUGH_CHARACTERS:
            passages.append(piece)
        else:
            passages[-1] = f"{passages[-1]}\n{piece}".lstrip()
    if len(passages) > 1 and len(passages[-1]) < _ENOUGH_CHARACTERS:
        passages[-2:] = ["\n".join(passages[-2:])]
    return passages


def page_filings(passages: list[Filing], sizes: Sequence[float]) -> list[Filing]:
    """A page is in the category that holds most of its words, where its most typical passage lies."""
    words: dict[int, Counter[int]] = defaultdict(Counter)
    for passage, size in zip(passages, sizes, strict=True):
        words[passage.page_id][passage.category] += int(size)
    rows: dict[int, Filing] = {}
    for passage in sorted(passages, key=lambda passage: -passage.typicality):
        if passage.category == words[passage.page_id].most_common(1)[0][0]:
            rows.setdefault(passage.page_id, passage._replace(part=0))
    return list(rows.values())
