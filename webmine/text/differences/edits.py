"""The sentences in which two texts differ."""

import re
from collections.abc import Callable, Collection, Sequence
from operator import attrgetter
from typing import NamedTuple

from webmine.text.differences.alignment import gaps
from webmine.text.differences.noise import without_noise
from webmine.text.sentences import sentences as sentences_of

_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
_CONTEXT_CHARACTERS = 80
_MOST_NOISE = 10_000  # differing sentences; a page with more has changed, whatever they say


class Edit(NamedTuple):
    """Whole sentences that were removed or added at one place."""

    removed: str
    added: str
    after: str = ""  # the end of the unchanged text before it


class _Sentence(NamedTuple):
    text: str
    line: int


def find_edits(old: str, new: str, ignored: Collection[str] = ()) -> list[Edit]:
    """Spacing, line breaks and noise make no edit, and neither do the `ignored` sentences.

    >>> find_edits("Updated 2 days ago\\nWe are open. Tea is £2.", "Updated today\\nWe are open. Tea is £3.")
    [Edit(removed='Tea is £2.', added='Tea is £3.', after='We are open.')]
    """
    before, after = _sentences(old), _sentences(new)
    differing = list(gaps(_texts(before), _texts(after)))
    # The patterns of noise are slow, so only the sentences that differ meet them.
    is_rewritten = sum(side.stop - side.start for gap in differing for side in gap) > _MOST_NOISE
    key = str if is_rewritten else without_noise
    edits = []
    for left, right in differing:
        old_places, old_keys = _keys(before, left, ignored, key)
        new_places, new_keys = _keys(after, right, ignored, key)
        for inner_left, inner_right in gaps(old_keys, new_keys):
            if _unspaced(old_keys[inner_left]) != _unspaced(new_keys[inner_right]):
                removed, added = old_places[inner_left], new_places[inner_right]
                context = _text_before(after, added[0]) if added else _text_before(before, removed[0])
                edits.append(Edit(_joined(before, removed), _joined(after, added), context))
    # Sentences that were split or joined in other places can be lined up wrongly.
    return edits if edits and _unspaced(_texts(before)) != _unspaced(_texts(after)) else []


def joined_sides(edits: Sequence[Edit]) -> dict[str, str]:
    """All that was `added`, and all that was `removed`, with a line break between two places."""
    return {side: "\n".join(filter(None, map(attrgetter(side), edits))) for side in ("added", "removed")}


def untouched_sentences(old: str, new: str) -> set[str]:
    """Return the sentences that stand in both texts, and nowhere in their difference."""
    before, after = _texts(_sentences(old)), _texts(_sentences(new))
    untouched = set(before)
    for left, right in gaps(before, after):
        untouched.difference_update(before[left], after[right])
    return untouched


def _sentences(text: str) -> list[_Sentence]:
    return [
        _Sentence(sentence, number)
        for number, line in enumerate(_INVISIBLE.sub("", text).splitlines())
        for sentence in sentences_of(" ".join(line.split()))
    ]


def _texts(sentences: Sequence[_Sentence]) -> list[str]:
    return [sentence.text for sentence in sentences]


def _keys(
    sentences: list[_Sentence], stretch: slice, ignored: Collection[str], key_of: Callable[[str], str]
) -> tuple[list[int], list[str]]:
    """The places of the stretch's sentences that count, and what counts of each."""
    texts = enumerate(_texts(sentences[stretch]), stretch.start)
    keys = {place: key for place, text in texts if text not in ignored and (key := key_of(text))}
    return list(keys), list(keys.values())


def _unspaced(texts: Sequence[str]) -> str:
    return "".join(texts).replace(" ", "")


def _joined(sentences: list[_Sentence], places: list[int]) -> str:
    lines: dict[int, list[str]] = {}
    for place in places:
        lines.setdefault(sentences[place].line, []).append(sentences[place].text)
    return "\n".join(map(" ".join, lines.values()))


def _text_before(sentences: list[_Sentence], place: int) -> str:
    text = sentences[place - 1].text if place else ""
    if len(text) <= _CONTEXT_CHARACTERS:
        return text
    return "…" + text[-_CONTEXT_CHARACTERS:].split(" ", 1)[-1]
