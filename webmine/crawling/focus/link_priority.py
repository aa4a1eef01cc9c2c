"""The expected relevance of a page that has not been fetched, from the links that lead to it."""

from collections.abc import Sequence
from functools import lru_cache
from math import exp, log, log1p
from typing import Any, NamedTuple
from urllib.parse import unquote

from webmine.crawling.focus.relevance import TopicModel, topic_terms

_MAX_WORDS = 10
_ANCHOR_CHARACTERS = 200
_NEARBY_CHARACTERS = 300


class Evidence(NamedTuple):
    """What the links to one URL say. It goes into JSON as a list, and may come back as one."""

    parents: int
    total_relevance: float  # of the parents, each squared
    best_relevance: float
    nearby: float  # the affinity of the text around the link, at its best
    anchor_words: str
    url_words: str


def evidence(model: TopicModel, parent_relevance: float, anchor: str, nearby_text: str, url: str) -> Evidence:
    """The evidence of one link. Count a parent once for each URL, however often it links there."""
    relevance = round(parent_relevance**2, 3)  # a borderline page vouches for little
    path = unquote(url.partition("://")[2].partition("/")[2])
    return Evidence(
        parents=1,
        total_relevance=relevance,
        best_relevance=relevance,
        nearby=round(model.affinity(_terms(nearby_text[:_NEARBY_CHARACTERS])), 3),
        anchor_words=_distinct(_terms(anchor[:_ANCHOR_CHARACTERS])),
        url_words=_distinct(_terms(path[-_ANCHOR_CHARACTERS:].replace("_", " "))[::-1]),
    )


def merge(old: Sequence[Any], new: Sequence[Any]) -> Evidence:
    first, second = Evidence(*old), Evidence(*new)
    return Evidence(
        parents=first.parents + second.parents,
        total_relevance=round(first.total_relevance + second.total_relevance, 3),
        best_relevance=max(first.best_relevance, second.best_relevance),
        nearby=max(first.nearby, second.nearby),
        anchor_words=_distinct(first.anchor_words.split() + second.anchor_words.split()),
        url_words=first.url_words,
    )


def priority(model: TopicModel, stored: Sequence[Any], hub: float = 0.0) -> float:
    """From 0 to 1, roughly the chance that the page is on topic. `hub` is its best parent's hub score."""
    known = Evidence(*stored)
    names = [words.split() for words in (known.anchor_words, known.url_words) if words]
    naming = max(map(model.affinity, names), default=0.0)
    odds = (
        -3.5
        + 0.5 * known.best_relevance
        + 1.3 * log1p(known.total_relevance)
        - 1.4 * log1p(max(known.parents - known.total_relevance, 0))  # what everyone links to is general
        - 0.4 * log(known.parents)
        + 8 * naming
        + 2 * known.nearby
        + 0.3 * hub
    )
    return 1 / (1 + exp(-odds))


@lru_cache(4096)  # menus repeat on every page, and links share their paragraph
def _terms(text: str) -> tuple[str, ...]:
    return tuple(topic_terms(text))


def _distinct(words: Sequence[str]) -> str:
    return " ".join(list(dict.fromkeys(words))[:_MAX_WORDS])
