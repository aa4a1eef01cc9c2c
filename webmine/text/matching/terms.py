"""Finding a user's words and phrases in text and addresses, by whole word and stem."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

import regex

from webmine.text.tokens import stem, tokenize

# A script does not tell a language, so each takes the stemmer of its most widely written one.
_LANGUAGE_OF_SCRIPT = {
    "ARABIC": "ar",
    "ARMENIAN": "hy",
    "CYRILLIC": "ru",
    "DEVANAGARI": "hi",
    "GREEK": "el",
    "TAMIL": "ta",
}
_SEAM_IN_NAME = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})")
_ENCODED_FILE = re.compile(r"data:[^,\s]{0,100};base64,[\w+/=%\s]*", re.I)


class TermFinder:
    """
    >>> TermFinder(["games", "sex"]).found_in("A Game of bowls in Sussex")
    {'games'}
    """

    def __init__(self, terms: Iterable[str]) -> None:
        self._by_stems: dict[tuple[str, ...], str] = {}
        self._lengths: dict[str, set[int]] = {}  # of the terms that begin with each stem
        for term in terms:
            if stems := stems_of(term):
                self._by_stems.setdefault(stems, term)
                self._lengths.setdefault(stems[0], set()).add(len(stems))

    def found_in(self, text: str) -> set[str]:
        if not self._by_stems:
            return set()
        stems = stems_of(text)
        return {
            term
            for place, first in enumerate(stems)
            if first in self._lengths
            for length in self._lengths[first]
            if (term := self._by_stems.get(stems[place : place + length]))
        }

    def found_in_name(self, name: str) -> set[str]:
        """In an address or an identifier, whose words may be escaped or run together: `bigCasino%2024`."""
        plain = unquote(unquote(_ENCODED_FILE.sub("", name)))  # an address inside another is escaped twice
        return self.found_in(plain) | self.found_in(_SEAM_IN_NAME.sub(" ", plain))


def stems_of(text: str) -> tuple[str, ...]:
    stems = stem(tokenize(text.replace("_", " ")))
    return tuple(stems if text.isascii() else map(_stem_by_script, stems))


@lru_cache(maxsize=50_000)
def _stem_by_script(word: str) -> str:
    language = _LANGUAGE_OF_SCRIPT.get(unicodedata.name(word[0], "").partition(" ")[0])
    return stem([word], language)[0] if language else word
