"""Readable names for clusters, from the terms and phrases that set each apart."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy import sparse

from webmine.mining.clusters.kmeans import centroids, membership, ratio
from webmine.mining.phrases import Phrase
from webmine.mining.vectors import Corpus, unit_rows, weigh
from webmine.text.topic_stopwords import VAGUE_WORDS

NO_WORDS = "Without words"
_NAME_PARTS = 3
_CANDIDATES = 30
_COMMON_PHRASES = 1000
_PHRASE_SHARE = 0.4  # of the documents that use a term, those that must use the phrase
_COMPLETION_SHARE = 0.85


def name_clusters(corpus: Corpus, labels: np.ndarray, terms: int) -> Iterator[tuple[str, list[str]]]:
    """A distinct name and the top terms of each cluster. Labels run from 0 without gaps."""
    members = membership(labels)
    term_spread, phrase_spread = members @ corpus.counts.sign(), members @ corpus.phrase_counts.sign()
    taken: set[str] = set()
    for number, scores in enumerate(_telling_scores(corpus, labels, term_spread)):
        ranked = np.argsort(-scores, kind="stable")[: max(terms, _CANDIDATES)]
        ranked = ranked[scores[ranked] > 0]
        parts = _name_parts(corpus, ranked, scores, term_spread[[number]], phrase_spread[[number]])
        name = _unused_name(list(islice(parts, _NAME_PARTS + 1)), taken)
        taken.add(name)
        yield name, [corpus.terms[column] for column in ranked[:terms]]


def _telling_scores(corpus: Corpus, labels: np.ndarray, spread: sparse.csr_array) -> np.ndarray:
    """High for terms that weigh more in a cluster than outside it, and that many of its documents use."""
    sizes = np.bincount(labels[labels >= 0])[:, None]
    vectors = unit_rows(weigh(corpus.counts, "tfidf"))  # undamped: a long text repeats its subject
    inside = centroids(vectors, labels)
    outside = ratio(vectors.sum(axis=0) - inside * sizes, len(corpus) - sizes)
    vague = np.array([term in VAGUE_WORDS for term in corpus.terms], bool)
    return np.maximum(inside - outside, 1e-3 * inside) * spread.toarray() / sizes * np.where(vague, 0.1, 1)


def _name_parts(
    corpus: Corpus, ranked: np.ndarray, scores: np.ndarray, terms: sparse.csr_array, phrases: sparse.csr_array
) -> Iterator[str]:
    """Each top term, as the phrase in which the cluster usually writes it, without repeating a word."""
    term_spread = terms.toarray()[0]
    common = np.argsort(-phrases.data, kind="stable")[:_COMMON_PHRASES]
    spreads = {corpus.phrases[phrases.indices[place]]: phrases.data[place] for place in common}
    used: set[int] = set()
    for column in ranked.tolist():
        if column in used or " " in corpus.stems[column]:
            continue
        usual = {
            phrase: spread
            for phrase, spread in spreads.items()
            if column in phrase.terms
            and spread >= max(2, _PHRASE_SHARE * term_spread[column])
            and used.isdisjoint(phrase.terms)
        }
        part = _best_phrase(usual, scores) if usual else Phrase(corpus.terms[column], (column,))
        used.update(part.terms)
        yield part.text


def _best_phrase(spreads: dict[Phrase, float], scores: np.ndarray) -> Phrase:
    """The most telling phrase, completed where it is nearly always part of a longer one."""
    core = max(spreads, key=lambda phrase: spreads[phrase] * scores[list(phrase.terms)].mean())
    wholes = [
        phrase
        for phrase, spread in spreads.items()
        if core.text in phrase.text and spread >= _COMPLETION_SHARE * spreads[core]
    ]
    return max(wholes, key=lambda phrase: len(phrase.terms))


def _heading(phrase: str) -> str:
    """Terms have lost their case, and capitals throughout suit names and common words alike."""
    return " ".join(word if word == "of" else word[0].upper() + word[1:] for word in phrase.split())


def _unused_name(parts: list[str], taken: set[str]) -> str:
    def spell(count: int) -> str:
        return ", ".join(map(_heading, parts[:count])) or NO_WORDS

    names = [spell(_NAME_PARTS), spell(_NAME_PARTS + 1)]
    names += [f"{names[0]} ({copy})" for copy in range(2, len(taken) + 2)]
    return next(name for name in names if name not in taken)
