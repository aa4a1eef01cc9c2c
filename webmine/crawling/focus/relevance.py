"""How relevant a page is to a topic that is known from a few examples.

Pages are kept as hashed term shares, so that the model learns while they arrive, and does not grow.
"""

from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from webmine.errors import InputError
from webmine.text.tokens import pair_characters, stem, tokenize
from webmine.text.word_lists import word_list

SLOTS = 1 << 17
_DAMPING = 0.8
_PADDING = 5  # imaginary neutral terms, so that a page of three words is never certain
_OPENING_TERMS = 15
REMEMBERED_PAGES = 300
_CHARACTERS_READ = 10_000
_REFIT_EVERY = 16
_EARLY_REFITS = (1, 2, 4, 8, 12, 24)
_RARE = 5e-5  # added to every frequency, so that chance among rare terms counts for little
_ENGLISH_PAGES = 10  # general English counts as so many pages of background
_ANY_PAGE = 0.6  # what even a relevant page adds to the background, at most
_SMALL_CRAWL = 100  # pages
_ALIKE = 0.7  # of a typical example's score
_LEAST_TYPICAL = 0.2  # of the examples' own score
_CERTAIN = 0.9
_FOUND_TRUST = 0.5  # all the pages found count at most this much beside the examples
_STEEPNESS = 8


@lru_cache(50_000)
def slot(term: str) -> int:
    return crc32(term.encode()) % SLOTS


class TermShares(NamedTuple):
    slots: np.ndarray  # in order of first use
    shares: np.ndarray

    @classmethod
    def of(cls, terms: Iterable[str]) -> "TermShares":
        """Damped frequencies, which sum to nearly 1 however long the page is."""
        counts = Counter(map(slot, terms))
        damped = np.fromiter(counts.values(), np.float32) ** _DAMPING
        return cls(np.fromiter(counts, np.int32), damped / (damped.sum() + _PADDING))

    def presence(self) -> "TermShares":
        return TermShares(self.slots, np.ones_like(self.shares))

    def opening(self) -> "TermShares":
        """The title and first words, each counted once."""
        return TermShares(self.slots[:_OPENING_TERMS], np.ones_like(self.shares[:_OPENING_TERMS]))

    def score(self, weights: np.ndarray) -> np.ndarray:
        """The mean weight of the page's terms, for each column of weights."""
        return self.shares @ weights[self.slots]


def add_up(
    pages: Sequence[TermShares], masses: np.ndarray, part: Callable[[TermShares], TermShares] | None = None
) -> np.ndarray:
    """The weighted sum of pages, or of a part of each, for every slot."""
    used = [(part(page) if part else page, mass) for page, mass in zip(pages, masses, strict=True) if mass]
    if not used:
        return np.zeros(SLOTS)
    slots = np.concatenate([page.slots for page, _ in used])
    return np.bincount(slots, np.concatenate([mass * page.shares for page, mass in used]), SLOTS)


@cache
def general_english() -> np.ndarray:
    """The share of each slot in English at large, by the word counts that come with TextBlob."""
    from webmine.text.corpus.languages import is_topical

    listing = word_list("en-spelling.txt")
    rows = (line.split() for line in listing.splitlines() if not line.startswith(";"))
    counts = {word: int(count) for word, count in rows if int(count) > 2 and is_topical(word)}
    frequencies = np.bincount([slot(term) for term in stem(list(counts))], list(counts.values()), SLOTS)
    return frequencies / frequencies.sum()


def topic_terms(text: str) -> list[str]:
    """The stems by which the beginning of a text is judged."""
    from webmine.text.corpus.languages import is_topical  # it loads SciPy, and every crawl loads this module

    return stem(list(filter(is_topical, pair_characters(tokenize(text[:_CHARACTERS_READ])))))


