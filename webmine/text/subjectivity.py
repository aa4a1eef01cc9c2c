"""How opinionated an English text is, by TextBlob's sentiment lexicon."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple
from xml.etree import ElementTree

from webmine.text.languages import detect_language, is_english
from webmine.text.tokens import tokenize
from webmine.text.word_lists import word_list


class _Entry(NamedTuple):
    subjectivity: float
    intensity: float  # what an adverb multiplies the next word by
    is_adverb: bool


def subjectivity(text: str) -> float | None:
    """From 0 (factual, or without a word of the lexicon) to 1 (opinion); None for other languages.

    It is the mean over the words that the lexicon knows; "very good" counts once, and more than "good".
    """
    if not is_english(detect_language(text)):
        return None
    lexicon = _lexicon()
    scores: list[float] = []
    adverb = None
    for token in tokenize(text):
        entry = lexicon.get(token)
        if entry:
            if adverb:
                scores[-1] = min(1.0, entry.subjectivity * adverb.intensity)
            else:
                scores.append(entry.subjectivity)
            adverb = entry if entry.is_adverb else None
        elif adverb and len(token) > 2:  # "really is a good" still modifies
            adverb = None
    return sum(scores) / len(scores) if scores else 0.0


@cache
def _lexicon() -> dict[str, _Entry]:
    senses: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for word in ElementTree.fromstring(word_list("en-sentiment.xml")).iter("word"):
        scores = float(word.get("subjectivity", 0)), float(word.get("intensity", 1))
        senses[word.get("form", "")][word.get("pos", "")].append(scores)
    lexicon = {
        form: _Entry(*_mean(map(_mean, by_part.values())), is_adverb="RB" in by_part)
        for form, by_part in senses.items()
    }
    for form, by_part in senses.items():
        if "JJ" in by_part:
            lexicon[_adverb_of(form)] = _Entry(*_mean(by_part["JJ"]), is_adverb=True)
    return lexicon


def _mean(pairs: Iterable[tuple[float, float]]) -> tuple[float, float]:
    firsts, seconds = zip(*pairs, strict=True)
    return sum(firsts) / len(firsts), sum(seconds) / len(seconds)


def _adverb_of(adjective: str) -> str:
    return (adjective[:-1] + "i" if adjective.endswith("y") else adjective.removesuffix("le")) + "ly"
