"""How much of a page is its keyword."""

import math
import re
from collections import Counter
from functools import lru_cache
from itertools import filterfalse, groupby
from typing import Any, NamedTuple

from webmine.text.languages import detect_language, is_english, stop_words
from webmine.text.subjectivity import subjectivity
from webmine.text.tokens import is_unspaced, tokenize

# English articles, conjunctions and prepositions. Words that are more often something else in a
# keyword (like, near, past, plus, round) are not listed.
_FUNCTION_WORDS = """
    a an the
    although and as because but if nor or since so than that though unless until whereas whether while yet
    about above across after against along amid among amongst around at before behind below beneath beside
    besides between beyond by despite down during for from in inside into of off on onto out outside over
    per through throughout till to toward towards under underneath up upon versus via vs with within without
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())

# Rough word lengths in tokens: Chinese and Japanese; Thai, Lao, Khmer and Burmese.
_EAST_ASIAN_WORD = 1.7
_SOUTHEAST_ASIAN_WORD = 3.0
_FIRST_EAST_ASIAN = "\u2e80"
_KEYWORD_BREAK = re.compile(r"[\s,;、，；・]+")

_STUFFED_REPEATS = 10
_STUFFED_WORD_SHARE = 0.15
_STUFFED_PHRASE_SHARE = 0.30
_STUFFED_STRETCH_SHARE = 0.75

Term = tuple[str, ...]


class KeywordMeasure(NamedTuple):
    keyword_count: int
    word_count: int
    density: float  # per cent
    stuffed: bool


def count_words(tokens: list[str]) -> int:
    """The number of words. For scripts without spaces it is estimated from the number of characters."""
    words = float(len(tokens))
    for token, count in Counter(filterfalse(str.isascii, tokens)).items():
        if is_unspaced(token):
            length = _EAST_ASIAN_WORD if token >= _FIRST_EAST_ASIAN else _SOUTHEAST_ASIAN_WORD
            words -= count - count / length
    return math.ceil(round(words, 6))


@lru_cache(maxsize=1024)
def keyword_terms(keyword: str, language: str | None = None) -> tuple[Term, ...]:
    """The keyword's distinct words that count, each as its tokens: one, or a run of unspaced characters.

    >>> keyword_terms("Memory in Java 内存")
    (('memory',), ('java',), ('内', '存'))
    """
    terms: list[Term] = []
    for part in _KEYWORD_BREAK.split(keyword):
        for unspaced, run in groupby(tokenize(part), is_unspaced):
            tokens = tuple(run)
            terms += [tokens] if unspaced else [(token,) for token in tokens]
    distinct = tuple(dict.fromkeys(terms))
    skipped = FUNCTION_WORDS if is_english(language) else FUNCTION_WORDS | stop_words(language)
    return tuple(term for term in distinct if "".join(term) not in skipped) or distinct


def find_term(term: Term, tokens: list[str]) -> list[int]:
    """Where each occurrence of the term starts. Occurrences do not overlap."""
    starts: list[int] = []
    wanted, position = list(term), 0
    while True:
        try:
            position = tokens.index(term[0], position)
        except ValueError:
            return starts
        if tokens[position : position + len(term)] == wanted:
            starts.append(position)
            position += len(term)
        else:
            position += 1


def measure_keyword(keyword: str, tokens: list[str], language: str | None = None) -> KeywordMeasure:
    """Density is the sum, over the keyword's distinct words, of count / words of the text * 100."""
    word_count = count_words(tokens)
    places = {term: find_term(term, tokens) for term in keyword_terms(keyword, language)}
    keyword_count = sum(map(len, places.values()))
    if not keyword_count:
        return KeywordMeasure(0, word_count, 0.0, False)
    density = min(100.0, keyword_count / word_count * 100)  # an estimated word count may be too low
    stuffed = _is_saturated(places, word_count) or _has_keyword_block(places)
    return KeywordMeasure(keyword_count, word_count, density, stuffed)


def measure_for(keywords: list[str], text: str) -> list[dict[str, Any]]:
    """What is measured of a page for each keyword that it ranks for."""
    tokens, opinion, language = tokenize(text), subjectivity(text), detect_language(text)
    return [
        {**measure_keyword(keyword, tokens, language)._asdict(), "subjectivity": opinion}
        for keyword in keywords
    ]


def _is_saturated(places: dict[Term, list[int]], word_count: int) -> bool:
    """More of the keyword than prose has room for. A few mentions on a short page are not that."""
    counts = [len(starts) for starts in places.values() if len(starts) >= _STUFFED_REPEATS]
    return (
        max(counts, default=0) >= _STUFFED_WORD_SHARE * word_count
        or sum(counts) >= _STUFFED_PHRASE_SHARE * word_count
    )


def _has_keyword_block(places: dict[Term, list[int]]) -> bool:
    """A stretch that is little but the keyword over and over, however long the rest of the page is."""
    found = sorted((start, len(term)) for term, starts in places.items() for start in starts)
    needed = _STUFFED_REPEATS * len(places)
    own_tokens = _STUFFED_REPEATS * sum(map(len, places))
    return any(
        own_tokens >= _STUFFED_STRETCH_SHARE * (last + length - first)
        for (first, _), (last, length) in zip(found, found[needed - 1 :], strict=False)
    )
