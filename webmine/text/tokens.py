"""The one tokeniser, for keywords, pages, queries and profiles alike."""

import re
import threading
import unicodedata
from functools import cache
from itertools import filterfalse, groupby, pairwise

import regex
import Stemmer

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"


def _word_pattern(letter: str) -> str:
    return (
        r"[a-z](?:\+\+|#(?![a-z]))"  # C++, C#
        rf"|{letter}++(?![_'])"  # most words: a short cut for the next line
        rf"|{letter}+(?:_+{letter}+)*(?:'(?:t|ll|re|ve|d|m)\b)?"
        rf"|\.(?:(?<![a-z0-9]\.)|(?<=asp\.|ado\.)|(?<=vb\.))net(?!{letter})"  # ASP.NET, not example.net
    )


_POSSESSIVE = r"(?:'s\b|)"  # faster than an optional group
# The standard engine is several times faster, but knows nothing of scripts or combining marks.
_LATIN_WORD = re.compile(rf"({_word_pattern('[a-z0-9ß-öø-ɏ]')}){_POSSESSIVE}")
_SPACED_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}\p{{Variation_Selector}}]]"
UNSPACED_LETTER = rf"[[{_UNSPACED}]&&[\p{{L}}\p{{N}}]]\p{{M}}*"
_ANY_WORD = regex.compile(rf"({_word_pattern(_SPACED_LETTER)}|{UNSPACED_LETTER}){_POSSESSIVE}", regex.V1)
_BEYOND_LATIN = re.compile("[\u0250-\u1fff\u2c00-\ufdff\ufe20-\U0001efff\U00020000-\U0003ffff]")
_INVISIBLE = re.compile("[\u00ad\u200c\u200d\u2060\ufeff]")
_IS_UNSPACED = regex.compile(rf"[{_UNSPACED}]")
_MAX_KNOWN_STEMS = 200_000
# The languages that Snowball has a stemmer for, by ISO 639-1 code.
_SNOWBALL = (
    "ar ca cs da de el en eo es et eu fa fi fr ga hi hu hy id it lt ne nl no pl pt ro ru sr st sv ta tr yi"
)
_STEMMED_LANGUAGES = frozenset(_SNOWBALL.split())
# Latin words among those of these languages count as English.
_OTHER_SCRIPTS = """
    am ar as av ba be bg bn bo ce cv dv el fa gu he hi hy ja ka kk km kn ko kv ky lo mk ml mn mr my ne or os
    pa ps ru sa sd si ta te tg th tt ug uk ur yi zh
"""
_IN_OTHER_SCRIPTS = frozenset(_OTHER_SCRIPTS.split())


class _Stems(dict[str, str]):
    """A dictionary is several times faster than the stemmer's own cache."""

    def __init__(self, language: str) -> None:
        self._stemmer = Stemmer.Stemmer(language, 0)
        self._borrows_english = language in _IN_OTHER_SCRIPTS
        self._lock = threading.Lock()  # a stemmer serves one thread at a time

    def __missing__(self, word: str) -> str:
        if self._borrows_english and word.isascii():
            return _stems_of("en")[word]
        with self._lock:
            if len(self) >= _MAX_KNOWN_STEMS:
                self.clear()
            self[word] = found = self._stemmer.stemWord(word) or word
        return found


_stems_of = cache(_Stems)


def fold(text: str) -> str:
    """Remove the differences that a reader ignores: case, ligatures, width, soft hyphens."""
    if text.isascii():
        return text.lower()
    visible = _INVISIBLE.sub("", text).replace("™", " ").replace("’", "'")
    return unicodedata.normalize("NFKC", visible).casefold().replace("i\u0307", "i")


def tokenize(text: str) -> list[str]:
    """Split text into folded words. In a script without spaces, each character is a token.

    >>> tokenize("C++, C# and Java's .NET")
    ['c++', 'c#', 'and', 'java', '.net']
    """
    folded = fold(text)
    latin = folded.isascii() or not _BEYOND_LATIN.search(folded)
    return (_LATIN_WORD if latin else _ANY_WORD).findall(folded)


def is_unspaced(token: str) -> bool:
    """Whether the token is one character of a script that is written without spaces."""
    return not token.isascii() and _IS_UNSPACED.match(token) is not None


def stemmer_of(language: str | None) -> str:
    """Return the language that a text's stems are filed under.

    It is English for an unknown language, and for one that has neither a stemmer nor Latin letters.
    """
    if not language or (language in _IN_OTHER_SCRIPTS and language not in _STEMMED_LANGUAGES):
        return "en"
    return language


def stem(tokens: list[str], language: str | None = None) -> list[str]:
    """Return the Snowball stem of each token, or the token in a language that has no stemmer.

    >>> stem(["häuser"], "de"), stem(["houses"]), stem(["danes"], "sl")
    (['haus'], ['hous'], ['danes'])
    """
    stemmer = stemmer_of(language)
    return list(map(_stems_of(stemmer).__getitem__, tokens) if stemmer in _STEMMED_LANGUAGES else tokens)


def pair_characters(tokens: list[str]) -> list[str]:
    """Overlapping pairs of characters stand in for words in scripts that have no spaces."""
    if not any(map(is_unspaced, set(filterfalse(str.isascii, tokens)))):
        return tokens
    words: list[str] = []
    for unspaced, group in groupby(tokens, is_unspaced):
        run = list(group)
        words += map("".join, pairwise(run)) if unspaced and len(run) > 1 else run
    return words
