"""Tell a hyphen that only breaks a word at a line's end ("ma-chinery") from its own ("well-known")."""

import re
from collections import Counter
from functools import cache, cached_property

from webmine.text.tokens import stem
from webmine.text.word_lists import word_list

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
_LAST_WORD = re.compile(r"(-?)([^\W\d_]{1,40})-$")
_FIRST_WORD = re.compile(r"([^\W\d_]+)(-?)")
_LISTED_WORD = re.compile(r"\n([a-z][-a-z]+) ")
_ENGLISH_WORDS = ("the", "of", "and", "to", "is", "that", "with")
# Words that are also common parts of solid words, which no list holds in full.
_PREFIXES = frozenset(
    {"con", "counter", "dis", "fore", "here", "inter", "mis", "out", "over", "pre", "pro", "sub", "super"}
    | {"there", "trans", "under", "where"}
)
_SUFFIXES = frozenset(
    {"ability", "able", "ably", "age", "ant", "ants", "ate", "hood", "ing", "less", "ness", "ship", "ted"}
)


class Spelling:
    """How a document spells its words. Its own use counts first, then that of English."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines

    def is_soft_hyphen(self, above: str, below: str) -> bool:
        """Whether the hyphen that ends the line above is no part of the word."""
        last, first = _LAST_WORD.search(above[-42:]), _FIRST_WORD.match(below)
        if not last or not first or not below[0].islower():
            return False
        start, end = last[2].lower(), first[1].lower()
        joined, hyphenated = self._uses[start + end], self._uses[f"{start}-{end}"]
        if joined or hyphenated:
            return joined >= hyphenated
        common, english = _english_words() if self._is_english else (frozenset(), frozenset())
        if start + end in common:
            return True
        if f"{start}-{end}" in english or (len(last[2]) > 1 and last[2].isupper()):
            return False
        if start + end in english:
            return True
        are_words = end not in _SUFFIXES and all(self._uses[half] or half in english for half in (start, end))
        if last[1] or first[2]:  # inside a longer compound, such as "out-of-date"
            return not are_words
        if not are_words or min(len(start), len(end)) < 3 or start in _PREFIXES:
            return True
        whole, root = stem([start + end, start])
        return whole == root or whole in common

    @cached_property
    def _uses(self) -> Counter[str]:
        """The words of the document, without the halves of those that are broken between lines."""
        texts = list(self._lines)
        for index, line in enumerate(self._lines[:-1]):
            if line.endswith("-"):
                texts[index] = texts[index].rpartition(" ")[0]
                texts[index + 1] = texts[index + 1].partition(" ")[2]
        return Counter(_WORD.findall(" ".join(texts).lower()))

    @cached_property
    def _is_english(self) -> bool:
        return sum(self._uses[word] for word in _ENGLISH_WORDS) >= 0.04 * self._uses.total()


@cache
def _english_words() -> tuple[frozenset[str], frozenset[str]]:
    """TextBlob's two word lists: a short, well-spelled one, and a long one with hyphenated words too."""
    common, long = (
        frozenset(_LISTED_WORD.findall(word_list(name))) for name in ("en-spelling.txt", "en-lexicon.txt")
    )
    return common, long
