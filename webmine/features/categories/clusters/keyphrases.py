"""The phrases in which some texts use given terms, spelled as the texts spell them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

import regex

from webmine.text.corpus.languages import is_topical
from webmine.text.languages import is_english, stop_words
from webmine.text.tokens import UNSPACED_LETTER, is_unspaced, pair_characters, stem, tokenize

_LETTER = rf"(?:(?!{UNSPACED_LETTER})[\w\u200c])"
_UNIT = regex.compile(rf"({UNSPACED_LETTER}|{_LETTER}+(?:[-.]{_LETTER}+)*(?:\+\+|#)?)", regex.V1)
_LATIN_UNIT = regex.compile(r"(\w+(?:[-.]\w+)*(?:\+\+|#)?)")  # the same, and faster, for ASCII
_GRAMMAR = regex.compile(r"\p{Hiragana}|^[ーァィゥェォッャュョン]|^[ะาำๆ]|[เแโใไ]$")
_MOST_WORDS, _MOST_CHARACTERS = 4, 8  # characters count in scripts without spaces
_LONGEST = 40  # characters
_COMPLETION_SHARE = 0.8
_BEFORE_NOUNS = frozenset(["a", "about", "an", "by", "for", "from", "in", "its", "of", "on", "the", "with"])


@dataclass
class Keyphrase:
    stems: tuple[str, ...]  # of its topical words
    texts: set[int] = field(default_factory=set)  # those that use it
    titles: set[int] = field(default_factory=set)  # those that use it in their first line
    spellings: Counter[str] = field(default_factory=Counter)
    as_noun: int = 0  # uses after an article or a preposition, which verbs and code seldom have

    @property
    def text(self) -> str:
        """The commonest spelling. Headings and the starts of sentences add capitals, so they count less."""

        def weight(spelling: str) -> float:
            is_shouted = spelling.isupper() and len(spelling) > 5
            return self.spellings[spelling] * (0.1 if is_shouted else 2 if spelling.islower() else 1)

        return max(self.spellings, key=weight)


def find_keyphrases(
    texts: Sequence[str], language: str | None, wanted: Container[str], known: Container[str]
) -> list[Keyphrase]:
    """Find the words and phrases that hold a `wanted` stem, and whose other stems are `known`.

    No phrase crosses punctuation. One that is nearly always part of a longer one is left out.

    >>> texts = ["A Breach of Contract.", "For breach of contract"]
    >>> [found.text for found in find_keyphrases(texts, "en", {"breach"}, {"breach", "contract"})]
    ['breach of contract']
    """

    @cache
    def is_wanted(word: str) -> bool:
        return any(root in wanted for root in stem(pair_characters(tokenize(word)), language))

    leads = _BEFORE_NOUNS if is_english(language) else stop_words(language)
    uses, as_noun = Counter[str](), Counter[str]()
    users: dict[str, set[int]] = defaultdict(set)
    for number, text in enumerate(texts):
        for spelling, before in _windows(text, is_wanted):
            uses[spelling] += 1
            as_noun[spelling] += before.lower() in leads
            users[spelling].add(number)
    repeated = Counter(spelling.lower() for spelling in uses.elements())
    titles = [text.partition("\n")[0][:200] for text in texts]
    found: dict[tuple[str, ...], Keyphrase] = {}
    for spelling, count in uses.items():
        is_accident = repeated[spelling.lower()] == 1 and (" " in spelling or is_unspaced(spelling[0]))
        stems = () if is_accident else _stems(spelling, language)
        if stems and all(root in known for root in stems):
            phrase = found.setdefault(stems, Keyphrase(stems))
            phrase.spellings[spelling] = count
            phrase.as_noun += as_noun[spelling]
            phrase.texts |= users[spelling]
            phrase.titles.update(number for number in users[spelling] if spelling in titles[number])
    return _without_fragments(found)


def _windows(text: str, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
    """Yield each short run of words or unspaced characters that holds a wanted one, and the word before."""
    pieces = (_LATIN_UNIT if text.isascii() else _UNIT).split(text)
    units, gaps = pieces[1::2], pieces[2::2]
    unspaced = list(map(is_unspaced, units))
    joined = [
        unspaced[place] == unspaced[place + 1] and gaps[place] == ("" if unspaced[place] else " ")
        for place in range(len(units) - 1)
    ] + [False]
    earliest = 0
    for place, unit in enumerate(units):
        last = place + unspaced[place]
        if (last > place and not joined[place]) or not is_wanted(unit + units[last] * (last > place)):
            continue
        most = _MOST_CHARACTERS if unspaced[place] else _MOST_WORDS
        for start in range(place, max(earliest, last - most + 1) - 1, -1):
            if start < place and not joined[start]:
                break
            for end in range(last, start + most):
                yield "".join(pieces[2 * start + 1 : 2 * end + 2]), units[start - 1] * joined[start - 1]
                if not joined[end]:
                    break
        earliest = place + 1


def _stems(spelling: str, language: str | None) -> tuple[str, ...]:
    """Return the stems of a phrase's topical words, or none if it could not be a name."""
    words = pair_characters(tokenize(spelling))
    if not words or len(spelling) > _LONGEST or _GRAMMAR.search(spelling):
        return ()
    links = {"of"} if is_english(language) else () if is_unspaced(spelling[0]) else stop_words(language)
    topical = [word for word in words if is_topical(word, language)]
    inner = [word for word in words[1:-1] if word in links and word not in topical]
    parts = stem(tokenize(spelling.replace("_", " ")), language)
    if len(topical) + len(inner) < len(words) or (len(set(parts)) < len(parts) and not is_unspaced(parts[0])):
        return ()
    return tuple(stem(topical, language))


def _without_fragments(found: dict[tuple[str, ...], Keyphrase]) -> list[Keyphrase]:
    fragments = set()
    for stems, whole in found.items():
        for part in (stems[1:], stems[:-1]):
            if part in found and whole.spellings.total() >= _COMPLETION_SHARE * found[part].spellings.total():
                fragments.add(part)
    return [phrase for stems, phrase in found.items() if stems not in fragments]
