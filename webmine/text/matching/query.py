"""Full-text queries: words, word*, "phrases", AND, OR, NOT or -word, NEAR and brackets. Any text is valid."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product
from math import prod

from webmine.errors import InputError
from webmine.text.tokens import is_unspaced, stem, stemmer_of, tokenize

MAX_CHARACTERS = 1000
MAX_FORMS = 1000  # that one word*, phrase or NEAR may stand for
NEAR_WORDS, MAX_NEAR_WORDS = 10, 200
TAG = "·"  # joins a language to a stem; no token holds it
_MAX_NESTING = 8  # brackets beyond it are ignored
_LONGEST_SYNONYM = 5  # words
_PIECE = re.compile(r'"[^"]*"|[()]|(?<![^\s(])-(?=[\w"(.])|[^\s()"]+')
_NEAR = re.compile(r"NEAR(?:/(\d{1,9}))?")
_NEAR_AS_CALL = re.compile(r"\bNEAR\(([^(),]+)(?:,\s*(\d+))?\s*\)")
_STAR = re.compile(r"(?<=\w\w)\*+(?![\w*])")  # not A*, 2*3 or **kwargs
_LIST_MARK = re.compile(r'"[^"]*"|\d,(?=\d{3}(?!\d))|[(),]')
_OPERATORS = ("AND", "OR", "NOT", "-", "(", ")")
_CURLY_QUOTES = str.maketrans("“”„«»", '"""""')


@dataclass(frozen=True)
class Phrase:
    stems: tuple[str, ...]  # as index_terms gives them


@dataclass(frozen=True)
class Near:
    """Two phrases in either order, with at most `distance` words between them."""

    parts: tuple[Phrase, Phrase]
    distance: int


@dataclass(frozen=True)
class Not:
    part: "Query"


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Query", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Query", ...]


Query = Phrase | Near | Not | AllOf | AnyOf


@dataclass(frozen=True)
class Vocabulary:
    """What a query needs to know of the collection that it searches."""

    stemmers: Sequence[str] = ("en",)
    complete: Callable[[str, str], Iterable[str]] = lambda prefix, stemmer: ()
    synonyms: Mapping[str, Sequence[str]] = field(default_factory=dict)  # a wording's alternatives


_ENGLISH = Vocabulary()


def index_terms(tokens: list[str], language: str | None = None) -> list[str]:
    """Return stems as the index holds them: tagged, but for English, so that languages stay apart.

    >>> index_terms(["häuser"], "de"), index_terms(["houses"], "en")
    (['de·haus'], ['hous'])
    """
    stems = stem(tokens, language)
    if stemmer_of(language) == "en":
        return stems
    tag = f"{language}{TAG}"
    return [tag + word for word in stems]


def parse_query(text: str, vocabulary: Vocabulary = _ENGLISH) -> Query | None:
    """None when the text holds no word. Stray quotes, brackets and operators are ignored."""
    # A lone NOT is the word "not".
    return _parse_group(deque(_pieces(text)), 0, vocabulary) or _words(text, vocabulary)


def typed_terms(text: str) -> list[str]:
    """Return the query's words and quoted phrases as they were typed, without its operators."""
    terms = (piece for piece in _pieces(text) if piece not in _OPERATORS and not _NEAR.fullmatch(piece))
    return list(dict.fromkeys(filter(tokenize, terms)))


def split_queries(text: str) -> list[str]:
    """Split at the commas that are outside quotes and brackets, and not within a number.

    >>> split_queries('bail, "Smith, J.", NEAR(tax evasion, 5), 1,000')
    ['bail', '"Smith, J."', 'NEAR(tax evasion, 5)', '1,000']
    """
    cuts, opened = [], []
    for mark in _LIST_MARK.finditer(text.translate(_CURLY_QUOTES)):
        if mark[0] == ",":
            cuts.append(mark.start())
        elif mark[0] == "(":
            opened.append(len(cuts))
        elif mark[0] == ")" and opened:
            del cuts[opened.pop() :]
    queries = (text[start + 1 : end].strip() for start, end in pairwise([-1, *cuts, len(text)]))
    return list(filter(None, queries))


def is_plain(text: str) -> bool:
    """Whether the query is only words, with no operator, quote or star. Brackets alone change nothing."""
    return not any(
        piece in _OPERATORS[:4] or piece[0] == '"' or _NEAR.fullmatch(piece) or _STAR.search(piece)
        for piece in _pieces(text)
    )


def wanted_phrases(query: Query | None, wanted: bool = True) -> list[Phrase]:
    """The phrases whose presence counts in a page's favour."""
    if query is None or isinstance(query, Phrase):
        return [query] if query and wanted else []
    if isinstance(query, Not):
        return wanted_phrases(query.part, not wanted)
    return [phrase for part in query.parts for phrase in wanted_phrases(part, wanted)]


def _pieces(text: str) -> list[str]:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The query has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    return _PIECE.findall(_NEAR_AS_CALL.sub(_as_operator, text.translate(_CURLY_QUOTES)))