class TopicModel:
    """Scores terms by how much commoner they are in each category of examples than in the background.

    The background is general English at first, and then the pages given to `observe`.

    >>> model = TopicModel({"tea": ["green tea leaves", "black tea brews", "brew tea leaves"]}, good=["tea"])
    >>> model.relevance(topic_terms("How to brew tea")) > 0.5 > model.relevance(topic_terms("Tax law"))
    True
    """

    def __init__(self, examples: Mapping[str, Iterable[str]], good: Collection[str]) -> None:
        groups = {
            name: [TermShares.of(terms) for terms in map(topic_terms, texts) if terms]
            for name, texts in examples.items()
        }
        self._examples = {name: pages for name, pages in groups.items() if pages}
        self._good = np.array([name in good for name in self._examples], bool)
        if not self._good.any():
            raise InputError("No example of the topic has any words. Give at least one text about it.")
        self._positives = [page for name in groups if name in good for page in groups[name]]
        self._negatives = [page for name in groups if name not in good for page in groups[name]]
        self._seen: deque[TermShares] = deque(maxlen=REMEMBERED_PAGES)
        self._observed = 0
        self._weights = np.zeros((SLOTS, len(self._good)), np.float32)
        self._typical = np.ones(len(self._good))
        self._fit([], np.zeros((0, len(self._good))))

    def probabilities(self, terms: Sequence[str]) -> dict[str, float]:
        """The probability of each category. What is left of 1 is the probability of none of them."""
        return dict(zip(self._examples, self._classify([TermShares.of(terms)])[0].tolist(), strict=True))

    def relevance(self, terms: Sequence[str]) -> float:
        """The summed probability of the good categories. From 0.5 up, a page is on topic."""
        return self._relevance(TermShares.of(terms))

    def observe(self, terms: Sequence[str]) -> float:
        """Return the relevance of a fetched page, and learn from it."""
        page = TermShares.of(terms)
        relevance = self._relevance(page)
        if terms:
            self._seen.append(page)
            self._observed += 1
            if self._observed % _REFIT_EVERY == 0 or self._observed in _EARLY_REFITS:
                self._fit(list(self._seen), self._classify(self._seen))
        return relevance

    def affinity(self, terms: Sequence[str]) -> float:
        """From -1 to 1: how much a few words, such as a link's, speak against or for the topic."""
        return sum(map(self._affinities.item, map(slot, terms))) / len(terms) if terms else 0.0

    def _relevance(self, page: TermShares) -> float:
        return min(float(self._classify([page])[0, self._good].sum()), 1.0)

    def _classify(self, pages: Iterable[TermShares]) -> np.ndarray:
        """The likeliest category decides how much is left for none, so that many weak ones don't add up."""
        odds = (np.array([page.score(self._weights) for page in pages]) - self._cuts) / self._scales
        best = odds.max(axis=1, keepdims=True)
        shares = np.exp(odds - best)
        return shares / shares.sum(axis=1, keepdims=True) / (1 + np.exp(-best.clip(-30, 30)))

    def _fit(self, seen: list[TermShares], probabilities: np.ndarray) -> None:
        relevances = probabilities[:, self._good].sum(axis=1)
        others = seen + self._negatives
        doubts = np.r_[(1 - 2 * relevances).clip(0), np.ones(len(self._negatives))]
        # Pages that pass on wording common to the whole site are still less alike than the examples.
        likeness = np.array(
            [(page.score(self._weights) / self._typical)[self._good].max() for page in others]
        )
        background = _background(others, np.maximum(doubts, (1 - likeness / _ALIKE).clip(0, 1)))
        for column, examples in enumerate(self._examples.values()):
            found = (probabilities[:, column] > _CERTAIN) * self._good[column]
            trust = found * _FOUND_TRUST * len(examples) / max(found.sum(), 2 * len(examples))
            self._weights[:, column], self._typical[column] = _learn(examples, seen, trust, background)
        self._calibrate(others, doubts)
        verdicts = np.r_[np.ones(len(self._positives)), relevances, np.zeros(len(self._negatives))]
        weights = self._weights[:, self._good].max(axis=1)
        self._affinities = _affinities(self._positives + others, verdicts, weights, background)

    def _calibrate(self, others: list[TermShares], doubts: np.ndarray) -> None:
        """Cut between the scores of a typical example and of a typical off-topic page."""
        typical = self._typical
        scores = np.array([page.score(self._weights) for page in others]).reshape(-1, len(typical))
        # Until there are off-topic pages, expect them to score by how much of English the examples use.
        expected = typical * (0.1 + 0.55 * (general_english() @ (self._weights != 0)))
        off_topic = ((3 * expected + doubts @ scores) / (3 + doubts.sum())).clip(0, 0.5 * typical)
        gaps = typical - off_topic
        # Off-topic pages that score high also vary much, and need a wider berth.
        cuts = off_topic + gaps * np.minimum(0.4 + 0.9 * off_topic / typical, 0.6)
        # Unwanted categories are often a mixture, whose own low standard would let them claim any page.
        self._cuts = np.where(self._good, cuts, cuts[self._good].mean())
        self._scales = np.where(self._good, gaps, gaps[self._good].mean()) / _STEEPNESS


def _background(pages: list[TermShares], doubts: np.ndarray) -> np.ndarray:
    """Doubtful pages make the background. The others add a little, lest early mistakes confirm themselves.

    Not so while pages are few or nearly all on topic, or the topic's own words would come to look common.
    """
    least = min(_ANY_PAGE, (1 + 2 * doubts.sum()) / (1 + len(pages)))
    masses = doubts + least * min(1, len(pages) / _SMALL_CRAWL) ** 2
    return (_ENGLISH_PAGES * general_english() + add_up(pages, masses)) / (_ENGLISH_PAGES + masses.sum())


def _learn(
    examples: list[TermShares], found: list[TermShares], trust: np.ndarray, background: np.ndarray
) -> tuple[np.ndarray, float]:
    """A category's term weights, and the score that a new page of that category can expect."""
    pages, masses = examples + found, np.r_[np.ones(len(examples)), trust]
    frequency, spread = add_up(pages, masses), add_up(pages, masses, TermShares.presence)

    def weigh(slots: np.ndarray, without: TermShares | None = None) -> np.ndarray:
        count, shares = (0, 0) if without is None else (1, without.shares)
        total = max(masses.sum() - count, 1)
        lift = ((frequency[slots] - shares) / total + _RARE) / (background[slots] + _RARE)
        return np.sqrt((spread[slots] - count).clip(0) / total) * np.log(lift)

    weights, used = np.zeros(SLOTS), np.flatnonzero(spread)
    weights[used] = weigh(used)
    held_out = np.mean([page.shares @ weigh(page.slots, without=page) for page in examples])
    own = np.mean([page.score(weights) for page in examples])
    # A lone example has none to be held out from.
    return weights, float(max(held_out, _LEAST_TYPICAL * own, 1e-3))


def _affinities(
    pages: list[TermShares], relevances: np.ndarray, weights: np.ndarray, background: np.ndarray
) -> np.ndarray:
    """What each term says in a link: by its weight, by all relevant pages, and by how pages open."""
    on_topic = add_up(pages, relevances) / relevances.sum()
    leaning = (on_topic - background) / (on_topic + background + 2 * _RARE)
    surprise = add_up(pages, relevances - relevances.mean(), TermShares.opening)
    openings = surprise / (add_up(pages, np.ones(len(pages)), TermShares.opening) + 1)
    return 0.3 * np.tanh(weights) + 0.3 * leaning.clip(-0.3) + 0.4 * openings
