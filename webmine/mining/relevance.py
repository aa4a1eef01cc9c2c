"""How relevant a page is to a topic that is known from a few examples."""

from collections import Counter, deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from zlib import crc32

import numpy as np

from webmine.errors import InputError
from webmine.mining.words import is_topical, pair_characters
from webmine.text.english import word_counts
from webmine.text.tokens import stem, tokenize

REMEMBERED_PAGES = 300
_CHARACTERS_READ = 10_000
_SLOTS = 1 << 17  # terms are hashed, so that memory does not grow with the crawl
_RARE = 1e-4  # added to the frequency of every term, so that chance among rare ones counts for little
_PADDING = 5  # imaginary neutral terms, so that a page of three words is never certain
_ENGLISH_PAGES = 10  # general English counts as so many off-topic pages
_STEEPNESS = 8
_FOUND = 0.9
_FOUND_WEIGHT = 0.5
_ALL = 0.15
_REFIT_EVERY = 16


def topic_terms(text: str) -> list[str]:
    """The stems by which the beginning of a text is judged."""
    return stem(list(filter(is_topical, pair_characters(tokenize(text[:_CHARACTERS_READ])))))


@lru_cache(50_000)
def _slot(term: str) -> int:
    return crc32(term.encode()) % _SLOTS


@dataclass(frozen=True)
class _Page:
    slots: np.ndarray
    shares: np.ndarray  # damped frequencies, which sum to nearly 1

    @classmethod
    def of(cls, terms: Iterable[str]) -> "_Page":
        counts = Counter(map(_slot, terms))
        damped = np.fromiter(counts.values(), np.float32) ** _POW
        return cls(np.fromiter(counts, np.int32), damped / (damped.sum() + _PADDING))

    def score(self, weights: np.ndarray) -> np.ndarray:
        """The mean weight of the page's terms, for each category."""
        return self.shares @ weights[self.slots]


class TopicModel:
    """Scores terms by how much commoner they are in each category of examples than in off-topic text.

    General English stands for off-topic text until `observe` has seen some.

    >>> model = TopicModel({"tea": ["green tea leaves", "black tea brews", "brew tea leaves"]}, good=["tea"])
    >>> model.relevance(topic_terms("How to brew tea")) > 0.5 > model.relevance(topic_terms("Tax law"))
    True
    """

    def __init__(self, examples: Mapping[str, Iterable[str]], good: Collection[str]) -> None:
        pages = {name: [_Page.of(topic_terms(text)) for text in texts] for name, texts in examples.items()}
        worded = {name: [page for page in group if len(page.slots)] for name, group in pages.items()}
        self._examples = {name: group for name, group in worded.items() if group}
        self._good = np.array([name in good for name in self._examples], bool)
        if not self._good.any():
            raise InputError(
                "No example of the topic has any words. Give at least one text that is about it."
            )
        self._counter_examples = [page for name in worded if name not in good for page in worded[name]]
        self._seen: deque[_Page] = deque(maxlen=REMEMBERED_PAGES)
        self._observed = 0
        self._fit([], np.zeros((0, len(self._good))))

    def probabilities(self, terms: Sequence[str]) -> dict[str, float]:
        """The probability of each category. What is left of 1 is the probability of none of them."""
        return dict(zip(self._examples, self._classify([_Page.of(terms)])[0].tolist(), strict=True))

    def relevance(self, terms: Sequence[str]) -> float:
        """The summed probability of the good categories. From 0.5 up, a page is on topic."""
        return min(float(self._classify([_Page.of(terms)])[0, self._good].sum()), 1.0)

    def observe(self, terms: Sequence[str]) -> float:
        """Learn from a fetched page, and return its relevance."""
        relevance = self.relevance(terms)
        if terms:
            self._seen.append(_Page.of(terms))
            self._observed += 1
            if self._observed % _REFIT_EVERY == 0 or self._observed in (1, 2, 4, 8, 12, 24):
                self._fit(list(self._seen), self._classify(self._seen))
        return relevance

    def affinity(self, terms: Sequence[str]) -> float:
        """From -1 to 1: how much a few words, such as a link's, speak against or for the topic."""
        return sum(map(self._affinities.item, map(_slot, terms))) / len(terms) if terms else 0.0

    def _classify(self, pages: Iterable[_Page]) -> np.ndarray:
        odds = (np.array([page.score(self._weights) for page in pages]) - self._cuts) / self._scales
        best = odds.max(axis=1, keepdims=True)
        shares = np.exp(odds - best)
        return shares / shares.sum(axis=1, keepdims=True) / (1 + np.exp(-best.clip(-30, 30)))

    def _fit(self, seen: list[_Page], probabilities: np.ndarray) -> None:
        relevances = probabilities[:, self._good].sum(axis=1)
        others = seen + self._counter_examples
        doubts = np.r_[(1 - 2 * relevances).clip(0), np.full(len(self._counter_examples), 2.0)]
        masses = doubts + _ALL
        background = (_ENGLISH_PAGES * _english() + _add_up(others, masses)) / (_ENGLISH_PAGES + masses.sum())
        self._weights = np.zeros((_SLOTS, len(self._good)), np.float32)
        typical = np.zeros(len(self._good))
        for column, examples in enumerate(self._examples.values()):
            found = (probabilities[:, column] > _FOUND) * self._good[column]
            trust = found * _FOUND_WEIGHT * len(examples) / max(found.sum(), 2 * len(examples))
            self._weights[:, column], typical[column] = _learn(examples, seen, trust, background)
        self._calibrate(typical, others, doubts)
        on, off = _add_up(seen, relevances), background
        p = sum(_add_up(e, np.ones(len(e))) for e, g in zip(self._examples.values(), self._good) if g)
        p = (p + on) / (p + on).sum()
        self._affinities = (p - off) / (p + off + _AFF)

    def _calibrate(self, typical: np.ndarray, others: list[_Page], doubts: np.ndarray) -> None:
        scores = np.array([page.score(self._weights) for page in others]).reshape(-1, len(typical))
        coverage = _english() @ (self._weights != 0)
        expected = typical * (_C0 + _C1 * coverage)
        off_topic = ((3 * expected + doubts @ scores) / (3 + doubts.sum())).clip(0, 0.6 * typical)
        gaps = typical - off_topic
        cuts, scales = off_topic + gaps * (_F0 + _F1 * off_topic / typical), gaps / _STEEPNESS
        self._cuts = np.where(self._good, cuts, cuts[self._good].mean())
        self._scales = np.where(self._good, scales, scales[self._good].mean())


