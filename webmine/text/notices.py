"""Find the pages that have all turned into one text, such as a notice that the site is down.

Nothing here knows the words of any language. A time, a request id or an address may differ between copies.
"""

import heapq
import re
import zlib
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from webmine.text.tokens import tokenize

_MANY = 10  # pages, however large the site is
FEWEST = 3  # pages, when they are most of the site
_KEPT_HASHES = 128
_DOUBTFUL_LOSS = 0.2  # of a text's pairs of words
_CHANGING_PAIRS = 6  # a word that changes, such as a weekday, spoils two pairs
_RECOGNISABLE = 0.25  # of the words that told a page from the others
_LOOKED_UP_HASHES = 4
_GROUPS_A_HASH = 20
_ASCII_RUN = re.compile(r"[!-~]+")
_DIGITS = re.compile(r"\d+")


class Sketch(NamedTuple):
    """A text as the smallest hashes of its pairs of words, and of its words and numbers."""

    pairs: Sequence[int]
    words: Sequence[int]


class Replacement(NamedTuple):
    """A new text, and the stored one that it would replace."""

    host: str
    new: Sketch
    old_words: Sequence[int]
    old_digest: str
    is_absence: bool = False  # the page says that it is gone, which many may truly be


def sketch_of(text: str) -> Sketch:
    words, numbers = _words_and_numbers(text)
    return Sketch(_smallest_hashes(_pairs(words)), _smallest_hashes([*words, *numbers]))


def loses_much(old: str, new: str) -> bool:
    """Whether enough of the old text would go for the new one to be a notice in its place."""
    before, after = (_pairs(_words_and_numbers(text)[0]) for text in (old, new))
    return len(before - after) >= _DOUBTFUL_LOSS * len(before)


def is_same_text(one: Sketch, other: Sketch) -> bool:
    shared = len(set(one.pairs).intersection(other.pairs))
    return max(len(one.pairs), len(other.pairs)) - shared <= min(shared, _CHANGING_PAIRS)


def find_notices(replacements: Sequence[Replacement], pages_by_host: Mapping[str, int]) -> list[list[int]]:
    """Return the places of the replacements that are one notice, for each notice.

    `pages_by_host` counts all the stored pages that were fetched again, changed or not.
    """
    notices = []
    for places in _group(replacements):
        group = [replacements[place] for place in places]
        lost = _count_lost(group)
        fetched = sum(pages_by_host.get(host, 0) for host in {member.host for member in group})
        is_most = lost >= FEWEST and 2 * len(group) > fetched
        if is_most or (lost >= _MANY and not all(member.is_absence for member in group)):
            notices.append(places)
    return notices


def _group(replacements: Sequence[Replacement]) -> list[list[int]]:
    """Group equal texts. Each is compared only with recent groups that share one of its smallest hashes."""
    groups: dict[int, list[int]] = {}
    recent: dict[int, deque[int]] = defaultdict(lambda: deque(maxlen=_GROUPS_A_HASH))
    for place, replacement in enumerate(replacements):
        hashes = replacement.new.pairs[:_LOOKED_UP_HASHES] or [0]
        candidates = sorted({first for value in hashes for first in recent[value]})
        first = next((n for n in candidates if is_same_text(replacements[n].new, replacement.new)), place)
        groups.setdefault(first, []).append(place)
        for value in hashes:
            if first not in recent[value]:
                recent[value].append(first)
    return list(groups.values())


def _count_lost(group: list[Replacement]) -> int:
    """Count the different old texts, without those that the new text still tells from the rest.

    Pages of one template that differ in a name or a number look alike, but each keeps its name or number.
    """
    usual = _in_most([member.old_words for member in group]) | _in_most(
        [member.new.words for member in group]
    )
    lost = set()
    for member in group:
        own = set(member.old_words) - usual
        if not own or len(own.intersection(member.new.words)) < _RECOGNISABLE * len(own):
            lost.add(member.old_digest)
    return len(lost)


def _in_most(texts: list[Sequence[int]]) -> set[int]:
    counts = Counter(word for words in texts for word in words)
    return {word for word, count in counts.items() if 2 * count > len(texts)}


def _words_and_numbers(text: str) -> tuple[list[str], list[str]]:
    """Take out addresses, and set apart whatever holds a digit: times, dates and ids."""
    numbers = []

    def word_or_gap(run: re.Match[str]) -> str:
        if "/" not in run[0] and not _DIGITS.search(run[0]):
            return run[0]
        if "/" not in run[0]:
            numbers.append(run[0].strip(".,:;()"))
        return " "

    return tokenize(_DIGITS.sub(" ", _ASCII_RUN.sub(word_or_gap, text))), numbers


def _pairs(words: list[str]) -> set[str]:
    return set(map(" ".join, pairwise(["", *words])))


def _smallest_hashes(features: Iterable[str]) -> list[int]:
    return heapq.nsmallest(_KEPT_HASHES, {zlib.crc32(each.encode(errors="replace")) for each in features})
