"""Names for clusters: phrases of their own pages that are near their meaning and far from the others'."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from webmine.features.categories.clusters.descriptions import Description
from webmine.features.categories.clusters.keyphrases import Keyphrase, find_keyphrases
from webmine.features.categories.clusters.kmeans import ratio, unit
from webmine.features.categories.clusters.vectors import Corpus, untagged
from webmine.text.corpus.languages import OTHERS, vague_words
from webmine.text.tokens import is_unspaced, pair_characters, stem, tokenize

if TYPE_CHECKING:
    from webmine.text.meaning.model import Model

NO_WORDS = "Without words"
OTHER_LANGUAGES = "Other languages"
_NAME_PARTS, _NAME_WORDS = 3, 6
_CANDIDATES = 20
_CHARACTERS, _CHARACTERS_IN_ALL = 100_000, 2_000_000  # that are read of a cluster, and of all clusters
_OPENINGS = 4  # of typical documents, which with the top terms stand for a cluster's meaning
_MEANING_WEIGHT = 0.6
_RIVAL_WEIGHT = 0.5
_ALIKE_LETTERS = 6  # words that begin alike, as "economy" and "economic" do, count as one
_CODE = re.compile(r"[_.]|[a-z][A-Z\d]")

Reader = Callable[[Sequence[int]], list[str]]  # from rows of the corpus to their texts


def name_clusters(
    corpus: Corpus,
    clusters: Sequence[Description],
    read: Reader,
    model: "Model | None" = None,
    wanted: Collection[int] | None = None,
) -> dict[int, str]:
    """Name the clusters with the `wanted` labels, or all. Words alone decide where the model has no say."""
    known, share = set(map(untagged, corpus.stems)), _CHARACTERS_IN_ALL // len(wanted or clusters or [0])
    judged = [each for each in clusters if model and each.language != OTHERS and model.knows(each.language)]
    meanings = {each.label: _meaning(each, read, model) for each in judged if model}
    names = {}
    for cluster in clusters:
        if wanted is not None and cluster.label not in wanted:
            continue
        if cluster.language == OTHERS:
            names[cluster.label] = OTHER_LANGUAGES
            continue
        phrases, scores = _candidates(cluster, read(cluster.examples), known, min(_CHARACTERS, share))
        if model and phrases and cluster.label in meanings:
            rivals = [
                meanings[other.label]
                for other in judged
                if other is not cluster and other.language == cluster.language
            ]
            scores += _MEANING_WEIGHT * _fits(phrases, meanings[cluster.label], rivals, model)
        ranked = [phrases[place] for place in np.argsort(-scores, kind="stable")]
        names[cluster.label] = _joined(ranked or cluster.terms, cluster.language) or NO_WORDS
    return names


def _candidates(
    cluster: Description, texts: list[str], known: set[str], characters: int
) -> tuple[list[str], np.ndarray]:
    """Return the phrases that account for most of the cluster's telling terms, and the logs of how much."""
    each = characters // max(len(texts), 1)
    cut = [text if len(text) <= each else text[:each].rsplit(" ", 1)[0] for text in texts]
    found = find_keyphrases(cut, cluster.language, cluster.weights, known)
    spread: Counter[str] = Counter()
    for phrase in found:
        spread |= dict.fromkeys(phrase.stems, len(phrase.texts))

    def score(phrase: Keyphrase) -> float:
        terms = sum(cluster.weights.get(root, 0) * len(phrase.texts) / spread[root] for root in phrase.stems)
        return terms * (1 + 4 * len(phrase.titles) / len(texts)) * _form(phrase, cluster.language)

    shared = [phrase for phrase in found if len(phrase.texts) > 1 + len(texts) // 15] or found
    best = sorted(filter(score, shared), key=score, reverse=True)[:_CANDIDATES]
    return [phrase.text for phrase in best], np.log([score(phrase) for phrase in best])


def _form(phrase: Keyphrase, language: str | None) -> float:
    """A phrase says more than a word, and a noun more than a verb or a name from a program."""
    text = phrase.text
    if is_unspaced(text[0]):
        return len(phrase.stems) ** -0.3
    words = tokenize(text)
    if not vague_words(language).isdisjoint([words[0], words[-1]]) or (language == "de" and text.islower()):
        return 0.03
    shape = 0.4 if _CODE.search(text) else 1.5 if " " in text else 1 if len(text) > 2 else 0.5
    return shape * (0.15 + min(phrase.as_noun / phrase.spellings.total(), 0.35))


def _meaning(cluster: Description, read: Reader, model: "Model") -> np.ndarray:
    terms, *openings = unit(model.embed([", ".join(cluster.terms), *read(cluster.examples[:_OPENINGS])]) / 1)
    return unit(np.array([terms + np.mean(openings, axis=0)]))[0]


def _fits(phrases: list[str], meaning: np.ndarray, rivals: list[np.ndarray], model: "Model") -> np.ndarray:
    """Return how near each phrase is to one meaning and far from its rivals, in standard deviations."""
    vectors = unit(model.embed(phrases) / 1)
    fits = vectors @ meaning
    if rivals:
        fits -= _RIVAL_WEIGHT * (vectors @ np.array(rivals).T).max(axis=1)
    return ratio(fits - fits.mean(), np.full(len(fits), fits.std()))


def _joined(phrases: Iterable[str], language: str | None) -> str:
    """Join the first few phrases that have no word in common."""
    parts: list[str] = []
    used: set[str] = set()
    for phrase in phrases:
        words = pair_characters(tokenize(phrase.replace("_", " ")))
        keys = {*stem(words, language), *(word[:_ALIKE_LETTERS] for word in words)}
        if used.isdisjoint(keys) and len(" ".join([*parts, phrase]).split()) <= _NAME_WORDS:
            parts.append(phrase)
            used |= keys
    return ", ".join(parts[:_NAME_PARTS])
