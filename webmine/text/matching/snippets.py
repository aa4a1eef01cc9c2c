"""Find a query's phrases in a text, to mark them and to quote the best passage."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from webmine.text.matching.query import TAG, Phrase, index_terms
from webmine.text.tokens import fold, stemmer_of, tokenize

SNIPPET_CHARACTERS = 240
_LEAD_IN = 70
_BLOCK = 1000
_PASSAGES_TRIED = 12
_PLACES_TRIED = 150
_SPACE = re.compile(r"\s")


class Piece(NamedTuple):
    text: str
    marked: bool = False


class _Match(NamedTuple):
    start: int
    end: int
    phrase: Phrase


def highlight(text: str, phrases: Sequence[Phrase], language: str | None = None) -> list[Piece]:
    """The whole text, in pieces."""
    text = unicodedata.normalize("NFC", text)
    pieces, done = [], 0
    for start, end, _ in sorted(_matches(text, phrases, language), key=lambda m: (m.start, -m.end)):
        if end > done:
            start = max(start, done)
            pieces += [Piece(text[done:start]), Piece(text[start:end], True)]
            done = end
    return [piece for piece in (*pieces, Piece(text[done:])) if piece.text]


def snippet(text: str, phrases: Sequence[Phrase], language: str | None = None) -> list[Piece]:
    """An early passage that holds as many of the phrases as any; the opening, if none holds one."""
    tag = index_terms([""], language)[0]
    phrases = [phrase for phrase in phrases if "".join(phrase.stems[0].rpartition(TAG)[:2]) == tag]
    best, most = _passage(text, 0), 0
    for passage, found in islice(_passages_with_matches(text, phrases, language), _PASSAGES_TRIED):
        if found > most:
            best, most = passage, found
        if most == len(set(phrases)):
            break
    return highlight(best, phrases, language)


def _passages_with_matches(
    text: str, phrases: Sequence[Phrase], language: str | None
) -> Iterator[tuple[str, int]]:
    places = _likely_places if stemmer_of(language) == "en" else _places_of_stems
    for place in islice(places(text, phrases), _PLACES_TRIED):
        passage = _passage(text, place)
        if found := {match.phrase for match in _matches(passage, phrases, language)}:
            yield passage, len(found)


def _likely_places(text: str, phrases: Sequence[Phrase]) -> Iterator[int]:
    """Tokenising a long text costs far more than looking for the letters that a match must hold."""
    if not phrases:
        return
    spellings = re.compile("|".join(map(_likely_spelling, phrases)))
    covered = -1
    # Folding shifts the text a little. Within a short block, the passage still holds the match.
    for start in range(0, len(text), _BLOCK):
        for found in spellings.finditer(fold(text[start : start + _BLOCK + _LEAD_IN])):
            if (place := min(start + found.start(), len(text))) > covered:
                covered = place + _LEAD_IN
                yield place


def _places_of_stems(text: str, phrases: Sequence[Phrase]) -> Iterator[int]:
    """Other languages' stemmers change letters all through a word, so there each word must be stemmed."""
    openers = {phrase.stems[0] for phrase in phrases}
    language = next(iter(openers), "").partition(TAG)[0]
    for start in range(0, len(text) if openers else 0, _BLOCK):
        block = text[start : start + _BLOCK + _LEAD_IN]
        if not openers.isdisjoint(index_terms(tokenize(block), language)):
            yield from sorted(start + match.start for match in _matches(block, phrases, language))


def _likely_spelling(phrase: Phrase) -> str:
    """Stemming changes the last letter of some words: happy becomes happi, and dying die."""
    roots = [re.sub(r"(?<=\w)(ie|i)$|(?<=\w\w)[el]$", "", word) for word in phrase.stems[:3]]
    first, *others = map(re.escape, roots)
    if roots[0].isascii() and roots[0].isalnum():
        first += f"(?<![a-z]{first})"  # at the start of a word; looking behind afterwards is the faster way
    return r"\S{0,12}?\W{0,4}".join([first, *others])


def _passage(text: str, place: int) -> str:
    """About SNIPPET_CHARACTERS around a place, cut at spaces where the script has them."""
    start = max(place - _LEAD_IN, 0)
    if start and (space := _SPACE.search(text, start, place)):
        start = space.end()
    end = start + SNIPPET_CHARACTERS
    if space := _SPACE.search(text, end, end + 30):
        end = space.start()
    return ("… " if start else "") + " ".join(text[start:end].split()) + (" …" if end < len(text) else "")


def _matches(text: str, phrases: Sequence[Phrase], language: str | None) -> Iterator[_Match]:
    if not phrases:
        return
    tokens = tokenize(text)
    stems = index_terms(tokens, language)
    by_opener = defaultdict(list)
    for phrase in phrases:
        by_opener[phrase.stems[0]].append(phrase)
    places = [
        (first, phrase)
        for first, word in enumerate(stems)
        if word in by_opener
        for phrase in by_opener[word]
        if tuple(stems[first : first + len(phrase.stems)]) == phrase.stems
    ]
    spans = _spans(text, tokens) if places else []
    for first, phrase in places:
        yield _Match(spans[first][0], spans[first + len(phrase.stems) - 1][1], phrase)


def _spans(text: str, tokens: list[str]) -> list[tuple[int, int]]:
    """Where each token stands in the text. Folding may turn one character into several, or none."""
    folded = [fold(character) for character in text]
    origins = [place for place, characters in enumerate(folded) for _ in characters]
    joined = "".join(folded)
    spans, cursor = [], 0
    for token in tokens:
        start = joined.find(token, cursor, cursor + len(token) + 1000)
        if start < 0:
            spans.append((0, 0))
            continue
        cursor = start + len(token)
        spans.append((origins[start], origins[cursor - 1] + 1))
    return spans
