"""The one tokeniser, for keywords, pages, queries and profiles alike."""

import re
import threading
import unicodedata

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
_UNSPACED_LETTER = rf"[[{_UNSPACED}]&&[\p{{L}}\p{{N}}]]\p{{M}}*"
_ANY_WORD = regex.compile(rf"({_word_pattern(_SPACED_LETTER)}|{_UNSPACED_LETTER}){_POSSESSIVE}", regex.V1)
_BEYOND_LATIN = re.compile("[\u0250-\u1fff\u2c00-\ufdff\ufe20-\U0001efff\U00020000-\U0003ffff]")
_INVISIBLE = re.compile("[\u00ad\u200c\u200d\u2060\ufeff]")
_IS_UNSPACED = regex.compile(rf"[{_UNSPACED}]")
_MAX_KNOWN_STEMS = 200_000


class _Stems(dict[str, str]):
    """A dictionary is several times faster than the stemmer's own cache."""

    _stemmer = Stemmer.Stemmer("english", 0)
    _lock = threading.Lock()  # a stemmer serves one thread at a time

    def __missing__(self, word: str) -> str:
        with self._lock:
            if len(self) >= _MAX_KNOWN_STEMS:
                self.clear()
            self[word] = found = self._stemmer.stemWord(word)
        return found


_stems = _Stems()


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


def stem(tokens: list[str]) -> list[str]:
    """English Snowball stems. Words of other scripts pass unchanged."""
    return list(map(_stems.__getitem__, tokens))
