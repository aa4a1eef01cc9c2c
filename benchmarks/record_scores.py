"""The measure of record extraction."""

import re
from collections import Counter

_HELD_SHARE = 0.7


class TrueRecords:
    """A page's labelled records. A found record matches one whose words it holds to 70%, one to one."""

    def __init__(self, texts: list[str]) -> None:
        self._words = [word_counts(text) for text in texts]
        self._matches: dict[str, list[int]] = {}

    def f1(self, found: list[str]) -> float:
        if not found or not self._words:
            return float(not found and not self._words)
        taken: set[int] = set()
        for text in found:
            taken.update([index for index in self._held_by(text) if index not in taken][:1])
        return 2 * len(taken) / (len(found) + len(self._words))

    def _held_by(self, text: str) -> list[int]:
        if text not in self._matches:
            held = word_counts(text)
            shares = [
                sum(min(true[word], held[word]) for word in true.keys() & held.keys()) / max(1, true.total())
                for true in self._words
            ]
            best_first = sorted(range(len(shares)), key=lambda index: -shares[index])
            self._matches[text] = [index for index in best_first if shares[index] >= _HELD_SHARE]
        return self._matches[text]


def word_counts(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text.lower()))
