"""Full-text queries: words, "phrases", AND, OR, NOT or -word, and brackets. Any text is valid."""

import re
from collections import deque
from dataclasses import dataclass

from webmine.errors import InputError
from webmine.text.tokens import stem, tokenize

MAX_CHARACTERS = 1000
_MAX_NESTING = 8  # brackets beyond it are ignored
_PIECE = re.compile(r'"[^"]*"|[()]|(?<![^\s(])-(?=[\w"(.])|[^\s()"]+')
_CURLY_QUOTES = str.maketrans("“”„«»", '"""""')


@dataclass(frozen=True)
class Phrase:
    stems: tuple[str, ...]


@dataclass(frozen=True)
class Not:
    part: "Query"


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Query", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Query", ...]


Query = Phrase | Not | AllOf | AnyOf


def parse_query(text: str) -> Query | None:
    """None when the text holds no word. Stray quotes, brackets and operators are ignored."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The query has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    pieces = _PIECE.findall(text.translate(_CURLY_QUOTES))
    return _parse_group(deque(pieces), 0) or _phrase(text)  # a lone NOT is the word "not"


def any_word_of(words: list[str]) -> Query | None:
    """The query that a search engine makes of plain words: any may match, and more rank higher."""
    phrases = dict.fromkeys(filter(None, map(_phrase, words)))
    return _joined(AnyOf, list(phrases))


def wanted_phrases(query: Query, wanted: bool = True) -> list[Phrase]:
    """The phrases whose presence counts in a page's favour."""
    if isinstance(query, Phrase):
        return [query] if wanted else []
    if isinstance(query, Not):
        return wanted_phrases(query.part, not wanted)
    return [phrase for part in query.parts for phrase in wanted_phrases(part, wanted)]


def _parse_group(pieces: deque[str], nesting: int) -> Query | None:
    alternatives: list[list[Query]] = [[]]
    negated = False
    while pieces:
        piece = pieces.popleft()
        if piece == ")" and nesting:
            break
        if piece == "OR":
            alternatives.append([])
        elif piece in ("NOT", "-"):
            negated = not negated
        elif piece != "AND":
            opens = piece == "(" and nesting < _MAX_NESTING
            part = _parse_group(pieces, nesting + 1) if opens else _phrase(piece)
            if part:
                alternatives[-1].append(Not(part) if negated else part)
                negated = False
    return _joined(AnyOf, [group for parts in alternatives if (group := _joined(AllOf, parts))])


def _phrase(text: str) -> Phrase | None:
    stems = stem(tokenize(text))
    return Phrase(tuple(stems)) if stems else None


def _joined(kind: type[AllOf | AnyOf], parts: list[Query]) -> Query | None:
    if len(parts) > 1:
        return kind(tuple(parts))
    return parts[0] if parts else None
