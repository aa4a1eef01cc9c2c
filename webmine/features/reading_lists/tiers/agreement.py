"""How much each of a search's results is like the others."""

import math
from collections import Counter, defaultdict

import numpy as np

_KEYWORD_EMPHASIS = 1.5


def agreement_in_words(pages: list[Counter[str]], votes: list[float], emphasised: set[str]) -> list[float]:
    """Each page's mean tf-idf cosine to the others, weighted by their votes."""
    if len(pages) == 1:
        return [0.0]
    holders = Counter(word for page in pages for word in page)
    rarity = {
        word: (math.log((1 + len(pages)) / (1 + count)) + 1)
        * (_KEYWORD_EMPHASIS if word in emphasised else 1)
        for word, count in holders.items()
    }
    vectors = []
    centre: dict[str, float] = defaultdict(float)
    for page, vote in zip(pages, votes, strict=True):
        weights = [math.log1p(count) * rarity[word] for word, count in page.items()]
        length = math.hypot(*weights)
        vectors.append([weight / length for weight in weights])
        for word, weight in zip(page, vectors[-1], strict=True):
            centre[word] += vote * weight
    all_votes = sum(votes)
    return [
        sum(weight * (centre[word] - vote * weight) for word, weight in zip(page, vector, strict=True))
        / (all_votes - vote)
        for page, vector, vote in zip(pages, vectors, votes, strict=True)
    ]


def agreement_in_meaning(vectors: list[np.ndarray | None], votes: list[float]) -> list[float]:
    """Each page's mean cosine to the others, weighted by their votes; NaN for a page without a vector."""
    known = [number for number, vector in enumerate(vectors) if vector is not None]
    found = np.full(len(vectors), math.nan)
    if len(known) > 1:
        rows, weights = np.array([vectors[number] for number in known], float), np.array(votes)[known]
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        found[known] = (rows @ (weights @ rows) - weights) / (weights.sum() - weights)
    return found.tolist()
