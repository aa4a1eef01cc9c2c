"""The ways of putting a topic: its subject words, its parts, and its abbreviations spelled out."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from webmine.text.languages import stop_words
from webmine.text.matching.density import count_words, keyword_terms
from webmine.text.tokens import pair_characters, tokenize

_LONGEST_TOPIC = 7  # words
_MOST_PARTS = 5
_ASKING = re.compile(r"(?:[Ww]h(?:o|at|ich|en|ere|y)|[Hh]ow) [a-z]|(?s:.*)[?？]")
_STATEMENT = re.compile(r"(?:the |an? )?(while|for|if|with|unless|until)\W", re.I)
_SYLLABUS_WORDS = frozenset("introduction intro overview basics fundamentals understanding".split())  # noqa: SIM905
_JOINT = re.compile(r"\s*[,;]\s+(?:and\s+)?|\s+(?:and|&|vs\.?|versus)\s+", re.I)
_ABBREVIATION = re.compile(r"\b[A-Z]{2,6}(?=s?\b)")
_BETWEEN_INITIALS = r"[a-z]*(?:[ ,-]+(?:(?:and|of|for|to|the) )?)?"
_LONGEST_NAME = 70  # characters
_MOST_USES = 30  # of an abbreviation in one text, beside which its name is looked for


class Query(NamedTuple):
    text: str
    other_names: Sequence[str] = ()
    language: str | None = None
    is_topic: bool = False  # even if it reads as a question: a page on its subject will do


class Wordings(NamedTuple):
    of_whole: list[str]  # the query's own text is first
    of_parts: list[str]

    @property
    def all(self) -> list[str]:
        return self.of_whole + self.of_parts


def wordings_of(query: Query, texts: Sequence[str]) -> Wordings:
    whole = dict.fromkeys([query.text, *query.other_names, *spelled_out(query.text, texts)])
    return Wordings(list(whole), parts_of(query.text, texts))


def is_question(text: str) -> bool:
    """Whether it is a question or a sentence, and not the name of a topic."""
    longest = max(count_words(tokenize(part)) for part in re.split("[:,;]", text))
    return longest > _LONGEST_TOPIC or bool(_ASKING.match(text))


@lru_cache(maxsize=1024)
def subject_words(text: str, language: str | None = None) -> list[str]:
    """The words that say what it is about; in a script without spaces, pairs of characters.

    >>> subject_words("Introduction to the tides"), subject_words("Why is it so cold?")
    (['tides'], ['cold'])
    """
    words = [word for term in keyword_terms(text, language) for word in pair_characters([*term])]
    if is_question(text):
        return [word for word in words if word not in stop_words(language)] or words
    # In "while loops" and "the with statement", the small word is the subject.
    if (named := _STATEMENT.match(text)) and named[1].lower() not in words:
        words.insert(0, named[1].lower())
    return [word for word in words if word not in _SYLLABUS_WORDS] or words


def parts_of(topic: str, texts: Sequence[str]) -> list[str]:
    """The parts of "X and Y" or "X: a, b". One word borrows from the last part, if a text has that.

    >>> parts_of("Joins: inner and outer joins", ["An inner join"]), parts_of("Stacks and sorted lists", [])
    (['Joins', 'inner joins', 'outer joins'], ['Stacks', 'sorted lists'])
    """
    head, _, listed = topic.rpartition(": ")
    *others, last = _JOINT.split(listed)
    if is_question(topic) or not (head or others):
        return []
    shared = last.partition(" ")[2]
    for number, part in enumerate(others):
        if shared and " " not in part:
            together = f"{part} {shared}".lower().removesuffix("s")
            others[number] += f" {shared}" * (
                " " in shared or any(together in text.lower() for text in texts)
            )
    return [part for part in (head, *others, last) if tokenize(part)][:_MOST_PARTS]


def spelled_out(topic: str, texts: Sequence[str]) -> list[str]:
    """The topic with an abbreviation spelled out, or as its abbreviation, as the texts have it.

    >>> texts = ["Write-ahead logging (WAL) is a method."]
    >>> spelled_out("WAL files", texts), spelled_out("Write-ahead logging", texts)
    (['write-ahead logging files'], ['WAL'])
    """
    if is_question(topic):
        return []
    for short in _ABBREVIATION.findall(topic):
        if names := Counter(_names_of(short, texts)):
            name = names.most_common(1)[0][0]
            return [] if name in topic.lower() else [re.sub(rf"\b{short}s?\b", name, topic)]
    initials = "".join(word[0] for word in subject_words(topic)).upper()
    if _ABBREVIATION.fullmatch(initials) and tokenize(topic) in map(tokenize, _names_of(initials, texts)):
        return [initials]
    return []


def _names_of(short: str, texts: Iterable[str]) -> Iterator[str]:
    """Words with its letters in "name (ABC)" or "ABC (name)", or under it in a glossary."""
    letters = _BETWEEN_INITIALS.join("(?:e?x|cross)" if letter == "x" else letter for letter in short.lower())
    before, after = (
        re.compile(rf"\b({letters}[a-z]+)(?: \(|, )$"),
        re.compile(rf"s?(?: \(|\n+|: )({letters}[a-z]+)"),
    )
    for text in texts:
        for use in [*re.finditer(rf"{short}(?=s?(?:[)\n:]| \())", text)][:_MOST_USES]:
            start, end = use.span()
            found = after.match(text[end : end + _LONGEST_NAME].lower())
            found = found or before.search(text[max(0, start - _LONGEST_NAME) : start].lower())
            if found and " " in found[1] and not found[1].startswith(short.lower()):
                yield found[1]
