"""Which languages of a mixed collection are kept apart, and which words of each say nothing."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np
import regex
import stopwordsiso

from webmine.text.corpus.words import Batch
from webmine.text.languages import ENGLISH, is_english, stop_words
from webmine.text.tokens import fold, is_unspaced
from webmine.text.topic_stopwords import TOPIC_STOP_WORDS, VAGUE_WORDS

OTHERS = "others"  # stands for the languages that are too rare for clusters of their own
_USUAL_K = 20
_SMALLEST_CLUSTER = 0.2  # of the average size
_QUOTED_SHARE, _QUOTED_KINDS = 0.02, 5
_PARTICLES = regex.compile(r"\p{Hiragana}+|.?[的了是].?")


def common_languages(languages: Iterable[str], k: int | None = None) -> list[str]:
    """Return the commonest language, and then each that has enough documents for one of k clusters."""
    sizes = Counter(languages)
    fewest = _fewest(sizes.total(), k)
    ranked = sorted(filter(None, sizes), key=lambda language: (-sizes[language], language))
    return ranked[:1] + [language for language in ranked[1:k] if sizes[language] >= fewest]


def language_groups(languages: np.ndarray, k: int | None = None) -> dict[str, np.ndarray]:
    """Return the rows to cluster together, by language. There are at most k groups.

    Rare languages form the group OTHERS, or join the commonest if even together they are too few.
    """
    common = common_languages(languages.tolist(), k) or [""]
    languages = np.where(languages == "", ENGLISH if ENGLISH in common else common[0], languages)
    if k != 1 and np.count_nonzero(~np.isin(languages, common)) >= _fewest(len(languages), k):
        common, rest = common[: k and k - 1], OTHERS
    else:
        rest = common[0]
    groups = np.where(np.isin(languages, common), languages, rest)
    return {group: np.flatnonzero(groups == group) for group in dict.fromkeys([*common, rest])}


def share_clusters(groups: Mapping[str, np.ndarray], k: int | None) -> list[int | None]:
    """Divide k among the groups by their sizes, with at least one for each. OTHERS needs only one."""
    if k is None:
        return [1 if group == OTHERS else None for group in groups]
    sizes = np.array([1 if group == OTHERS else len(rows) for group, rows in groups.items()])
    shares = np.ones(len(sizes), int)
    for _ in range(k - len(sizes)):
        shares[np.argmax(sizes / (shares + 0.5) * (shares < sizes))] += 1
    return list(shares.tolist())


def is_topical(word: str, language: str | None = None) -> bool:
    """Whether a word can tell subjects apart: not a stop word, a number, an initial or a particle."""
    if not is_english(language) and word in stop_words(language):
        return False
    if not word.isascii() and is_unspaced(word[0]):
        return not _PARTICLES.fullmatch(word)
    return 1 < len(word) <= 40 and not word[0].isdigit() and word not in TOPIC_STOP_WORDS


def quoted_stop_words(batch: Batch, is_stop_word: np.ndarray) -> np.ndarray:
    """Mark a language's stop words in those documents that are partly written in it.

    Elsewhere they are words like any other, as the German "war" is in English.
    """
    found, owners = is_stop_word[batch.words], batch.owners()
    uses = np.bincount(owners[found], minlength=len(batch.lengths))
    kinds = np.bincount(np.unique([owners[found], batch.words[found]], axis=1)[0], minlength=len(uses))
    return found & ((uses >= _QUOTED_SHARE * batch.lengths) & (kinds >= _QUOTED_KINDS))[owners]


@cache
def vague_words(language: str | None) -> frozenset[str]:
    """Return the words that may help to group texts, by their style, but are no names for the groups."""
    if not language or is_english(language):
        return VAGUE_WORDS
    return frozenset(map(fold, stopwordsiso.stopwords(language)))


def _fewest(documents: int, k: int | None) -> float:
    return max(2, _SMALLEST_CLUSTER * documents / (k or _USUAL_K))