def _as_operator(call: re.Match[str]) -> str:
    """Rewrite SQLite's spelling, NEAR(a b, 5), as (a NEAR/5 b)."""
    return "(" + f" NEAR/{call[2] or NEAR_WORDS} ".join(_PIECE.findall(call[1])) + ")"


def _parse_group(pieces: deque[str], nesting: int, vocabulary: Vocabulary) -> Query | None:
    alternatives: list[list[Query]] = [[]]
    negated = False
    while pieces:
        if pieces[0] in _OPERATORS[:4] or (pieces[0] == ")" and nesting):
            piece = pieces.popleft()
            if piece == ")":
                break
            if piece == "OR":
                alternatives.append([])
            negated ^= piece in ("NOT", "-")
        elif part := _parse_near(pieces, nesting, vocabulary):
            alternatives[-1].append(Not(part) if negated else part)
            negated = False
    return _joined(AnyOf, [group for parts in alternatives if (group := _joined(AllOf, parts))])


def _parse_near(pieces: deque[str], nesting: int, vocabulary: Vocabulary) -> Query | None:
    """Read one operand, or several that NEAR joins. Without two sides, NEAR is the word "near"."""
    operands, distances = [_parse_operand(pieces, nesting, vocabulary)], []
    while operands[0] and len(pieces) > 1 and (near := _NEAR.fullmatch(pieces[0])):
        if pieces[1] in _OPERATORS and pieces[1] != "(":
            break
        pieces.popleft()
        if operand := _parse_operand(pieces, nesting, vocabulary):
            operands.append(operand)
            distances.append(int(near[1] or NEAR_WORDS))
    if not distances:
        return operands[0]
    sides = pairwise(filter(None, operands))
    return _joined(AllOf, [_near(*pair, distance) for pair, distance in zip(sides, distances, strict=True)])


def _parse_operand(pieces: deque[str], nesting: int, vocabulary: Vocabulary) -> Query | None:
    if pieces[0] == "(" and nesting < _MAX_NESTING:
        pieces.popleft()
        return _parse_group(pieces, nesting + 1, vocabulary)
    for length in range(min(len(pieces), _LONGEST_SYNONYM) if vocabulary.synonyms else 0, 0, -1):
        run = [pieces[place] for place in range(length)]
        if any(piece in _OPERATORS for piece in run) or not is_plain(" ".join(run)):
            continue
        if others := vocabulary.synonyms.get(wording_key(" ".join(run))):
            typed = [query for _ in run if (query := _words(pieces.popleft(), vocabulary))]
            found = [_joined(AllOf, typed), *(_words(other, vocabulary) for other in others)]
            return _joined(AnyOf, [query for query in found if query])
    return _words(pieces.popleft(), vocabulary)


def wording_key(wording: str) -> str:
    """Return the key under which `Vocabulary.synonyms` holds a wording."""
    return " ".join(stem(tokenize(wording)))


def _words(text: str, vocabulary: Vocabulary) -> Query | None:
    """The words in a row, in each language, and with each word that a star may stand for."""
    tokens: list[str] = []
    starred = set()
    for number, part in enumerate(_STAR.split(text)):
        if number and tokens and not is_unspaced(tokens[-1]):
            starred.add(len(tokens) - 1)
        tokens += tokenize(part)
    phrases: list[Query] = []
    for stemmer in vocabulary.stemmers if tokens else ():
        words = [
            [token, *(vocabulary.complete(token, stemmer) if place in starred else ())]
            for place, token in enumerate(tokens)
        ]
        choices = [dict.fromkeys(index_terms(each, stemmer)) for each in words]
        if prod(map(len, choices)) > MAX_FORMS:
            raise InputError(f"{text} stands for over {MAX_FORMS:,} words. Put more letters before the *.")
        phrases += map(Phrase, product(*choices))
    return _joined(AnyOf, phrases)


def _near(first: Query, second: Query, distance: int) -> Query:
    if distance > MAX_NEAR_WORDS:
        raise InputError(f"NEAR/{distance} is too far; the limit is NEAR/{MAX_NEAR_WORDS}.")
    if isinstance(first, Phrase) and isinstance(second, Phrase):
        return Near((first, second), distance)
    if len(wanted_phrases(first)) * len(wanted_phrases(second)) > MAX_FORMS * 10:
        raise InputError("The two sides of NEAR stand for too many words. Put more letters before the *.")
    if isinstance(first, Phrase):
        first, second = second, first
    if not isinstance(first, AllOf | AnyOf):
        raise InputError("NEAR joins words, phrases, or brackets of them. Put NOT or another NEAR outside.")
    # (a OR b) NEAR c is (a NEAR c) OR (b NEAR c), and likewise for AND.
    parts = [part for part in first.parts if _stemmers(part) & _stemmers(second)] or first.parts[:1]
    return type(first)(tuple(_near(part, second, distance) for part in parts))


def _stemmers(query: Query) -> set[str]:
    return {phrase.stems[0].rpartition(TAG)[0] for phrase in wanted_phrases(query)}


def _joined(kind: type[AllOf | AnyOf], parts: list[Query]) -> Query | None:
    distinct = tuple(dict.fromkeys(parts))
    if len(distinct) > 1:
        return kind(distinct)
    return distinct[0] if distinct else None