_AFF = 1e-4
_POW = 0.7
_C0, _C1, _F0, _F1 = 0.15, 0.5, 0.4, 0.6


def _learn(examples, found, trust, background):
    pages, masses = examples + found, np.r_[np.ones(len(examples)), trust]
    total = masses.sum()
    frequency, spread = _add_up(pages, masses), _add_up(pages, masses, presence=True)
    weights = np.zeros(_SLOTS)
    used = np.flatnonzero(spread)
    weights[used] = _weights(frequency[used] / total, spread[used] / total, background[used])
    rest = max(total - 1, 1)
    held_out = [
        page.shares
        @ _weights(
            (frequency[page.slots] - page.shares) / rest,
            (spread[page.slots] - 1) / rest,
            background[page.slots],
        )
        for page in examples
    ]
    own = np.mean([page.score(weights) for page in examples])
    return weights, max(np.mean(held_out), 0.15 * own, 1e-3)


def _weights(frequency: np.ndarray, spread: np.ndarray, background: np.ndarray) -> np.ndarray:
    return np.sqrt(spread.clip(0)) * np.log((frequency + _RARE) / (background + _RARE))


def _add_up(pages: list[_Page], masses: np.ndarray, presence: bool = False) -> np.ndarray:
    used = [(page, mass) for page, mass in zip(pages, masses, strict=True) if mass]
    if not used:
        return np.zeros(_SLOTS)
    amounts = [np.full(len(page.slots), mass) if presence else mass * page.shares for page, mass in used]
    return np.bincount(np.concatenate([page.slots for page, _ in used]), np.concatenate(amounts), _SLOTS)


@cache
def _english() -> np.ndarray:
    counts = {word: count for word, count in word_counts() if count > 2 and is_topical(word)}
    frequencies = np.bincount([_slot(term) for term in stem(list(counts))], list(counts.values()), _SLOTS)
    return frequencies / frequencies.sum()
